// Standard normal draws by the ziggurat method (Marsaglia and Tsang, 2000), with 256 layers.
#pragma once

#include <array>
#include <cmath>

#include "support/random.hpp"

namespace tdplay {

struct Ziggurat {
  static constexpr size_t kLayers = 256;
  static constexpr double kTail = 3.6541528853610088, kLayerArea = 0.00492867323399;

  static double density(double x) { return std::exp(-x * x / 2); }

  Ziggurat() noexcept {
    widths[0] = kLayerArea / density(kTail);
    widths[1] = kTail;
    for (size_t layer = 1; layer + 1 < kLayers; ++layer) {
      widths[layer + 1] =
          std::sqrt(-2 * std::log(density(widths[layer]) + kLayerArea / widths[layer]));
    }
  }

  std::array<double, kLayers + 1> widths{};  // from the bottom
};

inline const Ziggurat kZiggurat;

inline double normal(Rng& rng) {
  const auto& widths = kZiggurat.widths;
  for (;;) {
    const uint64_t bits = rng.bits();
    const size_t layer = bits % Ziggurat::kLayers;
    const double x =
        static_cast<double>(static_cast<int64_t>(bits) >> 11) * 0x1p-52 * widths[layer];
    if (std::abs(x) < widths[layer + 1]) [[likely]]
      return x;
    while (layer == 0) {
      const double beyond = -std::log(1 - rng.uniform_double()) / Ziggurat::kTail;
      if (-2 * std::log(1 - rng.uniform_double()) > beyond * beyond)
        return std::copysign(Ziggurat::kTail + beyond, x);
    }
    const double height = std::lerp(Ziggurat::density(widths[layer]),
                                    Ziggurat::density(widths[layer + 1]), rng.uniform_double());
    if (height < Ziggurat::density(x)) return x;
  }
}

}  // namespace tdplay
