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

struct Percept {
  std::vector<float> observation;
  std::vector<uint8_t> legal;  // by action; empty if all are
  double reward = 0;
  bool terminated = false;  // a true end, after which nothing is worth anything
  bool truncated = false;   // a time limit
};

class Env {
 public:
  virtual ~Env() = default;

  // Each writes over `percept`.
  virtual void reset(Rng& rng, Percept& percept) = 0;
  virtual void step(uint32_t action, Rng& rng, Percept& percept) = 0;
};

// One of ours. It knows its spaces and its time limit, and can be put in any state.
class BuiltInEnv : public Env {
 public:
  BuiltInEnv(Spaces spaces, uint64_t time_limit)
      : spaces(std::move(spaces)), time_limit_(time_limit) {}

  void reset(Rng& rng, Percept& percept) final {
    draw_start(rng);
    begin(percept);
  }

  void reset_to(std::span<const double> state, Percept& percept) {
    set_state(state);
    begin(percept);
  }

  void step(uint32_t action, Rng& rng, Percept& percept) final {
    advance(action, rng, percept);
    observe(percept);
    percept.truncated = ++steps_ == time_limit_;
  }

  const Spaces spaces;

 private:
  virtual void draw_start(Rng& rng) = 0;
  virtual void set_state(std::span<const double> state) = 0;
  // Sets the reward and `terminated`.
  virtual void advance(uint32_t action, Rng& rng, Percept& percept) = 0;
  virtual void observe(Percept& percept) const = 0;

  void begin(Percept& percept) {
    steps_ = 0;
    percept.observation.resize(spaces.dimensions.size());
    percept.reward = 0;
    percept.terminated = percept.truncated = false;
    observe(percept);
  }

  uint64_t time_limit_;  // 0 for none
  uint64_t steps_ = 0;
};

std::unique_ptr<BuiltInEnv> make_cart_pole();
std::unique_ptr<BuiltInEnv> make_mountain_car();
std::unique_ptr<BuiltInEnv> make_acrobot();

}  // namespace tdplay
