// Inputs that each depend on one cell, such as one-hot cells.
#include <algorithm>

#include "features/sinks.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

class CellInputs final : public SinkEncoder<CellInputs> {
 public:
  CellInputs(const View& view, const CellInputTable& table, size_t inputs, bool per_side)
      : cells_(view.cells()),
        states_(std::ranges::max(view.states)),
        side_stride_(per_side ? static_cast<uint32_t>(inputs) : 0),
        inputs_(inputs + side_stride_) {
    require(inputs > 0 && inputs_ <= kMaxInputs, "the number of inputs is out of range");
    require(std::ranges::equal(table, view.states, {}, std::ranges::ssize),
            "the input table does not match the cells");
    for (const auto& cell : table) {
      for (const auto& state : cell) slots_ = std::max(slots_, state.size());
    }
    features_.resize(cells_ * states_ * slots_);

    for (size_t cell = 0; cell < cells_; ++cell) {
      for (size_t state = 0; state < table[cell].size(); ++state) {
        Feature* slot = &features_[(cell * states_ + state) * slots_];
        for (const auto& [row, value] : table[cell][state]) {
          require(row < inputs, "the input table names an input that does not exist");
          *slot++ = {.row = row, .value = value};
        }
      }
    }
  }

  size_t inputs() const override { return inputs_; }
  size_t active() const override { return cells_; }
  bool per_side() const override { return side_stride_ > 0; }

  template <class Sink>
  void write(const uint8_t* observation, Sink& sink) const {
    sink.open(cells_ * slots_);
    const uint32_t offset = observation[cells_] * side_stride_;
    for (size_t cell = 0, end = cells_; cell < end; ++cell)
      write_cell(cell, observation[cell], offset, 1, sink);
    sink.close();
  }

  template <class Sink>
  void write_successors(const CellBatch& successors, Sink& sink) const {
    write(successors.base.data(), sink);
    const uint32_t offset = successors.base[cells_] * side_stride_;
    successors.for_each_item([&](std::span<const CellChange> changes) {
      sink.open(2 * slots_ * changes.size());
      for (const CellChange change : changes) {
        write_cell(change.cell, change.from, offset, -1, sink);
        write_cell(change.cell, change.to, offset, 1, sink);
      }
      sink.close();
    });
  }

 private:
  // Goes through every slot, used or not, since a branch on the cell would be mispredicted.
  template <class Sink>
  void write_cell(size_t cell, size_t state, uint32_t offset, float sign, Sink& sink) const {
    const Feature* slot = &features_[(cell * states_ + state) * slots_];
    const Feature* end = slot + slots_;
    do {
      sink.add_unless_zero(slot->row + offset, sign * slot->value);
    } while (++slot != end);
  }

  size_t cells_;
  size_t states_;
  size_t slots_ = 1;
  uint32_t side_stride_;
  size_t inputs_;
  std::vector<Feature> features_;  // [cell][state][slot]; spare slots are zero
};

}  // namespace

std::unique_ptr<Encoder> make_cell_inputs(const View& view, const CellInputTable& table,
                                          size_t inputs, bool per_side) {
  return std::make_unique<CellInputs>(view, table, inputs, per_side);
}

}  // namespace tdplay
