#include "learning/control.hpp"

#include "learning/planner.hpp"
#include "learning/replay_learner.hpp"
#include "support/flush_to_zero.hpp"

namespace tdplay {

Control::Control(std::shared_ptr<const TaskFunction> function, ControlMethod method,
                 std::shared_ptr<Model> twin, std::shared_ptr<TrainingState> training,
                 const Limits& budget, size_t lanes, size_t threads)
    : function_(std::move(function)),
      method_(std::move(method)),
      twin_(std::move(twin)),
      training_(std::move(training)),
      budget_(budget),
      seconds_(training_->seconds) {
  require(lanes > 0 && (twin_ || method_.backup != Backup::replay),
          "the method does not fit the agent");
  if (method_.backup == Backup::replay) {
    memory_ = std::make_unique<ReplayLearner>(*function_, method_, *twin_, *training_, threads,
                                              std::isfinite(budget.seconds));
  } else if (method_.backup == Backup::dyna || method_.backup == Backup::sweeping) {
    memory_ = std::make_unique<Planner>(*function_, method_, *training_);
  }
  while (lanes_.size() < lanes) {
    lanes_.push_back({std::make_unique<EpisodeLearner>(*function_, method_, *training_,
                                                       memory_.get(), twin_.get()),
                      Rng(0, Stream::training)});
  }
}

void Control::carry_on(const Control& earlier) {
  require(earlier.lanes() == lanes(), "the runs have different numbers of lanes");
  for (size_t index = 0; index < lanes(); ++index) {
    lanes_[index].open = earlier.lanes_[index].open;
    lanes_[index].total = earlier.lanes_[index].total;
  }
  time_step_ = earlier.time_step_;
  time_step_.truncated = false;
  env_rng_ = earlier.env_rng_;
}

uint32_t Control::begin(size_t lane_number, const TimeStep& time_step) {
  Lane& lane = lanes_.at(lane_number);
  lane.rng = Rng(training_->seed, Stream::training, training_->steps * lanes_.size() + lane_number);
  if (!std::exchange(lane.open, true)) lane.total = 0;
  note_mask(time_step);
  lane.under_way = false;
  const uint32_t action = lane.learner->begin(time_step, clock(), lane.rng);
  lane.under_way = true;
  return action;
}

uint32_t Control::advance(size_t lane_number, TimeStep& time_step) {
  Lane& lane = lanes_.at(lane_number);
  const bool ended = time_step.terminated || time_step.truncated;
  lane.open = !ended;
  lane.total += time_step.reward;
  if (training_->steps >= budget_.steps || training_->games >= budget_.games) return 0;
  require(std::exchange(lane.under_way, false), "no episode is under way");
  seconds_ = std::max(seconds_, training_->seconds);
  // The end of the budget is one more time limit.
  if (training_->steps + 1 == budget_.steps) time_step.truncated = true;
  uint32_t action = 0;
  try {
    action = lane.learner->advance(time_step, clock(), lane.rng);
  } catch (const Diverged& error) {
    throw diverged_near(training_->steps, error);
  }
  note_mask(time_step);
  lane.under_way = !time_step.terminated && !time_step.truncated;
  if (ended) {
    ++training_->games;
    if (returns_.size() == 2 * kMostReturns)
      returns_.erase(returns_.begin(), returns_.begin() + kMostReturns);
    returns_.push_back(static_cast<float>(lane.total));
  }
  return action;
}

void Control::settle() {
  try {
    if (memory_) memory_->settle();
  } catch (const Diverged& error) {
    throw diverged_near(training_->steps, error);
  }
}

void Control::run(Env& env, const Limits& pause) {
  const FlushToZero flush;
  postpone_interrupts(kGraceSeconds);
  const Stopwatch stopwatch;
  try {
    play_until(env, pause.earliest(budget_), stopwatch);
    settle();
  } catch (...) {
    lanes_[0].under_way = lanes_[0].open = false;
    training_->seconds += stopwatch.seconds();
    throw;
  }
  training_->seconds += stopwatch.seconds();
}

void Control::play_until(Env& env, const Limits& pause, const Stopwatch& stopwatch) {
  constexpr double kWaitForEpisode = 0.06;
  Lane& lane = lanes_[0];
  seconds_ = training_->seconds;
  // The clock costs as much as a fast step, so it is read the less often the faster they are.
  uint64_t stride = 1;
  for (uint64_t until_clock = 1;;) {
    if (--until_clock == 0) {
      const double before = std::exchange(seconds_, training_->seconds + stopwatch.seconds());
      until_clock = stride = seconds_ - before < 1e-4 ? std::min<uint64_t>(2 * stride, 64) : 1;
    }
    const bool paused = training_->games >= pause.games || training_->steps >= pause.steps ||
                        seconds_ >= pause.seconds;
    if (paused &&
        (!lane.under_way || seconds_ >= std::min(pause.seconds + kWaitForEpisode, budget_.seconds)))
      return;
    if (!lane.under_way) {
      if (!lane.open) {
        env_rng_ = Rng(training_->seed, Stream::dice, training_->steps);
        env.reset(env_rng_, time_step_);
      }
      action_ = begin(0, time_step_);
    }
    env.step(action_, env_rng_, time_step_);
    action_ = advance(0, time_step_);
  }
}

}  // namespace tdplay
