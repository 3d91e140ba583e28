// What a run keeps beside the weights, and what it is allowed to spend.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

#include "learning/samples.hpp"
#include "learning/schedule.hpp"
#include "support/errors.hpp"

namespace tdplay {

// Ctrl-C is best met at a pause, between games: online learning cannot take half a game back.
inline constexpr double kGraceSeconds = 0.14;

// Adds up the errors that are learnt from, and watches them for divergence.
struct ErrorTally {
  void note(float value, float error) {
    constexpr float kAbsurd = 1e15F;
    if (!(std::abs(value) + std::abs(error) < kAbsurd)) [[unlikely]]
      throw Diverged("a value is no longer a sensible number");
    squares += error * error;
    ++count;
  }

  double squares = 0;
  uint64_t count = 0;
};

inline Diverged diverged_near(uint64_t step, const Diverged& cause) {
  return Diverged("training diverged near step " + std::to_string(step) + ": " + cause.what());
}

// All that a run needs in order to go on exactly. An episode counts as a game.
struct TrainingState {
  TrainingState(size_t observation_size, size_t targets, uint64_t seed)
      : seed(seed), pending(observation_size, targets), replay(observation_size, targets) {}

  void remember(const uint8_t* record, size_t capacity) {
    if (replay.size() < capacity) return replay.append({record, replay.record_size()});
    std::copy_n(record, replay.record_size(), replay.record(replay_next));
    replay_next = (replay_next + 1) % replay.size();
  }

  uint64_t seed;
  uint64_t games = 0;
  uint64_t steps = 0;
  double seconds = 0;
  uint64_t rounds = 0;
  Samples pending;  // too few yet for a round
  Samples replay;
  size_t replay_next = 0;     // the oldest record, once the buffer is full
  double average_reward = 0;  // differential SARSA's estimate
  double value_scale = 0;     // of a network that normalises its values; 0 until it is known
  double largest_reward = 0;  // that such a network has met, if it has had no other teacher
  ErrorTally errors;
};

// Counts over the agent's whole life. Training ends at the first one reached.
struct Limits {
  static constexpr uint64_t kNever = std::numeric_limits<uint64_t>::max();

  Limits earliest(const Limits& other) const {
    return {std::min(games, other.games), std::min(steps, other.steps),
            std::min(seconds, other.seconds)};
  }

  Clock clock(uint64_t games_now, uint64_t steps_now, double seconds_now) const {
    Clock now{.games = static_cast<double>(games_now), .steps = static_cast<double>(steps_now)};
    if (games != kNever) {
      now.budget = now.games / static_cast<double>(games);
    } else {
      now.budget = steps != kNever ? now.steps / static_cast<double>(steps) : seconds_now / seconds;
    }
    return now;
  }

  uint64_t games = kNever;
  uint64_t steps = kNever;
  double seconds = std::numeric_limits<double>::infinity();
};

}  // namespace tdplay
