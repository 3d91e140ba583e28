// What games on a rectangle share: sets of cells, the names of cells, and the printed board.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <string>
#include <string_view>

#include "games/game.hpp"
#include "support/errors.hpp"

namespace tdplay {

// A set of cells, with one word for each row.
template <int Rows>
struct CellSet {
  bool has(Cell cell) const {
    return static_cast<unsigned>(cell.row) < Rows && static_cast<unsigned>(cell.column) < 32 &&
           (rows[cell.row] >> cell.column & 1) != 0;
  }
  void flip(Cell cell) { rows[cell.row] ^= 1U << cell.column; }
  bool operator==(const CellSet&) const = default;

  int size() const {
    int count = 0;
    for (const uint32_t row : rows) count += std::popcount(row);
    return count;
  }

  // The first cell that `other` lacks. There must be one.
  Cell first_outside(const CellSet& other) const {
    int row = 0;
    while ((rows[row] & ~other.rows[row]) == 0) ++row;
    return {row, std::countr_zero(rows[row] & ~other.rows[row])};
  }

  // Whether `cell` would be in a straight line of `length` or more.
  bool makes_line(Cell cell, int length) const {
    for (const Cell step : {Cell{0, 1}, Cell{1, 0}, Cell{1, 1}, Cell{1, -1}}) {
      int run = 1;
      for (const int way : {1, -1}) {
        for (int far = way; has({cell.row + far * step.row, cell.column + far * step.column});
             far += way)
          ++run;
      }
      if (run >= length) return true;
    }
    return false;
  }

  std::array<uint32_t, Rows> rows;
};

// Each side's pieces.
template <int Rows>
using Pieces = std::array<CellSet<Rows>, 2>;

// Columns are letters from a, and rows are numbers from 1.
struct Grid {
  // Where row 1 is printed. A slanted board has it at the top, and indents each row a little more.
  enum class Layout : uint8_t { top, bottom, slanted };

  int rows;
  int columns;
  Layout layout;

  // Throws unless a parameter is in its range.
  static int checked(const char* name, int value, int least, int most);

  int size() const { return rows * columns; }
  uint16_t index(Cell cell) const {
    return static_cast<uint16_t>(cell.row * columns + cell.column);
  }
  uint32_t whole_row() const { return (1U << columns) - 1; }

  static std::string name(Cell cell);
  Cell read(std::string_view text) const;

  // Marks are . for an empty cell, X and O for the sides, and * for a cell that is open to play.
  // The column labels are letters unless they are `numbered`.
  std::string print(const std::function<char(Cell)>& mark, int mover, bool numbered = false) const;
  // Reads the marks of such a board, whatever is between them, and returns the mover.
  int scan(std::string_view text, const std::function<void(Cell, char)>& visit) const;

  template <int Rows>
  std::string print(const Pieces<Rows>& pieces, int mover, bool numbered = false) const {
    const auto mark = [&](Cell cell) {
      return ".XO"[pieces[0].has(cell) + 2 * pieces[1].has(cell)];
    };
    return print(mark, mover, numbered);
  }

  template <int Rows>
  int scan(std::string_view text, Pieces<Rows>& pieces) const {
    return scan(text, [&](Cell cell, char mark) {
      if (mark == 'X' || mark == 'O') pieces[mark == 'X' ? 0 : 1].flip(cell);
    });
  }

  // Visits each cell whose bit is set in `bits_of(row)`.
  template <class Bits, class Visit>
  void for_each(Bits bits_of, Visit visit) const {
    for (int row = 0; row < rows; ++row) {
      for (uint32_t left = bits_of(row); left != 0; left &= left - 1)
        visit(Cell{row, std::countr_zero(left)});
    }
  }

  template <int Rows, class Visit>
  void for_each(const CellSet<Rows>& set, Visit visit) const {
    for_each([&](int row) { return set.rows[row]; }, visit);
  }

  template <int Rows>
  bool has_line(const CellSet<Rows>& set, int length) const {
    bool found = false;
    for_each(set, [&](Cell cell) { found = found || set.makes_line(cell, length); });
    return found;
  }

  template <int Rows>
  uint32_t empty(const Pieces<Rows>& pieces, int row) const {
    return whole_row() & ~(pieces[0].rows[row] | pieces[1].rows[row]);
  }

  // Writes 1 for the viewer's pieces and 2 for the opponent's, each at `seen(cell)`.
  template <int Rows, class Seen>
  void write_cells(const Pieces<Rows>& pieces, int viewer, uint8_t* out, Seen seen) const {
    std::fill_n(out, size(), 0);
    for_each(pieces[viewer], [&](Cell cell) { out[index(seen(cell))] = 1; });
    for_each(pieces[1 - viewer], [&](Cell cell) { out[index(seen(cell))] = 2; });
  }
};

}  // namespace tdplay
