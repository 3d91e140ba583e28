#include "features/normalized_inputs.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "features/encoder.hpp"
#include "support/errors.hpp"

namespace tdplay {

NormalizedInputs::NormalizedInputs(Dimensions dimensions, bool bias)
    : statistics(kStatistics * dimensions.size()),
      scaling(2 * dimensions.size(), 1),
      dimensions_(std::move(dimensions)),
      bias_(bias),
      rows_{0} {
  const size_t size = dimensions_.size();
  for (size_t index = 0; index < size; ++index) {
    const auto [low, high, discrete] = dimensions_[index];
    const size_t end = size_t{rows_.back()} + (discrete ? dimensions_[index].states() : 1);
    require(end < kMaxInputs, "the observations have too many states");
    rows_.push_back(static_cast<uint32_t>(end));
    discrete_.push_back(discrete ? 0x80 : 0);
    const bool is_bounded = std::isfinite(high - low) && high > low;
    scaling[index] = is_bounded ? static_cast<float>((low + high) / 2) : 0;
    if (is_bounded) scaling[size + index] = static_cast<float>(2 / (high - low));
  }
}

// Finding the numbers that are off centre, 64 at a time, makes a sparse observation cheap.
void NormalizedInputs::add(Observation observation, FeatureBatch& out) const {
  constexpr float kFurthest = 10;
  const size_t size = dimensions_.size();
  const float* const centres = scaling.data();
  const float* const factors = centres + size;
  Feature* next = out.features.room(active());
  for (size_t first = 0; first < size; first += 64) {
    std::array<uint8_t, 64> flags{};
    const size_t count = std::min(flags.size(), size - first);
    for (size_t at = 0; at < count; ++at)
      flags[at] =
          (observation[first + at] != centres[first + at] ? 0x80 : 0) | discrete_[first + at];
    uint64_t active = 0;
    for (size_t word = 0; const uint64_t bytes : std::bit_cast<std::array<uint64_t, 8>>(flags))
      active |= uint64_t{gather_top_bits(bytes)} << 8 * word++;
    for (; active != 0; active &= active - 1) {
      const size_t index = first + std::countr_zero(active);
      if (discrete_[index] != 0) {
        const auto [low, high, discrete] = dimensions_[index];
        const double state = std::clamp<double>(observation[index], low, high) - low;
        next = put(next, rows_[index] + static_cast<uint32_t>(state), 1);
      } else {
        const float input = (observation[index] - centres[index]) * factors[index];
        next = put(next, rows_[index], std::clamp(input, -kFurthest, kFurthest));
      }
    }
  }
  if (bias_) next = put(next, rows_.back(), 1);
  out.features.commit(next);
  out.close();
}

// Welford's update.
void NormalizedInputs::note(Observation observation) {
  const size_t size = dimensions_.size();
  double* const means = &statistics[size];
  double* const squares = means + size;
  double* const lowest = squares + size;
  double* const highest = lowest + size;
  if (statistics[0] <= 0) {
    for (double* row : {lowest, highest}) std::ranges::copy(observation, row);
  }
  const double share = 1 / ++statistics[0];
  for (size_t index = 0; index < size; ++index) {
    const double deviation = observation[index] - means[index];
    means[index] += share * deviation;
    squares[index] += (1 - share) * deviation * deviation;
  }
  for (size_t index = 0; index < size; ++index) {
    lowest[index] = std::min<double>(lowest[index], observation[index]);
    highest[index] = std::max<double>(highest[index], observation[index]);
  }
}

void NormalizedInputs::adapt() {
  const size_t size = dimensions_.size();
  const double count = statistics[0];
  for (size_t index = 0; count > 0 && index < size; ++index) {
    const auto row = [&](size_t number) { return statistics[number * size + index]; };
    const double mean = row(1);
    const double variance = row(2) / count;
    const double lowest = row(3);
    const double range = row(4) - lowest;
    // Only a number that takes just two values varies as much as its mean allows. It is a flag, and
    // becomes 0 or 1, so that a sparse observation stays sparse.
    const bool is_flag = variance >= 0.999 * (mean - lowest) * (lowest + range - mean);
    const double spread = is_flag ? range : spread_of(variance, lowest, lowest + range);
    scaling[index] = static_cast<float>(is_flag ? lowest : mean);
    scaling[size + index] = spread > 1e-30 ? static_cast<float>(1 / spread) : 0;
  }
}

}  // namespace tdplay
