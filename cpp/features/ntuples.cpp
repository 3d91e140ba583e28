// N-tuples: the states of a few cells, read as the digits of a number, select one row of weights.
// Each symmetric image of a tuple is a further reader of the same rows.
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>

#include "features/encoder.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace tdplay {
namespace {

class NTuples final : public Encoder {
 public:
  NTuples(const View& view, const Tuples& tuples, bool symmetric, bool per_side)
      : cells_(view.cells()),
        readers_(tuples.size() * (symmetric ? view.symmetries.size() : 1)),
        padded_(round_up(readers_, kLanes)),
        words_(round_up(readers_, 64) / 64),
        place_values_(cells_ * padded_),
        reader_bits_(cells_ * words_),
        changes_(view.observation_size()),
        moved_rows_(padded_) {
    require(!tuples.empty(), "there must be at least one tuple");
    std::vector<uint32_t> first_rows(padded_);
    size_t reader = 0;
    for (const std::vector<int>& tuple : tuples) {
      size_t rows = 0;
      for (size_t symmetry = 0; symmetry < readers_ / tuples.size(); ++symmetry, ++reader) {
        first_rows[reader] = static_cast<uint32_t>(inputs_);
        rows = add_reader(reader, view, tuple, view.symmetries[symmetry]);
      }
      inputs_ += rows;
      require(inputs_ <= kMaxInputs / 2, kTooLarge);
    }
    for (uint8_t side = 0; side < 2; ++side) {
      last_[side] = {.observation = std::vector<uint8_t>(view.observation_size()),
                     .rows = first_rows};
      last_[side].observation[cells_] = side;
    }
    if (per_side) {
      for (uint32_t& row : last_[1].rows) row += static_cast<uint32_t>(inputs_);
      inputs_ *= 2;
    }
  }

  std::unique_ptr<Encoder> copy() const override { return std::make_unique<NTuples>(*this); }
  size_t inputs() const override { return inputs_; }
  size_t active() const override { return readers_; }

  void add(const uint8_t* observation, FeatureBatch& out) override {
    // Positions come in the order of a game or a search, so few cells differ from the last one.
    Reading& last = last_[observation[cells_]];
    const size_t size = last.observation.size();
    const CellChange* end =
        differences(last.observation.data(), observation, size, changes_.data());
    std::copy_n(observation, size, last.observation.data());
    move_rows(last.rows.data(), {changes_.data(), end}, last.rows.data());

    const uint32_t* rows = last.rows.data();
    Feature* next = out.features.extend(readers_);
    for (size_t reader = 0; reader < readers_; ++reader)
      next[reader] = {.row = rows[reader], .value = 1};
    out.close();
  }

  void encode(const CellBatch& successors, FeatureBatch& out) override {
    out.clear();
    add(successors.base.data(), out);
    const uint32_t* rows = last_[successors.base[cells_]].rows.data();
    uint32_t* moved = moved_rows_.data();
    successors.for_each_item([&](std::span<const CellChange> changes) {
      move_rows(rows, changes, moved);
      Feature* next = out.features.room(2 * readers_);
      for (size_t word = 0; word < words_; ++word) {
        uint64_t touched = 0;
        for (const CellChange change : changes)
          touched |= reader_bits_[change.cell * words_ + word];
        for (; touched != 0; touched &= touched - 1) {
          const size_t reader = 64 * word + std::countr_zero(touched);
          *next++ = {.row = rows[reader], .value = -1};
          *next++ = {.row = moved[reader], .value = 1};
        }
      }
      out.features.commit(next);
      out.close();
    });
  }

 private:
  static constexpr size_t kLanes = 32;
  static constexpr const char* kTooLarge =
      "the tuples have over 2^30 states in all: use fewer or shorter ones";

  struct Reading {
    std::vector<uint8_t> observation;
    std::vector<uint32_t> rows;
  };

  // Returns the number of rows that the tuple has.
  size_t add_reader(size_t reader, const View& view, const std::vector<int>& tuple,
                    const std::vector<int>& images) {
    size_t place_value = 1;
    for (const int cell : tuple) {
      if (cell < 0 || std::cmp_greater_equal(cell, cells_)) {
        reject("a tuple names cell " + std::to_string(cell) + ", but the cells are 0 to " +
               std::to_string(cells_ - 1));
      }
      const size_t image = images[cell];
      require(place_values_[image * padded_ + reader] == 0, "a tuple names a cell twice");
      place_values_[image * padded_ + reader] = static_cast<uint32_t>(place_value);
      reader_bits_[image * words_ + reader / 64] |= uint64_t{1} << (reader % 64);
      place_value *= view.states[cell];
      require(place_value <= kMaxInputs / 2, kTooLarge);
    }
    return place_value;
  }

  // Every reader's row after the changes. Unsigned arithmetic wraps, so a fall needs no sign.
  void move_rows(const uint32_t* from, std::span<const CellChange> changes, uint32_t* to) const {
    using Lanes = Eigen::Array<uint32_t, kLanes, 1>;
    for (size_t first = 0; first < padded_; first += kLanes) {
      Lanes rows = Lanes::Map(from + first);
      for (const CellChange change : changes) {
        const uint32_t rise = change.to - change.from;
        rows += rise * Lanes::Map(&place_values_[change.cell * padded_ + first]);
      }
      Lanes::Map(to + first) = rows;
    }
  }

  size_t cells_;
  size_t readers_;
  size_t padded_;
  size_t words_;
  size_t inputs_ = 0;
  std::vector<uint32_t> place_values_;  // [cell][reader]; 0 where the reader lacks the cell
  std::vector<uint64_t> reader_bits_;   // [cell][word]
  std::array<Reading, 2> last_;         // by side
  std::vector<CellChange> changes_;
  std::vector<uint32_t> moved_rows_;
};

}  // namespace

Tuples random_tuples(const View& view, size_t count, size_t length, uint64_t seed) {
  if (length > view.cells()) {
    reject("tuples of " + std::to_string(length) + " cells do not fit on a board of " +
           std::to_string(view.cells()));
  }
  constexpr size_t kStepsBeforeJump = 1000;  // the walk may be shut in a small part of the board
  Rng rng(seed, Stream::tuples);
  Tuples tuples(count);
  for (std::vector<int>& tuple : tuples) {
    int cell = static_cast<int>(rng.below(view.cells()));
    for (size_t step = 0; tuple.size() < length; ++step) {
      if (std::ranges::count(tuple, cell) == 0) tuple.push_back(cell);
      const std::vector<int>& around = view.neighbours[cell];
      const bool jump = around.empty() || step >= kStepsBeforeJump;
      cell = jump ? static_cast<int>(rng.below(view.cells())) : around[rng.below(around.size())];
    }
  }
  return tuples;
}

std::unique_ptr<Encoder> make_ntuples(const View& view, const Tuples& tuples, bool symmetric,
                                      bool per_side) {
  return std::make_unique<NTuples>(view, tuples, symmetric, per_side);
}

}  // namespace tdplay
