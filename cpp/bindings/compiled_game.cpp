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
  float outcome;    // NaN while the game goes on
  float is_chance;  // whether dice are due
  float amount;     // its probability after dice, or the reward of the move to it
};
struct AllFacts {
  Facts facts;
  Scores scores;  // at the end of a game that is not for two
};

// Each returns a negative number if the user's code has failed.
//
// Writes the states that can follow, one after another, with their facts, and returns how many
// there are.
enum class Branches : uint8_t { moves, rolls, bare_rolls };  // the last have only their amounts
using Expand = int32_t (*)(const void* state, int32_t branches, void* states, Facts* facts);
using Describe = int32_t (*)(const void* state, AllFacts* facts);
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
    Describe describe;
    Expand expand;
    Cells cells;
    size_t state_bytes;
    size_t most_branches;
    py::function explain;  // runs the rules on a state's bytes in Python, to raise the real error
    py::object owner;      // keeps the functions' code alive
  };

  CompiledGame(GameInfo info, Rules rules, const std::string& start, py::object texts)
      : UserGame(std::move(info), rules.state_bytes, std::move(texts)),
        rules_(share(std::move(rules))) {
    require(rules_->most_branches <= 65'536, "a position has at most 65,536 successors");
    start_ = state_of(start);
  }

  State state_of(const std::string& bytes) const {
    require(bytes.size() == rules_->state_bytes, "a compiled game's states have one size");
    State state{};
    unpack(bytes.data(), describe(bytes.data()).facts, state);
    return state;
  }

  State from_python(py::handle state) const override { return state_of(state.cast<std::string>()); }

  State start() const override { return start_; }
  py::object to_python(const State& state) const override {
    return py::bytes(bytes_of(state), rules_->state_bytes);
  }

  uint64_t key(const State& state) const override {
    if (!is_large()) return ErasedGame::key(state);
    return mix(std::hash<std::string_view>()({bytes_of(state), state_bytes()}));
  }

  State random_successor(const State& state, Rng& rng, Scratch<State>& /*scratch*/) const override {
    const Listing& listed = expand(state, Branches::moves);
    State next{};
    unpack_move(listed, rng.below(listed.facts.size()), next);
    return next;
  }

  void successors(const State& state, Scratch<State>& list) const override {
    const Listing& listed = expand(state, Branches::moves);
    State* out = list.extend(listed.facts.size());
    for (size_t index = 0; index < listed.facts.size(); ++index)
      unpack_move(listed, index, out[index]);
  }

  void chances(const State& state, Scratch<Chance<State>>& list) const override {
    const Listing& listed = expand(state, Branches::rolls);
    Chance<State>* out = list.extend(listed.facts.size());
    for (size_t index = 0; index < listed.facts.size(); ++index) {
      unpack(listed.state(index), listed.facts[index], out[index].state);
      out[index].probability = listed.facts[index].amount;
    }
    check_chances(out, list.end());
  }

  // The rules are asked only about the roll that falls.
  State sample_chance(const State& state, Rng& rng) const override {
    Listing& listed = expand(state, Branches::bare_rolls);
    Chance<size_t>* const rolls = listed.rolls.reset(listed.facts.size());
    for (size_t index = 0; index < listed.facts.size(); ++index)
      rolls[index] = {index, listed.facts[index].amount};
    check_chances(rolls, listed.rolls.end());
    const void* const rolled = listed.state(pick_chance(listed.rolls, rng));
    State next{};
    unpack(rolled, describe(rolled).facts, next);
    return next;
  }

  Scores scores(const State& state) const override {
    Scores scores = describe(bytes_of(state)).scores;
    std::ranges::for_each(scores, checked_points);
    return scores;
  }

  // Only the facts are needed, so no state is copied.
  bool wins_at_once(const State& state, Scratch<State>& /*scratch*/) const override {
    return !is_chance(state) &&
           std::ranges::any_of(expand(state, Branches::moves).facts, [&](const Facts& next) {
             return next.outcome == (next.mover == state.mover ? 1.0F : -1.0F);
           });
  }

  void cells(const State& state, int /*view*/, int viewer, uint8_t* out) const override {
    Listing& mine = listing();
    const size_t count = info().views[0].cells();
    int32_t* cells = mine.cells.reset(count);
    if (mine.watch([&] { return rules_->cells(bytes_of(state), viewer, cells); }) < 0)
      fail(bytes_of(state));
    copy_cells(cells, count, 0, out);
  }

 private:
  struct Listing {
    const void* state(size_t index) const { return &states[index * state_bytes]; }
    size_t state_bytes = 0;
    Scratch<uint8_t> states;
    Scratch<Facts> facts;
    Scratch<Chance<size_t>> rolls;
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

  AllFacts describe(const void* bytes) const {
    AllFacts all{};
    if (listing().watch([&] { return rules_->describe(bytes, &all); }) < 0) fail(bytes);
    return all;
  }

  // Valid until this thread's next call.
  Listing& expand(const State& state, Branches branches) const {
    Listing& listed = listing();
    const size_t most = rules_->most_branches;
    listed.state_bytes = rules_->state_bytes;
    const int32_t count = listed.watch([&] {
      return rules_->expand(bytes_of(state), static_cast<int32_t>(branches),
                            listed.states.reset(most * listed.state_bytes),
                            listed.facts.reset(most));
    });
    if (count < 0 || std::cmp_greater(count, most)) fail(bytes_of(state));
    check_branches(count);
    listed.facts.truncate(count);
    return listed;
  }

  void unpack(const void* bytes, const Facts& facts, State& state) const {
    const int mover =
        facts.mover >= 0 && facts.mover < kMostPlayers ? static_cast<int>(facts.mover) : -1;
    check_position(static_cast<float>(mover) == facts.mover ? mover : -1, facts.outcome);
    if (is_large()) {
      state.held = std::make_shared<LargeState>(bytes, state_bytes());
    } else {
      std::memcpy(state.bytes.data(), bytes, state_bytes());
    }
    state.outcome = facts.outcome;
    state.reward = 0;
    state.mover = static_cast<uint8_t>(facts.mover);
    state.is_chance = facts.is_chance != 0;
  }

  void unpack_move(const Listing& listed, size_t index, State& state) const {
    unpack(listed.state(index), listed.facts[index], state);
    state.reward = checked_points(listed.facts[index].amount);
  }

  [[noreturn, gnu::noinline]] void fail(const void* bytes) const {
    const py::gil_scoped_acquire gil;
    rules_->explain(py::bytes(static_cast<const char*>(bytes), rules_->state_bytes));
    reject("the game's compiled rules failed, though the same rules do not fail in Python");
  }

  std::shared_ptr<Rules> rules_;
  State start_{};
};

}  // namespace

void bind_compiled_game(py::module_& module) {
  module.def("compiled_game",
             [](const GameInfo& info, const py::bytes& start, size_t most_branches,
                uintptr_t describe, uintptr_t expand, uintptr_t cells, py::object owner,
                py::function explain, py::object texts) -> std::shared_ptr<AnyGame> {
               const std::string bytes = start;
               CompiledGame::Rules rules{std::bit_cast<Describe>(describe),
                                         std::bit_cast<Expand>(expand),
                                         std::bit_cast<Cells>(cells),
                                         bytes.size(),
                                         most_branches,
                                         std::move(explain),
                                         std::move(owner)};
               return with_shared_loops(
                   std::make_shared<CompiledGame>(info, std::move(rules), bytes, std::move(texts)));
             });
  module.def("stack_check_address", [] { return std::bit_cast<uintptr_t>(&stack_is_low); });
  module.def("watched", [](const py::function& call) { return Watchdog::Watch()(call); });
}

}  // namespace tdplay
