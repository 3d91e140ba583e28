// One game type that stands for any other, so that the loops are compiled once for all of them.
// Users' games derive from it, and `Erased` wraps a rules file in it.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "games/counting.hpp"

namespace tdplay {

// A state that does not fit in bytes, such as a Python object.
class HeldState {
 public:
  virtual ~HeldState() = default;
  virtual bool equals(const HeldState& other) const = 0;
};

// The rules' own state, with what they say of it, so that the loops need not ask them again.
struct ErasedState {
  static constexpr size_t kBytes = 240;

  bool operator==(const ErasedState& other) const {
    return held ? held == other.held || held->equals(*other.held) : bytes == other.bytes;
  }

  alignas(8) std::array<uint8_t, kBytes> bytes{};  // zero past the game's size
  Outcome outcome;
  float reward = 0;  // of the move that led here; 0 after dice
  uint8_t mover = 0;
  bool is_chance = false;
  std::shared_ptr<const HeldState> held;
};

// See game.hpp for what each member means.
class ErasedGame {
 public:
  using State = ErasedState;

  ErasedGame(GameInfo info, size_t state_bytes)
      : info_(std::move(info)), state_bytes_(state_bytes) {}
  virtual ~ErasedGame() = default;

  const GameInfo& info() const { return info_; }
  static int mover(const State& state) { return state.mover; }
  static Outcome outcome(const State& state) { return state.outcome; }
  static bool is_chance(const State& state) { return state.is_chance; }

  virtual State start() const = 0;
  virtual void successors(const State& state, Scratch<State>& list) const = 0;
  virtual void chances(const State& state, Scratch<Chance<State>>& list) const = 0;
  virtual Scores scores(const State& state) const = 0;
  virtual void cells(const State& state, int view, int viewer, uint8_t* out) const = 0;
  virtual std::vector<std::string> move_names(const State& state) const = 0;
  virtual std::string move_name(const State& parent, const State& child) const = 0;
  virtual State play(const State& state, std::string_view move) const = 0;
  virtual std::string board(const State& state) const = 0;
  // Text for a position that no list of moves leads to.
  virtual std::string write_state(const State& state) const = 0;
  virtual State read_state(std::string_view text) const = 0;

  // The rest have defaults that follow from those above.
  virtual uint64_t key(const State& state) const;
  // As a position's hash in Python, which must never change while the position lives.
  virtual uint64_t lasting_key(const State& state) const { return key(state); }
  virtual State random_successor(const State& state, Rng& rng, Scratch<State>& scratch) const;
  virtual State sample_chance(const State& state, Rng& rng) const;
  virtual bool wins_at_once(const State& state, Scratch<State>& scratch) const;
  virtual std::optional<Rollout> rollout(const State& state, uint32_t moves, Rng& rng) const;
  virtual std::string_view first_move(const State& state, std::string_view text) const;
  static std::string in_list(std::string_view name);

  virtual bool lists_changes() const { return false; }
  virtual CellChange* changes(const State& parent, const State& child, int view,
                              CellChange* out) const;

 protected:
  static constexpr std::string_view kSpaces = " \t\n\v\f\r";
  size_t state_bytes() const { return state_bytes_; }

 private:
  GameInfo info_;
  size_t state_bytes_;
};

// Makes a built-in game from its parameters, in the order of its catalogue entry.
using GameFactory = std::shared_ptr<const ErasedGame> (*)(std::span<const int> parameters);
void register_game(std::string_view name, GameFactory factory) noexcept;
GameFactory registered_game(std::string_view name);

}  // namespace tdplay
