#include "learning/control.hpp"

#include "support/flush_to_zero.hpp"

namespace tdplay {

Control::Control(std::shared_ptr<const TaskFunction> function, ControlMethod method,
                 std::shared_ptr<Model> target, std::shared_ptr<Experience> experience,
                 const Limits& budget, size_t lanes)
    : function_(std::move(function)),
      method_(std::move(method)),
      target_(std::move(target)),
      experience_(std::move(experience)),
      budget_(budget),
      seconds_(experience_->seconds) {
  require(lanes > 0 && (method_.backup == Backup::replay) == (target_ != nullptr),
          "the method does not fit the agent");
  if (target_)
    replay_ = std::make_unique<ReplayLearner>(*function_, method_, *target_, *experience_);
  while (lanes_.size() < lanes) {
    lanes_.push_back(
        {std::make_unique<EpisodeLearner>(*function_, method_, *experience_, replay_.get()),
         Rng(0, Stream::training)});
  }
}

uint32_t Control::begin(size_t lane_number, const Percept& percept) {
  Lane& lane = lanes_.at(lane_number);
  lane.rng =
      Rng(experience_->seed, Stream::training, experience_->steps * lanes_.size() + lane_number);
  lane.total = 0;
  note_mask(percept);
  lane.under_way = false;
  const uint32_t action = lane.learner->begin(percept, clock(), lane.rng);
  lane.under_way = true;
  return action;
}

uint32_t Control::advance(size_t lane_number, Percept& percept) {
  Lane& lane = lanes_.at(lane_number);
  if (experience_->steps >= budget_.steps || experience_->games >= budget_.games) return 0;
  require(std::exchange(lane.under_way, false), "no episode is under way");
  seconds_ = std::max(seconds_, experience_->seconds);
  const bool ended = percept.terminated || percept.truncated;
  // The end of the budget is one more time limit.
  if (experience_->steps + 1 == budget_.steps) percept.truncated = true;
  uint32_t action = 0;
  try {
    action = lane.learner->advance(percept, clock(), lane.rng);
  } catch (const Diverged& error) {
    throw diverged_near(experience_->steps, error);
  }
  note_mask(percept);
  lane.total += percept.reward;
  lane.under_way = !percept.terminated && !percept.truncated;
  if (ended) {
    ++experience_->games;
    if (returns_.size() == 2 * kMostReturns)
      returns_.erase(returns_.begin(), returns_.begin() + kMostReturns);
    returns_.push_back(static_cast<float>(lane.total));
  }
  return action;
}

void Control::run(Env& env, const Limits& pause) {
  const FlushToZero flush;
  postpone_interrupts(kGraceSeconds);
  const Stopwatch stopwatch;
  try {
    play_until(env, pause.earliest(budget_), stopwatch);
  } catch (...) {
    lanes_[0].under_way = false;
    experience_->seconds += stopwatch.seconds();
    throw;
  }
  experience_->seconds += stopwatch.seconds();
}

void Control::play_until(Env& env, const Limits& pause, const Stopwatch& stopwatch) {
  constexpr double kWaitForEpisode = 0.06;
  Lane& lane = lanes_[0];
  seconds_ = experience_->seconds;
  // The clock costs as much as a fast step, so it is read the less often the faster they are.
  uint64_t stride = 1;
  for (uint64_t until_clock = 1;;) {
    if (--until_clock == 0) {
      const double before = std::exchange(seconds_, experience_->seconds + stopwatch.seconds());
      until_clock = stride = seconds_ - before < 1e-4 ? std::min<uint64_t>(2 * stride, 64) : 1;
    }
    const bool paused = experience_->games >= pause.games || experience_->steps >= pause.steps ||
                        seconds_ >= pause.seconds;
    if (paused &&
        (!lane.under_way || seconds_ >= std::min(pause.seconds + kWaitForEpisode, budget_.seconds)))
      return;
    if (!lane.under_way) {
      env_rng_ = Rng(experience_->seed, Stream::dice, experience_->steps);
      env.reset(env_rng_, percept_);
      action_ = begin(0, percept_);
    }
    env.step(action_, env_rng_, percept_);
    action_ = advance(0, percept_);
  }
}

}  // namespace tdplay
