// A hash table that threads share with no lock. A new entry replaces the one in its slot.
//
// A slot holds its data, and the exclusive or of that and the key. If two writers' halves get
// mixed, the key no longer matches (Hyatt and Mann, 2002).
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

#include "support/memory.hpp"
#include "support/random.hpp"

namespace tdplay {

// `Data` is eight bytes, with no padding. Keys are well mixed.
template <class Data>
class SharedTable {
 public:
  size_t size() const { return mask_ + 1; }

  // Empties it, without touching its memory. The size is a power of two.
  void reset(size_t size) {
    if (slots_.size() < size) slots_ = ZeroedArray<Slot>(size);
    mask_ = size - 1;
    salt_ = mix(salt_ + 1);
  }

  void expect(uint64_t key) const { prefetch(&slots_[key & mask_]); }

  std::optional<Data> find(uint64_t key) const {
    Slot& slot = slots_[key & mask_];
    const uint64_t data = std::atomic_ref(slot.data).load(std::memory_order_relaxed);
    const uint64_t check = std::atomic_ref(slot.check).load(std::memory_order_relaxed);
    if ((check ^ data) != (key ^ salt_)) return {};
    return std::bit_cast<Data>(data);
  }

  void store(uint64_t key, Data value) {
    Slot& slot = slots_[key & mask_];
    const auto data = std::bit_cast<uint64_t>(value);
    std::atomic_ref(slot.data).store(data, std::memory_order_relaxed);
    std::atomic_ref(slot.check).store(key ^ salt_ ^ data, std::memory_order_relaxed);
  }

 private:
  struct Slot {
    uint64_t check;
    uint64_t data;
  };

  ZeroedArray<Slot> slots_;
  size_t mask_ = 0;
  uint64_t salt_ = 0;
};

}  // namespace tdplay
