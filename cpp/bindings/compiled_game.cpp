// A game whose rules are native functions over a fixed-size state, such as Numba compiles. They run
// without the GIL, on any number of threads.
#include <array>
#include <cstring>

#include "bindings/user_game.hpp"
#include "bindings/watchdog.hpp"
#include "erasure/erased_games.hpp"

namespace tdplay {
namespace {

// What the rules say of a state, as four floats.
struct Facts {
  float mover;
  float outcome;      // NaN while the game goes on
  float is_chance;    // whether dice are due
  float probability;  // of the state, after dice
};

// Each returns a negative number if the user's code has failed.
//
// Writes the successors, or with `is_chance` the results of the dice, one after another, with their
// facts, and returns how many there are.
using Expand = int32_t (*)(const void* state, int32_t is_chance, void* states, Facts* facts);
using Cells = int32_t (*)(const void* state, int32_t viewer, int32_t* cells);

// Recursive rules call this. It measures from the shallowest call on this thread, and allows what
// the smallest stack of a thread can spare.
int32_t stack_is_low() {
#ifdef __linux__
  constexpr uintptr_t kMostBytes = 1'500'000;
#else
  constexpr uintptr_t kMostBytes = 400'000;
#endif
  thread_local uintptr_t top = 0;
  const auto here = std::bit_cast<uintptr_t>(__builtin_frame_address(0));
  top = std::max(top, here);
  return top - here > kMostBytes ? 1 : 0;
}

// A state too large for `ErasedState::bytes`.
struct LargeState final : HeldState {
  LargeState(const void* first, size_t size) : bytes(static_cast<const char*>(first), size) {}
  bool equals(const HeldState& other) const override {
    return bytes == static_cast<const LargeState&>(other).bytes;
  }
  std::string bytes;
};

class CompiledGame final : public UserGame {
 public:
  struct Rules {
    Expand expand;
    Cells cells;
    size_t state_bytes;
    size_t most_branches;
    py::function explain;  // runs the rules on a state's bytes in Python, to raise the real error
    py::object owner;      // keeps the functions' code alive
  };

