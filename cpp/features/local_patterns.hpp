// Numbers the local patterns of a board, which are the inputs of the pattern network.
//
// Each cell has five patterns: the four lines centred on it, and the block around it. A pattern's
// number is the start of its table plus its cells' states as digits, so it is linear in the states.
// All the cells whose pattern meets the board's edge in the same way share a table, and patterns
// that are images of one another share a row of it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "features/encoder.hpp"

namespace tdplay {

class LocalPatterns {
 public:
  static constexpr size_t kKinds = 5;

  // One number for each kind, padded to fill a vector register.
  struct alignas(32) Numbers {
    std::array<int32_t, 8> of_kind{};
  };

  // The patterns of one cell that hold another, and what each state of that other adds to them.
  struct Reach {
    std::vector<uint32_t> cells;
    std::vector<Numbers> digits;
  };

  // What one of the encoder's inputs says of the board: a cell's state is the sum of their rises.
  struct Input {
    uint32_t cell;
    int16_t rise;
    uint16_t side;
  };

  // Lines have at most `length` cells, and fewer where cells have many states. The other arguments
  // are those of `make_cell_inputs`, for one-hot or unary inputs.
  LocalPatterns(const View& view, const CellInputTable& table, size_t inputs, bool per_side,
                size_t length);

  size_t cells() const { return on_empty_board.size(); }

  size_t sides;
  std::vector<Input> inputs;
  std::vector<Numbers> on_empty_board;  // by cell
  std::vector<Reach> reach;             // by cell
  std::vector<uint32_t> row_of_number;
  size_t rows = 0;
};

}  // namespace tdplay
