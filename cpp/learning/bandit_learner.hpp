// Action values for one bandit, and many independent runs of them.
#pragma once

#include <vector>

#include "envs/bandit.hpp"
#include "learning/policy.hpp"
#include "support/team.hpp"

namespace tdplay {

struct BanditMethod {
  Policy policy;
  Schedule step_size;  // 0 for sample averages
  float initial;
  float confidence;  // above 0, the policy sees UCB's bounds in place of the values
};

class BanditLearner {
 public:
  BanditLearner(size_t arms, BanditMethod method)
      : method_(std::move(method)), values_(arms, method_.initial), pulls_(arms) {
    require(arms > 0, "a bandit needs an arm");
    find_best();
  }

  size_t select(const Clock& clock, Rng& rng) {
    const float rate = method_.policy.rate.at(clock);
    if (method_.confidence > 0) return select_by_bounds(clock, rate, rng);
    return method_.policy.choose(values_, best_, rate, rng, scratch_, values_[best_] > runner_up_);
  }

  void update(size_t arm, float reward, const Clock& clock) {
    const float step = method_.step_size.at(clock);
    pulls_[arm] += 1;
    const bool averaging = step == 0 && method_.step_size.curve == Curve::constant;
    values_[arm] +=
        (reward - values_[arm]) * (averaging ? 1 / static_cast<float>(pulls_[arm]) : step);
    // The order of the top two seldom changes, and then nothing need be scanned.
    if (arm != best_) runner_up_ = std::max(runner_up_, values_[arm]);
    if (!(values_[best_] > runner_up_)) find_best();
  }

  std::span<const float> values() const { return values_; }
  std::span<const uint64_t> pulls() const { return pulls_; }

  void restore(std::span<const float> values, std::span<const uint64_t> pulls) {
    require(values.size() == values_.size() && pulls.size() == pulls_.size(),
            "the arms do not match");
    values_.assign(values.begin(), values.end());
    pulls_.assign(pulls.begin(), pulls.end());
    find_best();
  }

 private:
  void find_best() {
    best_ = first_best(values_);
    runner_up_ = -HUGE_VALF;
    for (size_t arm = 0; arm < values_.size(); ++arm)
      runner_up_ = std::max(runner_up_, arm == best_ ? -HUGE_VALF : values_[arm]);
  }

  // Q(a) + c √(ln t / N(a)), where an untried arm comes first.
  size_t select_by_bounds(const Clock& clock, float rate, Rng& rng) {
    const auto log_time = static_cast<float>(std::log(clock.steps + 1));
    bounds_.resize(values_.size());
    for (size_t arm = 0; arm < values_.size(); ++arm) {
      bounds_[arm] = pulls_[arm] == 0
                         ? HUGE_VALF
                         : values_[arm] + method_.confidence *
                                              std::sqrt(log_time / static_cast<float>(pulls_[arm]));
    }
    return method_.policy.choose(bounds_, first_best(bounds_), rate, rng, scratch_);
  }

  BanditMethod method_;
  std::vector<float> values_;
  std::vector<uint64_t> pulls_;
  std::vector<float> bounds_;
  Scratch<float> scratch_;
  size_t best_ = 0;
  float runner_up_ = 0;  // at least the second best value
};

// Sums over the runs, for one step.
struct BanditTotals {
  double reward;
  double regret;
  double best_arm;
};

[[gnu::flatten]] inline void run_bandits(const BanditSpec& spec, const BanditMethod& method,
                                         uint64_t runs, uint64_t seed,
                                         std::span<BanditTotals> totals) {
  const double share_of_a_step = 1 / static_cast<double>(totals.size());
  for (uint64_t run = 0; run < runs; ++run) {
    // The arms have a stream of their own, so that every method meets the same bandits.
    Rng arms(seed, Stream::openings, run);
    Rng rng(seed, Stream::training, run);
    Bandit bandit(spec, arms);
    BanditLearner learner(spec.arms, method);
    double time = 0;
    for (size_t step = 0; step < totals.size(); ++step, ++time) {
      if (step % 4096 == 0) poll_interrupt();
      const Clock clock{time, time, time * share_of_a_step};
      const size_t arm = learner.select(clock, rng);
      const double regret = bandit.regret(arm);
      const double reward = bandit.pull(arm, arms);
      learner.update(arm, static_cast<float>(reward), clock);
      totals[step].reward += reward;
      totals[step].regret += regret;
      totals[step].best_arm += regret == 0 ? 1 : 0;
    }
  }
}

}  // namespace tdplay
