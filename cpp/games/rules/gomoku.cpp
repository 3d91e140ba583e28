// Freestyle Gomoku: five or more in a row win. A move is a cell, such as h8.
#include "games/erased.hpp"
#include "games/grid.hpp"

namespace tdplay {
namespace {

class Gomoku {
  static constexpr int kLargest = 26, kLine = 5;

 public:
  struct State {
    Pieces<kLargest> stones;
    uint16_t count;
    uint16_t won;  // by the side that has just moved
    bool operator==(const State&) const = default;
  };

  explicit Gomoku(int size)
      : grid_{Grid::checked("size", size, kLine, kLargest), size, Grid::Layout::bottom} {}

  const GameInfo& info() const { return info_; }
  static State start() { return {}; }
  static int mover(const State& state) { return state.count % 2; }

  Outcome outcome(const State& state) const {
    if (state.won != 0) return -1.0F;
    return state.count == grid_.size() ? 0.0F : Outcome();
  }

  void successors(const State& state, Scratch<State>& list) const {
    grid_.for_each([&](int row) { return grid_.empty(state.stones, row); },
                   [&](Cell cell) { place(*list.extend(1) = state, cell); });
  }

  State random_successor(State state, Rng& rng, Scratch<State>& /*scratch*/) const {
    return place(state, grid_.random_empty(state.stones, rng));
  }

  void cells(const State& state, int /*view*/, int viewer, uint8_t* out) const {
    grid_.write_cells(state.stones, viewer, out);
  }

  CellChange* changes(const State& parent, const State& child, int /*view*/,
                      CellChange* out) const {
    *out = {.cell = grid_.index(placed(parent, child)), .from = 0, .to = 2};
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
    require(!grid_.has_line(state.stones[mover(state)], kLine), "the side to move has already won");
    state.won = grid_.has_line(state.stones[1 - mover(state)], kLine);
    return state;
  }

 private:
  static State& place(State& state, Cell cell) {
    CellSet<kLargest>& own = state.stones[state.count++ % 2];
    state.won = own.makes_line(cell, kLine);
    own.flip(cell);
    return state;
  }

  static Cell placed(const State& parent, const State& child) {
    return child.stones[mover(parent)].first_outside(parent.stones[mover(parent)]);
  }

  Grid grid_;
  GameInfo info_{.name = "gomoku",
                 .views = {grid_view("board", grid_.rows, grid_.columns, 3, kEverySymmetry)},
                 .move_cap = static_cast<uint32_t>(grid_.size()),
                 .opening_moves = 4,
                 .spaced_moves = true};
};

const Registered<Gomoku, 1> gomoku("gomoku");

}  // namespace
}  // namespace tdplay
