#include "models/model.hpp"

namespace tdplay {

std::vector<uint32_t> Model::used_rows(size_t rows) const {
  const Tensor tensor = tensors().front();
  rows = std::min(rows, tensor.rows);
  std::vector<const float*> arrays{tensor.parameters->weights.data()};
  for (int slot = 0; slot < slots_of(rule()); ++slot)
    arrays.push_back(tensor.parameters->slots[slot].data());
  std::vector<uint32_t> used(1);
  size_t count = 0;
  // Used rows are scattered, so a branch on each would be mispredicted.
  // The first pass only counts, so that the list takes no more memory than it needs.
  const auto scan = [&](auto columns, size_t stride) {
    count = 0;
    for (uint32_t row = 0; row < rows; ++row) {
      uint32_t bits = 0;
      for (const float* array : arrays) {
        for (size_t column = 0; column < columns; ++column)
          bits |= std::bit_cast<uint32_t>(array[row * tensor.stride + column]);
      }
      used[count * stride] = row;
      count += bits != 0 ? 1 : 0;
    }
  };
  for (const size_t stride : {0, 1}) {
    used.resize(count + 1);
    tensor.columns == 1 ? scan(std::integral_constant<size_t, 1>(), stride)
                        : scan(tensor.columns, stride);
  }
  used.pop_back();
  return used;
}

}  // namespace tdplay
