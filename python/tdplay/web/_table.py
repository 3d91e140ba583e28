"""What the page asks about a game. The page keeps the moves, so each tab has its own game."""

from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tdplay import study
from tdplay.agents import GameAgent
from tdplay.experience import RecordedGame, _cube_actions
from tdplay.games import Position
from tdplay.games._game import for_money
from tdplay.games._turns import Turn
from tdplay.games.drawing import backgammon
from tdplay.players import Player, Searching
from tdplay.web._clicks import Clicks, Entry, entry, trail
from tdplay.web._course import DROP, ROLL, TAKE, Stage
from tdplay.web._searches import Searches
from tdplay.web._strengths import strengths


class PageState(Struct, forbid_unknown_fields=True):
    """One game so far."""

    seat: Literal[0, 1] = 0
    seed: int = 0
    strength: str | None = None
    moves: tuple[str, ...] = ()
    clicks: Clicks = ()
    tab: Annotated[str, Meta(max_length=64)] = ""

    def question(self) -> Hashable:
        """All that a search depends on."""
        return self.seat, self.seed, self.strength, self.moves


class Table:
    """An opponent and a starting position. A `seed` gives every game the same dice.

    With `cube`, backgammon is played for money with the doubling cube.
    """

    def __init__(
        self,
        opponent: Player,
        start: Position,
        seat: int = 0,
        seed: int | None = None,
        cube: bool = False,
    ) -> None:
        if start.game.players > 1:
            start.game.require_two_players("the browser page")
        self._opponent, self._start, self._seat, self._seed = opponent, start, seat, seed
        self._strengths, self._has_cube = strengths(opponent), cube
        agent = opponent.agent if isinstance(opponent, Searching) else None
        self._agent = agent if isinstance(agent, GameAgent) else None
        self._searches = Searches(agent.stop) if agent else None
        self._replayed: tuple[int, tuple[str, ...], list[Stage]] = (0, (), [])
        for_money(start)
        if cube and not (self._agent and self._agent.backend.knows_cube()):
            raise ValueError("the cube needs a backgammon agent whose model has output='outcomes'")

    def setup(self, _: PageState) -> dict[str, Any]:
        game = self._start.game
        return {
            "title": game.entry.title,
            "identity": f"{game.name} {self._has_cube} {self._start.exact_notation}",
            "sides": game.entry.sides,
            "seat": self._seat,
            "seed": self._seed,
            "strengths": list(self._strengths),
            "strength": next(n for n, p in self._strengths.items() if p is self._opponent),
            "has_values": isinstance(self._opponent, Searching),
            "has_review": self._agent is not None and not game.is_scoring,
            "has_arrows": game.entry.clicks == "arrows",
        }

    def view(self, page: PageState) -> dict[str, Any]:
        """All that the page shows, but the values."""
        if self._searches:
            self._searches.show(page.tab, page.question())
        stages, seat = self._replay(page), page.seat
        stage, phase = stages[-1], _phase(stages[-1], seat)
        played = list(zip(stages, page.moves, strict=False))
        last = next((each for each in reversed(played) if not each[0].is_about_cube), None)
        before = last[0].position if last else None
        if phase == "yours" and not stage.is_about_cube:
            shown = entry(stage.position, page.clicks, before)
        else:
            shown = Entry(_drawn(stage.position, seat, before))
        status = {"yours": "Your move", "pass": "You cannot move", "theirs": "Thinking…"}.get(phase)
        if phase == "yours" and stage.is_about_cube:
            status = "Take, or drop?" if TAKE in stage.choices() else "Roll, or double?"
        return {
            "phase": phase,
            "status": status or stage.verdict(seat, self._has_cube),
            "result": stage.result(seat),
            "note": self._note(stage, seat),
            "entry": shown,
            "legal": stage.choices() if phase == "yours" else [],
            "trail": trail(last[0].position, last[1], seat) if last else (),
            "is_about_cube": stage.is_about_cube,
            "history": [
                {"phase": _phase(each, seat), "dice": each.position.dice, "move": move}
                | {"is_shown": not (each.is_about_cube and move == ROLL)}
                for each, move in played
            ],
        }

    def reply(self, page: PageState) -> dict[str, Any]:
        """The opponent's move."""
        stage, player = self._unfinished(page), self._player(page)
        with self._searching(page):
            if stage.is_about_cube or (self._has_cube and isinstance(player, Searching)):
                values = self._values(stage, player)
                return {"move": max(values, key=values.__getitem__)}
            return {"move": player.move(stage.position)}

    def values(self, page: PageState) -> dict[str, Any]:
        """Each move's value for the side making it, best first, at the chosen strength."""
        stage = self._unfinished(page)
        with self._searching(page):
            values = self._values(stage, self._player(page))
        best_first = sorted(values, key=lambda move: -values[move])
        decimals = 0 if max(map(abs, values.values())) >= 100 else 2
        return {"values": [(move, f"{values[move]:+z.{decimals}f}") for move in best_first]}

    def review(self, page: PageState) -> str:
        """The game so far, as a page of its own."""
        if self._agent is None:
            raise ValueError("only an agent can review a game")
        stages = self._replay(page)
        moves, positions, answers = list[str](), [], {}
        for stage, choice in zip(stages, page.moves, strict=False):
            if not stage.is_about_cube:
                moves.append(choice)
                positions.append(stage.position)
            elif choice in (TAKE, DROP):
                answers[len(moves)] = "take" if choice == TAKE else "pass"
        sides = self._start.game.entry.sides
        tags = {side: "You" if seat == page.seat else "Opponent" for seat, side in enumerate(sides)}
        tags |= {_cube_actions.CUBE: _cube_actions.written(answers)} if self._has_cube else {}
        game = RecordedGame(self._start, moves, None, tags, [*positions, stages[-1].position])
        return study.review(self._agent, game).html()

    def _values(self, stage: Stage, player: Player) -> dict[str, float]:
        if not isinstance(self._opponent, Searching):
            raise ValueError("only an agent has values")
        adviser = player if isinstance(player, Searching) else Searching(self._opponent.agent)
        if not (self._has_cube and self._agent):
            return {each.move: each.value for each in adviser.search(stage.position).candidates}
        if stage.is_about_cube:
            return stage.cube_values(self._agent)
        limits = adviser.depth, adviser.seconds, adviser.threads
        return self._agent.backend.cubeful_values(stage.position, *limits)

    def _note(self, stage: Stage, seat: int) -> str:
        position = stage.position
        if position.game.players == 1:
            return f"Score: {position.scores[0]:,.10g}"
        if not self._has_cube:
            return ""
        value, owner, *_ = (
            position.cube if position.mover == seat else position.cube.for_other_side()
        )
        place = {"centered": "in the middle", "player": "yours", "opponent": "your opponent's"}
        return f"The cube is at {value}, and is {place[owner]}."

    def _searching(self, page: PageState) -> AbstractContextManager[None]:
        return (
            self._searches.searching(page.tab, page.question()) if self._searches else nullcontext()
        )

    def _player(self, page: PageState) -> Player:
        if page.strength is None:
            return self._opponent
        if page.strength not in self._strengths:
            raise ValueError(f"the strengths are {list(self._strengths)}")
        return self._strengths[page.strength]

    def _replay(self, page: PageState) -> list[Stage]:
        """The stage before each choice and after the last. A game of 2048 has thousands, so those
        of the last question are used again.
        """
        self._start.game.checked_seat(page.seat)
        seed, moves, stages = self._replayed
        if not stages or seed != page.seed or page.moves[: len(moves)] != moves:
            stages = [Stage(Turn(self._start).rolled(page.seed))]
        stages = [*stages]
        for move in page.moves[len(stages) - 1 :]:
            stages.append(stages[-1].after(move, page.seed, self._has_cube))
        self._replayed = page.seed, page.moves, stages
        return stages

    def _unfinished(self, page: PageState) -> Stage:
        if (stage := self._replay(page)[-1]).is_over:
            raise ValueError("the game is over")
        return stage


def _drawn(position: Position, seat: int, last: Position | None) -> str:
    if not position.game.entry.is_backgammon:
        return position.svg(seat)
    return backgammon.draw(backgammon.read(position), seat, position.mover, position.dice, last)


def _phase(stage: Stage, seat: int) -> Literal["over", "theirs", "pass", "yours"]:
    if stage.is_over:
        return "over"
    if stage.decider != seat:
        return "theirs"
    return "pass" if stage.choices() == ["pass"] else "yours"
