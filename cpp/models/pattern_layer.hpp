// The layer of local patterns that makes an MLP a pattern network.
//
// A cell's channels are the rectified sum of one embedding for each of its patterns and one for its
// place. Each is multiplied by a gain for that place, and their sums over the board are further
// inputs to the MLP. A move changes the patterns of only a few cells, so only those are worked out
// again.
#pragma once

#include <algorithm>

#include "features/local_patterns.hpp"
#include "models/kernels.hpp"
#include "models/mlp.hpp"
#include "models/row_sums.hpp"

namespace tdplay {

// An instance serves one thread.
class PatternLayer {
 public:
  explicit PatternLayer(const Mlp& net)
      : net_(net),
        board_(*net.shape.patterns),
        cells_(board_.cells()),
        channels_(net.shape.channels),
        places_(static_cast<uint32_t>(board_.sides * cells_)),
        embeddings_(net.embeddings.weights.data()),
        scale_(net.pooling_scale()),
        numbers_(board_.on_empty_board),
        changed_(numbers_),
        is_changed_(cells_),
        changed_cells_(cells_ + 1),
        pooled_(channels_) {}

  // The batch, with the pooled channels added to its base and to each item.
  const FeatureBatch& forward(const FeatureBatch& batch) {
    extended_.clear();
    lookups_.clear();
    values_.clear();
    if (batch.base().empty()) {
      extended_.close();
      for (size_t item = 0; item < batch.items(); ++item) add_position(batch.item(item));
      return extended_;
    }
    add_position(batch.base());
    changed_ = numbers_;
    for (size_t item = 0; item < batch.items(); ++item) add_move(batch.item(item));
    return extended_;
  }

  const FeatureBatch& extended() const { return extended_; }

  // Adds to the embeddings' gradient, from the errors of the MLP's first layer. The last batch must
  // have had no base.
  [[gnu::flatten]] void backward(size_t items, const float* errors, RowSums& gradient) {
    const size_t width = net_.hidden[0].sums_width;
    const size_t terms = cells_ * kTerms;
    for (size_t item = 0; item < items; ++item, errors += width) {
      const Feature* inputs = extended_.item(item).last(channels_).data();
      for (size_t channel = 0; channel < channels_; ++channel) {
        const float* weights = &net_.rows.weights[inputs[channel].row * width];
        pooled_[channel] = scale_ * kernels::dot(weights, errors, width);
      }
      gradient.reserve(terms);
      gradient.find_all(std::span(&lookups_[item * terms], terms), std::identity(),
                        sums_.reset(terms));
      for_each_piece([&]<class Piece>(size_t first, const Piece&) {
        const Piece error = Piece::Map(&pooled_[first]);
        const float* values = &values_[item * cells_ * channels_ + first];
        const uint32_t* rows = &lookups_[item * terms];
        for (float** sums = sums_.begin(); sums != sums_.end();
             values += channels_, rows += kTerms) {
          const Piece value = Piece::Map(values);
          const Piece passed =
              kernels::where_positive(value, error * embedding<Piece>(rows[kGain], first));
          for (size_t term = 0; term < kGain; ++term) Piece::Map(*sums++ + first) += passed;
          Piece::Map(*sums++ + first) += error * value;
        }
      });
    }
  }

 private:
  using Numbers = LocalPatterns::Numbers;
  static constexpr size_t kKinds = LocalPatterns::kKinds;
  // A cell looks up a row for each kind of pattern, and then these.
  static constexpr size_t kPlace = kKinds, kGain = kKinds + 1, kTerms = kKinds + 2;

  template <class Visit>
  void for_each_piece(Visit visit) const {
    size_t first = 0;
    for (; first + 2 * kernels::kBlock <= channels_; first += 2 * kernels::kBlock)
      visit(first, kernels::Floats<2 * kernels::kBlock>());
    if (first < channels_) visit(first, kernels::Block());
  }

  // Eigen 3.4 has no wide vectors of integers. Compilers vectorise this unless they unroll it
  // first.
  static Numbers moved(const Numbers& numbers, int rise, const Numbers& digits) {
    Numbers sum;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < sum.of_kind.size(); ++lane)
      sum.of_kind[lane] = numbers.of_kind[lane] + rise * digits.of_kind[lane];
    return sum;
  }

  // Visits each cell of the board that these inputs change, with the rise in its state.
  template <class Visit>
  void for_each_change(std::span<const Feature> features, Visit visit) const {
    const LocalPatterns::Input* inputs = board_.inputs.data();
    for (size_t at = 0; at < features.size();) {
      const uint32_t cell = inputs[features[at].row].cell;
      int rise = 0;
      for (; at < features.size() && inputs[features[at].row].cell == cell; ++at)
        rise += static_cast<int>(features[at].value) * inputs[features[at].row].rise;
      if (cell < cells_) visit(board_.reach[cell], rise);
    }
  }

  // Writes the rows of a cell's embeddings.
  uint32_t* look_up(uint32_t cell, const Numbers& numbers, uint32_t* out) const {
    const uint32_t* rows = board_.row_of_number.data();
    for (size_t kind = 0; kind < kKinds; ++kind) out[kind] = rows[numbers.of_kind[kind]];
    out[kPlace] = first_place_ + cell;
    out[kGain] = first_place_ + places_ + cell;
    return out + kTerms;
  }

