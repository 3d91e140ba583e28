// A weighted sum of the inputs, with no bias. Threads share the weights through relaxed atomics,
// which cost what plain loads and stores do: two may lose one update, but that is not a data race.
#include <atomic>

#include "models/model.hpp"
#include "models/row_sums.hpp"

namespace tdplay {
namespace {

float load(float& shared) { return std::atomic_ref(shared).load(std::memory_order_relaxed); }
void store(float& shared, float value) {
  std::atomic_ref(shared).store(value, std::memory_order_relaxed);
}

class Linear final : public Model {
 public:
  Linear(size_t inputs, size_t outputs, const Optimizer& optimizer)
      : Model(optimizer), inputs_(inputs), outputs_(outputs), table_(inputs * outputs, rule()) {}

  std::unique_ptr<Workspace> workspace() override;
  size_t inputs() const override { return inputs_; }
  size_t outputs() const override { return outputs_; }
  size_t batch_size() const override { return 1; }
  bool lock_free() const override { return true; }
  std::vector<Tensor> tensors() const override {
    return {{"layer0.weight", &table_, 0, inputs_, outputs_, outputs_}};
  }

  void sum(std::span<const Feature> features, const float* start, float* out) const {
    float* weights = table_.weights.data();
    if (outputs_ == 1) {
      *out = *start + dot(features, weights);
      return;
    }
    std::copy_n(start, outputs_, out);
    for (const auto [row, value] : features) {
      for (size_t output = 0; output < outputs_; ++output) {
        out[output] += value * load(weights[row * outputs_ + output]);
      }
    }
  }

  void reset(uint32_t row) {
    std::fill_n(&table_.weights[row * outputs_], outputs_, 0.0F);
    for (int slot = 0; slot < slots_of(rule()); ++slot) {
      std::fill_n(&table_.slots[slot][row * outputs_], outputs_, 0.0F);
    }
  }

  // `gradients` is given a function to call with each weight's index and gradient.
  template <class Gradients>
  void apply(float step, Gradients gradients) {
    const Optimizer optimizer = begin_update(step);
    float* weights = table_.weights.data();
    float* firsts = table_.slots[0].data();
    float* seconds = table_.slots[1].data();
    with_rule(rule(), [=](auto rule) {
      gradients([=](size_t index, float gradient) {
        constexpr Rule kRule = decltype(rule)::value;
        float first = slots_of(kRule) > 0 ? load(firsts[index]) : 0;
        float second = slots_of(kRule) > 1 ? load(seconds[index]) : 0;
        const float change = optimizer.change<kRule>(step, gradient, first, second);
        store(weights[index], load(weights[index]) + change);
        if (slots_of(kRule) > 0) store(firsts[index], first);
        if (slots_of(kRule) > 1) store(seconds[index], second);
      });
    });
  }

 private:
  static float dot(std::span<const Feature> features, float* weights) {
    float even = 0;
    float odd = 0;
    const Feature* next = features.data();
    for (size_t pairs = features.size() / 2; pairs > 0; --pairs, next += 2) {
      even += next[0].value * load(weights[next[0].row]);
      odd += next[1].value * load(weights[next[1].row]);
    }
    if (features.size() % 2 == 1) even += next->value * load(weights[next->row]);
    return even + odd;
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
        traces_{RowSums(width_), RowSums(width_)} {}

  const float* forward(const FeatureBatch& batch) override {
    for (const uint32_t row : batch.recycled) model_.reset(row);
    float* outputs = outputs_.reset(batch.items() * width_);
    model_.sum(batch.base(), zeros_.data(), base_.data());
    for (size_t item = 0; item < batch.items(); ++item) {
      model_.sum(batch.item(item), base_.data(), outputs + item * width_);
    }
    return outputs;
  }

  void update(const FeatureBatch& batch, const float* errors, float step, const Crew&) override {
    model_.apply(step, [&batch, errors, width = width_](auto apply) {
      for (size_t item = 0; item < batch.items(); ++item) {
        for (size_t output = 0; output < width; ++output) {
          const float error = errors[item * width + output];
          for (const auto [row, value] : batch.item(item))
            apply(row * width + output, error * value);
        }
      }
    });
  }

  void decay_trace(int side, float factor) override { traces_[side].scale(factor); }

  void add_to_trace(int side, const FeatureBatch& batch, const float* scales) override {
    traces_[side].reserve(batch.item(0).size());
    for (const auto [row, value] : batch.item(0)) {
      float* trace = traces_[side].at(row);
      for (size_t output = 0; output < width_; ++output) trace[output] += value * scales[output];
    }
  }

  void follow_trace(int side, float error, float step) override {
    model_.apply(step, [&trace = traces_[side], error, width = width_](auto apply) {
      for (size_t output = 0; output < width; ++output) {
        for (size_t place = 0; place < trace.size(); ++place) {
          apply(trace.row(place) * width + output, error * trace.sum(place)[output]);
        }
      }
    });
  }

 private:
  Linear& model_;
  size_t width_;
  ZeroedArray<float> zeros_;
  ZeroedArray<float> base_;
  Scratch<float> outputs_;
  std::array<RowSums, 2> traces_;
};

std::unique_ptr<Workspace> Linear::workspace() { return std::make_unique<LinearWorkspace>(*this); }

}  // namespace

std::unique_ptr<Model> make_linear(size_t inputs, size_t outputs, const Optimizer& optimizer) {
  return std::make_unique<Linear>(inputs, outputs, optimizer);
}

}  // namespace tdplay
