// Hex, with no swap. The first player joins the first row to the last, and the second joins the
// first column to the last. A move is a cell, such as f6. The second player sees the board
// transposed, so both play from top to bottom.
#include "games/erased.hpp"
#include "games/placement.hpp"

namespace tdplay {
namespace {

struct LinkedStones {
  static constexpr int kLargest = 19;

  Pieces<kLargest> stones;
  CellSet<kLargest> linked;  // the stones that are joined to their owner's first edge
  uint16_t count;
  uint16_t won;
  bool operator==(const LinkedStones&) const = default;
};

class Hex : public PlacementGame<Hex, LinkedStones> {
 public:
  explicit Hex(int size)
      : PlacementGame(
            "hex", {Grid::checked("size", size, 2, State::kLargest), size, Grid::Layout::slanted},
            std::array{0, kHalfTurn}) {}

  static Cell seen_by(int side, Cell cell) {
    return side == 0 ? cell : Cell{cell.column, cell.row};
  }

  State read_board(std::string_view text) const {
    State state = read_stones(text);
    for (const int side : {mover(state), 1 - mover(state)}) {
      require(state.won == 0, "the side to move has already won");
      for (int along = 0; along < grid_.columns; ++along)
        link(state, side, seen_by(side, {0, along}));
    }
    return state;
  }

  State& place(State& state, Cell cell) const {
    const int side = state.count++ % 2;
    state.stones[side].flip(cell);
    const auto linked = [&](int row) {
      return row < 0 || row >= grid_.rows ? 0
                                          : state.linked.rows[row] & state.stones[side].rows[row];
    };
    const uint32_t bit = 1U << cell.column;
    const uint32_t touched = (linked(cell.row - 1) & (bit | bit << 1)) |
                             (linked(cell.row) & (bit << 1 | bit >> 1)) |
                             (linked(cell.row + 1) & (bit | bit >> 1));
    if (touched != 0 || seen_by(side, cell).row == 0) link(state, side, cell);
    return state;
  }

 private:
  static constexpr std::array<Cell, 6> kSteps{{{0, 1}, {0, -1}, {1, 0}, {-1, 0}, {-1, 1}, {1, -1}}};

  // Marks the chain through `cell`, if the side has a stone there.
  void link(State& state, int side, Cell cell) const {
    if (!state.stones[side].has(cell) || state.linked.has(cell)) return;
    state.linked.flip(cell);
    if (seen_by(side, cell).row == grid_.rows - 1) state.won = 1;
    for (const Cell step : kSteps)
      link(state, side, {cell.row + step.row, cell.column + step.column});
  }
};

const Registered<Hex, 1> hex("hex");

}  // namespace
}  // namespace tdplay
