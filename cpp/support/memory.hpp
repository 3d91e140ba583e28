// The two containers of the inner loops: a reusable list, and a large zeroed array.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace tdplay {

inline constexpr size_t kCacheLine = 64;

constexpr size_t round_up(size_t size, size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

// For weights that threads read and write with no lock, and so with no order among them.
inline float load_shared(const float& weight) {
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
  // This is the same indivisible read, but GCC sends an atomic one through an integer register.
  return static_cast<const volatile float&>(weight);
#else
  return std::atomic_ref(const_cast<float&>(weight)).load(std::memory_order_relaxed);
#endif
}
inline void store_shared(float& weight, float value) {
  std::atomic_ref(weight).store(value, std::memory_order_relaxed);
}

// Starts as zeros that cost no memory until they are written, and fills whole cache lines so that
// threads never share one.
template <class T>
class ZeroedArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  ZeroedArray() = default;

  explicit ZeroedArray(size_t size) : size_(size) {
    if (size > SIZE_MAX / 2 / sizeof(T)) throw std::bad_alloc();
    const size_t alignment = size * sizeof(T) >= kHugePage ? kHugePage : kCacheLine;
    const size_t bytes = round_up(size * sizeof(T), alignment);
    size_t space = bytes + alignment;
    block_.reset(std::calloc(space, 1));
    void* start = block_.get();
    if (start == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(std::align(alignment, bytes, start, space));
#ifdef __linux__
    // Scattered reads of a large table otherwise miss the TLB every time.
    if (alignment == kHugePage) madvise(data_, bytes, MADV_HUGEPAGE);
#endif
  }

  T* data() const { return data_; }
  size_t size() const { return size_; }
  T& operator[](size_t index) const { return data_[index]; }

 private:
  static constexpr size_t kHugePage = size_t{2} << 20;
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  T* data_ = nullptr;
  size_t size_ = 0;
};

// A list that keeps its memory, and lets a loop write through a plain pointer.
template <class T>
class Scratch {
 public:
  // Room for `count` more items. Write them, then pass the end of what was written to `commit`.
  T* room(size_t count) {
    if (size_ + count > items_.size()) [[unlikely]]
      grow(size_ + count);
    return end();
  }
  void commit(const T* written_end) { size_ = static_cast<size_t>(written_end - data()); }

  // Adds `count` items of unspecified value.
  T* extend(size_t count) {
    T* first = room(count);
    size_ += count;
    return first;
  }
  T* reset(size_t count) {
    clear();
    return extend(count);
  }
  void push_back(const T& item) { *extend(1) = item; }
  void append(std::span<const T> items) { std::ranges::copy(items, extend(items.size())); }
  void truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  T* data() const { return items_.data(); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) const { return items_[index]; }
  T& back() const { return items_[size_ - 1]; }

 private:
  using Storage =
      std::conditional_t<std::is_trivially_destructible_v<T>, ZeroedArray<T>, std::vector<T>>;

  [[gnu::noinline]] void grow(size_t needed) {
    Storage larger(std::max(needed, 2 * items_.size()));
    std::copy_n(data(), size_, larger.data());
    items_ = std::move(larger);
  }

  mutable Storage items_;
  size_t size_ = 0;
};

}  // namespace tdplay
