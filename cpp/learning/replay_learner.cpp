#include "learning/replay_learner.hpp"

#include <algorithm>
#include <cstring>

namespace tdplay {

ReplayLearner::ReplayLearner(const TaskFunction& function, const ControlMethod& method,
                             Model& target, TrainingState& training)
    : function_(function),
      method_(method),
      target_(target),
      training_(training),
      online_space_(function.model->workspace()),
      target_space_(target.workspace()) {}

void ReplayLearner::observe(const EncodedObservation& before, uint32_t action, float reward,
                            const EncodedObservation* after, float step_size) {
  const size_t size = function_.encoded_size;
  records_.assign(record_floats(size, function_.spaces.actions), 0);
  std::ranges::copy(before.encoded(function_), records_.begin());
  records_[2 * size] = static_cast<float>(action);
  records_[2 * size + 1] = reward;
  if (after != nullptr) {
    std::ranges::copy(after->encoded(function_), &records_[size]);
    for (const uint32_t legal : after->legal) records_[2 * size + 2 + legal] = 1;
  }
  const ReplayPlan& plan = method_.replay;
  training_.remember(reinterpret_cast<const uint8_t*>(records_.data()), plan.capacity);

  const uint64_t steps = training_.steps;
  if (steps % plan.target_every == 0 && std::exchange(target_is_stale_, false))
    target_.copy_weights(*function_.model);
  if (steps < plan.start || steps % plan.every != 0) return;
  Rng rng(training_.seed, Stream::shuffling, steps);
  target_is_stale_ = true;
  for (uint64_t left = plan.updates; left > 0; --left) {
    update(step_size, rng);
    poll_interrupt();
  }
}

void ReplayLearner::update(float step_size, Rng& rng) {
  const size_t size = function_.encoded_size;
  const size_t floats = record_floats(size, function_.spaces.actions);
  const size_t actions = function_.spaces.actions;
  const size_t batch = method_.replay.batch_size;
  const Samples& replay = training_.replay;
  records_.resize(batch * floats);
  before_.clear_without_base();
  after_.clear_without_base();
  for (size_t item = 0; item < batch; ++item) {
    float* record = &records_[item * floats];
    std::memcpy(record, replay.record(rng.below(replay.size())), replay.record_size());
    function_.encoder->add({record, size}, before_);
    function_.encoder->add({record + size, size}, after_);
  }

  const float* later = target_space_->forward(after_);
  const float* choosing = method_.doubled ? online_space_->forward(after_) : later;
  targets_.resize(batch);
  for (size_t item = 0; item < batch; ++item, later += actions, choosing += actions) {
    const float* legal = &records_[item * floats + 2 * size + 2];
    size_t best = actions;
    for (size_t action = 0; action < actions; ++action) {
      if (legal[action] != 0 && (best == actions || choosing[action] > choosing[best]))
        best = action;
    }
    targets_[item] =
        legal[-1] + (best == actions ? 0 : method_.discount * (later[best] + function_.initial));
  }

  const float* values = online_space_->forward(before_);
  const float limit = method_.replay.huber > 0 ? method_.replay.huber : HUGE_VALF;
  errors_.assign(batch * actions, 0);
  for (size_t item = 0; item < batch; ++item) {
    const size_t output = item * actions + static_cast<size_t>(records_[item * floats + 2 * size]);
    const float error = targets_[item] - values[output] - function_.initial;
    training_.errors.note(values[output], error);
    errors_[output] = std::clamp(error, -limit, limit) / static_cast<float>(batch);
  }
  online_space_->update_alone(before_, errors_.data(), step_size);
}

}  // namespace tdplay
