// What a model's raw outputs mean.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "games/outcome.hpp"
#include "support/errors.hpp"

namespace tdplay {

enum class Output : uint8_t {
  identity,  // the value; squared error
  tanh,      // the value squashed into the range of scores; squared error
  logistic,  // the same value; cross-entropy, whose gradient does not vanish near the ends
  outcomes,  // a probability for each whole score from lowest to highest; cross-entropy
};

// A value in the first entry; the probabilities of the outcomes; or, with three or more sides, the
// value of each, in the order of their seats from the side that it is for. Estimates mix linearly.
// It is not over-aligned, because the buffers of some standard algorithms would not honour that.
using Estimate = Eigen::Array<float, kMostPlayers, 1, Eigen::DontAlign>;

class Head {
 public:
  // Values are in units of `scale` points. Raw outputs of 0 stand for `initial` points.
  Head(Output output, float max_score, int players = 2, float scale = 1, float initial = 0)
      : output_(output),
        max_score_(max_score),
        players_(players),
        scale_(scale),
        initial_(initial / scale) {
    require(players >= 1 && players <= kMostPlayers && scale > 0,
            "a head's sizes are out of range");
    require(output == Output::identity || (std::isfinite(max_score) && players == 2),
            "the values of a scoring game have no bounds, so its output must be 'identity'");
    require(!has_outcomes() || (max_score == std::floor(max_score) && max_score <= 3),
            "the 'outcomes' output needs a game whose highest score is 1, 2 or 3");
    width_ = has_outcomes() ? 2 * static_cast<int>(max_score) + 1 : (players > 2 ? players : 1);
    used_.head(width_) = 1;
    scores_[0] = 1;
    for (int index = 0; has_outcomes() && index < width_; ++index)
      scores_[index] = static_cast<float>(index) - max_score;
  }

  int width() const { return width_; }
  int values() const { return has_outcomes() ? 1 : width_; }  // one for each of three or more seats
  float max_score() const { return max_score_; }
  float value(const Estimate& estimate) const {
    return has_outcomes() ? (estimate * scores_).sum() : estimate[0];
  }

  Estimate estimate(const float* raw) const {
    return width_ == 1 ? exactly(scalar(*raw)) : several(raw);
  }

  // The value, where there is one output.
  float scalar(float raw) const {
    return squashed() ? max_score_ * Eigen::numext::tanh(raw) : raw + initial_;
  }

  Estimate exactly(float value) const {
    if (!has_outcomes()) return scores_ * value;
    return (1 - (scores_ - value).abs()).max(0.0F) * used_;
  }

  // What points are worth to the side that gets them.
  float in_units(float points) const { return points / scale_; }

  Estimate of_scores(const Scores& scores, int viewer) const {
    if (players_ <= 2) return exactly(in_units(scores[viewer]));
    return seen_by(viewer, 0, Estimate::Map(scores.data()) / scale_);
  }

  // Gives the chance of each score outside the range to the nearest inside it. The value is what
  // moves are chosen by, so it is kept, as far as the range allows.
  Estimate within(const Estimate& chances, ScoreRange range) const {
    const int draw = width_ / 2;
    Estimate allowed = Estimate::Zero();
    for (int index = 0; index < width_; ++index)
      allowed[draw + std::clamp(index - draw, range.lowest, range.highest)] += chances[index];
    if (!range.draws) {
      allowed[draw - 1] += allowed[draw] / 2;
      allowed[draw + 1] += allowed[draw] / 2;
      allowed[draw] = 0;
    }
    const float mean = value(allowed);
    const float gap = value(chances) - mean;
    const auto end = static_cast<float>(gap > 0 ? range.highest : range.lowest);
    const float share = std::abs(gap) < std::abs(end - mean) ? std::abs(gap / (end - mean)) : 1;
    return (1 - share) * allowed + share * exactly(end);
  }

  // The nearest estimate that is possible.
  Estimate bounded(const Estimate& estimate) const {
    if (!has_outcomes()) return estimate.max(-max_score_).min(max_score_);
    return estimate.max(0.0F) / estimate.max(0.0F).sum();
  }

  // The other side's view, where there are two.
  Estimate flip(Estimate estimate) const {
    if (width_ == 1) return -estimate;
    std::reverse(estimate.data(), estimate.data() + width_);
    return estimate;
  }

  Estimate seen_by(int viewer, int owner, Estimate estimate) const {
    if (viewer == owner) return estimate;
    return players_ == 2 ? flip(estimate) : rotated(estimate, viewer - owner + players_);
  }

  Estimate discounted(const Estimate& estimate, float discount) const {
    if (!has_outcomes()) return discount * estimate;
    return discount * estimate + (1 - discount) * exactly(0);
  }

  // What moves are compared by: the value, but before any squashing, which would blur the ends.
  float rank(const float* raw) const { return width_ == 1 ? *raw : value(estimate(raw)); }
  float rank_of_value(float value) const {
    if (!squashed() || value == 0) return value;
    constexpr float kAlmostOne = 1 - 1e-6F;
    return std::atanh(std::clamp(value / max_score_, -kAlmostOne, kAlmostOne));
  }

  // The factor between an error in the value and the error of the raw output.
  float slope(float value) const {
    if (output_ != Output::tanh) return 1;
    return max_score_ - value * value / max_score_;
  }

  // The loss's downhill gradient at the raw outputs. Returns the error in the value.
  float errors(const float* raw, const float* target, float* errors) const {
    if (width_ == 1) {
      const float value = scalar(*raw);
      *errors = (*target - value) * slope(value);
      return *target - value;
    }
    const Estimate current = several(raw);
    float error = 0;
    for (int index = 0; index < width_; ++index) {
      errors[index] = target[index] - current[index];
      error += errors[index] * scores_[index];
    }
    return error;
  }

 private:
  [[gnu::noinline]] Estimate rotated(Estimate estimate, int seats) const {
    float* const values = estimate.data();
    std::rotate(values, values + seats % players_, values + players_);
    return estimate;
  }

  [[gnu::noinline]] Estimate several(const float* raw) const {
    Estimate logits = Estimate::Constant(raw[0]);
    std::copy_n(raw, width_, logits.data());
    if (!has_outcomes()) return (logits + initial_) * used_;
    const Estimate weights = (logits - logits.maxCoeff()).exp() * used_;
    return weights / weights.sum();
  }

  bool has_outcomes() const { return output_ == Output::outcomes; }
  bool squashed() const { return output_ == Output::tanh || output_ == Output::logistic; }

  Output output_;
  float max_score_;
  int players_;
  float scale_;
  float initial_;
  int width_ = 1;
  Estimate scores_ = Estimate::Zero();
  Estimate used_ = Estimate::Zero();  // 1 for each output
};

}  // namespace tdplay
