// Transitions as the records of a replay buffer or of a learnt model, and what learns from them.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "envs/env.hpp"
#include "support/errors.hpp"
#include "support/memory.hpp"

namespace tdplay {

// Observations are what the encoder sees.
struct Transition {
  Observation before;
  uint32_t action;
  float reward;  // discounted over its steps
  Observation after;
  std::span<const uint32_t> next_legal;  // none after a true end
  float extra_discount = 1;              // for the steps after the first
};

// A record is floats: the observations before and after; the action; the reward; for each action
// the extra discount if it is legal next, or else 0; and a note, for a learner that keeps one.
struct RecordLayout {
  size_t observation_floats() const {
    return packs_bytes ? round_up(numbers, sizeof(float)) / sizeof(float) : numbers;
  }
  size_t floats() const { return 2 * observation_floats() + 2 + actions + (has_note ? 1 : 0); }

  size_t numbers;  // of an observation
  size_t actions;
  bool packs_bytes;  // whether each of those numbers is kept in one byte
  bool has_note;
};

class Record {
 public:
  // Buffers keep records aligned for floats.
  Record(const RecordLayout& layout, uint8_t* bytes)
      : layout_(layout),
        first_(reinterpret_cast<float*>(bytes)),
        tail_(first_ + 2 * layout.observation_floats()) {}

  Observation before(std::vector<float>& scratch) const { return read(first_, scratch); }
  Observation after(std::vector<float>& scratch) const {
    return read(first_ + layout_.observation_floats(), scratch);
  }
  size_t action() const { return static_cast<size_t>(tail_[0]); }
  float reward() const { return tail_[1]; }
  std::span<const float> next_legal() const { return {tail_ + 2, layout_.actions}; }
  float extra_discount() const { return std::ranges::max(next_legal()); }  // 0 after a true end
  float& note() const { return tail_[2 + layout_.actions]; }

  // The legal action with the highest of these next values, or the number of actions.
  size_t best_next(const float* values) const {
    size_t best = layout_.actions;
    for (size_t action = 0; action < layout_.actions; ++action) {
      if (next_legal()[action] != 0 && (best == layout_.actions || values[action] > values[best]))
        best = action;
    }
    return best;
  }

  // It leaves the note as it is.
  void write(const Transition& transition) const {
    std::fill(first_, tail_ + 2 + layout_.actions, 0.0F);
    write(transition.before, first_);
    if (!transition.next_legal.empty())
      write(transition.after, first_ + layout_.observation_floats());
    tail_[0] = static_cast<float>(transition.action);
    tail_[1] = transition.reward;
    for (const uint32_t action : transition.next_legal)
      tail_[2 + action] = transition.extra_discount;
  }

 private:
  Observation read(const float* first, std::vector<float>& scratch) const {
    if (!layout_.packs_bytes) return {first, layout_.numbers};
    const auto* bytes = reinterpret_cast<const uint8_t*>(first);
    scratch.assign(bytes, bytes + layout_.numbers);
    return scratch;
  }

  void write(Observation observation, float* first) const {
    if (!layout_.packs_bytes) return void(std::ranges::copy(observation, first));
    auto* const bytes = reinterpret_cast<uint8_t*>(first);
    int misfits = 0;
    for (size_t index = 0; index < observation.size(); ++index) {
      // Adding 2^23 leaves a whole number in the low bits.
      const auto byte = static_cast<uint8_t>(std::bit_cast<uint32_t>(observation[index] + 0x1p23F));
      bytes[index] = byte;
      misfits += static_cast<float>(byte) != observation[index] ? 1 : 0;
    }
    require(misfits == 0,
            "an observation is not whole numbers from 0 to 255, as its space says: correct the "
            "space's dtype, or set the learner's packed=False");
  }

  const RecordLayout& layout_;
  float* first_;
  float* tail_;
};

// Learns from stored transitions. All the lanes of a run share one.
class TransitionLearner {
 public:
  virtual ~TransitionLearner() = default;

  // Comes before the first transition from a state.
  virtual void visit(Observation /*state*/, std::span<const uint32_t> /*legal*/) {}
  virtual void keep(const Transition& transition) = 0;
  // Follows each step's transitions, and learns if it is time. `training.steps` counts the step.
  virtual void step(float step_size) = 0;
  // Whether it has yet to meet anything that it could learn from.
  virtual bool is_waiting() const { return false; }
  // Waits until nothing is being learnt on another thread.
  virtual void settle() {}
};

}  // namespace tdplay
