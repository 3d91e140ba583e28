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

void run_bandits(const BanditSpec& spec, const BanditMethod& method, uint64_t runs, uint64_t seed,
                 std::span<BanditTotals> totals);

}  // namespace tdplay
