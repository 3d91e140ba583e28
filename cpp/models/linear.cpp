// A weighted sum of the inputs, with no bias.

#include "models/model.hpp"
#include "models/row_sums.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

class Linear final : public Model {
 public:
  Linear(size_t inputs, size_t outputs, const Optimizer& optimizer)
      : Model(optimizer), inputs_(inputs), outputs_(outputs), table_(inputs * outputs, rule()) {}

  std::unique_ptr<Workspace> workspace() override;
  std::unique_ptr<Model> twin() const override { return make_linear(inputs_, outputs_, {}); }
  size_t inputs() const override { return inputs_; }
  size_t outputs() const override { return outputs_; }
  size_t batch_size() const override { return 1; }
  const float* plain_weights() const override {
    return outputs_ == 1 ? table_.weights.data() : nullptr;
  }

  std::vector<Tensor> tensors() const override {
    return {{"layer0.weight", &table_, 0, inputs_, outputs_, outputs_}};
  }

  void sum(std::span<const Feature> features, const float* start, float* out) const {
    float* weights = table_.weights.data();
    if (outputs_ == 1) {
      *out = *start + dot(features, weights);
      return;
    }
    // Each output's sum stays in a register.
    for (size_t output = 0, width = outputs_; output < width; ++output) {
      float total = start[output];
      for (const auto [row, value] : features)
        total += value * load_shared(weights[row * width + output]);
      out[output] = total;
    }
  }

  // Asking for all that an update needs lets the cache misses overlap.
  void expect_update(std::span<const Feature> features) const {
    constexpr size_t kMostInCache = 1 << 21;
    if (table_.weights.size() <= kMostInCache) return;
    for (int slot = 0; slot < slots_of(rule()); ++slot) {
      for (const Feature feature : features) prefetch(&table_.slots[slot][feature.row * outputs_]);
    }
  }

  void expect_row(uint32_t row) const {
    prefetch(&table_.weights[row * outputs_]);
    for (int slot = 0; slot < slots_of(rule()); ++slot)
      prefetch(&table_.slots[slot][row * outputs_]);
  }

  void reset(uint32_t row) {
    std::fill_n(&table_.weights[row * outputs_], outputs_, 0.0F);
    for (int slot = 0; slot < slots_of(rule()); ++slot) {
      std::fill_n(&table_.slots[slot][row * outputs_], outputs_, 0.0F);
    }
  }

  // `gradients` is given a function to call with each weight's index and gradient.
  template <class Gradients>
  void apply(float step, Gradients gradients, float importance = 1) {
    Optimizer optimizer = begin_update(step);
    optimizer.importance = importance;
    float* weights = table_.weights.data();
    float* firsts = table_.slots[0].data();
    float* seconds = table_.slots[1].data();
    with_rule(rule(), [=](auto rule) {
      gradients([=](size_t index, float gradient) {
        constexpr Rule kRule = decltype(rule)::value;
        float first = slots_of(kRule) > 0 ? load_shared(firsts[index]) : 0;
        float second = slots_of(kRule) > 1 ? load_shared(seconds[index]) : 0;
        // Another thread may have written one sum and not yet the other.
        if (kRule == Rule::coherence) second = std::max(second, std::abs(first));
        store_shared(weights[index], optimizer.updated<kRule>(load_shared(weights[index]), step,
                                                              gradient, first, second));
        if (slots_of(kRule) > 0) store_shared(firsts[index], first);
        if (slots_of(kRule) > 1) store_shared(seconds[index], second);
      });
    });
  }

 private:
  static float dot(std::span<const Feature> features, const float* weights) {
    using Four = Eigen::Array4f;
    const Feature* next = features.data();
    const auto weight = [&](size_t ahead) { return load_shared(weights[next[ahead].row]); };
    float total = 0;
    if (features.size() >= 4) {
      Four sums = Four::Zero();
      for (size_t left = features.size() / 4; left > 0; --left, next += 4) {
        sums += Four(next[0].value, next[1].value, next[2].value, next[3].value) *
                Four(weight(0), weight(1), weight(2), weight(3));
      }
      total = sums.sum();
    }
    for (; next != features.data() + features.size(); ++next) total += next->value * weight(0);
    return total;
  }

  size_t inputs_;
  size_t outputs_;
  Parameters table_;
};

class LinearWorkspace final : public Workspace {
 public:
  explicit LinearWorkspace(Linear& model)
      : model_(model),
        width_(model.outputs()),
        zeros_(width_),
        base_(width_),
        traces_{RowSums(1), RowSums(1)} {}

