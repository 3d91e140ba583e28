// One run of training on a single-agent task, and greedy play.
#pragma once

#include <vector>

#include "learning/episode_learner.hpp"

namespace tdplay {

class Control {
 public:
  // `lanes` episodes may be under way at once. `twin` is the target network, or gradient TD's
  // second weights.
  Control(std::shared_ptr<const TaskFunction> function, ControlMethod method,
          std::shared_ptr<Model> twin, std::shared_ptr<TrainingState> training,
          const Limits& budget, size_t lanes, size_t threads);

  // Trains lane 0 until the budget or the pause. A pause changes no result, and waits a little for
  // the end of the episode, since a saved agent does not hold half of one.
  void run(Env& env, const Limits& pause);

  // Goes on with the episodes that `earlier` left open, in the same environments.
  void carry_on(const Control& earlier);

  // The two halves of `run`, for a caller that steps the environments itself.
  uint32_t begin(size_t lane, const TimeStep& time_step);
  uint32_t advance(size_t lane, TimeStep& time_step);

  // Must follow those before the agent is used for anything else.
  void settle();

  bool has_reached(const Limits& pause) const {
    const Limits first = pause.earliest(budget_);
    return training_->games >= first.games || training_->steps >= first.steps ||
           training_->seconds >= first.seconds;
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
    bool open = false;  // the environment's episode, which outlasts a cut by the budget
    double total = 0;
  };

  Clock clock() const { return budget_.clock(training_->games, training_->steps, seconds_); }
  void note_mask(const TimeStep& time_step) {
    met_masks_ =
        met_masks_ || (!time_step.terminated && std::ranges::count(time_step.legal, 0) > 0);
  }
  void play_until(Env& env, const Limits& pause, const Stopwatch& stopwatch);

  std::shared_ptr<const TaskFunction> function_;
  ControlMethod method_;
  std::shared_ptr<Model> twin_;
  std::shared_ptr<TrainingState> training_;
  Limits budget_;
  std::unique_ptr<TransitionLearner> memory_;
  std::vector<Lane> lanes_;
  std::vector<float> returns_;
  TimeStep time_step_;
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

  const EncodedObservation& look(const TimeStep& time_step) {
    encoded_.see(*function_, time_step);
    encoded_.evaluate(*function_, *workspace_, function_->width());
    return encoded_;
  }

  uint32_t act(const TimeStep& time_step, Rng& rng) {
    const EncodedObservation& now = look(time_step);
    if (!policy_) return now.legal[fair_best(now.ranks, now.best, rng)];
    now.weigh(*policy_, policy_->of_values.rate.at({}), function_->spaces.actions, chances_);
    return now.legal[draw(chances_, 1, now.best, rng)];
  }

  uint32_t act_at_random(const TimeStep& time_step, Rng& rng) {
    encoded_.see(*function_, time_step);
    return encoded_.legal[rng.below(encoded_.legal.size())];
  }

  // The sum of the rewards, and the number of steps.
  std::pair<double, uint64_t> play_episode(Env& env, uint64_t most_steps, Rng& rng) {
    TimeStep time_step;
    env.reset(rng, time_step);
    double total = 0;
    uint64_t steps = 0;
    for (; steps < most_steps && !time_step.terminated && !time_step.truncated; ++steps) {
      if (steps % 64 == 0) poll_interrupt();
      env.step(act(time_step, rng), rng, time_step);
      check_time_step(function_->spaces, time_step);
      total += time_step.reward;
    }
    return {total, steps};
  }

  const TaskFunction& function() const { return *function_; }

 private:
  std::shared_ptr<const TaskFunction> function_;
  std::optional<ActionPolicy> policy_;
  std::unique_ptr<Workspace> workspace_;
  EncodedObservation encoded_;
  std::vector<float> chances_;
};

}  // namespace tdplay
