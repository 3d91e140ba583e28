# Written by .ci/stubs.
from __future__ import annotations
import collections.abc
import enum
import numpy
import numpy.typing
import typing

class Diverged(ArithmeticError):
    pass

class View:
    def __init__(
        self,
        arg0: str,
        arg1: collections.abc.Sequence[int],
        arg2: collections.abc.Sequence[collections.abc.Sequence[int]],
        arg3: collections.abc.Sequence[collections.abc.Sequence[int]],
        arg4: collections.abc.Sequence[collections.abc.Sequence[int]],
        arg5: collections.abc.Sequence[int],
        arg6: int,
        arg7: int,
        arg8: int,
        arg9: int,
        arg10: int,
    ) -> None: ...
    @property
    def measures(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def observation_size(self) -> int: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def sides(self) -> int: ...
    @property
    def states(self) -> list[int]: ...
    @property
    def symmetries(self) -> list[list[int]]: ...

class GameInfo:
    def __init__(
        self,
        arg0: str,
        arg1: collections.abc.Sequence[View],
        arg2: int,
        arg3: int,
        arg4: bool,
        arg5: bool,
        arg6: bool,
    ) -> None: ...

class Position:
    def board(self) -> str: ...
    def chances(self) -> list[tuple[Position, float]]: ...
    def dice(self) -> list[int]: ...
    def equals(self, arg0: Position) -> bool: ...
    def exact_notation(self) -> str: ...
    def final_scores(self) -> list[float]: ...
    def key(self) -> int: ...
    def legal_moves(self) -> list[str]: ...
    def mover(self) -> int: ...
    def notation(self) -> str: ...
    def outcome(self) -> float | None: ...
    def perft(self, arg0: int) -> int: ...
    def play(self, arg0: str) -> Position: ...
    def roll(self, arg0: collections.abc.Sequence[int]) -> Position: ...
    def scores(self) -> list[float]: ...

class ValueFunction:
    def __init__(
        self,
        arg0: Game,
        arg1: int,
        arg2: Encoder,
        arg3: Model,
        arg4: Head,
        arg5: float,
        arg6: float,
        arg7: int,
    ) -> None: ...

class PlayerSpec:
    @staticmethod
    def agent(arg0: ValueFunction, arg1: int, arg2: float, arg3: int) -> PlayerSpec: ...
    @staticmethod
    def callback(arg0: collections.abc.Callable) -> PlayerSpec: ...
    @staticmethod
    def mcts(arg0: int, arg1: float) -> PlayerSpec: ...
    @staticmethod
    def perfect() -> PlayerSpec: ...
    @staticmethod
    def random() -> PlayerSpec: ...

class Player:
    def analyze(
        self, arg0: Position
    ) -> tuple[list[tuple[str, float, list[float], list[str]]], int, int]: ...
    def best(self, arg0: Position, arg1: int) -> tuple[Position, float, list[float]]: ...
    def move(self, arg0: Position, arg1: int, arg2: int) -> str: ...
    def play_out(
        self, arg0: Position, arg1: int, arg2: float, arg3: int, arg4: int
    ) -> tuple[float, list[float]]: ...
    def set_limits(self, arg0: int, arg1: float, arg2: int) -> None: ...
    def stop(self) -> None: ...

class Game:
    def check_laws(self, arg0: int, arg1: int) -> None: ...
    def has_chance(self) -> bool: ...
    def has_rewards(self) -> bool: ...
    def match(
        self,
        arg0: collections.abc.Sequence[PlayerSpec],
        arg1: Position,
        arg2: int,
        arg3: int,
        arg4: int,
        arg5: int,
        arg6: float,
        arg7: int,
        arg8: int,
    ) -> tuple[
        numpy.typing.NDArray[numpy.uint16],
        numpy.typing.NDArray[numpy.uint64],
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.int64],
        numpy.typing.NDArray[numpy.uint8],
        numpy.typing.NDArray[numpy.int8],
        numpy.typing.NDArray[numpy.uint64],
        numpy.typing.NDArray[numpy.float32],
    ]: ...
    def max_score(self) -> float: ...
    def move_cap(self) -> int: ...
    def name(self) -> str: ...
    def opening_moves(self) -> int: ...
    def parse(self, arg0: str) -> Position: ...
    def player(self, arg0: PlayerSpec) -> Player: ...
    def playouts(
        self, arg0: int, arg1: int
    ) -> tuple[
        int,
        typing.Annotated[list[int], "FixedSize(8)"],
        typing.Annotated[list[float], "FixedSize(8)"],
    ]: ...
    def start(self) -> Position: ...
    def views(self) -> list[View]: ...

