// The observation itself as inputs, with each number scaled by its running statistics.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "features/observation_encoder.hpp"

namespace tdplay {

// The size of a number's variation. A rare value would lie hundreds of deviations out, so the range
// counts too.
inline double spread_of(double variance, double lowest, double highest) {
  return std::max(std::sqrt(std::max(variance, 0.0)), (highest - lowest) / 8);
}

class NormalizedInputs final : public ObservationEncoder {
 public:
  // Until it has statistics, it maps any finite bounds to -1 and 1.
  NormalizedInputs(Dimensions dimensions, bool bias);

  size_t inputs() const override { return rows_.back() + (bias_ ? 1 : 0); }
  size_t active() const override { return dimensions_.size() + (bias_ ? 1 : 0); }
  void add(Observation observation, FeatureBatch& out) const override;

  void note(Observation observation) override;
  void adapt() override;

  // Each has a column for each number of an observation.
  static constexpr size_t kStatistics = 5;
  std::vector<double> statistics;  // the count, mean, sum of squared deviations, lowest and highest
  std::vector<float> scaling;      // an input is its number less the first row, times the second

 private:
  Dimensions dimensions_;
  bool bias_;
  std::vector<uint32_t> rows_;     // the first of each number, and then the end
  std::vector<uint8_t> discrete_;  // 0x80 or 0, up to a whole word
};

}  // namespace tdplay
