// The vector loops of the MLP. Every width is a whole number of blocks, and a block is a cache
// line.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <span>
#include <type_traits>

#include "features/batch.hpp"
#include "models/model.hpp"

namespace tdplay::kernels {

inline constexpr size_t kBlock = kCacheLine / sizeof(float);

template <int Size>
using Floats = Eigen::Array<float, Size, 1>;
using Block = Floats<kBlock>;
using Vector = Floats<Eigen::Dynamic>;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline auto vector(float* data, size_t size) { return Vector::Map(data, Eigen::Index(size)); }
inline auto vector(const float* data, size_t size) { return Vector::Map(data, Eigen::Index(size)); }
template <class Float>
auto matrix(Float* data, size_t rows, size_t columns) {
  return Matrix::Map(data, Eigen::Index(rows), Eigen::Index(columns));
}

// Floats that fit in the registers with room to spare.
inline constexpr size_t kRegisterFloats = EIGEN_MAX_STATIC_ALIGN_BYTES >= 32 ? 96 : 48;

// Covers a width with the largest pieces that fit in registers.
template <class Piece>
void for_each_piece(size_t width, Piece piece) {
  size_t first = 0;
  if constexpr (kRegisterFloats >= 64) {
    for (; first + 64 <= width; first += 64) piece(first, Floats<64>());
  }
  for (; first + 32 <= width; first += 32) piece(first, Floats<32>());
  if (first < width) piece(first, Block());
}

// out = start + the sum of each feature's row times its value
[[gnu::flatten]] inline void sum_rows(std::span<const Feature> features, const float* rows,
                                      size_t width, const float* start, float* out) {
  for_each_piece(width, [=]<class Piece>(size_t first, const Piece&) {
    Piece sum = Piece::Map(start + first);
    for (const auto [row, value] : features) sum += value * Piece::Map(rows + row * width + first);
    Piece::Map(out + first) = sum;
  });
}

// out += scale * row
inline void add_scaled(float scale, const float* row, size_t width, float* out) {
  for (size_t first = 0; first < width; first += kBlock) {
    Block::Map(out + first) += scale * Block::Map(row + first);
  }
}

inline float dot(const float* left, const float* right, size_t width) {
  Block sum = Block::Zero();
  for (size_t first = 0; first < width; first += kBlock) {
    sum += Block::Map(left + first) * Block::Map(right + first);
  }
  return sum.sum();
}

struct DenseLayer {
  const float* weights;  // [inputs][width]
  const float* bias;
  size_t inputs;
  size_t width;
};

template <size_t Items, class Piece>
void multiply_tile(const DenseLayer& layer, size_t first, const float* in, size_t in_stride,
                   float* out) {
  [&]<size_t... Item>(std::index_sequence<Item...>) {
    std::array<Piece, Items> sums{(void(Item), Piece(Piece::Map(layer.bias + first)))...};
    const float* weights = layer.weights + first;
    for (size_t input = 0; input < layer.inputs; ++input, weights += layer.width) {
      ((sums[Item] += in[Item * in_stride + input] * Piece::Map(weights)), ...);
    }
    ((Piece::Map(out + Item * layer.width + first) = sums[Item]), ...);
  }(std::make_index_sequence<Items>());
}

// out = in * weights + bias. A general product would first repack the weights, which for the few
// successors of one position costs more than the arithmetic.
template <size_t MostItems = kRegisterFloats / kBlock>
void multiply(const DenseLayer& layer, size_t items, const float* in, size_t in_stride,
              float* out) {
  // A tile of one or two items cannot keep the multipliers busy, so avoid ending on one.
  const auto take_tile = [&] {
    return items >= MostItems && (MostItems < 5 || items == MostItems || items > MostItems + 2);
  };
  for (; take_tile(); items -= MostItems) {
    if constexpr (MostItems == 1) {
      for_each_piece(layer.width, [&]<class Piece>(size_t first, const Piece&) {
        multiply_tile<1, Piece>(layer, first, in, in_stride, out);
      });
    } else {
      for (size_t first = 0; first < layer.width; first += kBlock) {
        multiply_tile<MostItems, Block>(layer, first, in, in_stride, out);
      }
    }
    in += MostItems * in_stride;
    out += MostItems * layer.width;
  }
  if constexpr (MostItems > 1) {
    if (items > 0) multiply<MostItems - 1>(layer, items, in, in_stride, out);
  }
}

template <class Change>
void transform_blocks(float* values, size_t size, Change change) {
  for (size_t first = 0; first < size; first += kBlock) {
    Block::Map(values + first) = change(Block::Map(values + first), first);
  }
}

inline void activate(Activation activation, float* values, size_t size) {
  switch (activation) {
    case Activation::relu:
      return transform_blocks(values, size, [](auto x, size_t) { return x.max(0.0F); });
    case Activation::tanh:
      return transform_blocks(values, size, [](auto x, size_t) { return x.tanh(); });
    case Activation::sigmoid:
      return transform_blocks(values, size,
                              [](auto x, size_t) { return 0.5F + 0.5F * (0.5F * x).tanh(); });
  }
}

// errors *= the activation's slope, found from its outputs
inline void scale_by_slope(Activation activation, const float* outputs, float* errors,
                           size_t size) {
  auto error = vector(errors, size);
  const auto output = vector(outputs, size);
  switch (activation) {
    case Activation::relu:
      // Eigen 3.4 does not vectorise `select`, and compilers do vectorise this.
      for (size_t i = 0; i < size; ++i) errors[i] = outputs[i] > 0 ? errors[i] : 0;
      return;
    case Activation::tanh: error *= 1 - output.square(); return;
    case Activation::sigmoid: error *= output * (1 - output); return;
  }
}

// One optimiser step on `size` weights from `offset`, along `scale` times a gradient.
template <Rule R>
void apply(const Optimizer& optimizer, float step, float scale, const float* gradient,
           const Parameters& parameters, size_t offset, size_t size) {
  float* weights = parameters.weights.data();
  float* firsts = parameters.slots[0].data();
  float* seconds = parameters.slots[1].data();
  for (size_t at = offset; at < offset + size; at += kBlock, gradient += kBlock) {
    Block first;
    Block second;
    if constexpr (slots_of(R) > 0) first = Block::Map(firsts + at);
    if constexpr (slots_of(R) > 1) second = Block::Map(seconds + at);
    Block::Map(weights + at) +=
        optimizer.change<R, Block>(step, scale * Block::Map(gradient), first, second);
    if constexpr (slots_of(R) > 0) Block::Map(firsts + at) = first;
    if constexpr (slots_of(R) > 1) Block::Map(seconds + at) = second;
  }
}

}  // namespace tdplay::kernels
