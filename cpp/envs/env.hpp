// A task for one agent: it sees an observation, takes one of a few actions, and gets a reward.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace tdplay {

// One number of an observation.
struct Dimension {
  double low;
  double high;
  bool discrete;  // then it is a whole number

  uint32_t states() const { return static_cast<uint32_t>(high - low) + 1; }
};

struct Spaces {
  std::vector<Dimension> dimensions;
  uint32_t actions;
};

using Observation = std::span<const float>;

struct TimeStep {
  std::vector<float> observation;
  std::vector<uint8_t> legal;  // by action; empty if all are
  double reward = 0;
  bool terminated = false;  // a true end, after which nothing is worth anything
  bool truncated = false;   // a time limit
};

class Env {
 public:
  virtual ~Env() = default;

  // Each writes over `time_step`.
  virtual void reset(Rng& rng, TimeStep& time_step) = 0;
  virtual void step(uint32_t action, Rng& rng, TimeStep& time_step) = 0;
};

// One of ours. It knows its spaces and its time limit, and can be put in any state.
class BuiltInEnv : public Env {
 public:
  BuiltInEnv(Spaces spaces, uint64_t time_limit)
      : spaces(std::move(spaces)), time_limit_(time_limit) {}

  void reset(Rng& rng, TimeStep& time_step) final {
    draw_start(rng);
    begin(time_step);
  }

  void reset_to(std::span<const double> state, TimeStep& time_step) {
    set_state(state);
    begin(time_step);
  }

  void step(uint32_t action, Rng& rng, TimeStep& time_step) final {
    advance(action, rng, time_step);
    observe(time_step);
    time_step.truncated = ++steps_ == time_limit_;
  }

  const Spaces spaces;

 private:
  virtual void draw_start(Rng& rng) = 0;
  virtual void set_state(std::span<const double> state) = 0;
  // Sets the reward and `terminated`.
  virtual void advance(uint32_t action, Rng& rng, TimeStep& time_step) = 0;
  virtual void observe(TimeStep& time_step) const = 0;

  void begin(TimeStep& time_step) {
    steps_ = 0;
    time_step.observation.resize(spaces.dimensions.size());
    time_step.reward = 0;
    time_step.terminated = time_step.truncated = false;
    observe(time_step);
  }

  uint64_t time_limit_;  // 0 for none
  uint64_t steps_ = 0;
};

std::unique_ptr<BuiltInEnv> make_cart_pole();
std::unique_ptr<BuiltInEnv> make_mountain_car();
std::unique_ptr<BuiltInEnv> make_acrobot();

}  // namespace tdplay
