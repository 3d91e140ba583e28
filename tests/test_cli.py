"""The commands, run in this process."""

import re
import sys
from pathlib import Path

import pytest

import tdplay
from own_games import EXAMPLES
from tdplay import runs


@pytest.fixture
def agent_file(cli):
    agent = tdplay.Agent("tictactoe")
    agent.train(games=20_000, progress=False)
    agent.save("a.safetensors")


@pytest.fixture
def backgammon_file(cli):
    tdplay.Agent(
        "backgammon",
        features=tdplay.features.Unary(),
        model=tdplay.models.MLP(hidden=(16,), output="outcomes"),
        learner=tdplay.learners.LambdaReturn(),
        policy=tdplay.policies.Greedy(),
    ).save("b.safetensors")


def test_train_leaves_a_run_and_says_how_strong_it_is(cli):
    output = cli("train tictactoe --seconds 0.1 --out '[/red]run'")
    folder = Path("[/red]run")
    assert {path.name for path in folder.glob("[!.]*")} == {
        runs.AGENT,
        runs.CONFIG,
        runs.CURVE,
        runs.METRICS,
    }
    assert (folder / runs.CURVE).read_bytes().startswith(b"\x89PNG")
    for text in ("Against random", "Against mcts", "Against perfect", f"{folder}"):
        assert text in output
    assert "wins" in cli("match '[/red]run' random --games 10")


def test_runs_are_numbered_and_need_no_matplotlib(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for _ in range(2):
        cli("train tictactoe --games 1e2")
    assert sorted(path.name for path in Path("runs").iterdir()) == ["tictactoe-1", "tictactoe-2"]
    assert not Path("runs/tictactoe-1", runs.CURVE).exists()


def test_flags_beat_the_file_and_are_accepted_again(cli, agent_file):
    Path("my.toml").write_text(
        'game = "tictactoe"\nseed = 1\nseconds = 99\n[learner]\nlam = 0.1\ndiscount = 0.9\n',
        encoding="utf-8-sig",
    )
    command = (
        "train --config my.toml --preset table --seed 2 --games 50 --out run --set learner.lam=.5 "
        "--set learner.optimizer=adam --set policy.epsilon.type=linear "
        "--set policy.epsilon.start=1 --opponent a.safetensors --seat 1 --start 5 --start 1"
    )
    cli(command)
    agent = runs.load_player("run")
    learner = agent.config.learner
    assert (agent.seed, agent.games, learner.lam, learner.discount) == (2, 50, 0.5, 0.9)
    assert agent.config.policy.epsilon == tdplay.schedules.Linear(1)
    assert "has finished" in cli(f"{command} --resume")
    assert "50 more games" in cli("train --out run --extend --games 100")
    assert runs.load_player("run").games == 100


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train", "name a game"),
        ("train conect4", "did you mean 'connect4'"),
        ("train '[/bold]'", "[/bold]"),
        ("train tictactoe --preset tabel", "did you mean 'table'"),
        ("train tictactoe --seconds 1 --games 1", "only one budget"),
        ("train tictactoe --seconds nan", "seconds"),
        ("train tictactoe --games 0", "games"),
        ("train tictactoe --games many", "--games"),
        ("train tictactoe --threads 0", "threads"),
        ("train tictactoe --secnds 1", "--secnds"),
        ("train tictactoe --set lam", "NAME=VALUE"),
        ("train tictactoe --set lerner.lam=1", "did you mean 'learner'"),
        ("train tictactoe --set learner.lamm=1", "did you mean 'lam'"),
        ("train tictactoe --set learner.lam=2", "between 0 and 1"),
        ("train tictactoe --set version=2", "version 2"),
        ("train tictactoe --config missing.toml", "missing.toml"),
        ("train tictactoe --seat 0", "needs an opponent"),
        ("train tictactoe --start 55", "taken"),
        ("train tictactoe --start 14253", "error"),
        ("train tictactoe --opponent randm", "did you mean 'random'"),
        ("train connect4 --preset table --opponent perfect", "tic-tac-toe only"),
        ("train connect4 --preset mlp-64-64 --set model.hidden=[" + "65536," * 99 + "1]", "GB"),
        ("train tictactoe --resume", "needs --out"),
        ("train tictactoe --resume --out run", "no run to resume"),
        ("train Cartpole-v1", "did you mean 'CartPole-v1'"),
        ("train Pendulum-v1", "Discrete"),
        ("train CartPole-v1 --episodes 1 --games 1", "only one budget"),
        ("train CartPole-v1 --opponent random", "no opponent"),
        ("train CartPole-v1 --start 5", "not a game"),
        ("train CartPole-v1 --preset table", "discrete observations"),
        ("train CartPole-v1 --set policy.type=ucb", "UCB"),
        ("evaluate missing", "missing"),
        ("match random random", "--game"),
        ("match random mcts:x --game tictactoe", "mcts:x"),
        ("match . random", "agent.safetensors"),
        ("play perfect --game connect4", "tic-tac-toe only"),
        ("match material:2 random --game connect4", "cannot play connect4"),
        ("match material:2 random --opponent-depth 2", "only an agent"),
        ("match material:0 random", "depth"),
        ("analyze random", "does not value moves"),
        ("analyze material:2 B:W1:B2", "crowned"),
        ("analyze material:2 W:W:B2", "game is over"),
        ("analyze material:2 --dice 31", "dice"),
        ("presets chess", "no game"),
        ("fly", "fly"),
    ],
    ids=lambda text: text[:50],
)
def test_a_mistake_is_one_line_and_leaves_nothing(cli, command, message):
    status = 2 if message in ("--games", "--secnds", "fly") else 1
    [line] = cli(command, status=status).splitlines()
    assert message in line
    assert not list(Path().iterdir())


