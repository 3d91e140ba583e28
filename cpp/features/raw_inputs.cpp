// The observation itself as inputs.
#include <algorithm>
#include <cmath>

#include "features/encoder.hpp"
#include "features/observation_encoder.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

class RawInputs final : public ObservationEncoder {
 public:
  RawInputs(Dimensions dimensions, bool scaled, bool bias)
      : dimensions_(std::move(dimensions)), bias_(bias) {
    for (Dimension& dimension : dimensions_) {
      inputs_ += dimension.discrete ? dimension.states() : 1;
      const bool bounded =
          std::isfinite(dimension.high - dimension.low) && dimension.high > dimension.low;
      if (!dimension.discrete && !(scaled && bounded)) dimension = {-1, 1, false};
    }
    require(inputs_ < kMaxInputs, "the observations have too many states");
  }

  size_t inputs() const override { return inputs_ + (bias_ ? 1 : 0); }
  size_t active() const override { return dimensions_.size() + (bias_ ? 1 : 0); }

  void add(Observation observation, FeatureBatch& out) const override {
    Feature* next = out.features.room(active());
    uint32_t row = 0;
    for (size_t index = 0; index < dimensions_.size(); ++index) {
      const auto [low, high, discrete] = dimensions_[index];
      const double value = observation[index];
      if (discrete) {
        next = put(next, row + static_cast<uint32_t>(std::clamp(value, low, high) - low), 1);
        row += dimensions_[index].states();
      } else {
        const auto input = static_cast<float>((2 * value - (low + high)) / (high - low));
        if (input != 0) next = put(next, row, input);
        ++row;
      }
    }
    if (bias_) next = put(next, row, 1);
    out.features.commit(next);
    out.close();
  }

 private:
  Dimensions dimensions_;
  bool bias_;
  size_t inputs_ = 0;
};

}  // namespace

std::unique_ptr<ObservationEncoder> make_raw_inputs(const Dimensions& dimensions, bool scaled,
                                                    bool bias) {
  return std::make_unique<RawInputs>(dimensions, scaled, bias);
}

}  // namespace tdplay
