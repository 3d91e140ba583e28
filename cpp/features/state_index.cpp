#include "features/state_index.hpp"

#include <algorithm>

namespace tdplay {

StateIndex::Admission StateIndex::insert(uint64_t key) {
  const bool full = size_ == capacity();
  if (!full && 2 * size_ >= buckets_.size()) {
    buckets_ = ZeroedArray<uint32_t>(2 * buckets_.size());
    for (uint32_t row = 0; row < size_; ++row) {
      size_t bucket = home(keys_[row]);
      while (buckets_[bucket] != 0) bucket = next(bucket);
      buckets_[bucket] = row + 1;
    }
  }
  const uint32_t row = full ? evict() : static_cast<uint32_t>(size_++);
  keys_[row] = key;
  buckets_[bucket_of(key)] = row + 1;
  return {.row = row, .recycled = full};
}

uint32_t StateIndex::evict() {
  for (; spared_[hand_] != 0; hand_ = (hand_ + 1) % size_) spared_[hand_] = 0;
  const auto row = static_cast<uint32_t>(hand_);
  hand_ = (hand_ + 1) % size_;

  // Later entries of the run move back into the hole, unless that puts them before their home.
  const size_t mask = buckets_.size() - 1;
  size_t hole = bucket_of(keys_[row]);
  for (size_t bucket = next(hole); buckets_[bucket] != 0; bucket = next(bucket)) {
    const size_t from_home = (bucket - home(keys_[buckets_[bucket] - 1])) & mask;
    if (from_home >= ((bucket - hole) & mask))
      buckets_[std::exchange(hole, bucket)] = buckets_[bucket];
  }
  buckets_[hole] = 0;
  return row;
}

void StateIndex::restore(std::span<const uint64_t> keys, std::span<const uint8_t> spared,
                         size_t hand) {
  require(
      size_ == 0 && keys.size() <= capacity() && spared.size() == keys.size() && hand < capacity(),
      "the table's keys do not fit its settings");
  for (const uint64_t key : keys) admit(key);
  require(size_ == keys.size(), "the table holds a key twice");
  std::ranges::copy(spared, spared_.data());
  hand_ = hand;
}

}  // namespace tdplay
