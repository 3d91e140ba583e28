// Numbers the states of one tuple as a sum of one offset for each cell, so that a move changes the
// number by an amount that does not depend on the other cells. Saved weights rely on this order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "features/encoder.hpp"
#include "support/errors.hpp"

namespace tdplay {

inline constexpr const char* kTuplesTooLarge =
    "the tuples have over 2^30 states in all: use fewer or shorter ones";

struct TupleNumbering {
  struct Offset {
    int cell;
    int state;
    uint32_t offset;
  };
  std::vector<Offset> offsets;
  size_t rows = 1;

  // One more digit, which counts the states that the tuple's cells in this stack can have together.
  void add_stack(const View& view, const std::vector<int>& stack, const std::vector<int>& tuple) {
    const auto in_tuple = [&](int cell) { return std::ranges::count(tuple, cell) > 0; };
    size_t above_a_gap =
        rows;  // the numbers taken by the cells above, if this one holds nothing up
    for (size_t height = stack.size(); height-- > 0;) {
      const int cell = stack[height];
      if (!in_tuple(cell)) continue;
      size_t next = 0;
      const auto number = [&](int state, size_t span) {
        offsets.push_back({cell, state, static_cast<uint32_t>(std::exchange(next, next + span))});
      };
      for (int state = 0; state < view.states[cell]; ++state) {
        const bool rests = std::ranges::count(view.gravity.resting, state) > 0;
        if (!rests && state != view.gravity.surface) number(state, above_a_gap);
      }
      const size_t unsupported = next;
      // Where the cell below is known, it tells the surface from an empty cell.
      const bool knows_below = height == 0 || in_tuple(stack[height - 1]);
      if (view.gravity.surface >= 0 && !knows_below) number(view.gravity.surface, above_a_gap);
      for (const int state : view.gravity.resting) number(state, rows);
      above_a_gap = unsupported;
      rows = next;
      require(rows <= kMaxInputs / 2, kTuplesTooLarge);
    }
  }
};

// Without gravity the cells are the digits of a number, the first cell the lowest.
inline TupleNumbering number_states(const View& view, const std::vector<int>& tuple) {
  for (const int cell : tuple) {
    if (cell < 0 || std::cmp_greater_equal(cell, view.cells())) {
      reject("a tuple names cell " + std::to_string(cell) + ", but the cells are 0 to " +
             std::to_string(view.cells() - 1));
    }
    require(std::ranges::count(tuple, cell) == 1, "a tuple names a cell twice");
  }
  TupleNumbering numbering;
  for (const std::vector<int>& stack : view.gravity.stacks) numbering.add_stack(view, stack, tuple);
  if (view.gravity.stacks.empty()) {
    for (const int cell : tuple) numbering.add_stack(view, {cell}, tuple);
  }
  return numbering;
}

}  // namespace tdplay
