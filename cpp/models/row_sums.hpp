// A sparse matrix of whole rows, which holds gradients and traces of the input layer.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>

#include "support/memory.hpp"

namespace tdplay {

class RowSums {
 public:
  // A matrix of few `rows` gets a bucket for each, so that no look-up has to probe.
  explicit RowSums(size_t width, size_t rows = SIZE_MAX)
      : width_(width), few_rows_(rows <= kFewRows ? rows : 0) {}

  size_t width() const { return width_; }
  size_t size() const { return size_; }
  uint32_t row(size_t place) const { return rows_[place]; }
  float* sum(size_t place) const { return sums_.data() + place * width_; }

  // Must precede the look-up of that many new rows.
  void reserve(size_t more) {
    const size_t needed = few_rows_ > 0 ? few_rows_ : size_ + more;
    if (needed >= rows_.size()) grow(needed + 1);
  }

  // Finds the sum of each item's row, which is zero at first. New and known rows take one path,
  // since they come unpredictably.
  template <class Items, class RowOf>
  void find_all(const Items& items, RowOf row_of, float** sums) {
    Bucket* const buckets = buckets_.data();
    uint32_t* const rows = rows_.data();
    uint32_t* const bucket_of = bucket_of_.data();
    float* const first_sum = sums_.data();
    const size_t width = width_;
    uint32_t size = size_;
    const auto find = [&](auto bucket_for) {
      for (const auto& item : items) {
        const uint32_t tag = row_of(item) + 1;
        const size_t index = bucket_for(tag);
        const uint32_t is_new = buckets[index].tag == 0 ? 1 : 0;
        const uint32_t place = buckets[index].place + is_new * size;
        buckets[index] = {.tag = tag, .place = place};
        rows[size] = tag - 1;
        bucket_of[size] = static_cast<uint32_t>(index);
        size += is_new;
        *sums++ = first_sum + place * width;
      }
      size_ = size;
    };
    if (few_rows_ > 0) return find(std::identity());
    find([buckets, mask = buckets_.size() - 1, shift = shift_](uint32_t tag) {
      size_t index = (tag * uint64_t{0x9e3779b97f4a7c15}) >> shift;
      while (std::min(buckets[index].tag, buckets[index].tag ^ tag) != 0)
        index = (index + 1) & mask;
      return index;
    });
  }

  float* at(uint32_t row) {
    float* found = nullptr;
    find_all(std::span(&row, 1), std::identity(), &found);
    return found;
  }

  void scale(float factor) {
    if (factor == 0) return clear();
    float* sums = sums_.data();
    for (size_t i = 0, end = size_ * width_; i < end; ++i) sums[i] *= factor;
    fade_ *= factor;
    if (fade_ < kFadeBetweenPrunings) prune();
  }

  void clear() {
    for (size_t place = 0; place < size_; ++place) buckets_[bucket_of_[place]] = {};
    std::fill_n(sums_.data(), size_ * width_, 0.0F);
    size_ = 0;
    fade_ = 1;
  }

 private:
  static constexpr size_t kFewRows = 1 << 17;
  static constexpr float kFadeBetweenPrunings = 0.03F;
  static constexpr float kNegligible = 1e-5F;

  // Drops the rows that have decayed to nothing, so that a long episode's trace stays short.
  [[gnu::noinline]] void prune() {
    kept_rows_.clear();
    kept_sums_.clear();
    for (size_t place = 0; place < size_; ++place) {
      const std::span<const float> sums(sum(place), width_);
      if (std::ranges::all_of(sums, [](float value) { return std::abs(value) < kNegligible; }))
        continue;
      kept_rows_.push_back(row(place));
      kept_sums_.append(sums);
    }
    fade_ = 1;
    if (kept_rows_.size() == size_) return;
    clear();
    for (const uint32_t row : kept_rows_) at(row);
    std::ranges::copy(kept_sums_, sums_.data());
  }

  struct Bucket {
    uint32_t tag;  // the row plus one, or 0
    uint32_t place;
  };

  [[gnu::noinline]] void grow(size_t needed) {
    const size_t capacity = std::bit_ceil(needed);
    RowSums larger(width_);
    larger.few_rows_ = few_rows_;
    larger.rows_ = ZeroedArray<uint32_t>(capacity);
    larger.bucket_of_ = ZeroedArray<uint32_t>(capacity);
    larger.sums_ = ZeroedArray<float>(capacity * width_);
    larger.buckets_ = ZeroedArray<Bucket>(2 * capacity);
    larger.shift_ = 64 - std::countr_zero(2 * capacity);
    for (size_t place = 0; place < size_; ++place)
      std::copy_n(sum(place), width_, larger.at(row(place)));
    larger.fade_ = fade_;
    *this = std::move(larger);
  }

  size_t width_;
  size_t few_rows_;
  uint32_t size_ = 0;
  int shift_ = 0;
  ZeroedArray<Bucket> buckets_;
  ZeroedArray<uint32_t> rows_;
  ZeroedArray<uint32_t> bucket_of_;
  ZeroedArray<float> sums_;
  float fade_ = 1;  // since the last pruning
  Scratch<uint32_t> kept_rows_;
  Scratch<float> kept_sums_;
};

}  // namespace tdplay
