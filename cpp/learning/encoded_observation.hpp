// One observation, with its features, its values and its legal actions.
#pragma once

#include <cmath>
#include <numeric>
#include <string>

#include "learning/control_method.hpp"
#include "support/errors.hpp"

namespace tdplay {

// Throws if an environment has broken its own spaces.
inline void check_time_step(const Spaces& spaces, const TimeStep& time_step) {
  if (time_step.observation.size() != spaces.dimensions.size()) [[unlikely]] {
    reject("an observation has " + std::to_string(time_step.observation.size()) +
           " numbers, but its space has " + std::to_string(spaces.dimensions.size()));
  }
  for (size_t index = 0; index < spaces.dimensions.size(); ++index) {
    const float value = time_step.observation[index];
    const auto [low, high, discrete] = spaces.dimensions[index];
    if (std::isfinite(value) &&
        (!discrete || (value >= low && value <= high && value == std::floor(value)))) [[likely]]
      continue;
    reject("number " + std::to_string(index) + " of an observation is " +
           (std::isnan(value) ? "NaN" : std::to_string(value)) + ", which is outside its space");
  }
  require(std::isfinite(static_cast<float>(time_step.reward)), "a reward is NaN or infinite");
  require(time_step.legal.empty() || time_step.legal.size() == spaces.actions,
          "an action mask has the wrong length");
}

struct EncodedObservation {
  // Checks and encodes the time step.
  void see(const TaskFunction& function, const TimeStep& time_step) {
    check_time_step(function.spaces, time_step);
    observation = time_step.observation;
    if (function.transform) function.transform(observation, transformed);
    features.clear_without_base();
    function.encoder->add(encoded(function), features);
    if (time_step.legal.empty() && legal.size() == function.spaces.actions) return;
    legal.clear();
    for (uint32_t action = 0; action < function.spaces.actions; ++action) {
      if (time_step.legal.empty() || time_step.legal[action] != 0) legal.push_back(action);
    }
    require(!legal.empty() || time_step.terminated, "an action mask allows no action");
  }

  Observation encoded(const TaskFunction& function) const {
    return function.transform ? transformed : observation;
  }

  // Sets `outputs`, and the ranks of the legal actions: their values, or 0 where only V is learnt.
  void evaluate(const TaskFunction& function, Workspace& workspace, size_t width) {
    const float* raw = workspace.forward(features);
    outputs.resize(width * function.estimates);
    for (float& output : outputs) output = *raw++ + function.initial;
    ranks.resize(legal.size());
    const size_t second = outputs.size() - width;
    const bool by_action = width == function.spaces.actions;
    for (size_t index = 0; index < legal.size(); ++index) {
      ranks[index] = by_action ? (outputs[legal[index]] + outputs[second + legal[index]]) / 2 : 0;
    }
    best = first_best(ranks);
  }

  // The probability of each legal action.
  void weigh(const ActionPolicy& policy, float rate, size_t actions,
             std::vector<float>& chances) const {
    chances.resize(actions);
    if (policy.given) {
      policy.given(observation, chances.data());
      for (size_t index = 0; index < legal.size(); ++index) chances[index] = chances[legal[index]];
    } else {
      policy.of_values.weigh(ranks, best, rate, chances.data());
    }
    chances.resize(legal.size());
    const float total = std::accumulate(chances.begin(), chances.end(), 0.0F);
    require(!policy.given || total > 0.999F,
            "the given policy chooses an action that is not legal");
    for (float& chance : chances) chance /= total;
  }

  std::vector<float> observation;
  std::vector<float> transformed;
  FeatureBatch features;
  std::vector<uint32_t> legal;
  std::vector<float> outputs;
  std::vector<float> ranks;
  size_t best = 0;  // among the legal actions
};

}  // namespace tdplay
