// A game in progress: its positions so far, and the rules that depend on them.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "games/game.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tdplay {

inline constexpr int kMostRollsInARow = 1000;
inline constexpr const char* kEndlessRolls = "broken law: a decision comes within 1,000 rolls";

// Optional: moves with names of any form, which are known only by listing them all.
template <class G>
concept HasFreeNames = requires(const G game, const StateOf<G> state, std::string_view text) {
  { game.in_list(text) } -> std::same_as<std::string>;
  { game.first_move(state, text) } -> std::same_as<std::string_view>;
  // A list of moves that does not begin at the start follows an @ and its first state, in quotes.
  { game.write_state(state) } -> std::same_as<std::string>;
  { game.read_state(text) } -> std::same_as<StateOf<G>>;
};

template <Game G>
class GameHistory {
 public:
  using State = StateOf<G>;

  GameHistory(const G& game, const State& first)
      : game_(&game), move_cap_(game.info().move_cap), states_{first} {}

  const G& game() const { return *game_; }
  const State& state() const { return states_.back(); }
  std::span<const State> states() const { return states_; }
  int mover() const { return game_->mover(state()); }
  uint32_t moves() const { return moves_; }
  bool has_room_for(uint32_t more_moves) const { return more_moves <= moves_before_draw(); }

  uint32_t quiet_moves() const {
    if constexpr (HasRepetition<G>) return game_->quiet_moves(state());
    return 0;
  }
  uint32_t moves_before_draw() const {
    const auto left = [](uint32_t cap, uint32_t used) { return cap - std::min(cap, used); };
    return std::min(left(move_cap_, moves_), HasRepetition<G>
                                                 ? left(game_->info().quiet_move_cap, quiet_moves())
                                                 : UINT32_MAX);
  }

  void restart(const State& first) {
    states_.assign(1, first);
    unrolled_.clear();
    moves_ = 0;
    earlier_rewards_ = {};
  }
  // Keeps only the present position, with the count of moves and what they have paid.
  void forget() {
    earlier_rewards_ = rewards();
    states_.erase(states_.begin(), states_.end() - 1);
    unrolled_.clear();
  }
  void play(const State& next) {
    states_.push_back(next);
    ++moves_;
  }
  void undo() {
    while (HasChance<G> && !unrolled_.empty() && unrolled_.back().place + 1 == states_.size())
      unrolled_.pop_back();
    states_.pop_back();
    --moves_;
  }

  // Dice replace the position that waited for them, so that `states` has one entry a move.
  void set_dice(const State& rolled) {
    unrolled_.push_back({.state = states_.back(), .place = states_.size() - 1});
    try_dice(rolled);
  }
  // For a search, which will undo the move: it leaves no record.
  void try_dice(const State& rolled) { states_.back() = rolled; }
  void step(const State& next) { is_chance(*game_, state()) ? set_dice(next) : play(next); }
  void roll_if_due(Rng& rng) {
    for (int rolls = 0; is_chance(*game_, state()) && !outcome(); ++rolls) {
      require(rolls < kMostRollsInARow, kEndlessRolls);
      set_dice(sample_chance(*game_, state(), rng));
    }
  }

  // Visits the positions before and after each move and each roll.
  template <class Visit>
  void for_each_step(Visit visit) const {
    const State* before = nullptr;
    const auto reach = [&](const State& after) {
      if (const State* last = std::exchange(before, &after)) visit(*last, after);
    };
    auto unrolled = unrolled_.begin();
    for (size_t place = 0; place < states_.size(); ++place) {
      for (; unrolled != unrolled_.end() && unrolled->place == place; ++unrolled)
        reach(unrolled->state);
      reach(states_[place]);
    }
  }

  Outcome outcome() const { return outcome_at(state(), states_.size() - 1, moves_); }
  Outcome outcome_after(const State& next) const {
    return outcome_at(next, states_.size(), moves_ + 1);
  }

  // What each side has gained so far: its rewards, and its final score if the game is over.
  Scores scores() const {
    Scores scores = rewards();
    if (const Outcome ended = outcome()) {
      const Scores last = final_scores(*game_, state(), *ended);
      std::ranges::transform(scores, last, scores.begin(), std::plus());
    }
    return scores;
  }

  // Plays a move as a user typed it.
  void play(std::string_view move) {
    try {
      require(!outcome(), "the game is over");
      require(!is_chance(*game_, state()), "the dice have not been rolled");
      play(game_->play(state(), move));
    } catch (const std::invalid_argument& error) {
      reject("cannot play " + in_quotes(move) + ": " + error.what());
    }
  }

  std::string notation() const {
    if constexpr (HasNotation<G>) {
      return game_->notation(state());
    } else {
      std::vector<std::string> steps;
      if constexpr (HasFreeNames<G>) {
        if (first_state() != game_->start())
          steps.push_back('@' + escaped(game_->write_state(first_state())));
      }
      States<G> rolls;
      for_each_step([&](const State& before, const State& after) {
        if (!is_chance(*game_, before)) return steps.push_back(listed_name(before, after));
        list_branches(*game_, before, rolls);
        steps.emplace_back("?").append(
            std::to_string(std::ranges::find(rolls, after) - rolls.begin() + 1));
      });
      return join(steps, game_->info().spaced_moves ? " " : "");
    }
  }

