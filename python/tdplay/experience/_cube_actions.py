"""The tags in which a backgammon record keeps its cube."""

from collections.abc import Mapping

CUBE = "Cube"  # such as "9:take 20:pass": the moves made before each double, and its answer
MATCH = "Match"  # its length
NO_CUBE = "No cube"  # why the game had none


def written(actions: Mapping[int, str]) -> str:
    return " ".join(f"{moves}:{answer}" for moves, answer in actions.items())


def actions_of(tags: Mapping[str, str]) -> dict[int, str]:
    pairs = (word.partition(":") for word in tags.get(CUBE, "").split())
    return {int(moves): answer for moves, _, answer in pairs if moves.isdecimal()}
