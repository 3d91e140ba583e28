#include "models/mlp.hpp"

#include <cmath>

#include "features/local_patterns.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace tdplay {

Mlp::Mlp(const MlpShape& shape, const Optimizer& optimizer, uint64_t seed)
    : Model(optimizer), shape(shape) {
  require(!shape.hidden.empty() && std::ranges::min(shape.hidden) > 0 && shape.batch_size > 0,
          "an MLP needs a hidden layer, and positive sizes");
  constexpr size_t kBlock = kCacheLine / sizeof(float);
  size_t size = 0;
  const auto place = [&](size_t floats) {
    return std::exchange(size, size + round_up(floats, kBlock));
  };
  for (const size_t units : shape.hidden) {
    const size_t width = round_up(units, kBlock);
    const size_t weights = place(hidden.empty() ? 0 : hidden.back().units * width);
    const size_t sums = hidden.empty() && shape.activation == Activation::gated ? 2 * units : units;
    hidden.push_back({.units = units,
                      .width = width,
                      .sums = sums,
                      .sums_width = round_up(sums, kBlock),
                      .weights = weights,
                      .bias = place(sums)});
  }
  head_weights = place(shape.outputs * hidden.back().width);
  head_bias = place(shape.outputs);
  size_t inputs = shape.inputs;
  if (const LocalPatterns* board = shape.patterns.get()) {
    require(shape.channels > 0 && shape.channels % kBlock == 0 && board->inputs.size() == inputs,
            "a pattern network's channels are a multiple of 16, and its inputs are its patterns'");
    inputs += board->sides * shape.channels;
    embeddings =
        Parameters((board->rows + 2 * board->sides * board->cells()) * shape.channels, rule());
  }
  rows = Parameters(inputs * hidden[0].sums_width, rule());
  dense = Parameters(size, rule());
  randomize(seed);
}

std::vector<Tensor> Mlp::tensors() const {
  std::vector<Tensor> tensors;
  for (size_t index = 0; index < hidden.size(); ++index) {
    const Layer& layer = hidden[index];
    const std::string name = "layer" + std::to_string(index);
    const size_t fan_in = index == 0 ? shape.inputs : hidden[index - 1].units;
    tensors.push_back({name + ".weight", index == 0 ? &rows : &dense, layer.weights, fan_in,
                       layer.sums, layer.sums_width});
    tensors.push_back({name + ".bias", &dense, layer.bias, 1, layer.sums, layer.sums_width});
  }
  const Layer& last = hidden.back();
  tensors.push_back({"output.weight", &dense, head_weights, shape.outputs, last.units, last.width});
  tensors.push_back({"output.bias", &dense, head_bias, 1, shape.outputs, shape.outputs});
  if (const LocalPatterns* board = shape.patterns.get()) {
    const size_t channels = shape.channels;
    const Layer& first = hidden[0];
    tensors.push_back({"patterns.weight", &embeddings, 0, board->rows, channels, channels});
    const size_t places = board->sides * board->cells();
    tensors.push_back(
        {"places.weight", &embeddings, board->rows * channels, places, channels, channels});
    tensors.push_back({"gains.weight", &embeddings, (board->rows + places) * channels, places,
                       channels, channels});
    tensors.push_back({"pooled.weight", &rows, shape.inputs * first.sums_width,
                       board->sides * channels, first.sums, first.sums_width});
  }
  return tensors;
}

float Mlp::pooling_scale() const {
  return 2 / std::sqrt(static_cast<float>(shape.patterns->cells()));
}

void Mlp::randomize(uint64_t seed) {
  Rng rng(seed, Stream::weights);
  const auto fill = [&](const Tensor& tensor, double variance) {
    const auto limit = static_cast<float>(std::sqrt(3 * variance));
    for (size_t row = 0; row < tensor.rows; ++row) {
      float* weights = &tensor.parameters->weights[tensor.offset + row * tensor.stride];
      for (size_t column = 0; column < tensor.columns; ++column) {
        weights[column] = limit * (2 * rng.uniform() - 1);
      }
    }
  };
  const double gain = rectifies() ? 2 : 1;
  const std::vector<Tensor> all = tensors();
  // With very many inputs most rows are never used. They start at zero, so that they take no room
  // in memory or in a file, and the biases tell the units apart.
  constexpr size_t kMostRandomRows = 1 << 14;
  if (shape.inputs > kMostRandomRows) {
    fill(all[1], 0.1);
  } else {
    fill(all[0], 1 / static_cast<double>(shape.active_inputs));
  }
  for (size_t index = 1; index < hidden.size(); ++index) {
    fill(all[2 * index], gain / static_cast<double>(hidden[index - 1].units));
  }
  fill(all[2 * hidden.size()], 0.25 / static_cast<double>(hidden.back().units));
  if (!shape.patterns) return;

  // A pattern that has never been seen adds nothing, and every channel starts switched on.
  for (const auto& [tensor, start] :
       {std::pair(all.end() - 3, 0.05F), std::pair(all.end() - 2, 1.0F)})
    std::fill_n(&embeddings.weights[tensor->offset], tensor->rows * tensor->stride, start);
  const Tensor& pooled = all.back();
  fill(pooled, 1 / static_cast<double>(shape.channels));
  // The sides start alike, so that they teach the patterns the same channels.
  const size_t side = shape.channels * pooled.stride;
  for (size_t other = 1; other < shape.patterns->sides; ++other)
    std::copy_n(&rows.weights[pooled.offset], side, &rows.weights[pooled.offset + other * side]);
}

std::unique_ptr<Model> make_mlp(const MlpShape& shape, const Optimizer& optimizer, uint64_t seed) {
  return std::make_unique<Mlp>(shape, optimizer, seed);
}

}  // namespace tdplay
