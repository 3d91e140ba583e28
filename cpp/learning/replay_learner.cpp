#include "learning/replay_learner.hpp"

#include <algorithm>
#include <numeric>

#include "support/flush_to_zero.hpp"

namespace tdplay {

ReplayLearner::ReplayLearner(const TaskFunction& function, const ControlMethod& method,
                             Model& target, TrainingState& training, size_t threads, bool is_timed)
    : function_(function),
      method_(method),
      plan_(method.replay),
      target_(target),
      training_(training),
      has_thread_(threads > 1),
      is_timed_(is_timed),
      is_waiting_(plan_.normalizes && training.value_scale == 0),
      online_space_(function.model->workspace()),
      target_space_(target.workspace()),
      new_record_(function.layout.floats()) {
  for (size_t index = 0; plan_.priority > 0 && index < training.replay.size(); ++index)
    priorities_.set(index, record_at(index).note());
}

void ReplayLearner::keep(const Transition& transition) {
  auto* const bytes = reinterpret_cast<uint8_t*>(new_record_.data());
  Record(function_.layout, bytes).write(transition);
  if (plan_.is_parallel) return training_.pending.append({bytes, training_.pending.record_size()});
  remember(bytes);
}

// A new record has the highest priority, so that it is soon drawn.
void ReplayLearner::remember(uint8_t* record) {
  const Record added(function_.layout, record);
  if (plan_.priority > 0) {
    added.note() = priorities_.total() > 0 ? priorities_.highest() : 1;
    const size_t size = training_.replay.size();
    priorities_.set(size < plan_.capacity ? size : training_.replay_next, added.note());
  }
  if (training_.largest_reward > 0)
    training_.largest_reward = std::max<double>(training_.largest_reward, std::abs(added.reward()));
  training_.remember(record, plan_.capacity);
}

void ReplayLearner::step(float step_size) {
  const uint64_t steps = training_.steps;
  const bool is_due = steps % plan_.every == 0;
  if (plan_.is_parallel) {
    if (!is_due) return;
    settle();
    for (size_t index = 0; index < training_.pending.size(); ++index)
      remember(training_.pending.record(index));
    training_.pending.clear();
    function_.encoder->adapt();
  }
  bool learns = is_due && steps >= plan_.start && training_.replay.size() > 0;
  if (is_waiting_) {
    // Each attempt reads the whole buffer, so they grow rarer.
    const uint64_t gap = std::bit_floor(1 + training_.replay.size() / plan_.every / 16);
    if (learns && training_.value_scale == 0 && steps / plan_.every % gap == 0)
      calibrate(*function_.model, training_, function_.layout, method_.discount);
    if (training_.value_scale == 0) return;
    is_waiting_ = false;
    target_.copy_weights(*function_.model);
  }
  const bool copies = steps % plan_.target_every < (plan_.is_parallel ? plan_.every : 1);
  if (copies && std::exchange(target_is_stale_, false)) target_.copy_weights(*function_.model);
  if (!learns) return;
  target_is_stale_ = true;
  if (!has_thread_) return run_round(step_size, steps, false);
  is_awaited_ = false;
  round_ = std::async(std::launch::async, &ReplayLearner::run_round, this, step_size, steps, true);
}

void ReplayLearner::settle() {
  if (!round_.valid()) return;
  is_awaited_ = true;
  try {
    while (round_.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
      poll_interrupt();
  } catch (...) {
    is_abandoned_ = true;
    round_.wait();
    throw;
  }
  round_.get();
}

void ReplayLearner::run_round(float step_size, uint64_t steps, bool on_own_thread) {
  // More would fit the network to the noise of too few transitions.
  constexpr uint64_t kMostTimesPlanned = 8;
  const FlushToZero flush;
  Rng rng(training_.seed, Stream::shuffling, steps);
  tally_ = {};
  const uint64_t most = plan_.updates * (on_own_thread && is_timed_ ? kMostTimesPlanned : 1);
  for (uint64_t made = 0; made < (is_awaited_ ? plan_.updates : most) && !is_abandoned_; ++made) {
    update(step_size, rng);
    if (!on_own_thread) poll_interrupt();
  }
  if (plan_.normalizes) follow_targets();
}

void ReplayLearner::follow_targets() {
  const double most = training_.largest_reward / (1 - method_.discount);
  if (!plan_.targets && most > 0 && std::abs(tally_.mean()) > 3 * most)
    throw Diverged("the values are far larger than any rewards so far could add up to");
  training_.value_scale = std::max(training_.value_scale, tally_.spread());
}

// With priorities p, a record is drawn with chance P ∝ p, and its error is weighted by P^-β.
void ReplayLearner::draw_batch(Rng& rng) {
  drawn_.resize(plan_.batch_size);
  weights_.assign(drawn_.size(), 1);
  if (plan_.priority == 0) {
    for (size_t& index : drawn_) index = rng.below(training_.replay.size());
    return;
  }
  for (size_t item = 0; item < drawn_.size(); ++item) {
    drawn_[item] = priorities_.at(static_cast<double>(rng.bits() >> 11) * 0x1p-53);
    weights_[item] = std::pow(record_at(drawn_[item]).note(), -plan_.correction);
  }
  const float heaviest = std::ranges::max(weights_);
  for (float& weight : weights_) weight /= heaviest;
}

// p = (|δ| + ε)^α. A record whose error was once 0 must still be drawn again, whatever the scale.
void ReplayLearner::set_priorities() {
  const float total = std::accumulate(sizes_.begin(), sizes_.end(), 0.0F);
  const float least = 0.01F * total / static_cast<float>(sizes_.size()) + 1e-20F;
  for (size_t item = 0; item < drawn_.size(); ++item) {
    const float priority = std::pow(sizes_[item] + least, plan_.priority);
    priorities_.set(drawn_[item], record_at(drawn_[item]).note() = priority);
  }
}

// y = r + γ^n Q_target(s', argmax Q(s', ·)), where the argmax is the online network's if doubled.
void ReplayLearner::find_targets() {
  const size_t actions = function_.spaces.actions;
  const float* later = target_space_->forward(after_);
  const float* choosing = method_.doubled ? online_space_->forward(after_) : later;
  for (size_t item = 0; item < drawn_.size(); ++item, later += actions, choosing += actions) {
    const Record record = record_at(drawn_[item]);
    const size_t best = record.best_next(choosing);
    targets_[item] = record.reward();
    if (best == actions) continue;
    targets_[item] +=
        method_.discount * record.next_legal()[best] * (later[best] + function_.initial);
  }
}

void ReplayLearner::ask_for_targets() {
  const auto values = [&](Workspace& workspace, const FeatureBatch& features) {
    const float* raw = workspace.forward(features);
    std::vector<float> all(raw, raw + drawn_.size() * function_.spaces.actions);
    for (float& value : all) value += function_.initial;
    return all;
  };
  TargetQuestion question;
  const auto add = [](std::vector<float>& column, std::span<const float> row) {
    column.insert(column.end(), row.begin(), row.end());
  };
  for (const size_t index : drawn_) {
    const Record record = record_at(index);
    add(question.observations, record.before(unpacked_));
    add(question.next_observations, record.after(unpacked_));
    add(question.next_legal, record.next_legal());
    question.actions.push_back(static_cast<int64_t>(record.action()));
    question.rewards.push_back(record.reward());
  }
  question.values = values(*online_space_, before_);
  question.next_values = values(*online_space_, after_);
  question.next_target_values = values(*target_space_, after_);
  plan_.targets(question, targets_);
}

void ReplayLearner::update(float step_size, Rng& rng) {
  draw_batch(rng);
  const size_t batch = drawn_.size();
  before_.clear_without_base();
  after_.clear_without_base();
  for (const size_t index : drawn_) prefetch(training_.replay.record(index));
  for (const size_t index : drawn_) {
    function_.encoder->add(record_at(index).before(unpacked_), before_);
    function_.encoder->add(record_at(index).after(unpacked_), after_);
  }
  targets_.resize(batch);
  plan_.targets ? ask_for_targets() : find_targets();

  const size_t actions = function_.spaces.actions;
  const float* values = online_space_->forward(before_);
  const float limit = plan_.huber > 0 ? plan_.huber : HUGE_VALF;
  const auto scale = static_cast<float>(plan_.normalizes ? training_.value_scale : 1);
  errors_.assign(batch * actions, 0);
  sizes_.resize(batch);
  for (size_t item = 0; item < batch; ++item) {
    const Record record = record_at(drawn_[item]);
    const size_t output = item * actions + record.action();
    const float error = targets_[item] - values[output] - function_.initial;
    training_.errors.note(values[output], error);
    tally_.note(targets_[item]);
    errors_[output] = weights_[item] * std::clamp(error, -limit, limit) / scale / scale /
                      static_cast<float>(batch);
    sizes_[item] = std::abs(error) / scale;
  }
  if (plan_.priority > 0) set_priorities();
  function_.model->output_step = scale;
  online_space_->update_alone(before_, errors_.data(), step_size);
}

}  // namespace tdplay
