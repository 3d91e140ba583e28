"""Finds what each decision of a played game cost."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

from tdplay._backends.game import GameBackend
from tdplay._util.system import PathLike
from tdplay.agents import GameAgent
from tdplay.experience import Games, RecordedGame, read_games
from tdplay.experience._cube_actions import CUBE, MATCH, NO_CUBE, actions_of
from tdplay.games import Position
from tdplay.games._cube import Cube
from tdplay.games._game import with_cube
from tdplay.players import Searching, require_game
from tdplay.study import _reports
from tdplay.study._rows import WORST_SHOWN, Decision, Summary, summarised

_USUAL_SECONDS, _USUAL_DEPTH_WITH_DICE = 0.05, 2
_CLOSE_CUBE = 0.25  # a double that is further than this from being right is no decision


@dataclass(frozen=True, repr=False)
class Review(Sequence[Decision]):
    """A row for each decision that had a choice. `notes` say how they were judged."""

    decisions: tuple[Decision, ...]
    notes: tuple[str, ...]

    @overload
    def __getitem__(self, which: int) -> Decision: ...
    @overload
    def __getitem__(self, which: slice) -> Sequence[Decision]: ...
    def __getitem__(self, which: Any) -> Any:
        return self.decisions[which]

    def __len__(self) -> int:
        return len(self.decisions)

    def summaries(self, worst: int = WORST_SHOWN) -> list[Summary]:
        """For each player, with up to so many of their `worst` mistakes."""
        return summarised(self, worst)

    def write_csv(self, path: PathLike) -> None:
        """Writes a row for each decision, atomically."""
        _reports.write_csv(self, self.notes, path)

    def html(self) -> str:
        """A whole page, with a graph of each game and a diagram of each mistake."""
        return _reports.page(self, self.notes)

    def text(self, every_move: bool = True) -> str:
        """A table of the decisions, and then each player's record and worst mistakes."""
        return _reports.text(self, self.notes, every_move)

    __str__ = text

    def __repr__(self) -> str:
        return f"<a review of {len(self):,} decisions>"


def review(
    agent: GameAgent,
    games: RecordedGame | Iterable[RecordedGame] | Games | PathLike,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
) -> Review:
    """Judges recorded games, or those of a file that `read_games` takes.

    By default it searches to depth 2 where there are dice, and otherwise for 0.05 s a move.
    """
    if not isinstance(agent, GameAgent):
        raise TypeError(f"a review needs a game's agent, not {agent!r}")
    skipped: dict[int, str] = {}
    if isinstance(games, str | os.PathLike):
        records = read_games(games, agent.game)
        games, skipped = records.games, {each.number: f"Skipped {each}" for each in records.skipped}
    if depth is None and seconds is None and type(agent.backend) is GameBackend:
        has_dice = agent.game.native.has_chance()
        depth, seconds = (_USUAL_DEPTH_WITH_DICE, None) if has_dice else (None, _USUAL_SECONDS)
    judge = Searching(agent, depth, seconds, threads)
    decisions, notes, number = list[Decision](), dict[str, None](), 0
    for game in [games] if isinstance(games, RecordedGame) else games:
        if not isinstance(game, RecordedGame):
            raise TypeError(f"expected games from tdplay.record or read_games(...).games: {game!r}")
        require_game(game.start.game, agent)
        while (number := number + 1) in skipped:
            pass
        decisions += _decisions(agent, judge, game, number)
        notes |= dict.fromkeys(_notes(agent, game))
    return Review(tuple(decisions), (*notes, *skipped.values()))


def _notes(agent: GameAgent, game: RecordedGame) -> Iterator[str]:
    if length := game.tags.get(MATCH):
        yield f"This is a match to {length}, but it is judged as money play: the score is ignored."
    if CUBE in game.tags and not agent.backend.knows_cube():
        yield "The agent does not predict outcomes, so the cube is ignored."


def _decisions(
    agent: GameAgent, judge: Searching, game: RecordedGame, number: int
) -> Iterator[Decision]:
    sides = agent.game.entry.sides
    uses_cube = CUBE in game.tags and NO_CUBE not in game.tags and agent.backend.knows_cube()
    cube, actions = Cube(jacoby="Jacoby" in game.tags), actions_of(game.tags)

    def row(
        ply: int,
        seat: int,
        position: Position,
        played: str,
        values: dict[str, float],
        kind: Literal["move", "cube"],
    ) -> Decision:
        best = max(values, key=values.__getitem__)
        loss, player = values[best] - values[played], game.tags.get(sides[seat]) or sides[seat]
        best = best if loss else played
        return Decision(
            number, ply + 1, seat, player, kind, played, best, loss, values[best], position
        )

    for ply, position in enumerate(game.positions):
        if uses_cube and ply > 0 and position.outcome is None:
            unrolled = with_cube(game.positions[ply - 1].play(game.moves[ply - 1]), cube)
            answer = actions.get(ply)
            if cube.owner != "opponent" and (answer or ply < len(game.moves)):
                for seat, played, values in _cube_choices(agent, unrolled, answer):
                    yield row(ply, seat, unrolled, played, values, "cube")
            cube = cube.taken() if answer in ("take", "beaver") else cube
            cube = cube.taken() if answer == "beaver" else cube
        if ply < len(game.moves) and len(position.legal_moves()) > 1:
            if uses_cube:
                position = with_cube(position, cube)
                limits = judge.depth, judge.seconds, judge.threads
                values = agent.backend.cubeful_values(position, *limits)
            else:
                values = {each.move: each.value for each in judge.search(position).candidates}
            yield row(ply, position.mover, position, game.moves[ply], values, "move")
        cube = cube.for_other_side()


def _cube_choices(
    agent: GameAgent, position: Position, answer: str | None
) -> Iterator[tuple[int, str, dict[str, float]]]:
    """Who chose, what they chose, and the equity of each choice for them."""
    found = agent.cube(position, depth=1)
    if not answer and found.doubled < found.no_double - _CLOSE_CUBE:
        return
    found = agent.cube(position)
    offers = {"no double": found.no_double, "double": found.doubled}
    yield position.mover, "double" if answer else "no double", offers
    if answer:
        answers = {"take": -found.double_take, "pass": -found.double_pass}
        yield 1 - position.mover, "pass" if answer == "pass" else "take", answers
