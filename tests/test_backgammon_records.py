"""Match files, as GNU Backgammon and others write them."""

import json
import random
import re
import shutil
import subprocess
import warnings

import pytest

import tdplay
from tdplay.experience import SkippedGamesWarning

GNUBG = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
SESSION = """
import gnubg, json
for line in '''set seed 5;set player 0 gnubg;set player 1 gnubg;set display off
set player both chequer evaluation plies 0;set player both cube evaluation plies 0
set automatic game on;new match 11;export match mat m.mat;export match text m.txt
save match m.sgf'''.replace("\\n", ";").split(";"):
    gnubg.command(line)
games = gnubg.match(analysis=0, boards=1)["games"]
json.dump([[each["game"], each["info"]] for each in games], open("m.json", "w"))
"""
MATCH = """\
; [Site "Somewhere"]

 3 point match

 Game 1
 Anne-Marie de la Tour : 0          =<b>B</b> : 0
  1)                             65: 24/13
  2) 31: 8/5 6/5                 66: 24/18 13/7(3)
  3) 61: 13/7* 8/7               65: Cannot Move
  4)  Doubles => 2                Drops
      Wins 1 point

 Game 2
 Anne-Marie de la Tour : 1          =<b>B</b> : 0
  1) 42: 8/4 6/4                  Doubles => 2
  2)  Takes                      53: 8/3 6/3
  3) 21: 13/11 24/23
                                  Wins 2 points
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="m.mat"):
        (tmp_path / name).write_text(text, "utf-8", "replace")
        return tdplay.read_games(tmp_path / name)

    return read


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    if not GNUBG:
        pytest.skip("gnubg is not installed")
    folder = tmp_path_factory.mktemp("gnubg")
    (folder / "play.py").write_text(SESSION)
    command = [GNUBG, "-t", "-q", "-r", "-p", "play.py"]
    subprocess.run(command, cwd=folder, env={"HOME": folder}, capture_output=True, check=True)
    texts = {name: (folder / f"m.{name}").read_text() for name in ("mat", "sgf")}
    texts["txt"] = "".join(path.read_text() for path in sorted(folder.glob("m*.txt")))
    return texts, json.loads((folder / "m.json").read_text())


@pytest.mark.parametrize("kind", ["mat", "sgf", "txt"])
def test_gnubgs_files_replay_to_its_own_positions(written, read, kind):
    texts, theirs = written
    records = read(texts[kind], f"m.{kind}")
    assert not records.skipped and len(theirs) > 2
    for game, (actions, info) in zip(records.games, theirs, strict=True):
        moves = [each for each in actions if each["action"] == "move"]
        for position, move in zip(game.positions[: len(game.moves)], moves, strict=True):
            assert position.notation.partition(":")[0] == move["board"]
            assert sorted(position.dice) == sorted(move["dice"])
        answers = [each["action"] for each in actions if each["action"] in ("take", "drop")]
        assert re.findall("[a-z]+", game.tags["Cube"].replace("pass", "drop")) == answers
        assert (game.result > 0) == (info["winner"] == moves[0]["player"])
        assert game.tags["Match"] == "11"


def summary(records):
    return [(game.moves, game.tags, game.result) for game in records.games]


def test_a_match_with_long_names_a_blocked_turn_and_a_resignation(read):
    first, second = read(MATCH).games
    assert (first.tags["Black"], first.tags["White"]) == ("=<b>B</b>", "Anne-Marie de la Tour")
    assert (first.moves[-1], first.tags["Cube"], first.result) == ("pass", "5:pass", -1)
    assert (len(second.moves), second.tags["Cube"], second.result) == (3, "1:take", -1)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.replace("Cannot Move", ""),
        lambda text: re.sub(r" {12,}", "\t\t\t", text),
        lambda text: text.replace("Drops", "passes").replace("13/7(3)", "13/7 13/7 13/7"),
    ],
)
def test_other_ways_to_write_it(read, change):
    assert summary(read(change(MATCH), "m.txt")) == summary(read(MATCH))


def test_a_damaged_game_is_skipped_by_number(read):
    with pytest.warns(SkippedGamesWarning, match="game 1 .*at move 2, cannot play .31: 8"):
        assert len(read(MATCH.replace("8/5 6/5", "8/2")).games) == 1


@pytest.mark.parametrize("kind", ["mat", "sgf", "txt"])
def test_damage_gives_a_clear_error_or_legal_games(written, read, kind):
    rng, whole, readable = random.Random(0), written[0][kind], 0
    scraps = [*"()[];:/*\\ \n\t\0é٣²", "9" * 5000, "77:", "Doubles", "Takes", "Wins", "B[", ""]
    for _ in range(50):
        text = whole[: rng.randrange(len(whole) // 4, len(whole) // 2)]
        for place in rng.sample(range(len(text)), 5):
            text = text[:place] + rng.choice(scraps) + text[place + rng.choice([0, 1, 30]) :]
        try:
            with warnings.catch_warnings(action="ignore", category=SkippedGamesWarning):
                games = read(text, f"m.{kind}").games
        except ValueError as error:
            assert str(error).startswith("cannot read") and "int()" not in str(error)
        else:
            readable += 1
            assert all(
                set(game.moves[:1]) <= set(game.positions[0].legal_moves()) for game in games
            )
    assert readable > 3