class StateIndex:
    bytes_per_state: typing.ClassVar[int] = 33
    def __init__(self, arg0: int) -> None: ...
    def hand(self) -> int: ...
    def keys(self) -> numpy.typing.NDArray[numpy.uint64]: ...
    def restore(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.uint64],
        arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8],
        arg2: int,
    ) -> None: ...
    def size(self) -> int: ...
    def spared(self) -> numpy.typing.NDArray[numpy.uint8]: ...

class Encoder:
    @staticmethod
    def cell_inputs(
        arg0: View,
        arg1: collections.abc.Sequence[
            collections.abc.Sequence[collections.abc.Sequence[tuple[int, float]]]
        ],
        arg2: int,
        arg3: bool,
    ) -> Encoder: ...
    @staticmethod
    def ntuples(
        arg0: View,
        arg1: collections.abc.Sequence[collections.abc.Sequence[int]],
        arg2: bool,
        arg3: bool,
    ) -> Encoder: ...
    @staticmethod
    def state_keys(arg0: View, arg1: bool, arg2: StateIndex) -> Encoder: ...
    def active(self) -> int: ...
    def encode(
        self, arg0: View, arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8]
    ) -> tuple[
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.uint32],
        numpy.typing.NDArray[numpy.int64],
    ]: ...
    def inputs(self) -> int: ...

class LocalPatterns:
    def __init__(
        self,
        arg0: View,
        arg1: collections.abc.Sequence[
            collections.abc.Sequence[collections.abc.Sequence[tuple[int, float]]]
        ],
        arg2: int,
        arg3: bool,
        arg4: int,
    ) -> None: ...
    def tables(
        self,
    ) -> tuple[
        numpy.typing.NDArray[numpy.int64],
        numpy.typing.NDArray[numpy.int64],
        numpy.typing.NDArray[numpy.uint32],
    ]: ...
    @property
    def rows(self) -> int: ...

class Rule(enum.Enum):
    adagrad: typing.ClassVar[Rule]
    adam: typing.ClassVar[Rule]
    average: typing.ClassVar[Rule]
    coherence: typing.ClassVar[Rule]
    momentum: typing.ClassVar[Rule]
    sgd: typing.ClassVar[Rule]
    @classmethod
    def __new__(cls, value): ...

class Activation(enum.Enum):
    gated: typing.ClassVar[Activation]
    relu: typing.ClassVar[Activation]
    sigmoid: typing.ClassVar[Activation]
    tanh: typing.ClassVar[Activation]
    @classmethod
    def __new__(cls, value): ...

class Output(enum.Enum):
    identity: typing.ClassVar[Output]
    logistic: typing.ClassVar[Output]
    outcomes: typing.ClassVar[Output]
    tanh: typing.ClassVar[Output]
    @classmethod
    def __new__(cls, value): ...

class Optimizer:
    def __init__(
        self,
        rule: Rule,
        decay: float = 0,
        square_decay: float = 0,
        epsilon: float = 0,
        sharpness: float = 0,
        shrinkage: float = 0,
    ) -> None: ...
    def slots(self) -> int: ...

class Head:
    def __init__(self, arg0: Output, arg1: float, arg2: int, arg3: float, arg4: float) -> None: ...
    def width(self) -> int: ...

class Model:
    @staticmethod
    def linear(arg0: int, arg1: int, arg2: Optimizer) -> Model: ...
    @staticmethod
    def mlp(
        arg0: int,
        arg1: int,
        arg2: collections.abc.Sequence[int],
        arg3: int,
        arg4: Activation,
        arg5: int,
        arg6: Optimizer,
        arg7: int,
        arg8: LocalPatterns | None,
        arg9: int,
    ) -> Model: ...
    def tensors(self) -> dict: ...
    def twin(self) -> Model: ...
    def used_rows(self, arg0: int) -> numpy.typing.NDArray[numpy.uint32]: ...
    @property
    def adam_updates(self) -> int: ...
    @adam_updates.setter
    def adam_updates(self, arg0: int) -> None: ...

class Curve(enum.Enum):
    constant: typing.ClassVar[Curve]
    exponential: typing.ClassVar[Curve]
    inverse_time: typing.ClassVar[Curve]
    linear: typing.ClassVar[Curve]
    @classmethod
    def __new__(cls, value): ...