  CompiledGame(GameInfo info, Rules rules, const std::string& start, Facts facts, py::object texts)
      : UserGame(std::move(info), rules.state_bytes, std::move(texts)),
        rules_(share(std::move(rules))) {
    require(rules_->most_branches <= 65'536, "a position has at most 65,536 successors");
    start_ = state_of(start, facts);
  }

  State state_of(const std::string& bytes, const Facts& facts) const {
    require(bytes.size() == rules_->state_bytes, "a compiled game's states have one size");
    State state{};
    unpack(bytes.data(), facts, state);
    return state;
  }

  // From the state's bytes and its facts.
  State from_python(py::handle state) const override {
    const auto [bytes, facts] = state.cast<std::pair<std::string, std::array<float, 4>>>();
    return state_of(bytes, std::bit_cast<Facts>(facts));
  }

  State start() const override { return start_; }
  py::object to_python(const State& state) const override {
    return py::bytes(bytes_of(state), rules_->state_bytes);
  }

  uint64_t key(const State& state) const override {
    if (!is_large()) return ErasedGame::key(state);
    return mix(std::hash<std::string_view>()({bytes_of(state), state_bytes()}));
  }

  State random_successor(const State& state, Rng& rng, Scratch<State>& /*scratch*/) const override {
    const Listing& listed = expand(state);
    const size_t index = rng.below(listed.facts.size());
    State next{};
    unpack(listed.state(index), listed.facts[index], next);
    return next;
  }

  void successors(const State& state, Scratch<State>& list) const override {
    const Listing& listed = expand(state);
    State* out = list.extend(listed.facts.size());
    for (size_t index = 0; index < listed.facts.size(); ++index)
      unpack(listed.state(index), listed.facts[index], out[index]);
  }

  void chances(const State& state, Scratch<Chance<State>>& list) const override {
    const Listing& listed = expand(state);
    Chance<State>* out = list.extend(listed.facts.size());
    for (size_t index = 0; index < listed.facts.size(); ++index) {
      unpack(listed.state(index), listed.facts[index], out[index].state);
      out[index].probability = listed.facts[index].probability;
    }
    check_chances(out, list.end());
  }

  // Only the facts are needed, so no state is copied.
  bool wins_at_once(const State& state, Scratch<State>& /*scratch*/) const override {
    return !is_chance(state) && std::ranges::any_of(expand(state).facts, [&](const Facts& next) {
      return next.outcome == (next.mover == state.mover ? 1.0F : -1.0F);
    });
  }

  void cells(const State& state, int /*view*/, int viewer, uint8_t* out) const override {
    Listing& mine = listing();
    const size_t count = info().views[0].cells();
    int32_t* cells = mine.cells.reset(count);
    if (mine.watch([&] { return rules_->cells(bytes_of(state), viewer, cells); }) < 0) fail(state);
    copy_cells(cells, count, 0, out);
  }

 private:
  struct Listing {
    const void* state(size_t index) const { return &states[index * state_bytes]; }
    size_t state_bytes = 0;
    Scratch<uint8_t> states;
    Scratch<Facts> facts;
    Scratch<int32_t> cells;
    Watchdog::Watch watch;
  };

  bool is_large() const { return state_bytes() > State::kBytes; }
  const char* bytes_of(const State& state) const {
    return is_large() ? static_cast<const LargeState&>(*state.held).bytes.data()
                      : reinterpret_cast<const char*>(state.bytes.data());
  }

  static Listing& listing() {
    thread_local Listing listed;
    return listed;
  }

  // Valid until this thread's next call.
  const Listing& expand(const State& state) const {
    Listing& listed = listing();
    const size_t most = rules_->most_branches;
    listed.state_bytes = rules_->state_bytes;
    const int32_t count = listed.watch([&] {
      return rules_->expand(bytes_of(state), is_chance(state) ? 1 : 0,
                            listed.states.reset(most * listed.state_bytes),
                            listed.facts.reset(most));
    });
    if (count < 0 || std::cmp_greater(count, most)) fail(state);
    check_branches(count);
    listed.facts.truncate(count);
    return listed;
  }

  void unpack(const void* bytes, const Facts& facts, State& state) const {
    check_position(facts.mover == 0 ? 0 : (facts.mover == 1 ? 1 : -1), facts.outcome);
    if (is_large()) {
      state.held = std::make_shared<LargeState>(bytes, state_bytes());
    } else {
      std::memcpy(state.bytes.data(), bytes, state_bytes());
    }
    state.outcome = facts.outcome;
    state.mover = static_cast<uint8_t>(facts.mover);
    state.is_chance = facts.is_chance != 0;
  }

  [[noreturn, gnu::noinline]] void fail(const State& state) const {
    const py::gil_scoped_acquire gil;
    rules_->explain(to_python(state));
    reject("the game's compiled rules failed, though the same rules do not fail in Python");
  }

  std::shared_ptr<Rules> rules_;
  State start_{};
};

}  // namespace

void bind_compiled_game(py::module_& module) {
  module.def("compiled_game",
             [](const GameInfo& info, const py::bytes& start, std::array<float, 4> facts,
                size_t most_branches, uintptr_t expand, uintptr_t cells, py::object owner,
                py::function explain, py::object texts) -> std::shared_ptr<AnyGame> {
               const std::string bytes = start;

               CompiledGame::Rules rules{std::bit_cast<Expand>(expand),
                                         std::bit_cast<Cells>(cells),
                                         bytes.size(),
                                         most_branches,
                                         std::move(explain),
                                         std::move(owner)};
               return with_shared_loops(std::make_shared<CompiledGame>(
                   info, std::move(rules), bytes, std::bit_cast<Facts>(facts), std::move(texts)));
             });
  module.def("stack_check_address", [] { return std::bit_cast<uintptr_t>(&stack_is_low); });
  module.def("watched", [](const py::function& call) { return Watchdog::Watch()(call); });
}

}  // namespace tdplay
