// Wraps the rules of a built-in game in `ErasedGame`. A rules file ends with one `Registered`.
#pragma once

#include <cstring>

#include "games/erased_game.hpp"

namespace tdplay {

// Beside the members of `Game`, the rules need `read_board`, the inverse of `board`. It must
// also read their `brief_board`, or without one the marks of their board.
template <Game G>
class Erased final : public ErasedGame {
  using Own = StateOf<G>;
  static_assert(sizeof(Own) <= State::kBytes && std::has_unique_object_representations_v<Own>,
                "a state is compared by its bytes, so it must have no padding");

 public:
  explicit Erased(G game) : ErasedGame(game.info(), sizeof(Own)), game_(std::move(game)) {}

  State start() const override { return wrapped(game_.start()); }

  void successors(const State& state, Scratch<State>& list) const override {
    States<G>& own = scratch();
    list_successors(game_, unwrapped(state), own);
    for (State* out = list.extend(own.size()); const Own& next : own) wrap(next, *out++, &state);
  }

  void chances(const State& state, Scratch<Chance<State>>& list) const override {
    if constexpr (HasChance<G>) {
      Scratch<Chance<Own>> own;
      game_.chances(unwrapped(state), own);
      for (const auto& [next, probability] : own) list.push_back({wrapped(next), probability});
    }
  }

  State sample_chance(const State& state, Rng& rng) const override {
    return wrapped(tdplay::sample_chance(game_, unwrapped(state), rng));
  }

  Scores scores(const State& state) const override {
    if constexpr (HasScores<G>) return game_.scores(unwrapped(state));
    return {};
  }

  void cells(const State& state, int view, int viewer, uint8_t* out) const override {
    game_.cells(unwrapped(state), view, viewer, out);
  }

  bool lists_changes() const override { return HasChanges<G>; }
  CellChange* changes(const State& parent, const State& child, int view,
                      CellChange* out) const override {
    if constexpr (HasChanges<G>)
      return game_.changes(unwrapped(parent), unwrapped(child), view, out);
    return out;
  }

  State random_successor(const State& state, Rng& rng, Scratch<State>& /*list*/) const override {
    return wrapped(tdplay::random_successor(game_, unwrapped(state), rng, scratch()), &state);
  }
  bool wins_at_once(const State& state, Scratch<State>& /*list*/) const override {
    return tdplay::wins_at_once(game_, unwrapped(state), scratch());
  }
  std::optional<Rollout> rollout(const State& state, uint32_t moves, Rng& rng) const override {
    return roll_out(game_, unwrapped(state), moves, rng, scratch());
  }

  std::vector<std::string> move_names(const State& state) const override {
    return tdplay::move_names(game_, unwrapped(state));
  }
  std::string move_name(const State& parent, const State& child) const override {
    return game_.move_name(unwrapped(parent), unwrapped(child));
  }
  State play(const State& state, std::string_view move) const override {
    return wrapped(game_.play(unwrapped(state), move), &state);
  }
  std::string board(const State& state) const override { return game_.board(unwrapped(state)); }
  std::string write_state(const State& state) const override {
    if constexpr (requires { game_.brief_board(unwrapped(state)); })
      return game_.brief_board(unwrapped(state));
    return board_marks(board(state));
  }
  State read_state(std::string_view text) const override { return wrapped(game_.read_board(text)); }

 private:
  static States<G>& scratch() {
    thread_local States<G> list;
    return list;
  }

  // `wrap` copied an object of this type here.
  static const Own& unwrapped(const State& state) {
    return *std::launder(reinterpret_cast<const Own*>(state.bytes.data()));
  }

  // `out` is new, or holds an earlier state of this game, so the bytes that are left are zero.
  void wrap(const Own& own, State& out, [[maybe_unused]] const State* moved_from) const {
    std::memcpy(out.bytes.data(), &own, sizeof own);
    out.outcome = game_.outcome(own);
    out.mover = static_cast<uint8_t>(game_.mover(own));
    out.is_chance = tdplay::is_chance(game_, own);
    if constexpr (HasRewards<G>)
      out.reward = moved_from == nullptr ? 0 : game_.reward(unwrapped(*moved_from), own);
  }
  State wrapped(const Own& own, const State* moved_from = nullptr) const {
    State state;
    wrap(own, state, moved_from);
    return state;
  }

  G game_;
};

// Lets Python make the game, whose constructor takes `Parameters` whole numbers.
template <Game G, size_t Parameters = 0>
struct Registered {
  explicit Registered(const char* name) noexcept { register_game(name, &make); }

  static std::shared_ptr<const ErasedGame> make(std::span<const int> parameters) {
    require(parameters.size() == Parameters, "the game has another number of parameters");
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return std::make_shared<Erased<G>>(G(parameters[Index]...));
    }(std::make_index_sequence<Parameters>());
  }
};

}  // namespace tdplay