  // A notation that keeps all that can still decide the game: a list of positions, if need be.
  std::string exact_notation() const {
    if constexpr (requires { game_->exact_notation(state()); }) {
      std::vector<std::string> positions;
      for (const State& past : states().last(std::min<size_t>(quiet_moves() + 1, states_.size()))) {
        positions.push_back(game_->exact_notation(past));
      }
      return join(positions, ";");
    } else {
      return notation();
    }
  }

  static GameHistory parse(const G& game, std::string_view text) {
    if constexpr (HasNotation<G>) {
      const std::vector<std::string_view> positions = split(text, ";");
      GameHistory history(game, game.parse(positions.empty() ? text : positions[0]));
      require(positions.size() <= game.info().move_cap, "it lists too many positions");
      for (size_t index = 1; index < positions.size(); ++index)
        history.play(game.parse(positions[index]));
      return history;
    } else if constexpr (HasFreeNames<G>) {
      if (text.ends_with(" to move") && text.find('\n') != text.npos)
        return {game, game.read_state(text)};
      GameHistory history(game, game.start());
      if (text.starts_with("@\"")) {
        text.remove_prefix(1);
        history.restart(game.read_state(take_escaped(text)));
      }
      for (size_t at = 0; (at = text.find_first_not_of(' ', at)) != text.npos;) {
        const std::string_view rest = text.substr(at);
        const std::string_view step = history.outcome() || is_chance(game, history.state())
                                          ? rest.substr(0, rest.find(' '))
                                          : game.first_move(history.state(), rest);
        history.read_step(step);
        at += step.size();
      }
      return history;
    } else {
      GameHistory history(game, game.start());
      for (const std::string_view word : split(text, game.info().spaced_moves ? " " : " ,")) {
        if (game.info().spaced_moves) {
          history.read_step(word);
          continue;
        }
        for (const char move : word) {
          require(move > ' ' && move <= '~', "a position is written as its moves, one digit each");
          history.read_step(std::string_view(&move, 1));
        }
      }
      return history;
    }
  }

 private:
  Scores rewards() const {
    Scores paid = earlier_rewards_;
    if constexpr (MayScore<G>) {
      if (!game_->info().has_rewards) return paid;
      for_each_step([&](const State& before, const State& after) {
        add_score(paid, players_of(*game_), game_->mover(before), after.reward);
      });
    }
    return paid;
  }

  const State& first_state() const {
    return !unrolled_.empty() && unrolled_[0].place == 0 ? unrolled_[0].state : states_[0];
  }

  std::string listed_name(const State& before, const State& after) const {
    if constexpr (HasFreeNames<G>) return game_->in_list(game_->move_name(before, after));
    return game_->move_name(before, after);
  }

  void read_step(std::string_view text) {
    try {
      if (!text.starts_with('?') || outcome() || !is_chance(*game_, state())) return play(text);
      States<G> rolls;
      list_branches(*game_, state(), rolls);
      const int number = whole_number(text.substr(1)).value_or(0);
      if (number < 1 || std::cmp_greater(number, rolls.size()))
        reject("the rolls are ?1 to ?" + std::to_string(rolls.size()));
      set_dice(rolls[number - 1]);
    } catch (const std::invalid_argument& error) {
      reject("at move " + std::to_string(moves_ + 1) + ", " + error.what());
    }
  }

  struct Unrolled {
    State state;
    size_t place;  // in `states_`
  };

  // `earlier` counts the states that come before this one.
  Outcome outcome_at(const State& state, size_t earlier, uint32_t moves) const {
    if (const Outcome outcome = game_->outcome(state)) return outcome;
    if (moves >= move_cap_) return 0.0F;
    if constexpr (HasRepetition<G>) {
      const size_t quiet = game_->quiet_moves(state);
      if (quiet >= game_->info().quiet_move_cap) return 0.0F;
      constexpr size_t kFewestToRepeatTwice = 4;
      if (quiet >= kFewestToRepeatTwice &&
          std::ranges::count(states().first(earlier).last(std::min(quiet, earlier)), state) >= 2) {
        return 0.0F;
      }
    }
    return {};
  }

  const G* game_;
  uint32_t move_cap_;
  uint32_t moves_ = 0;
  std::vector<State> states_;
  std::vector<Unrolled> unrolled_;
  Scores earlier_rewards_{};
};

// Anything that chooses moves. An instance serves one thread.
template <Game G>
class Player {
 public:
  virtual ~Player() = default;

  // The successor to move to. The game is unfinished, no dice are due, and it is left as found.
  virtual StateOf<G> choose(GameHistory<G>& history, Rng& rng) = 0;
};

}  // namespace tdplay