  template <class Piece>
  auto embedding(uint32_t row, size_t first) const {
    return Piece::Map(embeddings_ + row * channels_ + first);
  }

  template <class Piece>
  Piece channels_of(const uint32_t* rows, size_t first) const {
    const auto term = [&](size_t index) { return embedding<Piece>(rows[index], first); };
    static_assert(kGain == 6);
    return ((term(0) + term(1)) + (term(2) + term(3)) + (term(4) + term(5))).max(0.0F);
  }

  [[gnu::flatten]] void add_position(std::span<const Feature> features) {
    side_ = features.empty() ? 0 : board_.inputs[features[0].row].side;
    first_place_ = static_cast<uint32_t>(board_.rows + side_ * cells_);
    numbers_ = board_.on_empty_board;
    for_each_change(features, [numbers = numbers_.data()](const auto& reach, int rise) {
      for (const Numbers* digits = reach.digits.data(); const uint32_t cell : reach.cells)
        numbers[cell] = moved(numbers[cell], rise, *digits++);
    });
    uint32_t* const rows = lookups_.extend(cells_ * kTerms);
    for (uint32_t cell = 0; cell < cells_; ++cell)
      look_up(cell, numbers_[cell], rows + cell * kTerms);

    float* const values = values_.extend(cells_ * channels_);
    for_each_piece([&]<class Piece>(size_t first, const Piece&) {
      Piece sum = Piece::Zero();
      for (size_t cell = 0; cell < cells_; ++cell) {
        const auto channels = channels_of<Piece>(rows + cell * kTerms, first);
        Piece::Map(values + cell * channels_ + first) = channels;
        sum += channels * embedding<Piece>(rows[cell * kTerms + kGain], first);
      }
      Piece::Map(&pooled_[first]) = sum;
    });
    close_item(features);
  }

  [[gnu::flatten]] void add_move(std::span<const Feature> features) {
    uint32_t* const rows = lookups_.room(cells_ * kTerms);
    const uint32_t* const end = look_up_changes(features, rows);
    for_each_piece([&]<class Piece>(size_t first, const Piece&) {
      Piece sum = Piece::Zero();
      for (const uint32_t* cell = rows; cell != end; cell += kTerms) {
        const float* before = &values_[(cell[kPlace] - first_place_) * channels_ + first];
        sum += (channels_of<Piece>(cell, first) - Piece::Map(before)) *
               embedding<Piece>(cell[kGain], first);
      }
      Piece::Map(&pooled_[first]) = sum;
    });
    close_item(features);
  }

  // Looks up each cell that has a pattern which the move changes.
  uint32_t* look_up_changes(std::span<const Feature> features, uint32_t* out) {
    const Numbers* const numbers = numbers_.data();
    if (features.size() == 1) {
      for_each_change(features, [&](const auto& reach, int rise) {
        for (const Numbers* digits = reach.digits.data(); const uint32_t cell : reach.cells)
          out = look_up(cell, moved(numbers[cell], rise, *digits++), out);
      });
      return out;
    }
    Numbers* const changed = changed_.data();
    uint32_t* const is_changed = is_changed_.data();
    uint32_t* end = changed_cells_.data();
    for_each_change(features, [&](const auto& reach, int rise) {
      for (const Numbers* digits = reach.digits.data(); const uint32_t cell : reach.cells) {
        changed[cell] = moved(changed[cell], rise, *digits++);
        *end = cell;
        end += 1 - std::exchange(is_changed[cell], 1);
      }
    });
    for (const uint32_t cell : std::span(changed_cells_.data(), end)) {
      out = look_up(cell, changed[cell], out);
      changed[cell] = numbers[cell];
      is_changed[cell] = 0;
    }
    return out;
  }

  void close_item(std::span<const Feature> features) {
    extended_.features.append(features);
    Feature* out = extended_.features.extend(channels_);
    const auto first_row = static_cast<uint32_t>(net_.shape.inputs + side_ * channels_);
    for (uint32_t channel = 0; channel < channels_; ++channel)
      out[channel] = {.row = first_row + channel, .value = scale_ * pooled_[channel]};
    extended_.close();
  }

  const Mlp& net_;
  const LocalPatterns& board_;
  size_t cells_;
  size_t channels_;
  uint32_t places_;
  const float* embeddings_;
  float scale_;

  // Of the last whole position.
  size_t side_ = 0;
  uint32_t first_place_ = 0;
  std::vector<Numbers> numbers_;

  // Between moves, these equal `numbers_` and are all zero.
  std::vector<Numbers> changed_;
  std::vector<uint32_t> is_changed_;
  std::vector<uint32_t> changed_cells_;

  Scratch<uint32_t> lookups_;  // [position][cell][term]
  Scratch<float> values_;      // [position][cell][channel]
  ZeroedArray<float> pooled_;  // one item's sums, or their errors
  Scratch<float*> sums_;
  FeatureBatch extended_;
};

}  // namespace tdplay
