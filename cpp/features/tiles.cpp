// Tile coding. Tiling t is shifted along dimension d by t (2d + 1) / tilings of a tile, as Miller
// and Glanz (1996) advise, so that the tilings do not line up along the diagonal. An odd number
// that shares a factor with the number of tilings is passed over, since its shifts would repeat.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "features/encoder.hpp"
#include "features/observation_encoder.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

class Tiles final : public ObservationEncoder {
 public:
  Tiles(const Dimensions& dimensions, const std::vector<uint32_t>& tiles, size_t tilings,
        size_t most_inputs)
      : tilings_(tilings) {
    require(tiles.size() == dimensions.size() && tilings > 0 && tilings <= kMostTilings &&
                most_inputs > 0 && most_inputs <= kMaxInputs,
            "the tile coding's sizes are out of range");
    auto rows = static_cast<double>(tilings);
    for (size_t index = 0, stride = 1; index < dimensions.size(); ++index, stride += 2) {
      while (std::gcd(stride, tilings) != 1) stride += 2;
      const auto [low, high, discrete] = dimensions[index];
      const uint32_t cuts = discrete ? dimensions[index].states() : tiles[index];
      const bool shifted = !discrete && tilings > 1;  // it then needs one more tile
      require(cuts > 0 && cuts <= 1 << 24 &&
                  (discrete || (high > low && std::isfinite(cuts / (high - low)))),
              "a dimension has no room for tiles");
      const uint32_t count = cuts + (shifted ? 1 : 0);
      axes_.push_back({low, discrete ? 1 : cuts / (high - low),
                       static_cast<double>(shifted ? cuts : cuts - 1), count});
      for (size_t tiling = 0; tiling < tilings; ++tiling) {
        shifts_.push_back(shifted ? static_cast<float>(tiling * stride % tilings) /
                                        static_cast<float>(tilings)
                                  : 0);
      }
      rows *= count;
    }
    hashed_ = rows > static_cast<double>(most_inputs);
    inputs_ = hashed_ ? most_inputs : static_cast<size_t>(rows);
  }

  size_t inputs() const override { return inputs_; }
  size_t active() const override { return tilings_; }

  void add(Observation observation, FeatureBatch& out) const override {
    std::array<uint32_t, kMostTilings> rows;
    const size_t tilings = tilings_;
    for (uint32_t tiling = 0; tiling < tilings; ++tiling) rows[tiling] = tiling;
    const float* shifts = shifts_.data();
    for (size_t index = 0; index < axes_.size(); ++index, shifts += tilings) {
      const Axis& axis = axes_[index];
      const auto place = static_cast<float>(
          std::clamp((observation[index] - axis.low) * axis.scale, 0.0, axis.last));
      const uint32_t radix = hashed_ ? 0x9e3779b1 : axis.count;
      const auto last = static_cast<int32_t>(axis.count - 1);
      for (size_t tiling = 0; tiling < tilings; ++tiling) {
        rows[tiling] =
            rows[tiling] * radix + std::min(static_cast<int32_t>(place + shifts[tiling]), last);
      }
    }
    Feature* next = out.features.extend(tilings);
    for (const uint32_t row : std::span(rows.data(), tilings)) {
      next = put(next, hashed_ ? static_cast<uint32_t>((mix(row) >> 32) * inputs_ >> 32) : row, 1);
    }
    out.close();
  }

 private:
  static constexpr size_t kMostTilings = 256;
  struct Axis {
    double low;
    double scale;
    double last;
    uint32_t count;
  };

  size_t tilings_;
  size_t inputs_;
  bool hashed_;
  std::vector<Axis> axes_;
  std::vector<float> shifts_;  // [dimension][tiling]
};

}  // namespace

std::unique_ptr<ObservationEncoder> make_tiles(const Dimensions& dimensions,
                                               const std::vector<uint32_t>& tiles, size_t tilings,
                                               size_t most_inputs) {
  return std::make_unique<Tiles>(dimensions, tiles, tilings, most_inputs);
}

}  // namespace tdplay
