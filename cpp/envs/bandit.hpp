// A row of arms that pay around their means, which may drift.
#pragma once

#include <algorithm>
#include <vector>

#include "envs/env.hpp"
#include "support/errors.hpp"
#include "support/normal.hpp"

namespace tdplay {

struct BanditSpec {
  size_t arms;
  std::vector<double>
      means;  // empty to draw them: from N(0, 1), or from U(0, 1) for Bernoulli arms
  bool bernoulli;
  double noise;  // the standard deviation of a Gaussian arm's reward
  double drift;  // and of each mean's step after every pull
};

class Bandit {
 public:
  Bandit(const BanditSpec& spec, Rng& rng)
      : bernoulli_(spec.bernoulli), noise_(spec.noise), drift_(spec.drift), means_(spec.means) {
    require(spec.arms > 0 && (means_.empty() || means_.size() == spec.arms),
            "a bandit needs one mean for each arm");
    while (means_.size() < spec.arms)
      means_.push_back(bernoulli_ ? rng.uniform_double() : normal(rng));
    best_mean_ = std::ranges::max(means_);
  }

  double regret(size_t arm) const { return best_mean_ - means_[arm]; }

  double pull(size_t arm, Rng& rng) {
    const double reward = bernoulli_ ? (rng.uniform_double() < means_[arm] ? 1 : 0)
                                     : means_[arm] + noise_ * normal(rng);
    if (drift_ > 0) {
      for (double& mean : means_) {
        mean += drift_ * normal(rng);
        if (bernoulli_) mean = std::clamp(mean, 0.0, 1.0);
      }
      best_mean_ = std::ranges::max(means_);
    }
    return reward;
  }

 private:
  bool bernoulli_;
  double noise_;
  double drift_;
  std::vector<double> means_;
  double best_mean_;
};

// Every pull is an episode in the only state.
class BanditEnv final : public BuiltInEnv {
 public:
  BanditEnv(const BanditSpec& spec, Rng rng)
      : BuiltInEnv({{{0, 0, true}}, static_cast<uint32_t>(spec.arms)}, 0), bandit_(spec, rng) {}

 private:
  void draw_start(Rng& /*rng*/) override {}
  void set_state(std::span<const double> /*state*/) override {}
  void observe(TimeStep& time_step) const override { time_step.observation[0] = 0; }
  void advance(uint32_t action, Rng& rng, TimeStep& time_step) override {
    time_step.reward = bandit_.pull(action, rng);
    time_step.terminated = true;
  }

  Bandit bandit_;
};

}  // namespace tdplay
