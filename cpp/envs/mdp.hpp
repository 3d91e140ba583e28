// A finite Markov decision process, stored sparsely, to plan in or to sample from.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include "envs/env.hpp"
#include "support/errors.hpp"

namespace tdplay {

struct Mdp {
  struct Transition {
    double probability;
    double reward;
    uint32_t next;
    int32_t
        carry;  // how the next state's value counts: 1, 0 at an end, or -1 if it is an opponent's
  };

  // An action with no transitions is illegal in that state.
  std::span<const Transition> outcomes(size_t state, size_t action) const {
    const size_t pair = state * actions + action;
    return {transitions.data() + ends[pair], transitions.data() + ends[pair + 1]};
  }

  // q(s, a) = Σ p (r + γ v(s')), or minus infinity where the action is illegal.
  void back_up(std::span<const double> values, double discount, double* action_values) const {
    for (size_t pair = 0; pair + 1 < ends.size(); ++pair) {
      double total = ends[pair] == ends[pair + 1] ? -HUGE_VAL : 0;
      for (const auto& [probability, reward, next, carry] : outcomes(0, pair)) {
        total += probability * (reward + discount * carry * values[next]);
      }
      action_values[pair] = total;
    }
  }

  size_t states;
  size_t actions;
  std::vector<size_t> ends;  // 0, then the end of the transitions of each state and action
  std::vector<Transition> transitions;
  std::vector<double> cumulative_start;
};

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

  void advance(uint32_t action, Rng& rng, Percept& percept) override {
    const std::span<const Mdp::Transition> outcomes = mdp_->outcomes(state_, action);
    require(!outcomes.empty(), "that action is not legal in this state");
    const Mdp::Transition* outcome = outcomes.data();
    for (double left = rng.uniform_double();
         outcome != &outcomes.back() && left >= outcome->probability;) {
      left -= outcome++->probability;
    }
    state_ = outcome->next;
    percept.reward = outcome->reward;
    percept.terminated = outcome->carry == 0;
  }

  void observe(Percept& percept) const override {
    percept.observation[0] = static_cast<float>(state_);
    percept.legal.resize(masked_ ? mdp_->actions : 0);
    for (size_t action = 0; action < percept.legal.size(); ++action) {
      percept.legal[action] = mdp_->outcomes(state_, action).empty() ? 0 : 1;
    }
  }

  std::shared_ptr<const Mdp> mdp_;
  bool masked_;
  size_t state_ = 0;
};

}  // namespace tdplay