class Unit(enum.Enum):
    budget: typing.ClassVar[Unit]
    games: typing.ClassVar[Unit]
    steps: typing.ClassVar[Unit]
    @classmethod
    def __new__(cls, value): ...

class Schedule:
    def __init__(
        self, arg0: Curve, arg1: float, arg2: float, arg3: Unit, arg4: float, arg5: float
    ) -> None: ...
    def at(self, arg0: float) -> float: ...

class Policy:
    @staticmethod
    def custom(arg0: collections.abc.Callable) -> Policy: ...
    @staticmethod
    def epsilon_greedy(arg0: Schedule, arg1: bool, arg2: float, arg3: int) -> Policy: ...
    @staticmethod
    def softmax(arg0: Schedule, arg1: float, arg2: float, arg3: int) -> Policy: ...
    def weigh(
        self, arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.float32]
    ) -> numpy.typing.NDArray[numpy.float32]: ...

class Exploration(enum.Enum):
    correct: typing.ClassVar[Exploration]
    cut: typing.ClassVar[Exploration]
    learn: typing.ClassVar[Exploration]
    skip: typing.ClassVar[Exploration]
    @classmethod
    def __new__(cls, value): ...

class SearchTarget(enum.Enum):
    leaf: typing.ClassVar[SearchTarget]
    root: typing.ClassVar[SearchTarget]
    tree: typing.ClassVar[SearchTarget]
    @classmethod
    def __new__(cls, value): ...

class Method:
    def __init__(
        self,
        arg0: bool,
        arg1: Schedule,
        arg2: Schedule,
        arg3: Exploration,
        arg4: int,
        arg5: float,
        arg6: int,
        arg7: int,
        arg8: SearchTarget,
        arg9: int,
        arg10: float,
        arg11: bool,
        arg12: float,
    ) -> None: ...

class Samples:
    def record_size(self) -> int: ...
    def records(self) -> numpy.typing.NDArray[numpy.uint8]: ...
    def restore(
        self, arg0: View | None, arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8]
    ) -> None: ...

class TrainingState:
    def __init__(self, arg0: int, arg1: int, arg2: int) -> None: ...
    @property
    def average_reward(self) -> float: ...
    @average_reward.setter
    def average_reward(self, arg0: float) -> None: ...
    @property
    def errors(self) -> int: ...
    @property
    def games(self) -> int: ...
    @games.setter
    def games(self, arg0: int) -> None: ...
    @property
    def largest_reward(self) -> float: ...
    @largest_reward.setter
    def largest_reward(self, arg0: float) -> None: ...
    @property
    def pending(self) -> Samples: ...
    @property
    def replay(self) -> Samples: ...
    @property
    def replay_next(self) -> int: ...
    @replay_next.setter
    def replay_next(self, arg0: int) -> None: ...
    @property
    def rounds(self) -> int: ...
    @rounds.setter
    def rounds(self, arg0: int) -> None: ...
    @property
    def seconds(self) -> float: ...
    @seconds.setter
    def seconds(self, arg0: float) -> None: ...
    @property
    def squared_error(self) -> float: ...
    @property
    def steps(self) -> int: ...
    @steps.setter
    def steps(self, arg0: int) -> None: ...
    @property
    def value_scale(self) -> float: ...
    @value_scale.setter
    def value_scale(self, arg0: float) -> None: ...

class Limits:
    def __init__(
        self,
        games: int = 18446744073709551615,
        steps: int = 18446744073709551615,
        seconds: float = ...,
    ) -> None: ...

class Trainer:
    def __init__(
        self,
        arg0: Game,
        arg1: ValueFunction,
        arg2: Method,
        arg3: TrainingState,
        arg4: Policy,
        arg5: collections.abc.Sequence[Position],
        arg6: PlayerSpec | None,
        arg7: int | None,
        arg8: Limits,
        arg9: int,
    ) -> None: ...
    def run(self, arg0: Limits) -> None: ...
    def threads(self) -> int: ...

class Dimension:
    def __init__(self, arg0: float, arg1: float, arg2: bool) -> None: ...
    @property
    def discrete(self) -> bool: ...
    @property
    def high(self) -> float: ...
    @property
    def low(self) -> float: ...

class Spaces:
    def __init__(self, arg0: collections.abc.Sequence[Dimension], arg1: int) -> None: ...
    @property
    def actions(self) -> int: ...
    @property
    def dimensions(self) -> list[Dimension]: ...

