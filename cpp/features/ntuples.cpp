// N-tuples: the states of a few cells together select one row of weights.
// Each symmetric image of a tuple is a further reader of the same rows.

#include <algorithm>
#include <array>
#include <bit>

#include "features/sinks.hpp"
#include "features/tuple_numbering.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace tdplay {
namespace {

class NTuples final : public SinkEncoder<NTuples> {
 public:
  NTuples(const View& view, const Tuples& tuples, bool symmetric, bool per_side)
      : per_side_(per_side && view.sides == 2),
        cells_(view.cells()),
        readers_(tuples.size() * (symmetric ? view.symmetries.size() : 1)),
        padded_(round_up(readers_, kLanes)),

        states_(std::ranges::max(view.states)),
        offsets_(cells_ * states_ * padded_),

        changes_(view.observation_size()),
        effects_(kEffects) {
    require(!tuples.empty(), "there must be at least one tuple");
    std::vector<uint32_t> first_rows(padded_);
    size_t reader = 0;
    for (const std::vector<int>& tuple : tuples) {
      const TupleNumbering numbering = number_states(view, tuple);
      for (size_t symmetry = 0; symmetry < readers_ / tuples.size(); ++symmetry, ++reader) {
        first_rows[reader] = static_cast<uint32_t>(inputs_);
        for (const auto [cell, state, offset] : numbering.offsets) {
          offsets_[(view.symmetries[symmetry][cell] * states_ + state) * padded_ + reader] = offset;
        }
      }
      inputs_ += numbering.rows;
      require(inputs_ <= kMaxInputs / 2, kTuplesTooLarge);
    }
    require(!per_side || inputs_ * view.sides <= kMaxInputs, kTuplesTooLarge);
    for (int side = 0; side < view.sides; ++side) {
      last_.push_back({std::vector<uint8_t>(view.observation_size()), first_rows});
      last_.back().observation[cells_] = static_cast<uint8_t>(side);
      for (uint32_t& row : first_rows) row += per_side ? static_cast<uint32_t>(inputs_) : 0;
    }
    if (per_side) inputs_ *= view.sides;
  }

  size_t inputs() const override { return inputs_; }
  size_t active() const override { return readers_; }
  bool per_side() const override { return per_side_; }

  template <class Sink>
  void write(const uint8_t* observation, Sink& sink) {
    write_rows(read(observation), sink);
  }

  template <class Sink>
  void write_successors(const CellBatch& successors, Sink& sink) {
    const uint32_t* rows = read(successors.base.data());
    if (states_ > kMostStatesInEffects) return write_whole(rows, successors, sink);
    // Asking for every weight first lets their cache misses overlap.
    if (inputs_ > kMostRowsInCache) {
      for (const uint32_t row : std::span(rows, readers_)) sink.expect(row);
      successors.for_each_item([&](std::span<const CellChange> changes) {
        for (const auto [reader, rise] : effect_of(changes)) sink.expect(rows[reader] + rise);
      });
    }
    write_rows(rows, sink);
    successors.for_each_item([&](std::span<const CellChange> changes) {
      const std::vector<Shift>& shifts = effect_of(changes);
      sink.open(2 * shifts.size());
      for (const auto [reader, rise] : shifts) sink.replace(rows[reader], rows[reader] + rise);
      sink.close();
    });
  }

 private:
  static constexpr size_t kLanes = 32;
  static constexpr uint32_t kEffects = 4096;
  static constexpr size_t kMostRowsInCache = 1 << 21;
  static constexpr size_t kMostStatesInEffects = 8;

  struct Reading {
    std::vector<uint8_t> observation;
    std::vector<uint32_t> rows;
  };

  struct Shift {
    uint32_t reader;
    uint32_t rise;
  };
  struct Effect {
    std::vector<CellChange> changes;
    std::vector<Shift> shifts;
  };

  // Each reader's row. Positions come in the order of a game or a search, so few cells differ from
  // the last one.
  const uint32_t* read(const uint8_t* observation) {
    Reading& last = last_[observation[cells_]];
    const size_t size = last.observation.size();
    const CellChange* end =
        differences(last.observation.data(), observation, size, changes_.data());
    std::copy_n(observation, size, last.observation.data());
    move_rows({changes_.data(), end}, last.rows.data());
    return last.rows.data();
  }

  template <class Sink>
  void write_rows(const uint32_t* rows, Sink& sink) const {
    sink.open(readers_);
    for (const uint32_t row : std::span(rows, readers_)) sink.add(row, 1);
    sink.close();
  }

  // Where cells have many states, the same changes seldom come twice. The base stays empty.
  template <class Sink>
  void write_whole(const uint32_t* base, const CellBatch& successors, Sink& sink) {
    rises_.resize(successors.ends.size() * padded_);
    uint32_t* rows = rises_.data();
    successors.for_each_item([&](std::span<const CellChange> changes) {
      std::copy_n(base, padded_, rows);
      move_rows(changes, rows);
      for (const uint32_t row : std::span(rows, readers_)) sink.expect(row);
      rows += padded_;
    });
    sink.open(0);
    sink.close();
    for (const uint32_t* item = rises_.data(); item != rows; item += padded_)
      write_rows(item, sink);
  }

  // The same changes shift the same readers by the same amounts in any position, and a game has few
  // kinds of move, so the answers are kept.
  const std::vector<Shift>& effect_of(std::span<const CellChange> changes) {
    uint32_t hash = 0;
    for (const CellChange change : changes)
      hash = (hash + std::bit_cast<uint32_t>(change)) * 0x9e3779b1;
    const size_t place = hash / (UINT32_MAX / kEffects + 1);
    Effect& effect = effects_[place];
    if (!std::ranges::equal(effect.changes, changes)) [[unlikely]] {
      std::swap(effect, effects_[place ^ 1]);
      if (!std::ranges::equal(effect.changes, changes)) work_out(changes, effect);
    }
    return effect.shifts;
  }

  [[gnu::noinline]] void work_out(std::span<const CellChange> changes, Effect& effect) {
    rises_.assign(padded_, 0);
    move_rows(changes, rises_.data());
    effect.changes.assign(changes.begin(), changes.end());
    effect.shifts.resize(readers_);
    size_t count = 0;
    for (uint32_t reader = 0; reader < readers_; ++reader) {
      effect.shifts[count] = {.reader = reader, .rise = rises_[reader]};
      count += rises_[reader] != 0 ? 1 : 0;
    }
    effect.shifts.resize(count);
  }

  // Every reader's row after the changes. Unsigned arithmetic wraps, so a fall needs no sign.
  void move_rows(std::span<const CellChange> changes, uint32_t* rows) const {
    for (size_t first = 0, end = padded_; first < end; first += kLanes) {
      std::array<uint32_t, kLanes> lanes{};
      std::copy_n(rows + first, kLanes, lanes.begin());
      for (const CellChange change : changes) {
        const uint32_t* from = &offsets_[(change.cell * states_ + change.from) * padded_ + first];
        const uint32_t* to = &offsets_[(change.cell * states_ + change.to) * padded_ + first];
        for (size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += to[lane] - from[lane];
      }
      std::ranges::copy(lanes, rows + first);
    }
  }

  bool per_side_;
  size_t cells_;
  size_t readers_;
  size_t padded_;

  size_t inputs_ = 0;
  size_t states_;
  std::vector<uint32_t> offsets_;  // [cell][state][reader]; 0 where the reader lacks the cell

  std::vector<Reading> last_;  // by side
  std::vector<CellChange> changes_;
  std::vector<Effect> effects_;
  std::vector<uint32_t> rises_;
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
