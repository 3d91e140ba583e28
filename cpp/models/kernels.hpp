// The vector loops of the MLP. Every width is a whole number of blocks, and a block is a cache
// line.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <numbers>
#include <span>
#include <type_traits>

#include "features/batch.hpp"
#include "models/model.hpp"

namespace tdplay::kernels {
// Eigen 3.4 does not vectorise `select`.
struct WherePositive {
  float operator()(float test, float value) const { return test > 0 ? value : 0; }
  template <class Packet>
  Packet packetOp(const Packet& test, const Packet& value) const {
    using namespace Eigen::internal;
    return pand(pcmp_lt(pzero(test), test), value);
  }
};

}  // namespace tdplay::kernels

template <>
struct Eigen::internal::functor_traits<tdplay::kernels::WherePositive> {
  static constexpr int Cost = 1;
  static constexpr bool PacketAccess = true;
};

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

// Sums that fit in the registers with room to spare, and the most in one tile of a product.
inline constexpr size_t kLanes = Eigen::internal::packet_traits<float>::size;
inline constexpr size_t kPiece = 8 * kLanes;
inline constexpr size_t kTileItems = kLanes == 16 ? 8 : 3 * kLanes / 4;
inline constexpr size_t kTileWidth = kLanes == 16 ? 2 * kBlock : kBlock;

// Covers a width with the largest pieces that fit in registers.
template <class Piece>
void for_each_piece(size_t width, Piece piece) {
  size_t first = 0;
  for (; width - first >= std::max(kPiece, size_t{96}); first += kPiece)
    piece(first, Floats<kPiece>());
  constexpr size_t kUsual = std::min(kPiece, size_t{64});
  for (; width - first > kUsual + kBlock; first += kUsual) piece(first, Floats<kUsual>());
  switch ((width - first) / kBlock) {
    case 0: return;
    case 1: return piece(first, Floats<16>());
    case 2: return piece(first, Floats<32>());
    case 3: return piece(first, Floats<48>());
    default: break;
  }
  if constexpr (kUsual == 64)
    width - first == 64 ? piece(first, Floats<64>()) : piece(first, Floats<80>());
}

// out = start + the sum of each feature's row times its value
[[gnu::flatten]] inline void sum_rows(std::span<const Feature> features, const float* rows,
                                      size_t width, const float* start, float* out) {
  for_each_piece(width, [=]<class Piece>(size_t first, const Piece&) {
    Piece sum = Piece::Map(start + first);
    for (const Feature& feature : features)
      sum += feature.value * Piece::Map(rows + feature.row * width + first);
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
  std::span<const uint32_t> live;  // the inputs that are not zero for every item
  size_t width;
};

template <size_t Items, class Piece>
[[gnu::flatten]] void multiply_tile(const DenseLayer& layer, size_t first, const float* in,
                                    size_t in_stride, float* out) {
  // A small tile alone cannot keep the multipliers busy, so it sums its inputs in several parts.
  constexpr size_t kRegisters = Items * Piece::SizeAtCompileTime / kLanes;
  constexpr size_t kParts = kRegisters <= 2 ? 4 : (kRegisters <= 4 ? 2 : 1);
  [&]<size_t... Sum>(std::index_sequence<Sum...>) {
    const auto term = [&](size_t item, size_t input) {
      return in[item * in_stride + input] * Piece::Map(layer.weights + input * layer.width + first);
    };
    std::array<Piece, Items * kParts> sums{
        (Sum < Items ? Piece(Piece::Map(layer.bias + first)) : Piece(Piece::Zero()))...};
    const uint32_t* input = layer.live.data();
    for (size_t left = layer.live.size() / kParts; left > 0; --left, input += kParts)
      ((sums[Sum] += term(Sum % Items, input[Sum / Items])), ...);
    for (size_t left = layer.live.size() % kParts; left > 0; --left, ++input)
      ((Sum < Items ? void(sums[Sum] += term(Sum, *input)) : void()), ...);
    ((Sum >= Items ? void(sums[Sum % Items] += sums[Sum]) : void()), ...);
    ((Sum < Items ? void(Piece::Map(out + Sum * layer.width + first) = sums[Sum]) : void()), ...);
  }(std::make_index_sequence<Items * kParts>());
}

// out = in * weights + bias. A general product would first repack the weights, which for the few
// successors of one position costs more than the arithmetic.
template <size_t MostItems = kTileItems>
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
      size_t first = 0;
      for (; first + kTileWidth <= layer.width; first += kTileWidth)
        multiply_tile<MostItems, Floats<kTileWidth>>(layer, first, in, in_stride, out);
      if (kTileWidth > kBlock && first < layer.width)
        multiply_tile<MostItems, Block>(layer, first, in, in_stride, out);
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
    Block::Map(values + first) = change(Block::Map(values + first));
  }
}

