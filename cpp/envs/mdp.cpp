#include "envs/mdp.hpp"

namespace tdplay {

namespace {

class MdpEnv final : public BuiltInEnv {
 public:
  MdpEnv(std::shared_ptr<const Mdp> mdp, uint64_t time_limit)
      : BuiltInEnv({{{0, static_cast<double>(mdp->states - 1), true}},
                    static_cast<uint32_t>(mdp->actions)},
                   time_limit),
        mdp_(std::move(mdp)),
        masked_(std::ranges::adjacent_find(mdp_->ends) != mdp_->ends.end()) {}

 private:
  void draw_start(Rng& rng) override {
    const std::vector<double>& sums = mdp_->cumulative_start;
    const auto found = std::ranges::upper_bound(sums, rng.uniform_double() * sums.back());
    state_ = std::min<size_t>(found - sums.begin(), sums.size() - 1);
  }

  void set_state(std::span<const double> state) override {
    require(state.size() == 1 && state[0] >= 0 && state[0] < static_cast<double>(mdp_->states),
            "there is no such state");
    state_ = static_cast<size_t>(state[0]);
  }

  void advance(uint32_t action, Rng& rng, TimeStep& time_step) override {
    const std::span<const Mdp::Transition> outcomes = mdp_->outcomes(state_, action);
    require(!outcomes.empty(), "that action is not legal in this state");
    const Mdp::Transition* outcome = outcomes.data();
    for (double left = rng.uniform_double();
         outcome != &outcomes.back() && left >= outcome->probability;) {
      left -= outcome++->probability;
    }
    state_ = outcome->next;
    time_step.reward = outcome->reward;
    time_step.terminated = outcome->carry == 0;
  }

  void observe(TimeStep& time_step) const override {
    time_step.observation[0] = static_cast<float>(state_);
    time_step.legal.resize(masked_ ? mdp_->actions : 0);
    for (size_t action = 0; action < time_step.legal.size(); ++action) {
      time_step.legal[action] = mdp_->outcomes(state_, action).empty() ? 0 : 1;
    }
  }

  std::shared_ptr<const Mdp> mdp_;
  bool masked_;
  size_t state_ = 0;
};

}  // namespace

void Mdp::back_up(std::span<const double> values, double discount, double* action_values) const {
  for (size_t pair = 0; pair + 1 < ends.size(); ++pair) {
    double total = ends[pair] == ends[pair + 1] ? -HUGE_VAL : 0;
    for (const auto& [probability, reward, next, carry] : outcomes(0, pair)) {
      total += probability * (reward + discount * carry * values[next]);
    }
    action_values[pair] = total;
  }
}

std::unique_ptr<BuiltInEnv> make_mdp_env(std::shared_ptr<const Mdp> mdp, uint64_t time_limit) {
  return std::make_unique<MdpEnv>(std::move(mdp), time_limit);
}

}  // namespace tdplay
