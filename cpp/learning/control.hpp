// One run of training on a single-agent task, and greedy play.
#pragma once

#include <vector>

#include "learning/episode_learner.hpp"

namespace tdplay {

class Control {
 public:
  // `lanes` episodes may be under way at once. `target` is DQN's.
  Control(std::shared_ptr<const TaskFunction> function, ControlMethod method,
          std::shared_ptr<Model> target, std::shared_ptr<Experience> experience,
          const Limits& budget, size_t lanes);

  // Trains lane 0 until the budget or the pause. A pause changes no result, and waits a little for
  // the end of the episode, since a saved agent does not hold half of one.
  void run(Env& env, const Limits& pause);

  // The two halves of `run`, for a caller that steps the environments itself.
  uint32_t begin(size_t lane, const Percept& percept);
  uint32_t advance(size_t lane, Percept& percept);

  bool has_reached(const Limits& pause) const {
    const Limits first = pause.earliest(budget_);
    return experience_->games >= first.games || experience_->steps >= first.steps ||
           experience_->seconds >= first.seconds;
  }

  // Whether a mask has ruled out an action.
  bool met_masks() const { return met_masks_; }
  size_t lanes() const { return lanes_.size(); }
  const Spaces& spaces() const { return function_->spaces; }
  // Of the latest episodes that have ended, as the task gave them.
  std::span<const float> returns() const {
    return std::span(returns_).last(std::min(returns_.size(), kMostReturns));
  }

 private:
  // Short episodes would otherwise fill gigabytes in a minute.
  static constexpr size_t kMostReturns = 4'000'000;

  struct Lane {
    std::unique_ptr<EpisodeLearner> learner;
    Rng rng;
    bool under_way = false;
    double total = 0;
  };

  Clock clock() const { return budget_.clock(experience_->games, experience_->steps, seconds_); }
  void note_mask(const Percept& percept) {
    met_masks_ = met_masks_ || (!percept.terminated && std::ranges::count(percept.legal, 0) > 0);
  }
  void play_until(Env& env, const Limits& pause, const Stopwatch& stopwatch);

  std::shared_ptr<const TaskFunction> function_;
  ControlMethod method_;
  std::shared_ptr<Model> target_;
  std::shared_ptr<Experience> experience_;
  Limits budget_;
  std::unique_ptr<ReplayLearner> replay_;
  std::vector<Lane> lanes_;
  std::vector<float> returns_;
  Percept percept_;
  Rng env_rng_{0, Stream::dice};
  uint32_t action_ = 0;
  double seconds_ = 0;
  bool met_masks_ = false;
};

// Plays without learning: the best action, or the given policy where only V is known.
class TaskPlayer {
 public:
  TaskPlayer(std::shared_ptr<const TaskFunction> function, std::optional<ActionPolicy> policy)
      : function_(std::move(function)),
        policy_(std::move(policy)),
        workspace_(function_->model->workspace()) {}

  const Situation& look(const Percept& percept) {
    situation_.see(*function_, percept);
    situation_.evaluate(*function_, *workspace_, function_->width());
    return situation_;
  }

  uint32_t act(const Percept& percept, Rng& rng) {
    const Situation& now = look(percept);
    if (!policy_) return now.legal[fair_best(now.ranks, now.best, rng)];
    now.weigh(*policy_, policy_->of_values.rate.at({}), function_->spaces.actions, chances_);
    return now.legal[draw(chances_, 1, now.best, rng)];
  }

  uint32_t act_at_random(const Percept& percept, Rng& rng) {
    situation_.see(*function_, percept);
    return situation_.legal[rng.below(situation_.legal.size())];
  }

  // The sum of the rewards, and the number of steps.
  std::pair<double, uint64_t> play_episode(Env& env, uint64_t most_steps, Rng& rng) {
    Percept percept;
    env.reset(rng, percept);
    double total = 0;
    uint64_t steps = 0;
    for (; steps < most_steps && !percept.terminated && !percept.truncated; ++steps) {
      if (steps % 64 == 0) poll_interrupt();
      env.step(act(percept, rng), rng, percept);
      check_percept(function_->spaces, percept);
      total += percept.reward;
    }
    return {total, steps};
  }

  const TaskFunction& function() const { return *function_; }

 private:
  std::shared_ptr<const TaskFunction> function_;
  std::optional<ActionPolicy> policy_;
  std::unique_ptr<Workspace> workspace_;
  Situation situation_;
  std::vector<float> chances_;
};

}  // namespace tdplay
