"""Backgammon records: Jellyfish's .mat, which XG and the servers also save as .txt, and GNU
Backgammon's text and SGF. Side 0 is whoever moves first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from tdplay.experience import _cube_actions
from tdplay.experience._pdn import TYPOGRAPHY
from tdplay.experience._text import WrittenGame

_flags = re.IGNORECASE | re.MULTILINE
_MAT = re.compile(r"^[ \t]*(?:\d+ point match|\d+\)[ \t]+[1-6][1-6][ \t]*:)", _flags)
_SGF = re.compile(r"\(\s*;[^()]{0,2000}?\bGM\[6\]")
_TEXT = re.compile(r"^Move number \d+:", _flags)
_MAT_GAME = re.compile(r"[ \t]*Game[ \t]+\d+[ \t]*", _flags)
_MAT_LENGTH = re.compile(r"^[ \t]*(\d{1,4})[ \t]+point[ \t]+match", _flags)
_MAT_SCORE = re.compile(r"(\S.*?)\s*:\s*(\d{1,6})\s+(\S.*?)\s*:\s*(\d{1,6})")
_MAT_ACTION = re.compile(
    r"(?<![\d/])[1-6][1-6][ \t]*:|\b(?:doubles?|takes?|accepts?|drops?|pass(?:es)|rejects?|beavers?"
    r"|raccoons?|resigns?|wins|loses|losses)\b",
    _flags,
)
_ANSWERS = {"tak": "take", "acc": "take", "dro": "pass", "pas": "pass", "rej": "pass"}
_ANSWERS |= {"bea": "beaver", "rac": "raccoon"}
_SGF_TOKEN = re.compile(r"([();])|([A-Z]*)\s*\[((?:[^\]\\]|\\.)*+)(\]?)", re.DOTALL)
_LONGEST_NAMES = 400
_RIGHT_COLUMN = 16


@dataclass
class _Record:
    """A game as it is read. Players are numbered as in the file."""

    line: int
    names: list[str] = field(default_factory=lambda: ["", ""])
    tags: dict[str, str] = field(default_factory=dict)
    first: int | None = None
    turns: list[str] = field(default_factory=list)  # such as "31: 8/5 6/5"
    answers: dict[int, str] = field(default_factory=dict)
    is_doubled: bool = False
    won: tuple[int, int] | None = None  # by whom, and how many points
    fault: str | None = None

    def turn(self, player: int | None, dice: str, move: str) -> None:
        """`player` is None where only the order tells."""
        if self.first is None:
            self.first = player or 0
        if self.is_doubled or "pass" in self.answers.values():
            self._fail("play goes on after a double that was not taken")
        if player not in (None, (self.first + len(self.turns)) % 2):
            self._fail("one player moves twice")
        self.turns.append(f"{dice}: {move.strip()}".strip())

    def cube(self, word: str) -> None:
        answer, moves = _ANSWERS.get(word[:3].lower()), len(self.turns)
        if answer is None:
            self.is_doubled = True
        elif answer == "raccoon":
            self._fail("raccoons are not supported")
        elif self.is_doubled:
            self.answers[moves], self.is_doubled = answer, False
        elif self.answers.get(moves) != "beaver":  # a beaver is taken in its turn
            self._fail(f"{word!r} answers no double")

    def _fail(self, fault: str) -> None:
        self.fault = self.fault or f"at move {len(self.turns) + 1}, {fault}"

    def written(self) -> WrittenGame:
        first = self.first or 0
        names = {"Black": self.names[first], "White": self.names[1 - first]}
        cube = {_cube_actions.CUBE: _cube_actions.written(self.answers)}
        tags = {side: name for side, name in names.items() if name} | self.tags | cube
        fault = self.fault or (None if self.turns else "it has no moves")
        return WrittenGame(self.line, self.turns, tags, None, self._result(first), fault)

    def _result(self, first: int) -> float | None:
        """For side 0, and for each unit of the cube."""
        for moves, answer in self.answers.items():
            if answer == "pass":
                return 1 - 2 * (moves % 2)
        if self.won is None:
            return None
        stake = 2 ** sum(1 + (answer == "beaver") for answer in self.answers.values())
        winner, points = self.won
        return min(3, max(1, points // stake)) * (1 if winner == first else -1)


def is_record(text: str) -> bool:
    return any(form.search(text) for form in (_MAT, _SGF, _TEXT))


def written_games(text: str) -> list[WrittenGame]:
    reader = _sgf if _SGF.search(text) else _gnu_text if _TEXT.search(text) else _mat
    return [record.written() for record in reader(text.translate(TYPOGRAPHY))]


def _match_tags(length: int, is_crawford: bool) -> dict[str, str]:
    tags = {_cube_actions.MATCH: str(length)} if length else {}
    if length == 1 or is_crawford:
        tags[_cube_actions.NO_CUBE] = "Crawford game" if is_crawford else "one-point match"
    return tags


def _mat(text: str) -> list[_Record]:
    records: list[_Record] = []
    length, had_crawford, jacoby = 0, False, {}
    for number, line in enumerate(text.expandtabs().split("\n"), 1):
        if line.lstrip().startswith((";", "#")):
            if re.search(r'\[Jacoby\s+"On"\]', line, _flags):
                jacoby = {"Jacoby": "on"}
            elif records and re.search(r"\bSet Pos", line, _flags):
                records[-1].fault = "it starts from a position that was set up"
        elif found := _MAT_LENGTH.match(line):
            length, had_crawford = int(found[1]), False
        elif _MAT_GAME.fullmatch(line):
            records.append(
                _Record(number, tags=_match_tags(length, False) if length else {**jacoby})
            )
        elif numbered := re.match(r"\s*\d+\)", line):
            records = records or [_Record(number)]
            _mat_line(records[-1], line, numbered.end())
        elif records and not records[-1].turns and len(line) < _LONGEST_NAMES:
            if found := _MAT_SCORE.fullmatch(line.strip()):
                records[-1].names = [found[1], found[3]]
                if not had_crawford and length - 1 == max(int(found[2]), int(found[4])) > 0:
                    records[-1].tags, had_crawford = _match_tags(length, True), True
        elif records and _MAT_ACTION.match(line.strip()):
            _mat_line(records[-1], line, 0)
    return records


def _mat_line(record: _Record, line: str, start: int) -> None:
    """Turns alternate, so columns matter only for who begins and who wins."""
    actions = list(_MAT_ACTION.finditer(line, start))
    if line[start : actions[0].start() if actions else None].strip():
        record.fault = record.fault or f"cannot read {line.strip()[:80]!r}"
    for action, end in zip(
        actions, [*(each.start() for each in actions[1:]), len(line)], strict=False
    ):
        word, rest = action[0].lower(), line[action.end() : end]
        if word[0].isdigit():
            opener = None if record.turns else int(len(actions) == 1)
            record.turn(opener, word[:2], rest)
        elif word == "wins":
            points = re.search(r"\d{1,6}", rest)
            # With no indent at all, the spacing has been lost.
            if points and action.start() > 1:
                record.won = int(action.start() >= _RIGHT_COLUMN), int(points[0])
        elif not word.startswith(("res", "los")):
            record.cube(word)


def _gnu_text(text: str) -> list[_Record]:
    records: list[_Record] = []
    dice = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = line[:_LONGEST_NAMES].strip()
        if found := re.match(
            r"The score \(after \d+ games?\) is: (.*) \d+, (.*?) \d+(?: |$)", line
        ):
            length = re.search(r"\(match to (\d{1,4})", line)
            tags = _match_tags(int(length[1]) if length else 0, line.endswith("Crawford game"))
            records.append(_Record(number, [found[1], found[2]], tags))
        elif found := re.fullmatch(r"Move number \d+: .* to play ([1-6][1-6])", line):
            dice = found[1]
        for player, name in enumerate(records[-1].names) if records else ():
            if found := re.fullmatch(rf"\* {re.escape(name)} (moves|cannot move)(.*)", line):
                records[-1].turn(player, dice, found[2])
            elif found := re.match(
                rf"\* {re.escape(name)} (doubles|accepts|rejects|beavers)$", line
            ):
                # The same words answer a resignation.
                if records[-1].is_doubled or found[1] == "doubles":
                    records[-1].cube(found[1])
            elif found := re.match(rf"{re.escape(name)} wins (\d{{1,6}}) point", line):
                records[-1].won = player, int(found[1])
    return records


def _sgf(text: str) -> Iterator[_Record]:
    """Only the main line is read, which is the first of any variations."""
    record, depth, is_main, line, counted, name = None, 0, True, 1, 0, ""
    settings: dict[str, str] = {}
    for token in _SGF_TOKEN.finditer(text):
        if token[1] == "(" and (depth := depth + 1) == 1:
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            record, is_main, settings = _Record(line), True, {}
        elif token[1] == ")" and record:
            depth, is_main = depth - 1, False
            if depth == 0:
                yield _with_settings(record, settings)
                record = None
        elif token[1] is None and record and is_main:
            name, value = token[2] or name, re.sub(r"\\(.)", r"\1", token[3], flags=re.DOTALL)
            if name in ("W", "B"):
                _sgf_action(record, "WB".index(name), value.strip())
            elif name in ("AE", "AW", "AB"):
                record.fault = "it starts from a position that was set up"
            else:
                key, _, rest = value.partition(":") if name == "MI" else (name, "", value)
                settings.setdefault(key, rest)
    if record:
        record.fault = "the file ends in the middle of it"
        yield record


def _sgf_action(record: _Record, player: int, value: str) -> None:
    if found := re.fullmatch(r"([1-6][1-6])((?:[a-z][a-z]){0,4})", value):
        steps = (
            f"{_point(one, player)}/{_point(other, player)}"
            for one, other in list(pairwise(found[2]))[::2]
        )
        record.turn(player, found[1], " ".join(steps))
    elif value in ("double", "take", "drop"):
        # A beaver is written as a second double.
        record.cube("beaver" if value == "double" and record.is_doubled else value)
    elif "resign" not in value and value not in ("accept", "reject"):
        record.fault = record.fault or f"cannot read the move {value[:40]!r}"


def _point(letter: str, player: int) -> int:
    index = ord(letter) - ord("a")
    return {"y": 25, "z": 0}.get(letter, 24 - index if player else index + 1)


def _with_settings(record: _Record, settings: dict[str, str]) -> _Record:
    if settings.get("GM") != "6":
        record.fault = "it is not backgammon"
    rules, length = settings.get("RU", "").split(":"), settings.get("length", "")
    record.names = [settings.get("PW", ""), settings.get("PB", "")]
    record.tags = _match_tags(int(length[:4]) if length.isdecimal() else 0, "CrawfordGame" in rules)
    if "Jacoby" in rules and not record.tags:
        record.tags["Jacoby"] = "on"
    if "NoCube" in rules:
        record.tags[_cube_actions.NO_CUBE] = "by agreement"
    if found := re.match(r"([WB])\+(\d{1,6})", settings.get("RE", "")):
        record.won = "WB".index(found[1]), int(found[2])
    return record
