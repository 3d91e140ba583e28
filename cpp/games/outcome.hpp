// A final score, or none yet. Compilers pass std::optional<float> through memory, which costs more
// than a move of a small game; this stays in a register.
#pragma once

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

// The whole scores that the rules still allow, for one side.
struct ScoreRange {
  int lowest;
  int highest;
  bool draws = true;
};

}  // namespace tdplay
