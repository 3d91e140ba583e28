// Gives each visited state a row, in the order of first visits.
//
// When every row is taken, a new state replaces one that has not been learnt again lately, by the
// clock rule: a hand goes round the rows, spares once each row that was learnt again since it last
// passed, and takes the first that was not.
#pragma once

#include <cstdint>
#include <span>

#include "support/errors.hpp"
#include "support/memory.hpp"

namespace tdplay {

class StateIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  // A key, its mark, and up to four buckets (six while they are being doubled).
  static constexpr size_t kBytesPerState = sizeof(uint64_t) + 1 + 6 * sizeof(uint32_t);

  explicit StateIndex(size_t capacity) : keys_(capacity), spared_(capacity), buckets_(1 << 14) {
    require(capacity > 0 && capacity < kAbsent / 2, "a table's capacity is out of range");
  }

  size_t capacity() const { return keys_.size(); }
  std::span<const uint64_t> keys() const { return {keys_.data(), size_}; }
  std::span<const uint8_t> spared() const { return {spared_.data(), size_}; }
  size_t hand() const { return hand_; }

  // The low bits of keys must be well mixed.
  uint32_t find(uint64_t key) const { return buckets_[bucket_of(key)] - 1; }

  struct Admission {
    uint32_t row;
    bool recycled;
  };
  Admission admit(uint64_t key) {
    if (const uint32_t row = find(key); row != kAbsent) {
      spared_[row] = 1;
      return {.row = row, .recycled = false};
    }
    return insert(key);
  }

  void restore(std::span<const uint64_t> keys, std::span<const uint8_t> spared, size_t hand);

 private:
  size_t next(size_t bucket) const { return (bucket + 1) & (buckets_.size() - 1); }
  size_t home(uint64_t key) const { return key & (buckets_.size() - 1); }
  size_t bucket_of(uint64_t key) const {
    size_t bucket = home(key);
    while (buckets_[bucket] != 0 && keys_[buckets_[bucket] - 1] != key) bucket = next(bucket);
    return bucket;
  }

  Admission insert(uint64_t key);
  uint32_t evict();

  ZeroedArray<uint64_t> keys_;
  ZeroedArray<uint8_t> spared_;
  ZeroedArray<uint32_t> buckets_;  // a row plus one, or 0
  size_t size_ = 0;
  size_t hand_ = 0;
};

}  // namespace tdplay
