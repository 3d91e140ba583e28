// Acts and learns along one stream of episodes. It is told what happened, and says what to do next,
// so that one class serves our environments, Gymnasium's, and each lane of a vector of them.
#pragma once

#include <deque>
#include <unordered_set>

#include "learning/encoded_observation.hpp"
#include "learning/training_state.hpp"

namespace tdplay {

class EpisodeLearner {
 public:
  // Without a `memory` it updates the weights itself. `twin` is the target network, or gradient
  // TD's second weights.
  EpisodeLearner(const TaskFunction& function, const ControlMethod& method, TrainingState& training,
                 TransitionLearner* memory, Model* twin);

  uint32_t begin(const TimeStep& time_step, const Clock& clock, Rng& rng);
  // Learns from the last action. The action returned means nothing if the episode is over.
  uint32_t advance(const TimeStep& time_step, const Clock& clock, Rng& rng);

 private:
  // An action, and what the step before it learns from it.
  struct Choice {
    uint32_t action = 0;
    float bootstrap = 0;  // the value of the observation
    float taken = 0;      // the estimate that the later return replaces
    float weight = 0;     // how much of that return counts: 1, an importance ratio, or 0 to cut
  };
  struct Step {
    FeatureBatch features;
    size_t output;
    float weight;
    float reward;
    Choice next;
  };

  // A step whose n-step return is not complete yet.
  struct OpenTransition {
    std::vector<float> before;
    uint32_t action;
    float reward;
    float extra_discount;
  };

  void see(const TimeStep& time_step);
  void choose(const Clock& clock, Rng& rng);
  size_t explore_at_length(float epsilon, Rng& rng);
  void value_choice(size_t index, const Clock& clock, Rng& rng);
  size_t output_of(uint32_t action) const {
    return method_.bootstrap == Bootstrap::state ? 0 : learning_ + action;
  }
  // Q(s, a) is of the action taken whoever chose it; V(s) needs the importance ratio.
  float own_weight() const { return method_.bootstrap == Bootstrap::state ? choice_.weight : 1; }
  float value_now(const FeatureBatch& features, size_t output);
  void learn(const FeatureBatch& features, size_t output, float target, float weight);

  void learn_by_traces(float target, float lambda, bool cut);
  void learn_by_gradient(float target, bool terminated, float second_step);
  void learn_by_average_reward(float target, float second_step);
  void hand_over(float reward, bool terminated, bool cut);
  void learn_by_returns(float reward, bool cut);
  void learn_oldest(size_t count);

  const TaskFunction& function_;
  const ControlMethod& method_;
  TrainingState& training_;
  TransitionLearner* memory_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<Workspace> twin_space_;
  size_t width_;
  bool needs_chances_;

  std::unique_ptr<EncodedObservation> now_ = std::make_unique<EncodedObservation>();
  std::unique_ptr<EncodedObservation> next_ = std::make_unique<EncodedObservation>();
  Choice choice_;
  Choice next_choice_;
  size_t learning_ = 0;  // the first output of the estimate that learns in this step
  float step_size_ = 0;
  float old_value_ = 0;  // for true online traces
  uint64_t since_cut_ = 0;
  uint32_t repeats_left_ = 0;
  std::deque<OpenTransition> open_;

  std::vector<Step> steps_;  // those from `oldest_` to `end_` wait for their returns
  size_t oldest_ = 0;
  size_t end_ = 0;
  std::vector<float> returns_;
  std::unordered_set<uint64_t> visited_;
  std::vector<float> behaviour_;  // probabilities of the legal actions in `next_`
  std::vector<float> target_;
  std::vector<float> errors_;
  FeatureBatch both_;
  Scratch<float> scratch_;
};

}  // namespace tdplay
