"""Portable Draughts Notation, read as it is published and written as its standard asks."""

import re
import textwrap
from collections.abc import Iterator

from tdplay.experience._text import WrittenGame
from tdplay.games import Game, Position

ENGLISH = "21"
# The first score is Black's, who moves first. Some collections count a win as two points.
RESULTS = {"1-0": 1.0, "2-0": 1.0, "0-1": -1.0, "0-2": -1.0, "1/2-1/2": 0.0, "½-½": 0.0, "1-1": 0.0}
_VARIANTS = {"20": "10x10 international draughts", "27": "12x12 Canadian draughts"}
_TOKEN = re.compile(
    r"""
    (?P<number>\d+\.+)
    | (?P<result>(?:1/2-1/2|½-½|[12]-0|0-[012]|1-1)(?![\dx-])|\*)
    | (?P<move>\d+(?:[ ]?[-xX:][ ]?\d+)+)(?:\*(?=[ \t]+\S))?
    | (?P<tag>\[\s*(?P<name>\w+)\s*"(?P<value>(?:\\.|[^"\\\n])*|.*?)"\s*\])
    | (?P<comment>[;%].*|\$\d+)
    | (?P<open>\() | (?P<close>\))
    | (?P<broken>\{|\[.*|\d+[-xX])
    | (?P<digits>\d+)  # taken whole, or each digit would start a search of the rest
    """,
    re.VERBOSE,
)
# A comment that lacks its brace must not swallow the games after it.
_NEXT_GAME = re.compile(r'\n[^\S\n]*\n\[\w+\s*"[^\n]*"\][^\S\n]*\n|\n\[Event\s*"')
_LETTERED_MOVE = re.compile(r"\s*[KQRBN]?[a-h][1-8]")
TYPOGRAPHY = str.maketrans("\u2013\u2014\u2212\u00d7\u00a0", "---x ")


def require_checkers(game: Game) -> None:
    if game.entry.records != "pdn":
        raise ValueError(f"PDN is for checkers, not for {game.name}")


def _tokens(text: str) -> Iterator[re.Match[str]]:
    """All but comments. The brace of one that is never closed is a `broken` token."""
    place, closing, next_game = 0, -1, -1
    while token := _TOKEN.search(text, place):
        place = token.end()
        if token[0] == "{":
            # Each is looked for again only once it is passed, so the text is scanned once.
            if closing < place:
                closing = at if (at := text.find("}", place)) >= 0 else len(text)
            if next_game < place:
                next_game = (
                    found.start() if (found := _NEXT_GAME.search(text, place)) else len(text)
                )
            if closing < next_game:
                place = closing + 1
                continue
        if token.lastgroup not in ("comment", "digits"):
            yield token


def written_games(text: str) -> Iterator[WrittenGame]:
    """A game ends at its result, or at the tags of the next."""
    game: WrittenGame | None = None
    line, counted, depth = 1, 0, 0
    for token in _tokens(plain := text.translate(TYPOGRAPHY)):
        kind = token.lastgroup
        if kind == "number":
            if game and depth == 0 and _LETTERED_MOVE.match(plain, token.end()):
                game.fault = game.fault or "its squares have letters, as in chess, and not numbers"
            continue
        if game and kind == "tag" and (game.moves or game.fault or token["name"] in game.tags):
            yield _finished(game, depth, None)
            game = None
        if game is None:
            if kind not in ("tag", "move") and not token[0].startswith("["):
                continue
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            game, depth = WrittenGame(line), 0
        if token["move"]:
            if depth == 0:
                game.moves.append(token["move"])
        elif kind == "tag":
            value = text[slice(*token.span("value"))]
            game.tags[token["name"]] = re.sub(r'\\(["\\])', r"\1", value)
        elif kind in ("open", "close"):
            depth = depth + 1 if kind == "open" else max(0, depth - 1)
        elif depth == 0 and kind == "broken":
            game.fault = game.fault or f"{token[0][:30].splitlines()[0]!r} is never finished"
        elif depth == 0:
            yield _finished(game, depth, token[0])
            game = None
    if game:
        if not game.moves and "fen" not in map(str.lower, game.tags):
            game.fault = game.fault or "the file ends before its moves"
        elif _tag(game, "result") in RESULTS and not text.endswith("\n"):
            game.fault = game.fault or "the file ends before its result, and may be truncated"
        yield _finished(game, depth, None)


def _tag(game: WrittenGame, name: str) -> str:
    return next((value.strip() for key, value in game.tags.items() if key.lower() == name), "")


def _finished(game: WrittenGame, depth: int, ending: str | None) -> WrittenGame:
    game.start = _tag(game, "fen") or None
    game.result = RESULTS.get(_tag(game, "result").replace(" ", ""), RESULTS.get(ending or "*"))
    kind = _tag(game, "gametype").split(",")[0].strip()
    opening = " ".join([game.start or "", *game.moves[:2]])
    if kind not in ("", ENGLISH):
        variant = _VARIANTS.get(kind, "another kind of draughts")
        game.fault = f"GameType {kind} is {variant}, and only English checkers is played"
    elif not kind and _is_ten_by_ten(opening, game):
        game.fault = "it is 10x10 draughts, and only English checkers, on 32 squares, is played"
    elif depth:
        game.fault = game.fault or "a variation is never closed"
    elif ending in RESULTS and RESULTS[ending] != game.result:
        game.fault = (
            game.fault
            or f"its Result tag says {_tag(game, 'result')}, and its moves end in {ending}"
        )
    return game


def _is_ten_by_ten(opening: str, game: WrittenGame) -> bool:
    """There White starts, from the squares 31 to 35."""
    beyond = any(32 < int(square) <= 50 for square in re.findall(r"\b\d\d\b", opening))
    return beyond or (game.start is None and opening.startswith((" 31-", " 32-")))


def written(start: Position, played: list[str], score: float | None, given: dict[str, str]) -> str:
    result = {None: "*", 1.0: "1-0", -1.0: "0-1", 0.0: "1/2-1/2"}[score]
    derived = {"Result": result, "GameType": ENGLISH}
    if start != start.game.start():
        derived["FEN"] = start.notation
    own = {k: v for k, v in given.items() if k.lower() not in ("result", "gametype", "fen")}
    tags = {"Event": "?", "Black": "?", "White": "?"} | own | derived
    words: list[str] = []
    for ply, move in enumerate(played, start.mover):
        number = f"{ply // 2 + 1}.\0" if ply % 2 == 0 else "" if words else "1...\0"
        words.append(number + move)
    # A NUL holds each number to its move while the lines are filled.
    moves = textwrap.fill(" ".join([*words, result]), 79, break_on_hyphens=False).replace("\0", " ")
    return (
        "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items()) + moves + "\n\n"
    )


def _escaped(value: str) -> str:
    return re.sub(r'(["\\])', r"\\\1", " ".join(value.splitlines()))
