"""PDN as it is published, and lists of moves."""

import pytest

import tdplay
from tdplay.experience import SkippedGamesWarning

OPENING = ["11-15", "22-18", "15x22", "25x18"]
GOOD = '[Event "a"]\n1. 11-15 22-18 2. 15x22 25x18 1-0\n\n'


@pytest.fixture
def read(tmp_path):
    def read(text, name="games.pdn", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tdplay.read_games(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "moves",
    [
        "1. 11x15 22x18 2. 15-22 25-18 1-0",
        "1.11-15! 22-18?! 2.15x22 $1 25x18Redoversteppedthetime. 1-0",
        "1. 11-15 {or 9-13 (1-0} 1... 22-18 (23-19 (24-20 0-1) 8-11) 15x22 ; 1-5\r\n25x18 2-0",
        "1. 11-15 22-18 2. 15x22* 25x18 1-0",
    ],
)
def test_spellings_of_one_game(read, moves):
    games = read(f'[Event "b"]\r\n{moves}{GOOD}').games
    assert [(game.moves, game.result) for game in games] == [(OPENING, 1)] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_names_survive(read, encoding):
    assert (
        read('[Black "José Müller"]\n' + GOOD, encoding=encoding).games[0].tags["Black"]
        == "José Müller"
    )


def test_set_up_positions(read):
    games = read(
        '[FEN "W:W21-32:B1-12."]\n*\n'
        '[FEN "B:W6,14,32:B1"]\n1. 1-17 0-1\n[FEN "B:W6,15,32:BK1"]\n1. 1-19 1-1'
    ).games
    assert [(g.moves, g.result) for g in games] == [([], None), (["1x10x17"], -1), (["1x10x19"], 0)]


def test_a_move_that_begins_like_a_result(read):
    [game] = read('[FEN "B:W6,15,23,22,32:BK1"]\n1. 1-17 *\n').games
    assert game.moves == ["1x10x19x26x17"]


def test_later_moves_settle_a_short_jump(read):
    start = '[FEN "W:W26:B22,23,14,15"]\n1... 26x10 '
    with pytest.warns(SkippedGamesWarning, match="ambiguous"):
        records = read(f"{start}2. 23-27 *\n{start}2. 22-25 *\n{start}*\n")
    assert [game.moves[0] for game in records.games] == ["26x17x10", "26x19x10"]


def test_play_goes_on_after_repetition_and_the_record_gives_the_result(read):
    games = read('[FEN "B:WK32:BK1"]\n' + "1-5 32-28 5-1 28-32 " * 4 + "1-6 0-1").games
    assert len(games[0].moves) == 17
    assert (games.terminated.tolist(), games.reward.tolist()) == ([0] * 16 + [1], [0] * 16 + [-1])


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("1. 11-15 22-18 2. 9-13 *", "ply 3, '9-13'"),
        ("1. 11-15 {no end", "never finished"),
        ("1. 11-15 (9-13 *", "never closed"),
        ('[Result "0-1"] 1. 11-15 1-0', "Result tag"),
        ('[FEN "nonsense"] *', "not a checkers position"),
    ],
)
def test_a_bad_game_is_skipped_in_plain_sight(read, bad, reason):
    with pytest.warns(SkippedGamesWarning, match=r"game 2 \(line 4\)"):
        records = read(f'{GOOD}[Event "b"]\n{bad}\n\n{GOOD}[Event "c"] {{note}} 11-15 *')
    [skipped] = records.skipped
    assert (len(records.games), skipped.number) == (3, 2) and reason in skipped.reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Dear reader", "no game"),
        ('[GameType "20"]\n1. 32-28 *', "10x10"),
        ("1. 32-28 19-23 2. 28x19 *", "10x10"),
        ('[Result "1-0"]\n1. 11-15 22-18', "truncated"),
        ('[Event "a"]\n[Bla', "line 1"),
    ],
)
def test_a_file_with_no_game_is_an_error(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_written_pdn_reads_back_and_tags_stay_text(read, tmp_path):
    games = read('[Black "A \\"B\\"] 1-0 {\\\\"]\n[FEN "W:W21-32:B1-12"]\n22-18 *').games
    games.append(tdplay.record("checkers", games=20))
    games.write_pdn(tmp_path / "out.pdn")
    again = tdplay.read_games(tmp_path / "out.pdn").games
    assert again[0].tags["Black"] == 'A "B"] 1-0 {\\'
    assert [(g.start, g.moves, g.result) for g in again] == [
        (g.start, g.moves, g.result) for g in games
    ]


def test_move_lists(read):
    text = "moves\n1212121\n\n4 4 5 3 0-1\n4453 -2 # a score\n1111111\n12121213\n40\n"
    with pytest.warns(SkippedGamesWarning):
        records = read(text, "games.txt")
    assert [("".join(g.moves), g.result) for g in records.games] == [
        ("1212121", 1),
        ("4453", -1),
        ("4453", None),
    ]
    assert [(s.number, s.line) for s in records.skipped] == [(4, 6), (5, 7), (6, 8)]
    assert records.games.truncated.nonzero()[0].tolist() == [14]


@pytest.mark.parametrize(
    "text",
    [
        "id,moves,result\n1,4453,1-0\n2,7127.0,0-1\n",
        "Club night\n\nResult;Red;Moves;Id\n1-0;Ann Lee;4 4 5 3;11\n0-1;Bo;7 1 2 7;12\n",
        ',moves,result\n0,"[4, 4, 5, 3]",1-0\n1,"[7, 1, 2, 7]",0-1\n',
        "id,moves,result\n1,4,4,5,3,1-0\nid,moves,result\n2,7,1,2,7,0-1\n",
        "game moves result\n1 4453 1-0\n2 7127 0-1\n",
        "id,move1,move2,move3,move4,move5,result\n1,4,4,5,3,,1-0\n2,7,1,2,7,,0-1\n",
        "1. 4453 1\u20130 Ann\n2. 7-1-2-7 0-1 Bo\n",
        "List of moves\n4 4 5 3 1-0\n7127 -2 1050 0-1\n",
    ],
)
def test_spellings_of_one_list(read, text):
    assert [("".join(game.moves), game.result) for game in read(text, "games.txt").games] == [
        ("4453", 1),
        ("7127", -1),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,4453,1-0\n", "name the columns"),
        ("12,4453,1-0\n35,7127,0-1\n", "name the columns"),
        ("1,4,4\n2,4,5\n3,1,1\n", "name the columns"),
        ("id,a,b\n7,4,4\n", "just one column"),
        ("sequence,moves\n4453,4\n", "just one column"),
        ("3342\n0101010\n3322\n", "counted_from=0"),
        ("51937\n14253\n1234\n", "game='tictactoe'"),
        ("44881\n9911\n4453\n", "most of it is not connect4"),
        ("(;FF[4]GM[1]\n;B[dd]\n12)", "SGF"),
        ('[Event "a"]\n\n1. e4 e5 2. Nf3 Nc6 1-0\n', "chess"),
    ],
)
def test_a_file_is_never_read_as_other_games(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text, "games.txt")


def test_moves_counted_from_zero(read):
    games = read("3342\n0101010\n", "games.txt", counted_from=0).games
    assert [("".join(g.moves), g.result) for g in games] == [("4453", None), ("1212121", 1)]
    assert read("408\n", "games.txt", game="tictactoe", counted_from=0).games[0].moves == list(
        "519"
    )


def test_a_windows_dash_is_a_dash(read):
    assert read(GOOD.replace("-", "\u2013"), encoding="cp1252").games[0].moves == OPENING


@pytest.mark.parametrize("end", ["", "}"])
def test_many_unclosed_comments_cost_only_their_games(read, end):
    with pytest.warns(SkippedGamesWarning):
        records = read('[Event "b"]\n1. 11-15 {no end\n\n' * 20_000 + GOOD + end)
    assert (len(records.games), len(records.skipped)) == (1, 20_000)
