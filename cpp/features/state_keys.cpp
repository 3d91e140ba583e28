// One input for each visited state. A state's key is the least Zobrist hash among its symmetric
// images. Saved tables hold these keys, so the hash is part of the file format.
#include <algorithm>
#include <array>

#include "features/sinks.hpp"
#include "features/state_index.hpp"
#include "support/random.hpp"

namespace tdplay {
namespace {

uint64_t zobrist(size_t cell, size_t state) {
  return state == 0 ? 0 : Rng(cell, Stream::keys, state).bits();
}

size_t images_of(const View& view, bool symmetric) {
  return symmetric ? view.symmetries.size() : 1;
}

// The hashes of all images are updated side by side; spare lanes repeat an image.
template <size_t Lanes>
class StateKeys final : public SinkEncoder<StateKeys<Lanes>> {
 public:
  StateKeys(const View& view, size_t images, std::shared_ptr<StateIndex> index)
      : cells_(view.cells()),
        states_(std::max({2, view.sides, std::ranges::max(view.states)})),
        terms_((cells_ + 1) * states_),
        index_(std::move(index)) {
    for (size_t cell = 0; cell <= cells_; ++cell) {
      for (size_t state = 0; state < states_; ++state) {
        for (size_t lane = 0; lane < Lanes; ++lane) {
          const size_t image = cell == cells_ ? cell : view.symmetries[lane % images][cell];
          terms_[cell * states_ + state][lane] = zobrist(image, state);
        }
      }
    }
  }

  size_t inputs() const override { return index_->capacity(); }
  size_t active() const override { return 1; }
  bool grows() const override { return true; }

  template <class Sink>
  void write(const uint8_t* observation, Sink& sink) {
    look_up(hash(observation), sink);
  }

  template <class Sink>
  void write_successors(const CellBatch& successors, Sink& sink) {
    sink.open(0);
    sink.close();
    const Hashes base = hash(successors.base.data());
    successors.for_each_item([&](std::span<const CellChange> changes) {
      Hashes hashes = base;
      for (const CellChange change : changes) {
        toggle(hashes, change.cell, change.from);
        toggle(hashes, change.cell, change.to);
      }
      look_up(hashes, sink);
    });
  }

  void admit(const uint8_t* observation, FeatureBatch& out) override {
    const auto [row, recycled] = index_->admit(least(hash(observation)));
    if (recycled) out.recycled.push_back(row);
    out.features.push_back({.row = row, .value = 1});
    out.close();
  }

 private:
  using Hashes = std::array<uint64_t, Lanes>;

  void toggle(Hashes& hashes, size_t cell, size_t state) const {
    const Hashes& term = terms_[cell * states_ + state];
    for (size_t lane = 0; lane < Lanes; ++lane) hashes[lane] ^= term[lane];
  }

  Hashes hash(const uint8_t* observation) const {
    Hashes hashes{};
    for (size_t cell = 0; cell <= cells_; ++cell) toggle(hashes, cell, observation[cell]);
    return hashes;
  }

  // A tree of scalar comparisons is done sooner than a vector minimum.
  template <size_t First = 0, size_t Count = Lanes>
  static uint64_t least(const Hashes& hashes) {
    if constexpr (Count == 1) {
      return hashes[First];
    } else {
      const uint64_t left = least<First, Count / 2>(hashes);
      const uint64_t right = least<First + Count / 2, Count / 2>(hashes);
      return left < right ? left : right;
    }
  }

  template <class Sink>
  void look_up(const Hashes& hashes, Sink& sink) const {
    const uint32_t row = index_->find(least(hashes));
    sink.open(1);
    if (row != StateIndex::kAbsent) sink.add(row, 1);
    sink.close();
  }

  size_t cells_;
  size_t states_;
  std::vector<Hashes> terms_;  // [cell][state]; the side to move counts as one more cell
  std::shared_ptr<StateIndex> index_;
};

}  // namespace

std::unique_ptr<Encoder> make_state_keys(const View& view, bool symmetric,
                                         std::shared_ptr<StateIndex> index) {
  const size_t images = images_of(view, symmetric);
  require(images <= 16, "a table folds at most 16 symmetries");
  if (images <= 2) return std::make_unique<StateKeys<2>>(view, images, std::move(index));
  if (images <= 8) return std::make_unique<StateKeys<8>>(view, images, std::move(index));
  return std::make_unique<StateKeys<16>>(view, images, std::move(index));
}

}  // namespace tdplay
