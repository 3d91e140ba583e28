"""Lists of moves, one game to a line. Moves that are single digits may also come in a table."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile

from tdplay.experience._pdn import RESULTS, TYPOGRAPHY
from tdplay.experience._text import (
    WrittenGame,
    delimiter_of,
    heading_key,
    heading_keys,
    table_rows,
    top_lines,
)

_WORD = re.compile(r"""[^\s,;|"'\[\]]+""")
_NAME = re.compile(r'"([^"]+)"|([^\s",;]+(?:,(?=\d)[^\s",;]+)*)')
_NUMBERING = re.compile(r"\d+[.:)]")
_HYPHENATED = re.compile(r"\d(?:-\d){2,}")
_MOVES = re.compile(r"moves|(?:move_?)?(?:sequence|list|history)|columns")
_ONE_MOVE = re.compile(r"(?:move|ply|m)_\d+")
_RESULT = re.compile(r"result|outcome|winner|score")
_ID = re.compile(r"(?:game_)?(?:id|no|nr|number|index)")
_HEADING = re.compile("|".join([_MOVES.pattern, _RESULT.pattern, _ID.pattern, "game"]))
_RESULTS = RESULTS | {"draw": 0.0}
_HIGHEST_SCORE = 21  # that a Connect-4 solver writes after the moves
_ASK_FOR_HEADER = "name the columns in a first line, such as 'id,moves,result'"


def written_games(text: str) -> list[WrittenGame]:
    lines = io.StringIO(text.translate(TYPOGRAPHY))
    titles = takewhile(lambda line: not line.lstrip()[:1].isdigit(), top_lines(text))
    is_labelled = False
    for number, title in enumerate(titles, 1):
        keys = [] if title.startswith("# ") else heading_keys(title)
        if len(keys) > 1 and (_move_columns(keys) or _ID.fullmatch(keys[0])):
            return list(_table(table_rows(lines, delimiter_of(title)), number))
        keys = [heading_key(word) for word in title.partition("#")[0].split()]
        named = all(map(_HEADING.fullmatch, keys))  # or else spaces do not make a table
        if named and _move_columns(keys) and not _MOVES.fullmatch(keys[0]):
            rows = enumerate((line.partition("#")[0].split() for line in lines), 1)
            return list(_table((row for row in rows if row[1]), number))
        is_labelled = is_labelled or (named and bool(_move_columns(keys)))
    return _plain_list(lines, is_labelled)


def named_moves(text: str) -> Iterator[WrittenGame]:
    """Of any game: one to a line, with spaces, commas or semicolons between its moves."""
    for number, line in enumerate(text.translate(TYPOGRAPHY).split("\n"), 1):
        words = [quoted or word for quoted, word in _NAME.findall(line)]
        moves = [word.rstrip(",;") for word in words if not _NUMBERING.fullmatch(word)]
        if moves and not moves[0].startswith("#"):
            result = RESULTS.get(moves.pop()) if moves[-1] in RESULTS else None
            yield WrittenGame(number, moves, result=result)


def _move_columns(keys: list[str]) -> list[int]:
    """A column for each move, or else any that are named as if they held them all."""
    each = [at for at, key in enumerate(keys) if _ONE_MOVE.fullmatch(key)]
    return each or [at for at, key in enumerate(keys) if _MOVES.fullmatch(key)]


def _table(rows: Iterator[tuple[int, list[str]]], header_line: int) -> Iterator[WrittenGame]:
    header = next((cells for line, cells in rows if line >= header_line), [])
    keys = [heading_key(heading) for heading in header]
    columns = _move_columns(keys)
    if not columns or (len(columns) > 1 and _MOVES.fullmatch(keys[columns[0]])):
        raise ValueError(f"line {header_line}: name just one column 'moves' among {header}")
    results = [at for at, key in enumerate(keys) if _RESULT.fullmatch(key)]
    for line, cells in rows:
        if cells == header:  # joined files repeat it
            continue
        if len(columns) == 1 and len(cells) > len(header):  # moves that spill over several cells
            first, end = columns[0], columns[0] + len(cells) - len(header) + 1
            if all(len(cell.strip()) == 1 for cell in cells[first:end]):
                cells[first:end] = [" ".join(cells[first:end])]
        words = _words(" ".join(cells[at] for at in columns if at < len(cells)))
        game = _game(line, words)
        written = ("".join(cells[at].lower().split()) for at in results if at < len(cells))
        game.result = next((_RESULTS[word] for word in written if word in _RESULTS), game.result)
        if not words:
            game.fault = "it has no moves"
        elif "".join(cells[len(header) :]).strip():
            game.fault = f"it has {len(cells)} cells, and the header has {len(header)}"
        elif any(map(_could_be_moves, words[1:])):
            game.fault = "its moves are neither one word nor a word each"
        yield game


def _plain_list(lines: Iterable[str], is_labelled: bool) -> list[WrittenGame]:
    """With no header the moves come first, so a file in which they may not is refused."""
    games: list[WrittenGame] = []
    rivals: Counter[int] = Counter()  # by place, the later words that look like moves too
    first_words = []
    for number, line in enumerate(lines, 1):
        words = _words(line)
        if not words or not (games or words[0][0].isdigit()):  # after any titles
            continue
        games.append(_game(number, words))
        rivals.update(at for at, word in enumerate(words) if at and _could_be_moves(word))
        first_words.append(words[0] if len(words) > 1 and words[1].isdecimal() else "")
        if len(games[-1].moves) == 1 and any(len(w) > 2 and w.isdecimal() for w in words[1:2]):
            games[-1].fault = f"it seems to begin with its number: {_ASK_FOR_HEADER}"
    counts_up = len(games) > 2 and any(
        first_words == [str(number) for number in range(first, first + len(games))]
        for first in (0, 1)
    )
    if (counts_up and not is_labelled) or max(rivals.values(), default=0) > 0.75 * len(games):
        raise ValueError(f"it is unclear which numbers are the moves: {_ASK_FOR_HEADER}")
    return games


def _could_be_moves(word: str) -> bool:
    return bool(re.fullmatch("[1-9]+", word)) and (len(word) > 2 or int(word) > _HIGHEST_SCORE)


def _words(line: str) -> list[str]:
    """Without any comment, or the numbers of games and moves, as in `1. 4453`."""
    words = _WORD.findall(line.partition("#")[0])
    return [word for word in words[:-1] if not _NUMBERING.fullmatch(word)] + words[-1:]


def _game(line: int, words: list[str]) -> WrittenGame:
    """The moves are one word, or a word each. Of what follows them, only a result is read."""
    end = next((at for at, word in enumerate(words) if word in RESULTS or word == "*"), len(words))
    result = RESULTS.get(words[end]) if end < len(words) else None
    moves = words[:end]
    if len(moves) < 2 or any(len(word) > 1 for word in moves[:2]):
        word = "".join(moves[:1]).removesuffix(".0")  # as a table of floats writes it
        moves = word.split("-") if _HYPHENATED.fullmatch(word) else list(word)
    return WrittenGame(line, moves, result=result)