class Mdp:
    def __init__(
        self,
        arg0: int,
        arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.uint64],
        arg2: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        arg3: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        arg4: typing.Annotated[numpy.typing.ArrayLike, numpy.uint32],
        arg5: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        arg6: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    ) -> None: ...
    def back_up(
        self, arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.float64], arg1: float
    ) -> numpy.typing.NDArray[numpy.float64]: ...

class BanditSpec:
    def __init__(
        self, arg0: int, arg1: collections.abc.Sequence[float], arg2: bool, arg3: float, arg4: float
    ) -> None: ...

class Env:
    @staticmethod
    def python(
        arg0: collections.abc.Callable, arg1: collections.abc.Callable, arg2: int, arg3: bool
    ) -> Env: ...

class BuiltInEnv(Env):
    @staticmethod
    def acrobot() -> BuiltInEnv: ...
    @staticmethod
    def bandit(arg0: BanditSpec, arg1: int) -> BuiltInEnv: ...
    @staticmethod
    def cart_pole() -> BuiltInEnv: ...
    @staticmethod
    def mdp(arg0: Mdp, arg1: int) -> BuiltInEnv: ...
    @staticmethod
    def mountain_car() -> BuiltInEnv: ...
    def reset(
        self, arg0: int, arg1: collections.abc.Sequence[float] | None
    ) -> tuple[numpy.typing.NDArray[numpy.float32], float, bool, bool, list[int]]: ...
    def step(
        self, arg0: int, arg1: int
    ) -> tuple[numpy.typing.NDArray[numpy.float32], float, bool, bool, list[int]]: ...
    @property
    def spaces(self) -> Spaces: ...

class BanditMethod:
    def __init__(self, arg0: Policy, arg1: Schedule, arg2: float, arg3: float) -> None: ...

class BanditLearner:
    def __init__(self, arg0: int, arg1: BanditMethod) -> None: ...
    def pulls(self) -> numpy.typing.NDArray[numpy.uint64]: ...
    def restore(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.float32],
        arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.uint64],
    ) -> None: ...
    def select(self, arg0: int, arg1: int, arg2: int) -> int: ...
    def update(self, arg0: int, arg1: float, arg2: int) -> None: ...
    def values(self) -> numpy.typing.NDArray[numpy.float32]: ...

class ObservationEncoder:
    @staticmethod
    def planes(arg0: int, arg1: int, arg2: bool) -> ObservationEncoder: ...
    @staticmethod
    def prototypes(
        arg0: collections.abc.Sequence[Dimension],
        arg1: collections.abc.Sequence[float],
        arg2: float,
        arg3: int,
    ) -> ObservationEncoder: ...
    @staticmethod
    def raw(
        arg0: collections.abc.Sequence[Dimension], arg1: bool, arg2: bool
    ) -> ObservationEncoder: ...
    @staticmethod
    def tiles(
        arg0: collections.abc.Sequence[Dimension],
        arg1: collections.abc.Sequence[int],
        arg2: int,
        arg3: int,
    ) -> ObservationEncoder: ...
    def active(self) -> int: ...
    def inputs(self) -> int: ...

class NormalizedInputs(ObservationEncoder):
    def __init__(self, arg0: collections.abc.Sequence[Dimension], arg1: bool) -> None: ...
    def learn(self, arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.float32]) -> None: ...
    def scaling(self) -> numpy.typing.NDArray[numpy.float32]: ...
    def statistics(self) -> numpy.typing.NDArray[numpy.float64]: ...

class RecordLayout:
    def __init__(self, arg0: int, arg1: int, arg2: bool, arg3: bool) -> None: ...
    def floats(self) -> int: ...
    def observation_floats(self) -> int: ...

class TaskFunction:
    def __init__(
        self,
        arg0: Spaces,
        arg1: collections.abc.Callable | None,
        arg2: RecordLayout,
        arg3: ObservationEncoder,
        arg4: Model,
        arg5: int,
        arg6: float,
    ) -> None: ...

class ActionPolicy:
    @staticmethod
    def function(arg0: collections.abc.Callable, arg1: int) -> ActionPolicy: ...
    @staticmethod
    def of_values(arg0: Policy) -> ActionPolicy: ...
    @staticmethod
    def table(
        arg0: Spaces, arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.float32]
    ) -> ActionPolicy: ...

class Bootstrap(enum.Enum):
    best: typing.ClassVar[Bootstrap]
    expected: typing.ClassVar[Bootstrap]
    sampled: typing.ClassVar[Bootstrap]
    state: typing.ClassVar[Bootstrap]
    @classmethod
    def __new__(cls, value): ...

