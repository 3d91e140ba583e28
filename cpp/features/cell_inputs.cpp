// Inputs that each depend on one cell, such as one-hot cells.
#include <algorithm>
#include <map>
#include <memory>

#include "features/sinks.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

// Where a change of one cell is listed. A `from` of one past the last state stands for no inputs.
struct Places {
  size_t cells;
  size_t states;
  size_t of(size_t cell, size_t from, size_t to) const {
    return (from * cells + cell) * states + to;
  }
};

class CellInputs final : public SinkEncoder<CellInputs> {
 public:
  CellInputs(const View& view, const CellInputTable& table, size_t inputs, bool per_side)
      : places_{.cells = view.cells(),
                .states = static_cast<size_t>(std::ranges::max(view.states))},
        side_stride_(per_side ? static_cast<uint32_t>(inputs) : 0),
        inputs_(inputs + side_stride_ * (view.sides - 1)) {
    require(inputs > 0 && inputs_ <= kMaxInputs, "the number of inputs is out of range");
    require(std::ranges::equal(table, view.states, {}, std::ranges::ssize),
            "the input table does not match the cells");
    const auto [cells, states] = places_;
    require(cells * states * states <= size_t{1} << 22, "the cells have too many states");
    const auto tables = std::make_shared<Tables>();
    auto& [entries, features] = *tables;
    entries.resize(cells * (states + 1) * states);
    for (size_t cell = 0; cell < cells; ++cell) {
      for (size_t to = 0; to < table[cell].size(); ++to) {
        for (const auto& input : table[cell][to])
          require(input.first < inputs, "the input table names an input that does not exist");
        entries[places_.of(cell, states, to)] = difference({}, table[cell][to], features);
        for (size_t from = 0; from < table[cell].size(); ++from) {
          entries[places_.of(cell, from, to)] =
              difference(table[cell][from], table[cell][to], features);
        }
      }
    }
    entries_ = {tables, entries.data()};
    features_ = features.data();
  }

  size_t inputs() const override { return inputs_; }
  size_t active() const override { return places_.cells; }
  bool per_side() const override { return inputs_ == 2 * size_t{side_stride_}; }

  template <class Sink>
  void write(const uint8_t* observation, Sink& sink) const {
    const auto [cells, none] = places_;
    const auto write_change = change_writer(observation, sink);
    sink.open(cells * most_features_);
    for (size_t cell = 0; cell < cells; ++cell) write_change(cell, none, observation[cell]);
    sink.close();
  }

  template <class Sink>
  void write_successors(const CellBatch& successors, Sink& sink) const {
    write(successors.base.data(), sink);
    const auto write_change = change_writer(successors.base.data(), sink);
    successors.for_each_item([&](std::span<const CellChange> changes) {
      sink.open(most_features_ * changes.size());
      for (const CellChange change : changes) write_change(change.cell, change.from, change.to);
      sink.close();
    });
  }

 private:
  using Inputs = std::vector<std::pair<uint32_t, float>>;

  struct Tables {
    std::vector<FeatureRun> entries;  // [from][cell][to]
    std::vector<Feature> features;
  };

  // Inputs that two states share cancel, so one more checker on a point is one row.
  FeatureRun difference(const Inputs& from, const Inputs& to, std::vector<Feature>& features) {
    std::map<uint32_t, float> rises;
    for (const auto& [row, value] : from) rises[row] -= value;
    for (const auto& [row, value] : to) rises[row] += value;
    std::erase_if(rises, [](const auto& rise) { return rise.second == 0; });
    FeatureRun entry{.held = {}, .count = 0, .rest = static_cast<uint32_t>(features.size())};
    for (const auto& [row, value] : rises) {
      (entry.count < FeatureRun::kHeld ? entry.held[entry.count] : features.emplace_back()) = {
          row, value};
      ++entry.count;
    }
    most_features_ = std::max(most_features_, rises.size());
    return entry;
  }

  // It holds copies, since members would be read again after each write to the sink.
  template <class Sink>
  auto change_writer(const uint8_t* observation, Sink& sink) const {
    const uint32_t offset = observation[places_.cells] * side_stride_;
    return [&sink, offset, places = places_, entries = entries_.get(), rest = features_](
               size_t cell, size_t from, size_t to) {
      sink.add_run(entries[places.of(cell, from, to)], rest, offset);
    };
  }

  Places places_;
  size_t most_features_ = FeatureRun::kWritten;
  uint32_t side_stride_;
  size_t inputs_;
  std::shared_ptr<const FeatureRun> entries_;  // keeps the tables, which every copy shares
  const Feature* features_ = nullptr;
};

}  // namespace

std::unique_ptr<Encoder> make_cell_inputs(const View& view, const CellInputTable& table,
                                          size_t inputs, bool per_side) {
  return std::make_unique<CellInputs>(view, table, inputs, per_side);
}

}  // namespace tdplay