  const float* forward(const FeatureBatch& batch) override {
    for (const uint32_t row : batch.recycled) model_.reset(row);
    float* outputs = outputs_.reset(batch.items() * width_);
    model_.sum(batch.base(), zeros_.data(), base_.data());
    for (size_t item = 0; item < batch.items(); ++item) {
      model_.sum(batch.item(item), base_.data(), outputs + item * width_);
    }
    return outputs;
  }

  // The weights were read when the move was scored, so only an optimiser's slots are far.
  void expect(const FeatureBatch* later) override {
    if (slots_of(model_.rule()) > 0) later_ = later;
  }

  // A burst of fetches would stall, so those for the later batch are spread among the updates.
  [[gnu::flatten]] void update(const FeatureBatch& batch, const float* errors, float step,
                               const Crew&) override {
    const FeatureBatch* const later = std::exchange(later_, nullptr);
    if (!std::exchange(is_fetched_, later != nullptr)) model_.expect_update(batch.item(0));
    const auto ahead = later != nullptr ? later->item(0) : std::span<const Feature>();
    model_.apply(step, [&, errors, width = width_](auto apply) {
      const Feature* next = ahead.data();
      const Feature* const last = next + ahead.size();
      for (size_t item = 0; item < batch.items(); ++item) {
        for (size_t output = 0; output < width; ++output) {
          const float error = errors[item * width + output];
          if (error == 0 && width > 1) continue;  // an action that was not taken
          for (const auto [row, value] : batch.item(item)) {
            if (next != last) model_.expect_row(next++->row);
            apply(row * width + output, error * value);
          }
        }
      }
    });
  }

  void decay_trace(int side, float factor) override { traces_[side].scale(factor); }

  [[gnu::flatten]] void update_output(const FeatureBatch& batch, size_t output, float error,
                                      float step) override {
    update_weighted(batch, output, error, 1, step);
  }

  [[gnu::flatten]] void update_weighted(const FeatureBatch& batch, size_t output, float error,
                                        float importance, float step) override {
    if (importance == 0 && model_.rule() == Rule::average) return;  // its count may still be 0
    model_.expect_update(batch.item(0));
    model_.apply(
        step,
        [&batch, output, weighted = importance * error, width = width_](auto apply) {
          for (const auto [row, value] : batch.item(0))
            apply(row * width + output, weighted * value);
        },
        importance);
  }

  void add_to_trace(int side, const FeatureBatch& batch, size_t output, float scale,
                    bool replacing) override {
    float* const* trace = find_in_trace(side, batch, output);
    for (const Feature feature : batch.item(0)) {
      **trace = (replacing ? 0 : **trace) + scale * feature.value;
      ++trace;
    }
  }

  float trace_value(int side, const FeatureBatch& batch, size_t output) override {
    float* const* trace = find_in_trace(side, batch, output);
    float total = 0;
    for (const Feature feature : batch.item(0)) total += **trace++ * feature.value;
    return total;
  }

  [[gnu::flatten]] void follow_trace(int side, float error, float step) override {
    model_.apply(step, [&trace = traces_[side], error](auto apply) {
      const float* sums = trace.sum(0);
      for (size_t place = 0, end = trace.size(); place < end; ++place)
        apply(trace.row(place), error * sums[place]);
    });
  }

 private:
  // A trace has one entry for each weight that it reaches.
  float* const* find_in_trace(int side, const FeatureBatch& batch, size_t output) {
    const std::span<const Feature> features = batch.item(0);
    traces_[side].reserve(features.size());
    float** places = places_.reset(features.size());
    traces_[side].find_all(
        features,
        [&](Feature feature) { return static_cast<uint32_t>(feature.row * width_ + output); },
        places);
    return places;
  }

  Linear& model_;
  size_t width_;
  ZeroedArray<float> zeros_;
  ZeroedArray<float> base_;
  Scratch<float> outputs_;
  Scratch<float*> places_;
  std::array<RowSums, 2> traces_;
  const FeatureBatch* later_ = nullptr;
  bool is_fetched_ = false;
};

std::unique_ptr<Workspace> Linear::workspace() { return std::make_unique<LinearWorkspace>(*this); }

}  // namespace

std::unique_ptr<Model> make_linear(size_t inputs, size_t outputs, const Optimizer& optimizer) {
  require(outputs > 0 && inputs < UINT32_MAX / outputs, "a linear model has at most 2^32 weights");
  return std::make_unique<Linear>(inputs, outputs, optimizer);
}

}  // namespace tdplay
