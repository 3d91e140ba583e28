// Many games held side by side, so that a learner outside C++ is asked about all of them at once.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "games/script.hpp"
#include "learning/scorer.hpp"

namespace tdplay {

// One row for each move.
struct GameColumns {
  std::vector<uint8_t>
      observations;  // before each move, and after it, each as its own mover sees it
  std::vector<uint8_t> next_observations;
  std::vector<Branch> actions;
  std::vector<uint32_t> legal;  // how many moves there were
  std::vector<float> rewards;  // for the mover, with its final score on the move that ends the game
  std::vector<uint8_t> terminated;
  std::vector<uint64_t> ends;  // of each game's rows
};

// The successors of some decisions, one row for each. Scores are for the side deciding.
struct Expansion {
  std::vector<uint8_t> observations;  // as the successor's mover sees it
  std::vector<int8_t> signs;          // 1 if that is the side deciding, else -1
  std::vector<float> outcomes;        // NaN where the game goes on
  std::vector<float> values;          // by an agent, if one was given
  std::vector<uint64_t> ends;         // of each decision's rows
};

template <Game G>
class GameBatch {
 public:
  using State = StateOf<G>;

  // A game's dice come from its own generator.
  void add(GameHistory<G> history, const Rng& dice) {
    histories_.push_back(std::move(history));
    dice_.push_back(dice);
  }

  std::span<const GameHistory<G>> histories() const { return histories_; }

  void roll_where_due() {
    for (size_t index = 0; index < histories_.size(); ++index)
      histories_[index].roll_if_due(dice_[index]);
  }

  // The side to decide, or -1 if the game is over or waits for dice.
  int decider(size_t index) const {
    const GameHistory<G>& history = histories_.at(index);
    return history.outcome() || is_chance(history.game(), history.state()) ? -1 : history.mover();
  }

  void play(size_t index, size_t move) {
    GameHistory<G>& history = deciding(index);
    list_successors(history.game(), history.state(), scratch_);
    require(move < scratch_.size(), "there is no such move");
    history.play(scratch_[move]);
    history.roll_if_due(dice_[index]);
  }

  void play(size_t index, Player<G>& player, Rng& rng) {
    GameHistory<G>& history = deciding(index);
    history.play(player.choose(history, rng));
    history.roll_if_due(dice_[index]);
  }

  void expand_last(size_t index, int view, Scorer<G>* scorer, Expansion& out) {
    expand(deciding(index), view, scorer, out);
  }

  // Every decision so far, in the order of `columns`.
  void expand_all(int view, Scorer<G>* scorer, Expansion& out) {
    for (const GameHistory<G>& history : histories_) {
      for_each_move(history, [&](GameHistory<G>& before, const State&) {
        expand(before, view, scorer, out);
      });
    }
  }

  GameColumns columns(int view) {
    GameColumns out;
    for (const GameHistory<G>& history : histories_) {
      const G& game = history.game();
      for_each_move(history, [&](GameHistory<G>& before, const State& next) {
        list_successors(game, before.state(), scratch_);
        append_observation(game, before.state(), view, out.observations);
        append_observation(game, next, view, out.next_observations);
        out.actions.push_back(
            static_cast<Branch>(std::ranges::find(scratch_, next) - scratch_.begin()));
        out.legal.push_back(static_cast<uint32_t>(scratch_.size()));
        const Outcome outcome =
            before.moves() + 1 == history.moves() ? history.outcome() : Outcome();
        out.rewards.push_back(
            outcome ? final_scores(game, history.state(), *outcome)[before.mover()] : 0);
        if constexpr (MayScore<G>) out.rewards.back() += next.reward;
        out.terminated.push_back(outcome ? 1 : 0);
      });
      out.ends.push_back(out.actions.size());
    }
    return out;
  }

 private:
  GameHistory<G>& deciding(size_t index) {
    require(decider(index) >= 0, "that game has no move to make");
    return histories_[index];
  }

  template <class Visit>
  static void for_each_move(const GameHistory<G>& history, Visit visit) {
    poll_interrupt();
    std::optional<GameHistory<G>> so_far;
    history.for_each_step([&](const State& before, const State& after) {
      if (!so_far) so_far.emplace(history.game(), before);
      if (!is_chance(history.game(), before)) visit(*so_far, after);
      so_far->step(after);
    });
  }

  static void append_observation(const G& game, const State& state, int view,
                                 std::vector<uint8_t>& out) {
    const size_t size = game.info().views.at(view).observation_size();
    out.resize(out.size() + size);
    observe(game, state, view, game.mover(state), &out[out.size() - size]);
  }

  void expand(GameHistory<G>& history, int view, Scorer<G>* scorer, Expansion& out) {
    const G& game = history.game();
    list_successors(game, history.state(), scratch_);
    if (scorer != nullptr) scorer->score(history);
    for (size_t index = 0; index < scratch_.size(); ++index) {
      const State& next = scratch_[index];
      const int8_t sign = game.mover(next) == history.mover() ? 1 : -1;
      append_observation(game, next, view, out.observations);
      out.signs.push_back(sign);
      out.outcomes.push_back(static_cast<float>(sign) * history.outcome_after(next).value_or(NAN));
      if (scorer != nullptr) out.values.push_back(scorer->head().value(scorer->estimate(index)));
    }
    out.ends.push_back(out.signs.size());
  }

  std::vector<GameHistory<G>> histories_;
  std::vector<Rng> dice_;
  States<G> scratch_;
};

}  // namespace tdplay
