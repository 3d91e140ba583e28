// A sparse feature batch, which encoders hand to models: a shared base plus what each item adds.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "support/memory.hpp"

namespace tdplay {

// One input: the row of weights it selects, and its size. An item takes an input out of the base by
// listing it with the opposite size.
struct Feature {
  uint32_t row;
  float value;
};

// Writes a feature with one store, where a compiler would use two.
inline Feature* put(Feature* out, uint32_t row, float value) {
  const uint64_t bits = row | uint64_t{std::bit_cast<uint32_t>(value)} << 32;
  std::memcpy(out, &bits, sizeof bits);
  return out + 1;
}

struct FeatureBatch {
  Scratch<Feature> features;
  Scratch<uint32_t> ends;      // of the base, then of each item
  Scratch<uint32_t> recycled;  // rows that now stand for another state, and must start afresh

  void clear() {
    features.clear();
    ends.clear();
    recycled.clear();
  }
  // Learning takes whole positions, so its batches have an empty base.
  void clear_without_base() {
    clear();
    close();
  }
  // Ends the base, or the item being written.
  void close() { ends.push_back(static_cast<uint32_t>(features.size())); }

  size_t items() const { return ends.size() - 1; }
  std::span<const Feature> base() const { return {features.data(), ends[0]}; }
  std::span<const Feature> item(size_t index) const {
    return {features.data() + ends[index], features.data() + ends[index + 1]};
  }
};

}  // namespace tdplay
