// Dyna-Q, Dyna-Q+ and prioritised sweeping (Sutton and Barto, 2018, sections 8.2 to 8.4).
//
// The model is the last transition from each state and action, kept in the replay buffer. A
// record's note is the step at which it was last tried or, in sweeping, its priority while it is
// queued.
#pragma once

#include <set>
#include <unordered_map>

#include "learning/control_method.hpp"
#include "learning/training_state.hpp"

namespace tdplay {

class Planner final : public TransitionLearner {
 public:
  // The encoder gives each state one input.
  Planner(const TaskFunction& function, const ControlMethod& method, TrainingState& training);

  void visit(Observation state, std::span<const uint32_t> legal) override;
  void keep(const Transition& transition) override;
  void step(float step_size) override;

 private:
  Record record_at(size_t index) const {
    return {function_.layout, training_.replay.record(index)};
  }
  bool sweeps() const { return method_.backup == Backup::sweeping; }
  uint64_t state_of(Observation observation);
  uint64_t pair_of(Observation observation, size_t action) {
    return state_of(observation) * function_.spaces.actions + action;
  }
  std::set<size_t>* predecessors_of_end(size_t index);

  size_t store(const Transition& transition);
  float error_of(size_t index);
  void learn(size_t index, float bonus, float step_size);
  void enqueue(size_t index);
  void sweep(float step_size);

  const TaskFunction& function_;
  const ControlMethod& method_;
  TrainingState& training_;
  std::unique_ptr<Workspace> workspace_;
  FeatureBatch features_;
  std::vector<float> unpacked_;
  size_t latest_ = 0;

  // These follow from the records.
  std::unordered_map<uint64_t, size_t> index_of_pair_;
  std::unordered_map<uint64_t, std::set<size_t>> predecessors_;  // by state
  std::set<std::pair<float, size_t>> queue_;
};

}  // namespace tdplay
