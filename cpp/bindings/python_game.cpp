// A game whose rules are Python methods, and whose states are any Python objects.
#include "bindings/python_keys.hpp"
#include "bindings/user_game.hpp"
#include "erasure/erased_games.hpp"

namespace tdplay {
namespace {

struct Node final : HeldState {
  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() override {
    const PyGILState_STATE gil = PyGILState_Ensure();
    for (py::object* held : {&state, &identify, &known_identity, &chances})
      Py_XDECREF(held->release().ptr());
    PyGILState_Release(gil);
  }

  bool equals(const HeldState& other) const override {
    const py::gil_scoped_acquire gil;
    return identity().equal(static_cast<const Node&>(other).identity());
  }

  // Hashable, and equal for equal positions. Most states are never asked for it.
  py::object identity() const {
    if (!known_identity) known_identity = identify ? identify(state) : state;
    return known_identity;
  }

  py::object state;
  py::object identify;  // for states that are not their own identity
  mutable py::object known_identity;
  py::object chances;  // where dice are due
};

const Node& node_of(const ErasedState& state) { return static_cast<const Node&>(*state.held); }

py::object call(const py::function& function, py::handle argument) {
  PyObject* result = PyObject_CallOneArg(function.ptr(), argument.ptr());
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

template <class Number>
Number number_from(py::handle value, const char* law) {
  py::detail::make_caster<Number> caster;
  if (!caster.load(value, true))
    reject(std::string("broken law: ") + law + ", not " + py::repr(value).cast<std::string>());
  return py::detail::cast_op<Number>(caster);
}

class PythonGame final : public UserGame {
 public:
  using Optional = std::optional<py::function>;

  struct Rules {
    py::object start;
    py::function successors;  // gives states, or a dictionary whose values they are
    py::function outcome;
    py::function mover;
    std::vector<py::function> cells;  // for each view
    bool cells_take_viewer;
    Optional chances;  // gives pairs of a probability and a state; or nothing at a decision
    Optional reward;
    Optional identity;      // for states that are not their own
    py::function in_order;  // lists a set of successors
    py::object first_of = py::module_::import("itertools").attr("islice");
  };

  PythonGame(GameInfo info, Rules rules, py::object texts)
      : UserGame(std::move(info), 0, std::move(texts)),
        rules_(share(std::move(rules))),
        start_(from_python(rules_->start)) {}

  State start() const override { return start_; }
  py::object to_python(const State& state) const override { return node_of(state).state; }

  uint64_t lasting_key(const State& state) const override {
    const py::gil_scoped_acquire gil;
    return mix(py::hash(node_of(state).identity()));
  }

  uint64_t key(const State& state) const override {
    const py::gil_scoped_acquire gil;
    return keys_->of(node_of(state).identity());
  }

  void successors(const State& state, Scratch<State>& list) const override {
    const py::gil_scoped_acquire gil;
    const size_t before = list.size();
    for (const py::handle next : listed_successors(state)) {
      require(list.size() - before < kMostBranches, kTooMany);
      *list.extend(1) = after_move(state, next);
    }
    check_branches(list.size() - before);
  }

  // The rules are asked only about the move that is played, and a lazy sequence makes no other.
  State random_successor(const State& state, Rng& rng, Scratch<State>& /*scratch*/) const override {
    const py::gil_scoped_acquire gil;
    py::object listed = listed_successors(state);
    if (PySequence_Check(listed.ptr()) == 0)
      listed = py::list(rules_->first_of(listed, kMostBranches + 1));
    const size_t count = py::len(listed);
    require(count <= kMostBranches, kTooMany);
    check_branches(count);
    return after_move(state, py::object(listed[py::int_(rng.below(count))]));
  }

  void chances(const State& state, Scratch<Chance<State>>& list) const override {
    const py::gil_scoped_acquire gil;
    for (const auto& [next, probability] : rolls(state))
      list.push_back({from_python(next), probability});
  }

  // The rules are asked only about the roll that falls.
  State sample_chance(const State& state, Rng& rng) const override {
    const py::gil_scoped_acquire gil;
    return from_python(pick_chance(rolls(state), rng));
  }

  Scores scores(const State& state) const override {
    const py::gil_scoped_acquire gil;
    return by_seat(call(rules_->outcome, node_of(state).state));
  }

  void cells(const State& state, int view, int viewer, uint8_t* out) const override {
    const py::gil_scoped_acquire gil;
    const py::function& rule = rules_->cells[view];
    const py::object cells = rules_->cells_take_viewer ? rule(node_of(state).state, viewer)
                                                       : call(rule, node_of(state).state);
    thread_local std::vector<int64_t> numbers;
    if (PyTuple_Check(cells.ptr()) || PyList_Check(cells.ptr())) {
      numbers.resize(PySequence_Fast_GET_SIZE(cells.ptr()));
      PyObject** items = PySequence_Fast_ITEMS(cells.ptr());
      // Reading a plain int runs no Python code that could change the list.
      if (std::all_of(items, items + numbers.size(),
                      [](PyObject* item) { return PyLong_Check(item); })) {
        int overflow = 0;
        for (int64_t& number : numbers) number = PyLong_AsLongAndOverflow(*items++, &overflow);
        return copy_cells(numbers.data(), numbers.size(), view, out);
      }
    }
    if (py::isinstance<py::bytes>(cells)) {
      const auto bytes = cells.cast<std::string_view>();
      return copy_cells(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), view, out);
    }
    if (Array<int64_t>::check_(cells)) {
      const auto array = py::reinterpret_borrow<Array<int64_t>>(cells);
      return copy_cells(array.data(), array.size(), view, out);
    }
    const auto array = as_array<double>(cells);
    if (!array ||
        !std::ranges::all_of(span_of(*array), [](double x) { return x == std::floor(x); }))
      reject("broken law: cells are whole numbers, so give a count in place of a fraction");
    copy_cells(array->data(), array->size(), view, out);
  }

  State from_python(py::handle state) const override {
    State wrapped;
    auto node = std::make_shared<Node>();
    node->state = py::reinterpret_borrow<py::object>(state);
    if (rules_->identity) node->identify = *rules_->identity;
    const auto mover = number_from<int64_t>(call(rules_->mover, state), "the mover is a number");
    check_position(mover, 0);
    if (const py::object outcome = call(rules_->outcome, state); !outcome.is_none()) {
      wrapped.outcome = info().players == 2
                            ? number_from<float>(outcome, "an outcome is None or a number")
                            : by_seat(outcome)[mover];
    }
    if (!wrapped.outcome && rules_->chances) {
      const py::object chances = call(*rules_->chances, state);
      // A sequence of the user's own may make its states only when they are read.
      const bool keep = PySequence_Check(chances.ptr()) != 0 && !PyList_Check(chances.ptr());
      if (!chances.is_none()) {
        const py::object listed = keep ? chances : py::object(py::tuple(chances));
        if (py::len(listed) > 0) node->chances = listed;
      }
    }
    check_position(mover, wrapped.outcome.value_or(0));
    wrapped.mover = static_cast<uint8_t>(mover);
    wrapped.is_chance = node->chances.ptr() != nullptr;
    wrapped.held = std::move(node);
    return wrapped;
  }

 private:
  static constexpr size_t kMostBranches = 65'536;
  static constexpr const char* kTooMany = "broken law: a position has at most 65,536 successors";

  State after_move(const State& before, py::handle state) const {
    State after = from_python(state);
    if (rules_->reward) {
      const py::object paid = (*rules_->reward)(node_of(before).state, state);
      after.reward = checked_points(number_from<float>(paid, "a reward is a number"));
    }
    return after;
  }

  // A lone player's score may be a plain number.
  Scores by_seat(py::handle outcome) const {
    const auto listed = as_array<float>(outcome);
    if (!listed || listed->size() != info().players) {
      reject("broken law: an outcome is None or a score for each of the " +
             std::to_string(info().players) + " players, not " +
             py::repr(outcome).cast<std::string>());
    }
    Scores scores{};
    std::ranges::transform(span_of(*listed), scores.begin(), checked_points);
    return scores;
  }

  py::object listed_successors(const State& state) const {
    py::object listed = call(rules_->successors, node_of(state).state);
    if (py::isinstance<py::dict>(listed)) return listed.attr("values")();
    return PyAnySet_Check(listed.ptr()) ? call(rules_->in_order, listed) : listed;
  }

  static Scratch<Chance<py::object>> rolls(const State& state) {
    Scratch<Chance<py::object>> list;
    for (const py::handle pair : node_of(state).chances) {
      constexpr const char* kForm = "a chance is a pair of a probability and a state";
      const auto [probability, next] = number_from<std::pair<float, py::object>>(pair, kForm);
      list.push_back({next, probability});
    }
    check_chances(list.begin(), list.end());
    return list;
  }

  std::shared_ptr<Rules> rules_;
  std::shared_ptr<PythonKeys> keys_ = share(PythonKeys());
  State start_;
};

const UserGame& user_rules(const ErasedGame& game) {
  const auto* rules = dynamic_cast<const UserGame*>(&game);
  require(rules != nullptr, "this is not a game of your own");
  return *rules;
}

}  // namespace

void bind_python_game(py::module_& module) {
  module.def(
      "python_game",
      [](const GameInfo& info, py::object start, py::function successors, py::function outcome,
         py::function mover, std::vector<py::function> cells, bool cells_take_viewer,
         PythonGame::Optional chances, PythonGame::Optional reward, PythonGame::Optional identity,
         py::function in_order, py::object texts) -> std::shared_ptr<AnyGame> {
        require(cells.size() == info.views.size(), "each view needs its cells");
        PythonGame::Rules rules{std::move(start),   std::move(successors), std::move(outcome),
                                std::move(mover),   std::move(cells),      cells_take_viewer,
                                std::move(chances), std::move(reward),     std::move(identity),
                                std::move(in_order)};
        return with_shared_loops(
            std::make_shared<PythonGame>(info, std::move(rules), std::move(texts)));
      });
  module.def("user_position", [](const AnyGame& game, py::handle state) {
    return position_at(game, user_rules(rules_of(game)).from_python(state));
  });
  module.def("user_state", [](const AnyPosition& position) {
    const GameHistory<ErasedGame>& history = history_of(position);
    return user_rules(history.game()).to_python(history.state());
  });
}

}  // namespace tdplay
