// Fits a model to given targets or choices, for any encoder.
#pragma once

#include <functional>
#include <numeric>
#include <optional>
#include <vector>

#include "learning/training_state.hpp"
#include "models/head.hpp"
#include "models/model.hpp"
#include "support/flush_to_zero.hpp"
#include "support/random.hpp"

namespace tdplay {

class Supervisor {
 public:
  // Adds the features of one row of the data as an item. Only learning may add a state to a table.
  using AddRow = std::function<void(size_t row, bool learning, FeatureBatch&)>;

  // Without a `head`, the outputs are the values of a task's actions.
  Supervisor(Model& model, std::optional<Head> head, AddRow add_row, size_t rows)
      : model_(model),
        head_(std::move(head)),
        add_row_(std::move(add_row)),
        rows_(rows),
        workspace_(model.workspace()) {}

  size_t values_per_row() const { return head_ ? head_->values() : model_.outputs(); }

  void predict(float* values);

  // One pass in random order. `actions` says which output each target is for, in a task. Returns
  // the mean squared error.
  double fit_values(std::span<const float> targets, std::span<const uint32_t> actions, float step,
                    Rng& rng);

  // One pass over decisions, whose rows are their successors. A move's logit is its raw output
  // times its sign, so only legal moves have any probability. Returns the mean cross-entropy.
  double fit_choices(std::span<const uint64_t> ends, std::span<const int8_t> signs,
                     std::span<const uint32_t> chosen, float step, Rng& rng);

 private:
  template <class Learn>
  void for_each_batch(size_t count, Rng& rng, Learn learn) {
    const FlushToZero flush;
    ++model_.edition;
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    rng.shuffle(std::span(order));
    const size_t batch = model_.batch_size();
    for (size_t first = 0; first < count; first += batch) {
      features_.clear_without_base();
      learn(std::span<const size_t>(order).subspan(first, std::min(batch, count - first)));
      if (batch > 1 || first % 256 == 0) poll_interrupt();
    }
  }

  Model& model_;
  std::optional<Head> head_;
  AddRow add_row_;
  size_t rows_;
  std::unique_ptr<Workspace> workspace_;
  FeatureBatch features_;
  std::vector<float> errors_;
};

}  // namespace tdplay
