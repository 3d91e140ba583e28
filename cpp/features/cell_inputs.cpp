// Inputs that each depend on one cell, such as one-hot cells.
#include <algorithm>

#include "features/encoder.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

class CellInputs final : public Encoder {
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
    counts_.resize(cells_ * states_);
    for (size_t cell = 0; cell < cells_; ++cell) {
      for (size_t state = 0; state < table[cell].size(); ++state) {
        const size_t entry = cell * states_ + state;
        for (const auto& [row, value] : table[cell][state]) {
          require(row < inputs, "the input table names an input that does not exist");
          features_[entry * slots_ + counts_[entry]++] = {.row = row, .value = value};
        }
      }
    }
  }

  std::unique_ptr<Encoder> copy() const override { return std::make_unique<CellInputs>(*this); }
  size_t inputs() const override { return inputs_; }
  size_t active() const override { return cells_; }

  void add(const uint8_t* observation, FeatureBatch& out) override {
    const uint32_t offset = observation[cells_] * side_stride_;
    Feature* next = out.features.room(cells_ * slots_);
    for (size_t cell = 0; cell < cells_; ++cell)
      next = write(cell, observation[cell], offset, 1, next);
    out.features.commit(next);
    out.close();
  }

  void encode(const CellBatch& successors, FeatureBatch& out) override {
    out.clear();
    add(successors.base.data(), out);
    const uint32_t offset = successors.base[cells_] * side_stride_;
    successors.for_each_item([&](std::span<const CellChange> changes) {
      Feature* next = out.features.room(2 * slots_ * changes.size());
      for (const CellChange change : changes) {
        next = write(change.cell, change.from, offset, -1, next);
        next = write(change.cell, change.to, offset, 1, next);
      }
      out.features.commit(next);
      out.close();
    });
  }

 private:
  // Writes every slot and keeps those in use, since a branch on the cell would be mispredicted.
  Feature* write(size_t cell, size_t state, uint32_t offset, float sign, Feature* out) const {
    const size_t entry = cell * states_ + state;
    const Feature* slots = &features_[entry * slots_];
    const auto put = [&](size_t slot) {
      out[slot] = {.row = slots[slot].row + offset, .value = sign * slots[slot].value};
    };
    put(0);
    if (slots_ > 1) {
      for (size_t slot = 1; slot < slots_; ++slot) put(slot);
    }
    return out + counts_[entry];
  }

  size_t cells_;
  size_t states_;
  size_t slots_ = 1;
  uint32_t side_stride_;
  size_t inputs_;
  std::vector<Feature> features_;  // [cell][state][slot]
  std::vector<uint32_t> counts_;   // [cell][state]
};

}  // namespace

std::unique_ptr<Encoder> make_cell_inputs(const View& view, const CellInputTable& table,
                                          size_t inputs, bool per_side) {
  return std::make_unique<CellInputs>(view, table, inputs, per_side);
}

}  // namespace tdplay
