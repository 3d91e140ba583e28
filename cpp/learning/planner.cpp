#include "learning/planner.hpp"

namespace tdplay {

Planner::Planner(const TaskFunction& function, const ControlMethod& method, TrainingState& training)
    : function_(function),
      method_(method),
      training_(training),
      workspace_(function.model->workspace()) {
  for (size_t index = 0; index < training.replay.size(); ++index) {
    const Record record = record_at(index);
    index_of_pair_[pair_of(record.before(unpacked_), record.action())] = index;
    if (auto* others = predecessors_of_end(index)) others->insert(index);
    if (sweeps() && record.note() > 0) queue_.emplace(record.note(), index);
  }
}

uint64_t Planner::state_of(Observation observation) {
  features_.clear_without_base();
  function_.encoder->add(observation, features_);
  return features_.item(0).front().row;
}

// The records that lead where this one does, if sweeping needs them.
std::set<size_t>* Planner::predecessors_of_end(size_t index) {
  const Record record = record_at(index);
  if (!sweeps() || record.extra_discount() == 0) return nullptr;
  return &predecessors_[state_of(record.after(unpacked_))];
}

size_t Planner::store(const Transition& transition) {
  Samples& model = training_.replay;
  const auto [entry, is_new] =
      index_of_pair_.emplace(pair_of(transition.before, transition.action), model.size());
  const size_t index = entry->second;
  if (is_new) model.append(std::vector<uint8_t>(model.record_size()));
  if (auto* others = predecessors_of_end(index)) others->erase(index);
  record_at(index).write(transition);
  if (auto* others = predecessors_of_end(index)) others->insert(index);
  return index;
}

// Dyna-Q+ also plans with the actions that it has never tried, as if they led back and paid
// nothing.
void Planner::visit(Observation state, std::span<const uint32_t> legal) {
  if (method_.planning.bonus == 0) return;
  for (const uint32_t action : legal) {
    if (!index_of_pair_.contains(pair_of(state, action))) store({state, action, 0, state, legal});
  }
}

void Planner::keep(const Transition& transition) {
  latest_ = store(transition);
  if (!sweeps()) record_at(latest_).note() = static_cast<float>(training_.steps);
}

// δ = r + γ max Q(s', ·) - Q(s, a). It leaves the features of s in place.
float Planner::error_of(size_t index) {
  const Record record = record_at(index);
  float target = record.reward();
  if (record.extra_discount() > 0) {
    state_of(record.after(unpacked_));
    const float* later = workspace_->forward(features_);
    target += method_.discount * (later[record.best_next(later)] + function_.initial);
  }
  state_of(record.before(unpacked_));
  return target - workspace_->forward(features_)[record.action()] - function_.initial;
}

void Planner::learn(size_t index, float bonus, float step_size) {
  const float error = bonus + error_of(index);
  training_.errors.note(0, error);
  workspace_->update_output(features_, record_at(index).action(), error, step_size);
}

// A planned reward gains κ √τ, where τ is the number of steps since the action was tried.
void Planner::step(float step_size) {
  if (sweeps()) return sweep(step_size);
  learn(latest_, 0, step_size);
  Rng rng(training_.seed, Stream::shuffling, training_.steps);
  for (uint64_t made = 1; made <= method_.planning.steps; ++made) {
    const size_t index = rng.below(training_.replay.size());
    const float idle = static_cast<float>(training_.steps) - record_at(index).note();
    learn(index, method_.planning.bonus * std::sqrt(std::max(idle, 0.0F)), step_size);
    if (made % 1024 == 0) poll_interrupt();
  }
}

// A pair that is queued already keeps the higher of its two priorities.
void Planner::enqueue(size_t index) {
  const float priority = std::abs(error_of(index));
  float& queued = record_at(index).note();
  if (!(priority > std::max(queued, method_.planning.threshold))) return;
  queue_.erase({queued, index});
  queue_.emplace(queued = priority, index);
}

void Planner::sweep(float step_size) {
  enqueue(latest_);
  for (uint64_t made = 1; made <= method_.planning.steps && !queue_.empty(); ++made) {
    const size_t index = queue_.extract(std::prev(queue_.end())).value().second;
    record_at(index).note() = 0;
    learn(index, 0, step_size);
    for (const size_t earlier : predecessors_[state_of(record_at(index).before(unpacked_))])
      enqueue(earlier);
    if (made % 1024 == 0) poll_interrupt();
  }
}

}  // namespace tdplay
