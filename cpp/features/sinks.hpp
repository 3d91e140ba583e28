// An encoder walks the successors once, and a sink decides what becomes of their features: they are
// listed for any model, or summed on the spot for a linear one.
#pragma once

#include "features/encoder.hpp"

namespace tdplay {

// A few features, which are copied whole whatever their count, since a branch on it would be
// mispredicted. Any beyond the first three are elsewhere.
struct alignas(32) FeatureRun {
  static constexpr size_t kHeld = 3, kWritten = 4;
  std::array<Feature, kHeld> held;
  uint32_t count;
  uint32_t rest;  // where the others start
};

class ListingSink {
 public:
  explicit ListingSink(FeatureBatch& batch) : batch_(batch) {}

  void open(size_t most_features) { next_ = batch_.features.room(most_features); }
  void expect(uint32_t /*row*/) const {}
  void add(uint32_t row, float value) { next_ = put(next_, row, value); }
  void add_run(const FeatureRun& run, const Feature* rest, uint32_t offset) {
    Feature* const first = next_;
    const size_t count = run.count;
    std::memcpy(first, &run, sizeof run);
    if (count > FeatureRun::kHeld) [[unlikely]]
      std::copy_n(rest + run.rest, count - FeatureRun::kHeld, first + FeatureRun::kHeld);
    if (offset != 0) {
      for (size_t index = 0; index < std::max(count, FeatureRun::kHeld); ++index)
        first[index].row += offset;
    }
    next_ += count;
  }
  void replace(uint32_t old_row, uint32_t new_row) {
    next_ = put(put(next_, old_row, -1), new_row, 1);
  }
  void close() {
    batch_.features.commit(next_);
    batch_.close();
  }

 private:
  FeatureBatch& batch_;
  Feature* next_ = nullptr;
};

// Writes the base's sum, and then each item's, which includes the base.
class SummingSink {
 public:
  SummingSink(const float* weights, float* sums) : weights_(weights), first_(sums), next_(sums) {}

  void open(size_t /*most_features*/) { parts_ = {next_ == first_ ? 0 : *first_, 0, 0}; }
  void expect(uint32_t row) const { prefetch(weights_ + row); }
  void add(uint32_t row, float value) { take(value * weight(row)); }
  void add_run(const FeatureRun& run, const Feature* rest, uint32_t offset) {
    for (size_t index = 0; index < run.count; ++index) {
      const Feature feature =
          index < FeatureRun::kHeld ? run.held[index] : rest[run.rest + index - FeatureRun::kHeld];
      add(feature.row + offset, feature.value);
    }
  }
  void replace(uint32_t old_row, uint32_t new_row) { take(weight(new_row) - weight(old_row)); }
  void close() { *next_++ = parts_[0] + parts_[1] + parts_[2]; }

 private:
  float weight(uint32_t row) const { return load_shared(weights_[row]); }
  // The parts take turns, so that one addition need not wait for the last.
  void take(float term) { parts_ = {parts_[1], parts_[2], parts_[0] + term}; }

  const float* weights_;
  float* first_;
  float* next_;
  std::array<float, 3> parts_{};
};

// Gives an encoder's `write` for one position and `write_successors` to both sinks.
template <class Derived>
class SinkEncoder : public Encoder {
 public:
  std::unique_ptr<Encoder> copy() const final {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }

  [[gnu::flatten]] void add(const uint8_t* observation, FeatureBatch& out) final {
    ListingSink sink(out);
    self().write(observation, sink);
  }

  [[gnu::flatten]] void encode(const CellBatch& successors, FeatureBatch& out) final {
    out.clear();
    ListingSink sink(out);
    self().write_successors(successors, sink);
  }

  [[gnu::flatten]] void sum(const CellBatch& successors, const float* weights, float* sums) final {
    SummingSink sink(weights, sums);
    self().write_successors(successors, sink);
  }

 private:
  SinkEncoder() = default;
  friend Derived;
  Derived& self() { return static_cast<Derived&>(*this); }
};

}  // namespace tdplay
