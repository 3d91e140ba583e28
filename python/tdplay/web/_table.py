"""What the page asks about a game. The page keeps the moves, so each tab has its own game."""

from typing import Any, Literal

from msgspec import Struct

from tdplay.games import Position
from tdplay.games._turns import Turn, verdict
from tdplay.players import Player, Searching
from tdplay.web._clicks import Clicks, Entry, entry, trail
from tdplay.web._strengths import strengths


class PageState(Struct, forbid_unknown_fields=True):
    """One game so far."""

    seat: Literal[0, 1] = 0
    seed: int = 0
    strength: str | None = None
    moves: tuple[str, ...] = ()
    clicks: Clicks = ()


class Table:
    """An opponent and a starting position. A `seed` gives every game the same dice."""

    def __init__(
        self, opponent: Player, start: Position, seat: int = 0, seed: int | None = None
    ) -> None:
        start.game.require_two_players("the browser page")
        self._opponent, self._start, self._seat, self._seed = opponent, start, seat, seed
        self._strengths = strengths(opponent)

    def setup(self, _: PageState) -> dict[str, Any]:
        game = self._start.game
        return {
            "title": game.entry.title,
            "sides": game.entry.sides,
            "seat": self._seat,
            "seed": self._seed,
            "strengths": list(self._strengths),
            "strength": next(n for n, p in self._strengths.items() if p is self._opponent),
            "has_values": isinstance(self._opponent, Searching),
        }

    def view(self, page: PageState) -> dict[str, Any]:
        """All that the page shows, but the values."""
        positions = self._replay(page)
        position, seat = positions[-1], page.seat
        phase = _phase(position, seat)
        if phase == "yours":
            shown, status = entry(position, page.clicks), "Your move"
        else:
            shown = Entry(position.svg(seat))
            waiting = "You cannot move" if phase == "pass" else "Thinking…"
            status = verdict(position, seat) if phase == "over" else waiting
        played = list(zip(positions, page.moves, strict=False))
        return {
            "phase": phase,
            "status": status,
            "entry": shown,
            "legal": position.legal_moves() if phase == "yours" else [],
            "trail": trail(*played[-1], seat) if played else (),
            "history": [
                {"phase": _phase(before, seat), "dice": before.dice, "move": move}
                for before, move in played
            ],
        }

    def reply(self, page: PageState) -> dict[str, Any]:
        """The opponent's move."""
        return {"move": self._player(page).move(self._unfinished(page))}

    def values(self, page: PageState) -> dict[str, Any]:
        """Each move's value for the side making it, best first, at the chosen strength."""
        if not isinstance(self._opponent, Searching):
            raise ValueError("only an agent has values")
        adviser = self._player(page)
        if not isinstance(adviser, Searching):
            adviser = Searching(self._opponent.agent)
        position = self._unfinished(page)
        found = adviser.search(position)
        return {"values": [(each.move, f"{each.value:+z.2f}") for each in found.candidates]}

    def _player(self, page: PageState) -> Player:
        if page.strength is None:
            return self._opponent
        if page.strength not in self._strengths:
            raise ValueError(f"the strengths are {list(self._strengths)}")
        return self._strengths[page.strength]

    def _replay(self, page: PageState) -> list[Position]:
        """The position before each move and after the last, with their dice."""
        turns = [Turn(self._start).rolled(page.seed)]
        for move in page.moves:
            turns.append(turns[-1].play(move).rolled(page.seed))
        return [turn.position for turn in turns]

    def _unfinished(self, page: PageState) -> Position:
        position = self._replay(page)[-1]
        if position.outcome is not None:
            raise ValueError("the game is over")
        return position


def _phase(position: Position, seat: int) -> Literal["over", "theirs", "pass", "yours"]:
    if position.outcome is not None:
        return "over"
    if position.mover != seat:
        return "theirs"
    return "pass" if position.legal_moves() == ["pass"] else "yours"
