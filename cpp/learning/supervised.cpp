#include "learning/supervised.hpp"

namespace tdplay {

void Supervisor::predict(float* values) {
  constexpr size_t kBatch = 192;
  for (size_t first = 0; first < rows_; first += kBatch) {
    const size_t count = std::min(kBatch, rows_ - first);
    features_.clear_without_base();
    for (size_t row = first; row < first + count; ++row) add_row_(row, false, features_);
    const float* raw = workspace_->forward(features_);
    for (size_t item = 0; item < count; ++item, raw += model_.outputs()) {
      if (head_ && head_->values() > 1)
        values = std::copy_n(head_->estimate(raw).data(), head_->values(), values);
      else if (head_)
        *values++ = head_->value(head_->estimate(raw));
      else
        values = std::copy_n(raw, model_.outputs(), values);
    }
    poll_interrupt();
  }
}

double Supervisor::fit_values(std::span<const float> targets, std::span<const uint32_t> actions,
                              float step, Rng& rng) {
  require(targets.size() == rows_ && (head_ || actions.size() == rows_),
          "expected one target for each row");
  const size_t width = model_.outputs();
  ErrorTally tally;
  for_each_batch(rows_, rng, [&](std::span<const size_t> rows) {
    for (const size_t row : rows) add_row_(row, true, features_);
    const float* raw = workspace_->forward(features_);
    errors_.assign(rows.size() * width, 0);
    for (float* errors = errors_.data(); const size_t row : rows) {
      if (head_) {
        tally.note(*raw, head_->errors(raw, head_->exactly(targets[row]).data(), errors));
      } else {
        require(actions[row] < width, "there is no such action");
        errors[actions[row]] = targets[row] - raw[actions[row]];
        tally.note(raw[actions[row]], errors[actions[row]]);
      }
      raw += width;
      errors += width;
    }
    workspace_->update_alone(features_, errors_.data(), step);
  });
  return tally.squares / static_cast<double>(std::max<size_t>(1, rows_));
}

double Supervisor::fit_choices(std::span<const uint64_t> ends, std::span<const int8_t> signs,
                               std::span<const uint32_t> chosen, float step, Rng& rng) {
  require(model_.outputs() == 1 && signs.size() == rows_ && chosen.size() == ends.size() &&
              std::ranges::is_sorted(ends) && (ends.empty() || ends.back() == rows_),
          "the decisions do not fit the rows, or the model has several outputs");
  const auto first_of = [&](size_t decision) { return decision == 0 ? 0 : ends[decision - 1]; };
  ErrorTally tally;
  double loss = 0;
  for_each_batch(ends.size(), rng, [&](std::span<const size_t> decisions) {
    for (const size_t decision : decisions) {
      require(chosen[decision] < ends[decision] - first_of(decision), "a chosen move is not legal");
      for (size_t row = first_of(decision); row < ends[decision]; ++row)
        add_row_(row, true, features_);
    }
    const float* raw = workspace_->forward(features_);
    errors_.assign(raw, raw + features_.items());
    for (float* errors = errors_.data(); const size_t decision : decisions) {
      const auto moves = static_cast<Eigen::Index>(ends[decision] - first_of(decision));
      const auto sides =
          Eigen::Array<int8_t, Eigen::Dynamic, 1>::Map(&signs[first_of(decision)], moves)
              .cast<float>();
      auto slopes = Eigen::ArrayXf::Map(std::exchange(errors, errors + moves), moves);
      tally.note(slopes.sum(), 0);
      slopes *= sides;
      slopes = (slopes - slopes.maxCoeff()).exp();
      slopes /= -slopes.sum();
      loss -= std::log(std::max(-slopes[chosen[decision]], 1e-30F));
      slopes[chosen[decision]] += 1;
      slopes *= sides;
    }
    workspace_->update_alone(features_, errors_.data(), step);
  });
  return loss / static_cast<double>(std::max<size_t>(1, ends.size()));
}

}  // namespace tdplay
