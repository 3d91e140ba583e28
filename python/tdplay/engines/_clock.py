"""How much of a clock one move may take."""

_USUAL_MOVES_LEFT = 20
_LAG = 0.02  # seconds that a move spends outside the search
_LEAST = 0.001


def seconds_for(left: float, increment: float = 0, moves: int = 0) -> float:
    """`moves` is how many must be made in the time that is `left`, or 0 for the whole game."""
    share = left / (moves or _USUAL_MOVES_LEFT) + increment
    return max(_LEAST, 0.9 * min(share, left) - _LAG)
