// How a game shows a position to the encoders: as cells, each in one of a few states.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "support/memory.hpp"

namespace tdplay {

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

  Gravity gravity = {};

  size_t cells() const { return states.size(); }

  // An observation is the cells, then the side to move, then zeros up to a whole 64-bit word.
  size_t observation_size() const { return round_up(cells() + 1, sizeof(uint64_t)); }
};

// A rectangle numbered line by line, whose neighbours are the eight cells around. `flips` lists its
// symmetries as sums of the bits below.
inline constexpr int kReverseLines = 1, kReverseEachLine = 2, kTranspose = 4;
View grid_view(std::string name, int lines, int line_length, int states,
               std::span<const int> flips);

struct CellChange {
  uint16_t cell;
  uint8_t from;
  uint8_t to;
  bool operator==(const CellChange&) const = default;
};

// Writes the changes between two observations for one side, and returns their end.
inline CellChange* differences(const uint8_t* from, const uint8_t* to, size_t size,
                               CellChange* out) {
  static_assert(std::endian::native == std::endian::little);
  for (size_t first = 0; first < size; first += sizeof(uint64_t)) {
    uint64_t old_word = 0;
    uint64_t new_word = 0;
    std::memcpy(&old_word, from + first, sizeof old_word);
    std::memcpy(&new_word, to + first, sizeof new_word);
    for (uint64_t changed = old_word ^ new_word; changed != 0;) {
      const int byte = std::countr_zero(changed) / 8;
      const size_t cell = first + byte;
      *out++ = {.cell = static_cast<uint16_t>(cell), .from = from[cell], .to = to[cell]};
      changed &= ~(uint64_t{0xff} << (8 * byte));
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
