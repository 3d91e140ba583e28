// Hex, with no swap. The first player joins the first row to the last, and the second joins the
// first column to the last. A move is a cell, such as f6. The second player sees the board
// transposed, so both play from top to bottom.
#include "games/erased.hpp"
#include "games/grid.hpp"

namespace tdplay {
namespace {

class Hex {
  static constexpr int kLargest = 19;

 public:
  struct State {
    Pieces<kLargest> stones;
    CellSet<kLargest> linked;  // the stones that are joined to their owner's first edge
    uint16_t count;
    uint16_t won;  // by the side that has just moved
    bool operator==(const State&) const = default;
  };

  explicit Hex(int size)
      : grid_{Grid::checked("size", size, 2, kLargest), size, Grid::Layout::slanted} {}

  const GameInfo& info() const { return info_; }
  static State start() { return {}; }
  static int mover(const State& state) { return state.count % 2; }
  static Outcome outcome(const State& state) { return state.won != 0 ? -1.0F : Outcome(); }

  void successors(const State& state, Scratch<State>& list) const {
    grid_.for_each([&](int row) { return grid_.empty(state.stones, row); },
                   [&](Cell cell) { place(*list.extend(1) = state, cell); });
  }

  State random_successor(State state, Rng& rng, Scratch<State>& /*scratch*/) const {
    return place(state, grid_.random_empty(state.stones, rng));
  }

  void cells(const State& state, int /*view*/, int viewer, uint8_t* out) const {
    grid_.write_cells(state.stones, viewer, out,
                      [viewer](Cell cell) { return seen_by(viewer, cell); });
  }

  CellChange* changes(const State& parent, const State& child, int /*view*/,
                      CellChange* out) const {
    *out = {.cell = grid_.index(seen_by(mover(child), placed(parent, child))), .from = 0, .to = 2};
    return out + 1;
  }

  static std::string move_name(const State& parent, const State& child) {
    return Grid::name(placed(parent, child));
  }
  State play(State state, std::string_view move) const {
    return place(state, grid_.read_empty(move, state.stones));
  }

  std::string board(const State& state) const { return grid_.print(state.stones, mover(state)); }
  State read_board(std::string_view text) const {
    State state{};
    state.count = grid_.scan_placed(text, state.stones);
    for (const int side : {mover(state), 1 - mover(state)}) {
      require(state.won == 0, "the side to move has already won");
      for (int along = 0; along < grid_.columns; ++along)
        link(state, side, seen_by(side, {0, along}));
    }
    return state;
  }

 private:
  static constexpr std::array<Cell, 6> kSteps{{{0, 1}, {0, -1}, {1, 0}, {-1, 0}, {-1, 1}, {1, -1}}};

  static Cell seen_by(int side, Cell cell) {
    return side == 0 ? cell : Cell{cell.column, cell.row};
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

  // Marks the chain through `cell`, if the side has a stone there.
  void link(State& state, int side, Cell cell) const {
    if (!state.stones[side].has(cell) || state.linked.has(cell)) return;
    state.linked.flip(cell);
    if (seen_by(side, cell).row == grid_.rows - 1) state.won = 1;
    for (const Cell step : kSteps)
      link(state, side, {cell.row + step.row, cell.column + step.column});
  }

  static Cell placed(const State& parent, const State& child) {
    return child.stones[mover(parent)].first_outside(parent.stones[mover(parent)]);
  }

  Grid grid_;
  GameInfo info_{
      .name = "hex",
      .views = {grid_view("board", grid_.rows, grid_.columns, 3, std::array{0, kHalfTurn})},
      .move_cap = static_cast<uint32_t>(grid_.size()),
      .opening_moves = 4,
      .spaced_moves = true};
};

const Registered<Hex, 1> hex("hex");

}  // namespace
}  // namespace tdplay
