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
  void back_up(std::span<const double> values, double discount, double* action_values) const;

  size_t states;
  size_t actions;
  std::vector<size_t> ends;  // 0, then the end of the transitions of each state and action
  std::vector<Transition> transitions;
  std::vector<double> cumulative_start;
};

std::unique_ptr<BuiltInEnv> make_mdp_env(std::shared_ptr<const Mdp> mdp, uint64_t time_limit);

}  // namespace tdplay
