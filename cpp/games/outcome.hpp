// A final score, or none yet. Compilers pass std::optional<float> through memory, which costs more
// than a move of a small game; this stays in a register.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tdplay {

class Outcome {
 public:
  Outcome() = default;
  Outcome(float score) : score_(score) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return !std::isnan(score_); }
  float operator*() const { return score_; }
  float value_or(float other) const { return *this ? score_ : other; }
  bool operator==(Outcome other) const { return score_ == other.score_ || (!*this && !other); }

 private:
  float score_ = std::numeric_limits<float>::quiet_NaN();
};

inline constexpr int kMostPlayers = 8;
using Scores = std::array<float, kMostPlayers>;  // by seat

// What one of two sides gains, the other loses.
inline void add_score(Scores& scores, int players, int side, float amount) {
  scores[side] += amount;
  if (players == 2) scores[1 - side] -= amount;
}

// 1 if the side is alone at the top, 0 if it shares that place, and otherwise -1.
inline int verdict(const Scores& scores, int players, int side) {
  float others = -HUGE_VALF;
  for (int other = 0; other < players; ++other)
    others = other == side ? others : std::max(others, scores[other]);
  return (scores[side] > others ? 1 : 0) - (scores[side] < others ? 1 : 0);
}

// The whole scores that the rules still allow, for one side.
struct ScoreRange {
  int lowest;
  int highest;
  bool draws = true;
};

}  // namespace tdplay
