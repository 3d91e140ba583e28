// The weights of a multilayer perceptron whose first layer sums the rows of its active inputs.
#pragma once

#include <vector>

#include "models/model.hpp"

namespace tdplay {

class Mlp final : public Model {
 public:
  // Widths are padded to whole blocks with units that stay zero.
  struct Layer {
    size_t units;
    size_t width;
    size_t sums;  // as many as the units, or twice as many if those are gated
    size_t sums_width;
    size_t weights;  // offset in `dense` of [units before][sums_width]; the first layer's are in
                     // `rows`
    size_t bias;
  };

  Mlp(const MlpShape& shape, const Optimizer& optimizer, uint64_t seed);

  std::unique_ptr<Workspace> workspace() override;
  std::unique_ptr<Model> twin() const override { return make_mlp(shape, {}, 0); }
  size_t inputs() const override { return shape.inputs; }
  size_t outputs() const override { return shape.outputs; }
  size_t batch_size() const override { return shape.batch_size; }

  std::vector<Tensor> tensors() const override;

  // Whether the first layer is too large to stay in a core's own cache.
  bool is_table() const { return rows.weights.size() * sizeof(float) > (size_t{1} << 20); }

  bool rectifies() const {
    return shape.activation == Activation::relu || shape.activation == Activation::gated;
  }

  // Keeps the pooled channels of a large board about the size of the other inputs.
  float pooling_scale() const;

  size_t embedding_rows() const {
    return shape.patterns ? embeddings.weights.size() / shape.channels : 0;
  }

  MlpShape shape;
  std::vector<Layer> hidden;
  size_t head_weights = 0;  // [outputs][last width], so that one output costs one dot product
  size_t head_bias = 0;
  Parameters rows;  // of each input, and then of each side and pooled channel
  Parameters dense;
  Parameters embeddings;  // of each pattern, then of each side and cell, and then their gains

 private:
  void randomize(uint64_t seed);
};

}  // namespace tdplay
