"""Games whose moves are single digits, one game to a line."""

import re
from collections.abc import Iterator

from tdplay.experience._pdn import RESULTS
from tdplay.experience._text import WrittenGame

_SEPARATORS = re.compile(r'[\s,;"]+')


def written_games(text: str) -> Iterator[WrittenGame]:
    """The moves are one word, or a word each. Of what follows them, only a result is read."""
    has_begun = False
    for number, line in enumerate(text.split("\n"), 1):
        words = _SEPARATORS.sub(" ", line.partition("#")[0]).split()
        has_begun = has_begun or (bool(words) and words[0][0].isdigit())  # after any headings
        if not words or not has_begun:
            continue
        result = RESULTS.get(words[-1])
        if result is not None or words[-1] == "*":
            words.pop()
        spaced = len(words) > 1 and all(len(word) == 1 for word in words[:2])
        yield WrittenGame(number, words if spaced else list("".join(words[:1])), result=result)
