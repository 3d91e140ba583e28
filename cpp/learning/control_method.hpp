// The settings of every single-agent method. Methods differ in what they bootstrap from, and in how
// an error reaches earlier steps.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "features/observation_encoder.hpp"
#include "learning/policy.hpp"
#include "learning/transitions.hpp"
#include "models/model.hpp"

namespace tdplay {

enum class Bootstrap : uint8_t {
  state,     // V(s')
  sampled,   // Q(s', a'): SARSA
  expected,  // Q(s', ·) under the target policy: Expected SARSA
  best,      // the highest Q(s', ·): Q-learning
};

enum class Backup : uint8_t {
  steps,        // a return over `steps` rewards
  every_visit,  // the whole episode's return
  first_visit,
  accumulating,  // eligibility traces
  replacing,
  true_online,
  residual,  // one step, down the gradient through both states
  gtd2,      // the same, with learnt estimates of the error in place of its samples
  tdc,
  differential,  // one step, of the reward less its average
  replay,        // `steps` steps, in minibatches from a buffer, towards a target network: DQN
  dyna,          // one step, and then more from a learnt model
  sweeping,
};

// What off-policy Monte Carlo does with its importance ratios.
enum class Importance : uint8_t {
  per_decision,  // each scales the rewards that follow it
  ordinary,      // their product scales the return
  weighted,      // their product weighs the sample
};

// A policy of the values, or one that the user gives as a function of the observation.
struct ActionPolicy {
  Policy of_values;
  std::function<void(Observation, float* probabilities)> given;
};

// A batch of transitions, row by row, for a user's rule to find the targets of.
struct TargetQuestion {
  std::vector<float> observations;
  std::vector<int64_t> actions;
  std::vector<float> rewards;
  std::vector<float> next_observations;
  std::vector<float> next_legal;  // as in a record
  std::vector<float> values;
  std::vector<float> next_values;
  std::vector<float> next_target_values;
};

struct ReplayPlan {
  size_t capacity = 0;
  size_t batch_size = 0;
  uint64_t start = 0;         // steps before the first update
  uint64_t every = 1;         // steps between bursts of updates
  uint64_t updates = 1;       // in a burst
  uint64_t target_every = 1;  // steps between copies to the target network
  float huber = 0;            // the error at which the loss turns linear; 0 for never
  float priority = 0;         // the power of its error that a record is drawn in proportion to
  float correction = 0;       // how much of the bias of that is undone
  bool normalizes = false;
  bool is_parallel = false;
  std::function<void(const TargetQuestion&, std::span<float>)> targets = {};
};

struct PlanningPlan {
  uint64_t steps = 0;  // updates from the model, after each real step
  float bonus = 0;     // Dyna-Q+'s κ
  float threshold = 0;
};

struct ControlMethod {
  Bootstrap bootstrap;
  Backup backup;
  bool doubled;  // one estimate picks the best action, and another values it
  size_t steps;
  Schedule lambda;
  Schedule step_size;
  float discount;
  float reward_sign;  // -1 where the task gives costs
  uint64_t horizon;   // steps after which learning cuts an episode; 0 for never
  ActionPolicy behaviour;
  std::optional<ActionPolicy> target;  // the behaviour itself, if none
  ReplayPlan replay;
  PlanningPlan planning;
  Importance importance;
  Schedule second_step_size;  // of the average reward, or of gradient TD's second weights
  uint32_t longest_repeat;    // of an exploratory action
};

// The outputs are V(s), or Q(s, ·), or two such rows for double Q-learning.
struct TaskFunction {
  Spaces spaces;
  // A user's function of the observation, whose results the encoder sees in its place.
  std::function<void(Observation, std::vector<float>&)> transform;
  RecordLayout layout;  // of what the encoder sees
  std::shared_ptr<ObservationEncoder> encoder;
  std::shared_ptr<Model> model;
  size_t estimates;  // 1, or 2 for double Q-learning
  float initial;     // is added to every output

  size_t width() const { return model->outputs() / estimates; }
};

}  // namespace tdplay
