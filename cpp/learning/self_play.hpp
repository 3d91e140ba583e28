// Plays the games that a learner learns from: against itself, or against a fixed opponent.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "learning/scorer.hpp"
#include "learning/trainer.hpp"

namespace tdplay {

template <Game G>
class GameActor final : public Actor {
 public:
  using Starts = std::shared_ptr<const std::vector<GameHistory<G>>>;

  // Without a `seat`, the learner takes each in turn. Without an opponent, it takes all.
  GameActor(GameLearner& learner, Evaluator& evaluator, Policy policy, Starts starts,
            std::unique_ptr<Player<G>> opponent, std::optional<int> seat)
      : learner_(learner),
        policy_(std::move(policy)),
        starts_(std::move(starts)),
        opponent_(std::move(opponent)),
        seat_(seat),
        history_(starts_->front()),
        scorer_(history_.game(), evaluator, &no_deadline_, listener()) {}

  void begin(uint64_t game_number, const Clock& clock, uint64_t most_steps, Rng& rng) override {
    history_ = (*starts_)[rng.below(starts_->size())];
    begin_at_random(rng);
    const int players = players_of(history_.game());
    seat_now_ = seat_.value_or(static_cast<int>(game_number % players));
    greedy_side_ = rng.uniform() < policy_.greedy_side ? static_cast<int>(rng.below(players)) : -1;
    rate_ = policy_.rate.at(clock);
    searches_ =
        learner_.method().search_depth > 1 && clock.budget >= learner_.method().search_start;
    if (learner_.method().symmetric) turns_ = Rng(rng.bits(), Stream::training);
    steps_ = 0;
    most_steps_ = most_steps;
    learner_.begin_game();
  }

  bool advance(uint32_t moves, Rng& rng) override {
    for (;; --moves) {
      history_.roll_if_due(rng);
      if (const Outcome outcome = history_.outcome()) {
        learner_.end_game(final_scores(history_.game(), history_.state(), *outcome));
        return true;
      }
      if (steps_ > 0 && history_.quiet_moves() >= learner_.method().patience) {
        learner_.end_game({});
        return true;
      }
      if (moves == 0) return false;
      if (opponent_ && history_.mover() != seat_now_) {
        play_opponent(rng);
      } else if (steps_ < most_steps_) {
        decide(history_.mover() == greedy_side_, rate_, rng);
        ++steps_;
      } else {
        learner_.cut_game();
        return true;
      }
    }
  }

  uint64_t steps() const override { return steps_; }

 private:
  void play_opponent(Rng& rng) {
    const StateOf<G> next = opponent_->choose(history_, rng);
    if constexpr (MayScore<G>) learner_.note_reward(history_.mover(), next.reward);
    history_.play(next);
  }

  [[gnu::flatten]] void decide(bool greedy, float rate, Rng& rng) {
    const Method& method = learner_.method();
    scorer_.score(history_);
    if (searches_) scorer_.deepen(history_, {method.search_depth, method.search_width});
    const Ranks ranks = scorer_.ranks();
    const size_t best = first_best(ranks);
    const size_t chosen = greedy ? fair_best(ranks, best, rng)
                                 : policy_.choose(shown_to_policy(), best, rate, rng, weights_);
    const bool explored = ranks[chosen] < ranks[best];
    const Estimate estimate = scorer_.estimate(chosen);
    Estimate expected = explored ? scorer_.estimate(best) : estimate;
    if (method.slip > 0 && !is_certain(ranks[best]))
      expected += method.slip * (after_slip() - expected);
    const StateOf<G>& next = scorer_.successors()[chosen];
    const StateOf<G>* learnt = scorer_.is_learnable(chosen) ? &next : nullptr;
    if (method.search_target == SearchTarget::leaf) learnt = scorer_.leaf(chosen);
    observe_next(learnt != nullptr ? *learnt : next);
    learner_.record({.chosen = estimate,
                     .expected = expected,
                     .reward = scorer_.reward(chosen),
                     .decider = history_.mover(),
                     .explored = explored,
                     .learnable = learnt != nullptr,
                     .averaged = is_chance(history_.game(), next) && scorer_.is_backed_up(chosen)});
    // Thousands of past positions would crowd the weights out of the cache.
    if (is_scoring(history_.game()) && !opponent_ && steps_ % 8 == 0) history_.forget();
    history_.play(next);
  }

  // The mean over the moves that are not sure to lose.
  [[gnu::noinline]] Estimate after_slip() const {
    Estimate sum = Estimate::Zero();
    float count = 0;
    for (size_t index = 0; index < scorer_.ranks().size(); ++index) {
      if (is_certain(scorer_.ranks()[index])) continue;
      sum += scorer_.estimate(index);
      ++count;
    }
    return sum / count;
  }

  const uint8_t* observe_next(const StateOf<G>& state) {
    uint8_t* observation = learner_.next_observation();
    observe(history_.game(), state, learner_.evaluator.function.view, history_.game().mover(state),
            observation);
    learner_.turn(observation, turns_);
    return observation;
  }

  typename Scorer<G>::Listener listener() {
    if (learner_.method().search_target != SearchTarget::tree) return {};
    return [this](const StateOf<G>& state, const Estimate& value) {
      learner_.samples.add(observe_next(state), value.data());
    };
  }

  // One game in three starts where it is, so that the main lines are not neglected.
  void begin_at_random(Rng& rng) {
    if (policy_.random_start == 0 || rng.below(3) == 0) return;
    for (uint32_t left = 1 + rng.below(policy_.random_start); left > 0; --left) {
      history_.roll_if_due(rng);
      if (history_.outcome()) return;
      const StateOf<G> next = random_successor(history_.game(), history_.state(), rng, scratch_);
      if (history_.outcome_after(next)) return;
      history_.play(next);
    }
  }

  // A user's policy sees plain values.
  Ranks shown_to_policy() {
    if (policy_.choice != Choice::custom) return scorer_.ranks();
    values_.clear();
    for (size_t index = 0; index < scorer_.ranks().size(); ++index) {
      values_.push_back(scorer_.head().value(scorer_.estimate(index)));
    }
    return values_;
  }

  GameLearner& learner_;
  Policy policy_;
  Starts starts_;
  std::unique_ptr<Player<G>> opponent_;
  std::optional<int> seat_;
  GameHistory<G> history_;
  Deadline no_deadline_;
  Scorer<G> scorer_;
  States<G> scratch_;
  Scratch<float> weights_;
  std::vector<float> values_;

  // Of the game under way.
  int seat_now_ = 0;
  int greedy_side_ = -1;
  float rate_ = 0;
  bool searches_ = false;
  Rng turns_{0, Stream::training};
  uint64_t steps_ = 0;
  uint64_t most_steps_ = 0;
};

}  // namespace tdplay