def test_match_checks_its_agents(cli, agent_file):
    assert "0 wins, 20 draws, 0 losses" in cli("match perfect perfect --game tictactoe --games 20")
    assert "cannot play connect4" in cli("match a.safetensors random --game connect4", status=1)
    Path("cut").write_bytes(Path("a.safetensors").read_bytes()[:-9])
    assert "truncated" in cli("match cut random", status=1)


def test_play_hints_undoes_and_asks_again(cli, agent_file):
    output = cli("play a.safetensors", typed="undo\n[/x]\n5\n5\nundo\n5\nhint\nquit\n")
    for text in ("no move to undo", "1 to 9", "Values for you"):
        assert text in output
    assert output.count("is taken") == 1
    assert output.count("Your opponent plays") == 2


@pytest.mark.parametrize(
    ("options", "typed", "ending"),
    [
        ("--start 1425", "3\n", "You win!"),
        ("--start 1425 --seat 1", "", "You lose."),
        ("--start 12354687", "9\n", "A draw."),
        ("--seat 1", "", "Your move:"),
    ],
)
def test_play_ends(cli, options, typed, ending):
    assert cli(f"play perfect --game tictactoe {options}", typed).strip().endswith(ending)


def test_analyze_shows_every_move_and_the_main_line(cli, agent_file):
    output = cli("analyze a.safetensors 152 --depth 9")
    rows = output.split("VALUE\n")[1].splitlines()
    assert sorted(row.split()[0] for row in rows[:-1]) == list("346789")
    assert rows[0].split() == ["3", "+0.000"]
    assert rows[-1].startswith("Main line: 3, 7, 4, 6")
    assert "at depth 3" in cli("analyze material:3")
    assert "Main line: " in cli("analyze a.safetensors --seconds 0.01")


def test_analyze_rolls_dice_and_shows_outcomes(cli, backgammon_file):
    output = cli("analyze b.safetensors --dice 31")
    for text in ("X to play 3-1", "8/5 6/5", "WIN-GAMMON", "%"):
        assert text in output
    assert cli("analyze b.safetensors 4HPwATDgc/ABMA:31") == output
    for options, message in [("", "--dice 31"), ("--dice 71", "not 7"), ("--dice x", "a digit")]:
        assert message in cli(f"analyze b.safetensors {options}", status=1)


def test_match_gives_each_side_its_own_search(cli):
    tdplay.Agent("tictactoe").save("untrained")
    assert " 0 losses" in cli("match untrained untrained --games 20 --depth 9")
    assert "\n0 wins" in cli("match untrained untrained --games 20 --opponent-depth 9")


def test_only_backgammon_matches_report_points(cli):
    assert "points a game (95%" in cli("match random random --game backgammon --games 20")
    assert "points" not in cli("match material:1 random --games 2")


def test_the_seed_fixes_the_dice_and_undo_keeps_them(cli):
    command = "play random --game backgammon --seed 1"
    opening = cli(command)
    assert cli(command) == opening != cli("play random --game backgammon --seed 2")
    move = cli(command, typed="help\n").split("The moves are ")[1].split(",")[0]
    output = cli(command, typed=f"{move}\nundo\n{move}\n")
    rolls = re.findall(r"(?:X to play|opponent rolls) (\d-\d)", output)
    assert len(rolls) == 6
    assert rolls[:3] == rolls[3:]


