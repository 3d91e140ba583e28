// A function from features to a few raw outputs, and the ways it is changed.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "features/batch.hpp"
#include "models/optimizer.hpp"
#include "support/team.hpp"

namespace tdplay {

// Weights, with what the optimiser keeps for each.
struct Parameters {
  Parameters() = default;
  Parameters(size_t size, Rule rule) : weights(size) {
    for (int slot = 0; slot < slots_of(rule); ++slot) slots[slot] = ZeroedArray<float>(size);
  }

  ZeroedArray<float> weights;
  std::array<ZeroedArray<float>, 2> slots;
};

// A named matrix inside some parameters.
struct Tensor {
  std::string name;
  const Parameters* parameters;
  size_t offset;
  size_t rows;
  size_t columns;
  size_t stride;
};

class Workspace;

// The threads that share one minibatch.
struct Crew {
  std::span<Workspace* const> members;
  size_t me = 0;
  Barrier* barrier = nullptr;  // needed by two or more
};

// One thread's way into a model. Each call after `forward` refers to the batch given to it.
class Workspace {
 public:
  virtual ~Workspace() = default;

  // The outputs, item by item.
  virtual const float* forward(const FeatureBatch& batch) = 0;

  // One optimiser step along the sum of each output's gradient times its error. The batch has no
  // base. Every member of the crew calls this with its own share.
  virtual void update(const FeatureBatch& batch, const float* errors, float step,
                      const Crew& crew) = 0;

  void update_alone(const FeatureBatch& batch, const float* errors, float step) {
    Workspace* const self = this;
    update(batch, errors, step, {.members = {&self, 1}});
  }

  // Names the batch that will be learnt after the next update, which may fetch its weights early.
  virtual void expect(const FeatureBatch* /*later*/) {}

  // The same for one output of one item.
  virtual void update_output(const FeatureBatch& batch, size_t output, float error, float step) = 0;
  // The same for a sample with an importance weight.
  virtual void update_weighted(const FeatureBatch& batch, size_t output, float error,
                               float importance, float step) {
    update_output(batch, output, importance * error, step);
  }

  // An eligibility trace is a decaying sum of gradients. There is one for each side.
  virtual void decay_trace(int side, float factor) = 0;
  // Replacing traces, and the trace's product with a gradient, are for linear models only.
  virtual void add_to_trace(int side, const FeatureBatch& batch, size_t output, float scale,
                            bool replacing) = 0;
  virtual float trace_value(int side, const FeatureBatch& batch, size_t output) = 0;
  virtual void follow_trace(int side, float error, float step) = 0;
};

class Model {
 public:
  explicit Model(const Optimizer& optimizer) : optimizer_(optimizer) {}
  virtual ~Model() = default;

  virtual std::unique_ptr<Workspace> workspace() = 0;
  // A model of the same shape with no optimiser state, to hold a copy of the weights.
  virtual std::unique_ptr<Model> twin() const = 0;
  virtual size_t inputs() const = 0;
  virtual size_t outputs() const = 0;
  // The first has one row for each input.
  virtual std::vector<Tensor> tensors() const = 0;

  // The weights, if the one output is nothing but their sum over the features.
  virtual const float* plain_weights() const { return nullptr; }

  // Samples in one update.
  virtual size_t batch_size() const = 0;

  // Whether an update touches nothing but the rows of its active inputs.
  bool is_local() const { return tensors().size() == 1 && rule() != Rule::adam; }

  // The distinct arrays behind the tensors.
  std::vector<std::span<float>> weight_arrays() const {
    std::vector<std::span<float>> arrays;
    for (const Tensor& tensor : tensors()) {
      const ZeroedArray<float>& weights = tensor.parameters->weights;
      if (std::ranges::count(arrays, weights.data(), &std::span<float>::data) == 0)
        arrays.emplace_back(weights.data(), weights.size());
    }
    return arrays;
  }

  // Among the first `rows` inputs, those for which a weight or a slot is not zero.
  std::vector<uint32_t> used_rows(size_t rows) const;

  void copy_weights(const Model& from) {
    const std::vector<std::span<float>> targets = weight_arrays();
    for (size_t index = 0; const std::span<float> source : from.weight_arrays())
      std::ranges::copy(source, targets[index++].begin());
  }

  Rule rule() const { return optimizer_.rule; }

  // The optimiser for one more update; may rescale the step.
  Optimizer begin_update(float& step) {
    Optimizer optimizer = optimizer_;
    if (optimizer.rule == Rule::adam) optimizer.prepare(step, ++adam_updates);
    return optimizer;
  }

  uint64_t adam_updates = 0;
  float output_step = 1;  // multiplies the step of an MLP's output layer
  // Whatever may change the weights raises this first, so that searches drop what they have kept.
  uint64_t edition = 0;

 private:
  Optimizer optimizer_;
};

std::unique_ptr<Model> make_linear(size_t inputs, size_t outputs, const Optimizer& optimizer);

enum class Activation : uint8_t {
  relu,
  tanh,
  sigmoid,
  gated,  // rectifiers, of which each in the first layer is multiplied by a second sum
};

class LocalPatterns;

struct MlpShape {
  size_t inputs;
  size_t active_inputs;
  std::vector<size_t> hidden;
  size_t outputs;
  Activation activation;
  size_t batch_size;

  // Of a pattern network.
  std::shared_ptr<const LocalPatterns> patterns = {};
  size_t channels = 0;
};
std::unique_ptr<Model> make_mlp(const MlpShape& shape, const Optimizer& optimizer, uint64_t seed);

}  // namespace tdplay