class Backup(enum.Enum):
    accumulating: typing.ClassVar[Backup]
    differential: typing.ClassVar[Backup]
    dyna: typing.ClassVar[Backup]
    every_visit: typing.ClassVar[Backup]
    first_visit: typing.ClassVar[Backup]
    gtd2: typing.ClassVar[Backup]
    replacing: typing.ClassVar[Backup]
    replay: typing.ClassVar[Backup]
    residual: typing.ClassVar[Backup]
    steps: typing.ClassVar[Backup]
    sweeping: typing.ClassVar[Backup]
    tdc: typing.ClassVar[Backup]
    true_online: typing.ClassVar[Backup]
    @classmethod
    def __new__(cls, value): ...

class Importance(enum.Enum):
    ordinary: typing.ClassVar[Importance]
    per_decision: typing.ClassVar[Importance]
    weighted: typing.ClassVar[Importance]
    @classmethod
    def __new__(cls, value): ...

class PlanningPlan:
    def __init__(self, arg0: int, arg1: float, arg2: float) -> None: ...

class ReplayPlan:
    @typing.overload
    def __init__(self) -> None: ...
    @typing.overload
    def __init__(
        self,
        arg0: int,
        arg1: int,
        arg2: int,
        arg3: int,
        arg4: int,
        arg5: int,
        arg6: float,
        arg7: float,
        arg8: float,
        arg9: bool,
        arg10: bool,
    ) -> None: ...
    def ask_for_targets(self, arg0: collections.abc.Callable) -> None: ...

class ControlMethod:
    def __init__(
        self,
        arg0: Bootstrap,
        arg1: Backup,
        arg2: bool,
        arg3: int,
        arg4: Schedule,
        arg5: Schedule,
        arg6: float,
        arg7: float,
        arg8: int,
        arg9: ActionPolicy,
        arg10: ActionPolicy | None,
        arg11: ReplayPlan,
        arg12: PlanningPlan,
        arg13: Importance,
        arg14: Schedule,
        arg15: int,
    ) -> None: ...

class Control:
    def __init__(
        self,
        arg0: TaskFunction,
        arg1: ControlMethod,
        arg2: Model | None,
        arg3: TrainingState,
        arg4: Limits,
        arg5: int,
        arg6: int,
    ) -> None: ...
    def carry_on(self, arg0: Control) -> None: ...
    def has_reached(self, arg0: Limits) -> bool: ...
    def met_masks(self) -> bool: ...
    def returns(self) -> numpy.typing.NDArray[numpy.float32]: ...
    def run(self, arg0: Env, arg1: Limits) -> None: ...
    def settle(self) -> None: ...
    def step_lanes(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
        arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.float32],
        arg2: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8] | None,
        arg3: typing.Annotated[numpy.typing.ArrayLike, numpy.float64] | None,
        arg4: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
    ) -> None: ...

class TaskPlayer:
    def __init__(self, arg0: TaskFunction, arg1: ActionPolicy | None) -> None: ...
    def act(self, arg0: typing.Any, arg1: typing.Any, arg2: int, arg3: int) -> int: ...
    def inputs(self, arg0: typing.Any) -> numpy.typing.NDArray[numpy.float32]: ...
    def outputs(self, arg0: typing.Any) -> numpy.typing.NDArray[numpy.float32]: ...
    def play(self, arg0: Env, arg1: int, arg2: int, arg3: int) -> list[tuple[float, int]]: ...

class GameBatch:
    @staticmethod
    def of_match(arg0: Game, arg1: Position, arg2: int, arg3: int, arg4: int) -> GameBatch: ...
    @staticmethod
    def of_positions(arg0: Game, arg1: collections.abc.Sequence[Position]) -> GameBatch: ...
    @staticmethod
    def of_scripts(
        arg0: Game,
        arg1: collections.abc.Sequence[Position],
        arg2: typing.Annotated[numpy.typing.ArrayLike, numpy.uint16],
        arg3: typing.Annotated[numpy.typing.ArrayLike, numpy.uint64],
    ) -> GameBatch: ...
    def columns(
        self, arg0: int
    ) -> tuple[
        numpy.typing.NDArray[numpy.uint8],
        numpy.typing.NDArray[numpy.uint8],
        numpy.typing.NDArray[numpy.uint16],
        numpy.typing.NDArray[numpy.uint32],
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.uint8],
        numpy.typing.NDArray[numpy.uint64],
    ]: ...
    def deciders(self) -> numpy.typing.NDArray[numpy.int8]: ...
    def expand(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.int64] | None,
        arg1: int,
        arg2: ValueFunction | None,
    ) -> tuple[
        numpy.typing.NDArray[numpy.uint8],
        numpy.typing.NDArray[numpy.int8],
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.uint64],
    ]: ...
    def play(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
        arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
    ) -> None: ...
    def play_for(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
        arg1: PlayerSpec,
        arg2: int,
    ) -> None: ...
    def position(self, arg0: int) -> Position: ...
    def scores(self) -> numpy.typing.NDArray[numpy.float32]: ...
    def scripts(
        self,
    ) -> tuple[numpy.typing.NDArray[numpy.uint16], numpy.typing.NDArray[numpy.uint64]]: ...
    def size(self) -> int: ...