def test_a_blocked_turn_passes_by_itself(cli):
    closed_out = "XGID=-N-----------------bbbbbbA:0:0:1:00"
    output = cli(f"play random --game backgammon --seat 0 --seed 0 --start {closed_out}")
    assert output.index("cannot move") < output.index("Your opponent rolls")


def test_play_counts_a_gammon(cli):
    last_checker = "XGID=-A----------o-------------:0:0:1:21"
    output = cli(f"play random --game backgammon --start {last_checker}", typed="1/off\n")
    assert output.strip().endswith("You win a gammon (2 points)!")


def test_play_checkers(cli):
    output = cli("play material:2 --start B:W14,23:B9", typed="9-13\nhint\n9x27\n")
    for text in ("You are Black", "capture must be made", "Try 9x18x27", "You win!"):
        assert text in output


def test_a_printed_preset_is_a_config_file(cli):
    assert "ntuple-70x8" in cli("presets")
    Path("table.toml").write_text(cli("presets tictactoe table"))
    cli("train --config table.toml --games 10 --out run")
    assert runs.load_player("run").config == tdplay.Agent("tictactoe", preset="table").config


@pytest.mark.parametrize("task", ["CartPole-v1", "Taxi-v4", "gymnasium.envs:Blackjack-v1"])
def test_a_task_is_trained_resumed_and_evaluated(cli, task):
    output = cli(f"train {task} --episodes 20")
    [folder] = Path("runs").iterdir()
    for text in ("Trained for 20 episodes", "mean return", f"evaluate {folder}"):
        assert text in output
    assert (folder / runs.CURVE).read_bytes().startswith(b"\x89PNG")
    assert "5 more episodes" in cli(f"train {task} --out {folder} --extend --episodes 25")
    played = runs.load_agent(folder).evaluate(3, seed=1, env=task)
    assert str(played) in cli(f"evaluate {folder} --episodes 3 --seed 1 --env {task}")


def test_a_command_for_the_other_kind_of_agent_names_the_right_one(cli):
    tdplay.Agent("CartPole-v1").save("task")
    tdplay.Agent("tictactoe").save("game")
    for command in ("match task random", "match game task", "play task", "analyze task"):
        [line] = cli(command, status=1).splitlines()
        assert line.endswith("evaluate task")
    assert "match game random" in cli("evaluate game", status=1)
    assert "not a game" in cli("train tictactoe --opponent task", status=1)


def test_a_task_has_presets_and_a_budget_of_its_own(cli):
    assert "dqn-zoo" in cli("presets CartPole-v1")
    Path("lake.toml").write_text(cli("presets FrozenLake-v1 default"))
    assert "FrozenLake-v1 for 500,000 steps" in cli("train --config lake.toml")


def test_version_and_help(cli):
    assert tdplay.__version__ in cli("--version")
    assert "train" in cli("")


def test_a_game_for_one_is_trained_evaluated_and_played(cli):
    Path("my.toml").write_text("game = 2048\n[features]\ntuples = [[0, 1, 2, 3], [4, 5, 6, 7]]\n")
    assert "reached" in cli("train --config my.toml --games 100 --out run")
    assert runs.read_metrics("run")[-1]["mean_return"] > 1000
    cli("train 2048 --games 150 --out run --extend")
    assert "over 7 games" in cli("evaluate run --games 7 --depth 2")
    assert "mean score" in cli("evaluate random --game 2048")
    assert "for one player" in cli("match run random", status=1)
    assert "left" in cli("""analyze run '@"0,2,0,0/0,0,0,0/0,0,0,0/0,0,0,0"'""")
    assert "You scored" in cli(
        "play run --seed 0", typed="hint\n" + "up\nleft\ndown\nright\n" * 500
    )
    cli("sweep --config my.toml --games 20 --seeds 2 --grid learner.lam=0,0.5 --out sweep")
    cli("plot sweep --out curve.png")


def test_a_game_for_three_is_trained_matched_and_played(cli):
    game = f"{EXAMPLES}/three_in_a_row.py:ThreeInARow"
    assert "33.3% is even" in cli(f"train {game} --games 20 --opponent random --seat 2 --out run")
    assert "random and mcts:5" in cli(f"match run random mcts:5 --games 6 --game {game}")
    cells = "".join(f"{column}{row}\n" for row in "12345" for column in "abcde")
    assert "Seat 1 plays" in cli(f"play run --seat 2 --game {game}", typed=cells)
    assert "game for two" in cli(f"play run --web --game {game}", status=1)
