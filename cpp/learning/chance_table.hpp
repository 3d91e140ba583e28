// One thread's memory of means over the dice, since different rolls often lead to one position.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include "models/head.hpp"
#include "support/memory.hpp"
#include "support/random.hpp"

namespace tdplay {

class ChanceTable {
 public:
  // `parts` are all that a mean depends on, apart from the weights.
  uint64_t key_of(std::integral auto... parts) const {
    uint64_t key = age_;
    for (const uint64_t part : {static_cast<uint64_t>(parts)...}) key = mix(mix(key) + part);
    return key | kEntries;  // which no empty entry has
  }

  const Estimate* find(uint64_t key) const {
    if (entries_.size() == 0) return nullptr;
    const Entry& entry = entries_[key % kEntries];
    return entry.key == key ? &entry.mean : nullptr;
  }

  void store(uint64_t key, const Estimate& mean) {
    if (entries_.size() == 0) entries_ = ZeroedArray<Entry>(kEntries);
    entries_[key % kEntries] = {key, mean};
  }

  void forget() { ++age_; }

 private:
  struct Entry {
    uint64_t key;
    Estimate mean;
  };
  static constexpr size_t kEntries = 1 << 12;

  ZeroedArray<Entry> entries_;
  uint64_t age_ = 0;
};

}  // namespace tdplay
