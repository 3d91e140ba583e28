// Lets a network learn values of any size and offset as if they were near 0 and about 1 apart.
//
// It has the effect of Pop-Art (van Hasselt et al., 2016) under Adam, but the output layer stays in
// the task's own units: its steps are multiplied by the scale, and errors divided by its square.
#pragma once

#include <cmath>

#include "features/normalized_inputs.hpp"
#include "learning/training_state.hpp"
#include "learning/transitions.hpp"
#include "models/model.hpp"

namespace tdplay {

class TargetTally {
 public:
  void note(double target) {
    const double deviation = target - mean_;
    mean_ += deviation / ++count_;
    squares_ += deviation * (target - mean_);
    lowest_ = std::min(lowest_, target);
    highest_ = std::max(highest_, target);
  }
  double mean() const { return mean_; }
  double spread() const { return count_ > 0 ? spread_of(squares_ / count_, lowest_, highest_) : 0; }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
};

// Starts a new network at the one value that fits the buffer best, with differences the size of
// that value's errors. It does nothing while there are none, since any scale would then be a guess.
inline void calibrate(Model& model, TrainingState& training, const RecordLayout& layout,
                      double discount) {
  const auto for_each_record = [&](auto visit) {
    for (size_t index = 0; index < training.replay.size(); ++index) {
      const Record record(layout, training.replay.record(index));
      visit(record.reward(), discount * record.extra_discount());
    }
  };
  double rewards = 0;
  double endings = 0;
  double largest = 0;
  for_each_record([&](double reward, double kept) {
    rewards += reward;
    endings += 1 - kept;
    largest = std::max(largest, std::abs(reward));
  });
  const double value = endings > 0 ? rewards / endings : 0;
  TargetTally targets;
  for_each_record([&](double reward, double kept) { targets.note(reward + kept * value); });
  constexpr double kRounding = 5e-7;
  if (targets.spread() <= kRounding * std::abs(value)) return;

  training.value_scale = targets.spread();
  training.largest_reward = largest;
  for (const Tensor& tensor : model.tensors()) {
    if (!tensor.name.starts_with("output.")) continue;
    const double shift = tensor.name == "output.bias" ? value : 0;
    for (size_t row = 0; row < tensor.rows; ++row) {
      float* const weights = &tensor.parameters->weights[tensor.offset + row * tensor.stride];
      for (float& weight : std::span(weights, tensor.columns))
        weight = static_cast<float>(shift + training.value_scale * weight);
    }
  }
}

}  // namespace tdplay
