// Our own generator and draws, because the standard library's distributions differ by platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace tdplay {

// The SplitMix64 finaliser: a bijection that spreads every input bit over the output.
constexpr uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// One seed feeds independent streams, so that evaluating never disturbs training.
enum class Stream : uint8_t { weights, tuples, training, shuffling, play, openings, keys, dice };

// SplitMix64 (Steele, Lea and Flood, 2014). Each game gets a generator made from its number, so
// the counters of a run are its whole random state.
class Rng {
 public:
  Rng(uint64_t seed, Stream stream, uint64_t number = 0)
      : state_(mix(mix(mix(seed + kGamma) + static_cast<uint64_t>(stream)) + number)) {}

  uint64_t bits() { return mix(state_ += kGamma); }

  // Uniform in [0, bound), with a bias under bound / 2^32.
  uint32_t below(size_t bound) { return static_cast<uint32_t>(((bits() >> 32) * bound) >> 32); }

  // Uniform in [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }
  double uniform_double() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  template <class T>
  void shuffle(std::span<T> items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  static constexpr uint64_t kGamma = 0x9e3779b97f4a7c15;
  uint64_t state_;
};

}  // namespace tdplay
