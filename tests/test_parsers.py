"""Damaged positions and moves are read as something sound or refused clearly, and never crash."""

import pickle
import random

import pytest

from boards import BACKGAMMON, CHECKERS, successors, unfinished_positions

SCRAPS = [
    *"0123456789BWKHbxX:;,.-/*()=+ \t\n\0",
    "é",
    "٣",
    "♛",
    "😀",
    "\ud800",
    "9" * 30,
    "",
    "bar",
]
every_game = pytest.mark.parametrize("game", [CHECKERS, BACKGAMMON], ids=lambda game: game.name)


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        place = rng.randint(0, len(text))
        text = text[:place] + rng.choice(SCRAPS) + text[place + rng.choice([0, 1, 1, 5]) :]
    return text


@every_game
def test_damaged_positions(game):
    rng, read = random.Random(0), 0
    for source in rng.choices(unfinished_positions(game), k=6000):
        text = damaged(rng.choice([source.notation, source.exact_notation, str(source)]), rng)
        try:
            position = game.position(text)
        except ValueError as error:
            assert f"is not a {game.name} position: " in str(error)
            assert "codec" not in str(error)
        else:
            twin = pickle.loads(pickle.dumps(position))
            assert (twin, twin.outcome, str(twin)) == (position, position.outcome, str(position))
            assert len(set(successors(position))) == len(position.legal_moves())
            read += 1
    assert 100 < read < 3000


@every_game
def test_damaged_moves(game):
    rng, read = random.Random(0), 0
    for position in rng.choices(unfinished_positions(game), k=6000):
        text = damaged(rng.choice(position.legal_moves()), rng)
        try:
            child = position.play(text)
        except ValueError as error:
            assert str(error).startswith("cannot play '")
            assert "': " in str(error), "the reason is missing"
        else:
            assert child in successors(position)
            read += 1
    assert 100 < read < 3000
