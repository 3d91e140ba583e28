// The simple players: random and perfect.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "games/game_history.hpp"
#include "learning/policy.hpp"
#include "support/team.hpp"

namespace tdplay {

template <Game G>
class RandomPlayer final : public Player<G> {
 public:
  StateOf<G> choose(GameHistory<G>& history, Rng& rng) override {
    return random_successor(history.game(), history.state(), rng, scratch_);
  }

 private:
  States<G> scratch_;
};

// Solves the whole game by minimax, and plays any of the moves that keep its value.
template <Game G>
class PerfectPlayer final : public Player<G> {
 public:
  explicit PerfectPlayer(const G& game) : game_(game) {
    require(game.info().solvable, "there is a perfect player for tic-tac-toe only");
  }

  StateOf<G> choose(GameHistory<G>& history, Rng& rng) override {
    list_successors(game_, history.state(), successors_);
    values_.clear();
    for (const auto& next : successors_)
      values_.push_back(score_for(history.mover(), game_, next, solve(next)));
    return successors_[fair_best(values_, first_best(values_), rng)];
  }

 private:
  float solve(const StateOf<G>& state) {
    if (const Outcome outcome = game_.outcome(state)) return *outcome;
    if (const auto known = solved_.find(game_.key(state)); known != solved_.end())
      return known->second;
    States<G> successors;
    game_.successors(state, successors);
    float best = -game_.info().max_score;
    for (const auto& next : successors) {
      best = std::max(best, score_for(game_.mover(state), game_, next, solve(next)));
    }
    return solved_[game_.key(state)] = best;
  }

  const G& game_;
  std::unordered_map<uint64_t, float> solved_;
  States<G> successors_;
  std::vector<float> values_;
};

}  // namespace tdplay
