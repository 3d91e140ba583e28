// Connect-4 on any board, for a line of any length. A move is a column, counted from 1.
#include "games/erased.hpp"
#include "games/placement.hpp"

namespace tdplay {
namespace {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): its base expects that
class ConnectX : public PlacementGame<ConnectX, Stones> {
 public:
  ConnectX(int columns, int rows, int connect)
      : PlacementGame("connect4",
                      {Grid::checked("rows", rows, 1, State::kLargest),
                       Grid::checked("columns", columns, 1, State::kLargest), Grid::Layout::bottom},
                      std::array{0, kReverseEachLine}),
        line_(Grid::checked("connect", connect, 2, std::max(rows, columns))) {
    info_.spaced_moves = columns > 9;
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

  static std::string move_name(const State& parent, const State& child) {
    return std::to_string(placed(parent, child).column + 1);
  }
  State play(State state, std::string_view move) const {
    const int number = whole_number(move).value_or(0);
    if (number < 1 || number > grid_.columns)
      reject("the columns are 1 to " + std::to_string(grid_.columns));
    require((open_columns(state) >> (number - 1) & 1) != 0, "that column is full");
    return drop(state, number - 1);
  }

  std::string board(const State& state) const {
    return grid_.print(state.stones, mover(state), /*numbered=*/true);
  }
  State read_board(std::string_view text) const {
    const State state = read_for_line(text, line_);
    for (int row = 1; row < grid_.rows; ++row) {
      require((grid_.empty(state.stones, row - 1) & ~grid_.empty(state.stones, row)) == 0,
              "a disc is above an empty cell");
    }
    return state;
  }

 private:
  uint32_t open_columns(const State& state) const {
    return grid_.empty(state.stones, grid_.rows - 1);
  }

  State& drop(State& state, int column) const {
    Cell cell{grid_.rows, column};
    for (int row = 0; row < grid_.rows; ++row)
      cell.row -= grid_.empty(state.stones, row) >> column & 1;
    return place_for_line(state, cell, line_);
  }

  int line_;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

const Registered<ConnectX, 3> connect_x("connect4");

}  // namespace
}  // namespace tdplay
