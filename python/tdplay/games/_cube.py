"""The doubling cube and the score, as an XGID or a Match ID gives them."""

import base64
import re
from typing import Literal, NamedTuple

Owner = Literal["centered", "player", "opponent"]

_OTHER: dict[Owner, Owner] = {"centered": "centered", "player": "opponent", "opponent": "player"}
_XGID = re.compile(r"(?:xgid=)?[a-z-]{26}:", re.IGNORECASE)
_MATCH_ID = re.compile(
    r"(?:match id\W*?|(?<![\w+/])[\w+/]{14}[: ,\t\n]+)([A-Za-z\d+/]{12})(?![\w+/])", re.I
)
_HIGHEST_DOUBLINGS = 15


class Cube(NamedTuple):
    """The stakes of a backgammon position. The "player" is the side to move."""

    value: int = 1
    owner: Owner = "centered"
    jacoby: bool = False  # whether gammons count only once the cube has been turned
    match_length: int = 0  # 0 for money play

    def for_other_side(self) -> Cube:
        """The same cube, once the turn has passed."""
        return self._replace(owner=_OTHER[self.owner])

    def taken(self) -> Cube:
        """After the side to move has doubled, and the other has taken."""
        return self._replace(value=2 * self.value, owner="opponent")


def read(text: str) -> Cube:
    """From text that the core has read as a position."""
    if _XGID.match(text):
        return _from_xgid(text.split()[0].split(":"))
    found = _MATCH_ID.search(text)
    return _from_match_id(found[1]) if found else Cube()


def _from_xgid(fields: list[str]) -> Cube:
    try:
        _, doublings, side, turn, _, _, _, rules, length, *_ = [*fields, *"00000"]
        owners: dict[int, Owner] = {0: "centered", 1: "player", -1: "opponent"}
        owner, points = owners[int(side) * int(turn)], int(length)
        if not 0 <= int(doublings) <= _HIGHEST_DOUBLINGS or points < 0:
            raise ValueError
        # In a match the same field marks the Crawford game.
        return Cube(2 ** int(doublings), owner, not points and int(rules) % 2 == 1, points)
    except KeyError, ValueError:
        raise ValueError(
            "an XGID's cube, its owner and the match length are out of range"
        ) from None


def _from_match_id(text: str) -> Cube:
    bits = int.from_bytes(base64.b64decode(text), "little")
    holder, on_roll = bits >> 4 & 3, bits >> 6 & 1
    owner: Owner = "centered" if holder > 1 else "player" if holder == on_roll else "opponent"
    return Cube(2 ** (bits & 15), owner, False, bits >> 21 & 0x7FFF)


def written(xgid: str, cube: Cube) -> str:
    """The core's XGID, with this cube."""
    board, _, _, turn, dice, *_, highest = xgid.split(":")
    side = {"centered": 0, "player": 1, "opponent": -1}[cube.owner] * int(turn)
    stakes = (
        cube.value.bit_length() - 1,
        side,
        turn,
        dice,
        0,
        0,
        int(cube.jacoby),
        cube.match_length,
    )
    return ":".join(map(str, (board, *stakes, highest)))