// 1 / (1 + e^-x) to within 1e-6, in a third of the operations of Eigen's, and in a form that
// compilers vectorise. Adding 1.5 * 2^23 rounds the power of two, and a fitted quartic gives the
// remainder.
inline void sigmoid(float* values, size_t size) {
  constexpr float kRounder = 0x1.8p23F;
  constexpr std::array kQuartic{0.00956051F, 0.05591704F, 0.24024981F, 0.69312197F, 0.99999919F};
  vector(values, size) =
      (vector(values, size) * -std::numbers::log2e_v<float>).max(-60.0F).min(60.0F);
  for (size_t index = 0; index < size; ++index) {
    const float rounded = values[index] + kRounder;
    const float rest = values[index] - (rounded - kRounder);
    const float power =
        (((kQuartic[0] * rest + kQuartic[1]) * rest + kQuartic[2]) * rest + kQuartic[3]) * rest +
        kQuartic[4];
    values[index] = 1 / (1 + std::bit_cast<float>(std::bit_cast<uint32_t>(power) +
                                                  (std::bit_cast<uint32_t>(rounded) << 23)));
  }
}

// A bit for each of eight values that is not zero.
inline uint32_t nonzero_bits(const float* values) {
#ifdef __SSE2__
  const auto four = [](const float* first) {
    return _mm_movemask_ps(_mm_cmpneq_ps(_mm_loadu_ps(first), _mm_setzero_ps()));
  };
  return static_cast<uint32_t>(four(values) | four(values + 4) << 4);
#else
  uint32_t bits = 0;
  for (size_t place = 0; place < 8; ++place) bits |= uint32_t{values[place] != 0} << place;
  return bits;
#endif
}

// For each byte, the places of its set bits.
inline constexpr auto kSetBits = [] {
  std::array<std::array<int, 8>, 256> places{};
  for (size_t byte = 0; byte < places.size(); ++byte) {
    for (int bit = 0, found = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) places[byte][found++] = bit;
    }
  }
  return places;
}();

// Lists the units that are not zero for every item. The moves of one position mostly switch the
// same rectifiers on, and over a minibatch many never fire.
inline void list_live(const float* values, size_t items, size_t width, Scratch<uint32_t>& live) {
  using Eight = Eigen::Array<int, 8, 1>;
  uint32_t* next = live.reset(width);
  for_each_piece(width, [&]<class Piece>(size_t first, const Piece&) {
    Piece total = Piece::Map(values + first).abs();
    for (size_t item = 1; item < items; ++item)
      total += Piece::Map(values + item * width + first).abs();
    for (uint32_t unit = 0; unit < Piece::SizeAtCompileTime; unit += 8) {
      const uint32_t bits = nonzero_bits(total.data() + unit);
      Eight::Map(reinterpret_cast<int*>(next)) =
          Eight::Map(kSetBits[bits].data()) + static_cast<int>(first + unit);
      next += std::popcount(bits);
    }
  });
  live.commit(next);
}

[[gnu::flatten]] inline void activate(Activation activation, float* values, size_t size) {
  switch (activation) {
    case Activation::relu:
    case Activation::gated:
      return transform_blocks(values, size, [](auto x) { return x.max(0.0F); });
    case Activation::tanh: return transform_blocks(values, size, [](auto x) { return x.tanh(); });
    case Activation::sigmoid: return sigmoid(values, size);
  }
}

template <class Tests, class Values>
auto where_positive(const Tests& tests, const Values& values) {
  return tests.binaryExpr(values, WherePositive());
}

// errors *= the activation's slope, found from its outputs
inline void scale_by_slope(Activation activation, const float* outputs, float* errors,
                           size_t size) {
  auto error = vector(errors, size);
  const auto output = vector(outputs, size);
  switch (activation) {
    case Activation::relu:
    case Activation::gated: error = where_positive(output, error); return;
    case Activation::tanh: error *= 1 - output.square(); return;
    case Activation::sigmoid: error *= output * (1 - output); return;
  }
}

// Unit i is max(0, sums[i]) * sums[units + i].
inline void gate(const float* sums, size_t units, size_t width, float* out) {
  Block::Map(out + width - kBlock).setZero();
  vector(out, units) = vector(sums, units).max(0.0F) * vector(sums + units, units);
}

// From the errors of such units to those of their sums.
inline void ungate(const float* sums, const float* errors, size_t units, size_t sums_width,
                   float* out) {
  Block::Map(out + sums_width - kBlock).setZero();
  vector(out, units) = vector(errors, units) * vector(sums + units, units);
  vector(out + units, units) = vector(errors, units) * vector(sums, units).max(0.0F);
  scale_by_slope(Activation::relu, sums, out, units);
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
    Block::Map(weights + at) = optimizer.updated<R, Block>(
        Block::Map(weights + at), step, scale * Block::Map(gradient), first, second);
    if constexpr (slots_of(R) > 0) Block::Map(firsts + at) = first;
    if constexpr (slots_of(R) > 1) Block::Map(seconds + at) = second;
  }
}

}  // namespace tdplay::kernels
