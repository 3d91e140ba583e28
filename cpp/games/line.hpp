// A game in progress: its positions so far, and the rules that depend on them.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "games/game.hpp"
#include "support/errors.hpp"

namespace tdplay {

template <Game G>
class Line {
 public:
  using State = StateOf<G>;

  Line(const G& game, const State& first)
      : game_(&game), move_cap_(game.info().move_cap), states_{first} {}

  const G& game() const { return *game_; }
  const State& state() const { return states_.back(); }
  std::span<const State> states() const { return states_; }
  int mover() const { return game_->mover(state()); }
  uint32_t moves() const { return moves_; }
  bool has_room_for(uint32_t more_moves) const { return moves_ + more_moves <= move_cap_; }

  void restart(const State& first) {
    states_.assign(1, first);
    moves_ = 0;
  }
  void play(const State& next) {
    states_.push_back(next);
    ++moves_;
  }
  void undo() {
    states_.pop_back();
    --moves_;
  }

  // Dice replace the position that waited for them, so that `states` has one entry a move.
  void set_dice(const State& rolled) { states_.back() = rolled; }
  void roll_if_due(Rng& rng) {
    while (is_chance(*game_, state()) && !outcome()) set_dice(sample_chance(*game_, state(), rng));
  }

  Outcome outcome() const { return outcome_at(state(), moves_); }
  Outcome outcome_after(const State& next) const { return outcome_at(next, moves_ + 1); }

  // Plays a move as a user typed it.
  void play(std::string_view move) {
    const std::string refusal = "cannot play '" + std::string(move) + "': ";
    if (outcome()) reject(refusal + "the game is over");
    if (is_chance(*game_, state())) reject(refusal + "the dice have not been rolled");
    try {
      play(game_->play(state(), move));
    } catch (const std::invalid_argument& error) {
      reject(refusal + error.what());
    }
  }

  std::string notation() const {
    if constexpr (HasNotation<G>) {
      return game_->notation(state());
    } else {
      std::string moves;
      for (size_t i = 1; i < states_.size(); ++i)
        moves += game_->move_name(states_[i - 1], states_[i]);
      return moves;
    }
  }

  static Line parse(const G& game, std::string_view text) {
    if constexpr (HasNotation<G>) {
      return {game, game.parse(text)};
    } else {
      Line line(game, game.start());
      for (const char move : text) {
        if (move == ' ' || move == ',') continue;
        require(move > ' ' && move <= '~', "a position is written as its moves, one digit each");
        try {
          line.play(std::string_view(&move, 1));
        } catch (const std::invalid_argument& error) {
          reject("at move " + std::to_string(line.moves() + 1) + ", " + error.what());
        }
      }
      return line;
    }
  }

 private:
  Outcome outcome_at(const State& state, uint32_t moves) const {
    if (const Outcome outcome = game_->outcome(state)) return outcome;
    if (moves >= move_cap_) return 0.0F;
    return {};
  }

  const G* game_;
  uint32_t move_cap_;
  uint32_t moves_ = 0;
  std::vector<State> states_;
};

// Anything that chooses moves. An instance serves one thread.
template <Game G>
class Player {
 public:
  virtual ~Player() = default;

  // The successor to move to. The line is unfinished and no dice are due.
  virtual StateOf<G> choose(const Line<G>& line, Rng& rng) = 0;
};

}  // namespace tdplay
