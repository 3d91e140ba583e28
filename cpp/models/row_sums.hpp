// A sparse matrix of whole rows, which holds gradients and traces of the input layer.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "support/memory.hpp"

namespace tdplay {

class RowSums {
 public:
  explicit RowSums(size_t width) : width_(width) {}

  size_t size() const { return size_; }
  uint32_t row(size_t place) const { return rows_[place]; }
  float* sum(size_t place) const { return &sums_[place * width_]; }

  // Must precede that many calls of `at`.
  void reserve(size_t more) {
    if (size_ + more >= rows_.size()) grow(size_ + more + 1);
  }

  // A row's sum, zero at first. New and known rows take one path, since they come unpredictably.
  float* at(uint32_t row) {
    size_t index = home(row);
    while (std::min(buckets_[index].tag, buckets_[index].tag ^ (row + 1)) != 0) {
      index = (index + 1) & (buckets_.size() - 1);
    }
    Bucket& bucket = buckets_[index];
    const uint32_t is_new = bucket.tag == 0 ? 1 : 0;
    bucket = {.tag = row + 1, .place = bucket.place + is_new * size_};
    rows_[size_] = row;
    bucket_of_[size_] = static_cast<uint32_t>(index);
    size_ += is_new;
    return sum(bucket.place);
  }

  void scale(float factor) {
    if (factor == 0) return clear();
    float* sums = sums_.data();
    for (size_t i = 0, end = size_ * width_; i < end; ++i) sums[i] *= factor;
  }

  void clear() {
    for (size_t place = 0; place < size_; ++place) buckets_[bucket_of_[place]] = {};
    std::fill_n(sums_.data(), size_ * width_, 0.0F);
    size_ = 0;
  }

 private:
  struct Bucket {
    uint32_t tag;  // the row plus one, or 0
    uint32_t place;
  };

  size_t home(uint32_t row) const { return (row * uint64_t{0x9e3779b97f4a7c15}) >> shift_; }

  [[gnu::noinline]] void grow(size_t needed) {
    const size_t capacity = std::bit_ceil(needed);
    RowSums larger(width_);
    larger.rows_ = ZeroedArray<uint32_t>(capacity);
    larger.bucket_of_ = ZeroedArray<uint32_t>(capacity);
    larger.sums_ = ZeroedArray<float>(capacity * width_);
    larger.buckets_ = ZeroedArray<Bucket>(2 * capacity);
    larger.shift_ = 64 - std::countr_zero(2 * capacity);
    for (size_t place = 0; place < size_; ++place)
      std::copy_n(sum(place), width_, larger.at(row(place)));
    *this = std::move(larger);
  }

  size_t width_;
  uint32_t size_ = 0;
  int shift_ = 0;
  ZeroedArray<Bucket> buckets_;
  ZeroedArray<uint32_t> rows_;
  ZeroedArray<uint32_t> bucket_of_;
  ZeroedArray<float> sums_;
};

}  // namespace tdplay
