// How a game shows a position to the encoders: as cells, each in one of a few states.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "support/memory.hpp"

namespace tdplay {

struct Cell {
  int row;
  int column;
  auto operator<=>(const Cell&) const = default;
};

// Optional: cells that fill from the bottom up. It tells n-tuples which states cannot occur
// together, which in Connect-4 makes their tables about twenty times smaller.
struct Gravity {
  std::vector<std::vector<int>> stacks;  // each from the bottom; together, every cell
  std::vector<int> resting;              // states found only on the ground or on one another
  int surface = -1;                      // a state found in the lowest other cell, and only there
};

// One way to show a game's positions. State 0 means that there is nothing in the cell.
struct View {
  std::string name;
  std::vector<int> states;                   // by cell
  std::vector<std::vector<int>> symmetries;  // the image of each cell; the identity comes first
  std::vector<std::vector<int>> neighbours;  // by cell; random n-tuples walk along these

  std::vector<Cell> coordinates = {};  // of the first cells; any others lie beside the board
  Gravity gravity = {};
  size_t measures = 0;  // how many of the last cells hold amounts, and have no place on the board
  int sides = 2;        // that can be to move

  size_t cells() const { return states.size(); }
  // The rows and columns of the board.
  std::pair<int, int> shape() const;

  // An observation is the cells, then the side to move, then zeros up to a whole 64-bit word.
  size_t observation_size() const { return round_up(cells() + 1, sizeof(uint64_t)); }
};

// Of a rectangle numbered row by row.
std::vector<Cell> grid_coordinates(int rows, int columns);

// A rectangle numbered line by line, whose neighbours are the eight cells around. `flips` lists its
// symmetries as sums of the bits below.
inline constexpr int kReverseLines = 1, kReverseEachLine = 2, kTranspose = 4;
inline constexpr int kHalfTurn = kReverseLines + kReverseEachLine;
inline constexpr std::array kEverySymmetry{0, 1, 2, 3, 4, 5, 6, 7};
View grid_view(std::string name, int lines, int line_length, int states,
               std::span<const int> flips);

// A board that has no symmetries, followed by measures that each run from 0 to its `highest`.
View with_measures(View board, std::string name, std::span<const int> highest);

// Throws unless a user's view is safe for the encoders.
void check_view(const View& view);

// Cells index tables, so records from outside are checked before anything reads them.
void check_records(const View& view, std::span<const uint8_t> records, size_t record_size);

// Copies the cells that a user's rules gave, or throws. `Number` is uint8_t, int32_t, int64_t or
// double.
template <class Number>
void copy_checked_cells(const View& view, std::span<const Number> cells, uint8_t* out);

struct CellChange {
  uint16_t cell;
  uint8_t from;
  uint8_t to;
  bool operator==(const CellChange&) const = default;
};

// The top bit of each byte, as the bits of one byte.
constexpr uint32_t gather_top_bits(uint64_t bytes) {
  return static_cast<uint32_t>((bytes & 0x8080808080808080) * 0x0002040810204081 >> 56);
}

// Writes the changes between two arrays of whole words, and returns their end. Finding up to 64 of
// them before looping saves a mispredicted branch for each word.
inline CellChange* differences(const uint8_t* from, const uint8_t* to, size_t size, CellChange* out,
                               size_t first_cell = 0) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
  for (size_t first = 0; first < size; first += 64) {
    uint64_t changed = 0;
    for (size_t byte = 0; byte < std::min<size_t>(64, size - first); byte += sizeof(uint64_t)) {
      uint64_t old_word = 0;
      uint64_t new_word = 0;
      std::memcpy(&old_word, from + first + byte, sizeof old_word);
      std::memcpy(&new_word, to + first + byte, sizeof new_word);
      const uint64_t bits = old_word ^ new_word;
      changed |= uint64_t{gather_top_bits(((bits & kLowBits) + kLowBits) | bits)} << byte;
    }
    for (; changed != 0; changed &= changed - 1) {
      const size_t at = first + std::countr_zero(changed);
      *out++ = {.cell = static_cast<uint16_t>(first_cell + at), .from = from[at], .to = to[at]};
    }
  }
  return out;
}

// Moves each of the low seven bits into a byte of its own.
constexpr uint64_t spread_bits(uint64_t bits) {
  return (bits * 0x0002040810204081) & 0x0101010101010101;
}

// The successors of one position, as its observation and what each of them changes.
struct CellBatch {
  Scratch<uint8_t> base;
  Scratch<CellChange> changes;
  Scratch<uint32_t> ends;

  template <class Visit>
  void for_each_item(Visit visit) const {
    const CellChange* first = changes.data();
    for (const uint32_t end : ends) {
      visit(std::span<const CellChange>(first, changes.data() + end));
      first = changes.data() + end;
    }
  }
};

}  // namespace tdplay
