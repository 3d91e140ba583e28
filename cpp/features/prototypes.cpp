// Features of the distances to fixed points: radial basis functions and Kanerva coding.
#include <Eigen/Core>
#include <algorithm>

#include "features/observation_encoder.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

class Prototypes final : public ObservationEncoder {
 public:
  Prototypes(Dimensions dimensions, const std::vector<float>& centres, float width, size_t nearest)
      : dimensions_(std::move(dimensions)), width_(width), nearest_(nearest) {
    require(!dimensions_.empty() && !centres.empty() && centres.size() % dimensions_.size() == 0,
            "the centres do not fit the observations");
    centres_ = Eigen::ArrayXXf::Map(centres.data(), std::ssize(dimensions_),
                                    std::ssize(centres) / std::ssize(dimensions_))
                   .transpose();
    require(width > 0 || (nearest > 0 && nearest <= inputs()),
            "more prototypes are to be active than there are");
  }

  size_t inputs() const override { return centres_.rows(); }
  size_t active() const override { return width_ > 0 ? 1 : nearest_; }

  void add(Observation observation, FeatureBatch& out) const override {
    thread_local Eigen::ArrayXf squares;
    squares.setZero(centres_.rows());
    for (Eigen::Index index = 0; index < centres_.cols(); ++index) {
      const auto [low, high, discrete] = dimensions_[index];
      const double place =
          high > low ? std::clamp((observation[index] - low) / (high - low), 0.0, 1.0) : 0;
      squares += (centres_.col(index) - static_cast<float>(place)).square();
    }
    width_ > 0 ? add_gaussians(squares, out) : add_nearest(squares, out);
    out.close();
  }

 private:
  void add_gaussians(Eigen::ArrayXf& values, FeatureBatch& out) const {
    constexpr float kNegligible = 1e-6F;
    values = ((values.minCoeff() - values) / (2 * width_ * width_)).exp();
    values /= values.sum();
    Feature* next = out.features.room(inputs());
    for (uint32_t row = 0; row < inputs(); ++row) {
      put(next, row, values[row]);
      next += values[row] > kNegligible ? 1 : 0;
    }
    out.features.commit(next);
  }

  void add_nearest(const Eigen::ArrayXf& squares, FeatureBatch& out) const {
    Feature* first = out.features.room(inputs());
    for (uint32_t row = 0; row < inputs(); ++row) put(first + row, row, squares[row]);
    std::ranges::partial_sort(first, first + nearest_, first + inputs(), {}, [](Feature feature) {
      return std::pair(feature.value, feature.row);
    });
    for (Feature& feature : std::span(first, nearest_)) feature.value = 1;
    out.features.commit(first + nearest_);
  }

  Dimensions dimensions_;
  float width_;
  size_t nearest_;
  Eigen::ArrayXXf centres_;  // a column for each dimension
};

}  // namespace

std::unique_ptr<ObservationEncoder> make_prototypes(const Dimensions& dimensions,
                                                    const std::vector<float>& centres, float width,
                                                    size_t nearest) {
  return std::make_unique<Prototypes>(dimensions, centres, width, nearest);
}

}  // namespace tdplay
