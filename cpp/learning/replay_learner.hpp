// DQN (Mnih et al., 2015), and its double form (van Hasselt, Guez and Silver, 2016).
#pragma once

#include "learning/encoded_observation.hpp"
#include "learning/training_state.hpp"

namespace tdplay {

class ReplayLearner {
 public:
  ReplayLearner(const TaskFunction& function, const ControlMethod& method, Model& target,
                TrainingState& training);

  // A record is floats: what the encoder sees before and after, then the action, the reward, and
  // for each action 1 if it is legal next. After a true end none is.
  static size_t record_floats(size_t encoded_size, size_t actions) {
    return 2 * encoded_size + 2 + actions;
  }

  // Keeps the transition, and learns if it is time. `training.steps` already counts it.
  void observe(const EncodedObservation& before, uint32_t action, float reward,
               const EncodedObservation* after, float step_size);

 private:
  void update(float step_size, Rng& rng);

  const TaskFunction& function_;
  const ControlMethod& method_;
  Model& target_;
  TrainingState& training_;
  std::unique_ptr<Workspace> online_space_;
  std::unique_ptr<Workspace> target_space_;
  bool target_is_stale_ = true;
  std::vector<float> records_;
  std::vector<float> targets_;
  std::vector<float> errors_;
  FeatureBatch before_;
  FeatureBatch after_;
};

}  // namespace tdplay