class Rows:
    @staticmethod
    def of_game(
        arg0: ValueFunction, arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8]
    ) -> Rows: ...
    @staticmethod
    def of_task(
        arg0: TaskFunction, arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.float32]
    ) -> Rows: ...
    def dense_inputs(self) -> numpy.typing.NDArray[numpy.float32]: ...
    def fit_choices(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.uint64],
        arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.int8],
        arg2: typing.Annotated[numpy.typing.ArrayLike, numpy.uint32],
        arg3: float,
        arg4: int,
    ) -> float: ...
    def fit_values(
        self,
        arg0: typing.Annotated[numpy.typing.ArrayLike, numpy.float32],
        arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.uint32],
        arg2: float,
        arg3: int,
    ) -> float: ...
    def predict(self) -> numpy.typing.NDArray[numpy.float32]: ...
    def sparse_inputs(
        self,
    ) -> tuple[
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.uint32],
        numpy.typing.NDArray[numpy.int64],
    ]: ...

def compiled_game(
    arg0: GameInfo,
    arg1: bytes,
    arg2: int,
    arg3: int,
    arg4: int,
    arg5: int,
    arg6: typing.Any,
    arg7: collections.abc.Callable,
    arg8: typing.Any,
) -> Game: ...
def make_game(arg0: str, arg1: collections.abc.Sequence[int]) -> Game: ...
def observe(
    arg0: collections.abc.Sequence[Position], arg1: int
) -> numpy.typing.NDArray[numpy.uint8]: ...
def plane_reader(
    arg0: collections.abc.Callable,
    arg1: typing.Annotated[numpy.typing.ArrayLike, numpy.float32],
    arg2: typing.Annotated[collections.abc.Sequence[collections.abc.Sequence[int]], "FixedSize(2)"],
    arg3: typing.Annotated[collections.abc.Sequence[collections.abc.Sequence[int]], "FixedSize(2)"],
    arg4: int,
    arg5: bool,
    arg6: collections.abc.Callable,
) -> collections.abc.Callable: ...
def python_game(
    arg0: GameInfo,
    arg1: typing.Any,
    arg2: collections.abc.Callable,
    arg3: collections.abc.Callable,
    arg4: collections.abc.Callable,
    arg5: collections.abc.Sequence[collections.abc.Callable],
    arg6: bool,
    arg7: collections.abc.Callable | None,
    arg8: collections.abc.Callable | None,
    arg9: collections.abc.Callable | None,
    arg10: collections.abc.Callable,
    arg11: typing.Any,
) -> Game: ...
def random_tuples(arg0: View, arg1: int, arg2: int, arg3: int) -> list[list[int]]: ...
def read_moves(
    arg0: Position, arg1: collections.abc.Sequence[str]
) -> numpy.typing.NDArray[numpy.uint16]: ...
def record_task(
    arg0: TaskPlayer, arg1: Env, arg2: int, arg3: float, arg4: int
) -> tuple[
    numpy.typing.NDArray[numpy.float32],
    numpy.typing.NDArray[numpy.uint32],
    numpy.typing.NDArray[numpy.float32],
    numpy.typing.NDArray[numpy.float32],
    numpy.typing.NDArray[numpy.uint8],
    numpy.typing.NDArray[numpy.uint8],
    numpy.typing.NDArray[numpy.uint8],
    numpy.typing.NDArray[numpy.uint8],
]: ...
def run_bandits(
    arg0: BanditSpec, arg1: BanditMethod, arg2: int, arg3: int, arg4: int
) -> numpy.typing.NDArray[numpy.float64]: ...
def stack_check_address() -> int: ...
def user_position(arg0: Game, arg1: typing.Any) -> Position: ...
def user_state(arg0: Position) -> typing.Any: ...
def watched(arg0: collections.abc.Callable) -> typing.Any: ...

level: str
