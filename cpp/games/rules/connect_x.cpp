// Connect-4 on any board, for a line of any length. A move is a column, counted from 1.
#include "games/erased.hpp"
#include "games/grid.hpp"

namespace tdplay {
namespace {

class ConnectX {
  static constexpr int kLargest = 26;

 public:
  struct State {
    Pieces<kLargest> discs;
    uint16_t count;
    uint16_t won;  // by the side that has just moved
    bool operator==(const State&) const = default;
  };

  ConnectX(int columns, int rows, int connect)
      : grid_{Grid::checked("rows", rows, 1, kLargest),
              Grid::checked("columns", columns, 1, kLargest), Grid::Layout::bottom},
        line_(Grid::checked("connect", connect, 2, std::max(rows, columns))) {}

  const GameInfo& info() const { return info_; }
  static State start() { return {}; }
  static int mover(const State& state) { return state.count % 2; }

  Outcome outcome(const State& state) const {
    if (state.won != 0) return -1.0F;
    return state.count == grid_.size() ? 0.0F : Outcome();
  }

  void successors(const State& state, Scratch<State>& list) const {
    for (uint32_t left = open_columns(state); left != 0; left &= left - 1)
      drop(*list.extend(1) = state, std::countr_zero(left));
  }

  State random_successor(State state, Rng& rng, Scratch<State>& /*scratch*/) const {
    for (;;) {
      const uint32_t column = rng.below(grid_.columns);
      if ((open_columns(state) >> column & 1) != 0) return drop(state, static_cast<int>(column));
    }
  }

  void cells(const State& state, int /*view*/, int viewer, uint8_t* out) const {
    grid_.write_cells(state.discs, viewer, out);
  }

  CellChange* changes(const State& parent, const State& child, int /*view*/,
                      CellChange* out) const {
    *out = {.cell = grid_.index(dropped(parent, child)), .from = 0, .to = 2};
    return out + 1;
  }

  static std::string move_name(const State& parent, const State& child) {
    return std::to_string(dropped(parent, child).column + 1);
  }
  State play(State state, std::string_view move) const {
    const int number = whole_number(move).value_or(0);
    if (number < 1 || number > grid_.columns)
      reject("the columns are 1 to " + std::to_string(grid_.columns));
    require((open_columns(state) >> (number - 1) & 1) != 0, "that column is full");
    return drop(state, number - 1);
  }

  std::string board(const State& state) const {
    return grid_.print(state.discs, mover(state), /*numbered=*/true);
  }
  State read_board(std::string_view text) const {
    State state{};
    state.count = grid_.scan_placed(text, state.discs);
    for (int row = 1; row < grid_.rows; ++row) {
      require((grid_.empty(state.discs, row - 1) & ~grid_.empty(state.discs, row)) == 0,
              "a disc is above an empty cell");
    }
    require(!grid_.has_line(state.discs[mover(state)], line_), "the side to move has already won");
    state.won = grid_.has_line(state.discs[1 - mover(state)], line_);
    return state;
  }

 private:
  uint32_t open_columns(const State& state) const {
    return grid_.empty(state.discs, grid_.rows - 1);
  }

  State& drop(State& state, int column) const {
    Cell cell{grid_.rows, column};
    for (int row = 0; row < grid_.rows; ++row)
      cell.row -= grid_.empty(state.discs, row) >> column & 1;
    CellSet<kLargest>& own = state.discs[state.count++ % 2];
    state.won = own.makes_line(cell, line_);
    own.flip(cell);
    return state;
  }

  static Cell dropped(const State& parent, const State& child) {
    return child.discs[mover(parent)].first_outside(parent.discs[mover(parent)]);
  }

  Grid grid_;
  int line_;
  GameInfo info_{
      .name = "connect4",
      .views = {grid_view("board", grid_.rows, grid_.columns, 3, std::array{0, kReverseEachLine})},
      .move_cap = static_cast<uint32_t>(grid_.size()),
      .opening_moves = 4,
      .spaced_moves = grid_.columns > 9};
};

const Registered<ConnectX, 3> connect_x("connect4");

}  // namespace
}  // namespace tdplay
