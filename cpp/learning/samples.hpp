// Observations with the targets to learn for them, as fixed-size records.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "support/memory.hpp"

namespace tdplay {

class Samples {
 public:
  Samples(size_t observation_size, size_t targets)
      : observation_size_(observation_size),
        record_size_(observation_size + targets * sizeof(float)) {}

  size_t size() const { return size_; }
  size_t record_size() const { return record_size_; }
  std::span<const uint8_t> bytes() const { return {records_.data(), records_.size()}; }
  uint8_t* record(size_t index) const { return &records_[index * record_size_]; }

  // A record starts with its observation.
  void read_targets(const uint8_t* record, float* targets) const {
    std::memcpy(targets, record + observation_size_, record_size_ - observation_size_);
  }

  void add(const uint8_t* observation, const float* targets) {
    uint8_t* record = records_.extend(record_size_);
    std::memcpy(record, observation, observation_size_);
    std::memcpy(record + observation_size_, targets, record_size_ - observation_size_);
    ++size_;
  }

  void append(std::span<const uint8_t> records) {
    records_.append(records);
    size_ += records.size() / record_size_;
  }

  void clear() {
    records_.clear();
    size_ = 0;
  }

 private:
  size_t observation_size_;
  size_t record_size_;
  size_t size_ = 0;
  Scratch<uint8_t> records_;
};

}  // namespace tdplay
