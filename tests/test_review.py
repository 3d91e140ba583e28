"""Reviews of played games, and the reports that they make."""

import csv
from pathlib import Path

import pytest

import tdplay
from boards import minimax
from tdplay import players
from test_backgammon_records import MATCH


def test_losses_in_tictactoe_are_those_of_perfect_play():
    games = tdplay.record(players.Random(), game="tictactoe", games=20, seed=0)
    found = tdplay.review(tdplay.pretrained("tictactoe"), games, depth=9)
    assert len(found) > 100 and {each.game for each in found} == set(range(1, 21))
    for each in found:
        loss = minimax(each.position) + minimax(each.position.play(each.played))
        assert each.loss == pytest.approx(loss, abs=0.02) and each.mark == "??" * (loss > 0)
    for summary in found.summaries():
        losses = [each.loss for each in found if each.player == summary.player]
        assert summary.error_rate == pytest.approx(sum(losses) / len(losses))
        assert summary.worst[0].loss == max(losses)


def test_a_match_is_judged_as_money_play_with_its_cube(tmp_path):
    (tmp_path / "m.mat").write_text(MATCH)
    found = tdplay.review(tdplay.pretrained("backgammon"), tmp_path / "m.mat")
    assert "judged as money play" in str(found).splitlines()[0]
    by_choice = {(each.game, each.played): each for each in found}
    assert by_choice[1, "8/5 6/5"].loss == 0
    early = by_choice[2, "double"]
    assert (early.player, early.best, early.mark) == ("=<b>B</b>", "no double", "??")
    assert by_choice[2, "take"].loss == 0
    assert by_choice[2, "8/3 6/3"].position.cube[:2] == (2, "opponent")


def test_the_command_writes_reports_in_which_names_stay_text(cli):
    Path("m.mat").write_text(MATCH + "\n Game 3\n  1) 31: 8/1\n")
    printed = cli("review m.mat")
    assert "Skipped game 3" in printed and "Error rate" in printed
    cli("review m.mat --out r.html")
    page = Path("r.html").read_text()
    assert "<b>" not in page and "=&lt;b&gt;B" in page and "<figure><svg" in page
    assert page.index("money play") < page.index("<table")
    cli("review m.mat --out r.csv")
    rows = list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))
    assert {row["player"] for row in rows} == {"'=<b>B</b>", "Anne-Marie de la Tour"}
    assert "exists" in cli("review m.mat --out r.csv", status=1)


@pytest.mark.parametrize(
    ("name", "text", "options", "move"),
    [
        ("g.pdn", '[Black "Ann"]\n1. 11-15 23-19 2. 8-11 *', "", "23-19"),
        ("g.txt", "4453\n", "", "5"),
        ("g.txt", "1. f5 d6 2. c3\nf5, f6\n", "--game othello", "d6"),
    ],
)
def test_the_command_reads_other_games(cli, name, text, options, move):
    Path(name).write_text(text)
    assert f" {move} " in cli(f"review {name} --depth 2 {options}")
