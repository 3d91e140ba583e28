// One input for each visited state. A state's key is the least Zobrist hash among its symmetric
// images. Saved tables hold these keys, so the hash is part of the file format.
#include <algorithm>
#include <array>

#include "features/encoder.hpp"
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
class StateKeys final : public Encoder {
 public:
  StateKeys(const View& view, size_t images, std::shared_ptr<StateIndex> index)
      : cells_(view.cells()),
        states_(std::max(2, std::ranges::max(view.states))),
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

  std::unique_ptr<Encoder> copy() const override { return std::make_unique<StateKeys>(*this); }
  size_t inputs() const override { return index_->capacity(); }
  size_t active() const override { return 1; }
  bool grows() const override { return true; }

  void add(const uint8_t* observation, FeatureBatch& out) override {
    look_up(hash(observation), out);
  }

  void encode(const CellBatch& successors, FeatureBatch& out) override {
    out.clear_without_base();
    const Hashes base = hash(successors.base.data());
    successors.for_each_item([&](std::span<const CellChange> changes) {
      Hashes hashes = base;
      for (const CellChange change : changes) {
        toggle(hashes, change.cell, change.from);
        toggle(hashes, change.cell, change.to);
      }
      look_up(hashes, out);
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

  static uint64_t least(const Hashes& hashes) {
    uint64_t key = hashes[0];
    for (const uint64_t other : hashes) key = other < key ? other : key;
    return key;
  }

  void look_up(const Hashes& hashes, FeatureBatch& out) const {
    const uint32_t row = index_->find(least(hashes));
    if (row != StateIndex::kAbsent) out.features.push_back({.row = row, .value = 1});
    out.close();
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
