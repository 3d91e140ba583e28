// Breakthrough. A pawn steps straight or diagonally forward, and captures only diagonally. Reaching
// the far rank wins, as does taking every pawn. A move is two cells, such as a2a3. The second
// player sees the ranks reversed, so both move up the board.
#include "games/erased.hpp"
#include "games/grid.hpp"

namespace tdplay {
namespace {

class Breakthrough {
  static constexpr int kLargest = 16;

 public:
  struct State {
    Pieces<kLargest> pawns;
    uint16_t mover;
    uint16_t lost;  // by the side to move
    bool operator==(const State&) const = default;
  };

  explicit Breakthrough(int size)
      : grid_{Grid::checked("size", size, 5, kLargest), size, Grid::Layout::bottom} {}

  const GameInfo& info() const { return info_; }
  static int mover(const State& state) { return state.mover; }
  static Outcome outcome(const State& state) { return state.lost != 0 ? -1.0F : Outcome(); }

  State start() const {
    State state{};
    for (const int side : {0, 1}) {
      for (const int rank : {0, 1}) state.pawns[side].rows[row_of(side, rank)] = grid_.whole_row();
    }
    return state;
  }

  void successors(const State& state, Scratch<State>& list) const {
    const int side = state.mover;
    const int forward = side == 0 ? 1 : -1;
    for (const int sideways : {0, -1, 1}) {
      const auto able = [&](int row) -> uint32_t {
        if (row == row_of(side, grid_.rows - 1)) return 0;
        const uint32_t free = sideways == 0
                                  ? grid_.empty(state.pawns, row + forward)
                                  : grid_.whole_row() & ~state.pawns[side].rows[row + forward];
        return state.pawns[side].rows[row] & std::rotr(free, sideways);
      };
      grid_.for_each(able, [&](Cell from) {
        step(*list.extend(1) = state, from, {from.row + forward, from.column + sideways});
      });
    }
  }

  void cells(const State& state, int /*view*/, int viewer, uint8_t* out) const {
    grid_.write_cells(state.pawns, viewer, out, [&](Cell cell) { return seen_by(viewer, cell); });
  }

  CellChange* changes(const State& parent, const State& child, int /*view*/,
                      CellChange* out) const {
    const auto [from, to] = stepped(parent, child);
    const uint8_t taken = parent.pawns[child.mover].has(to) ? 1 : 0;
    out[0] = {.cell = grid_.index(seen_by(child.mover, from)), .from = 2, .to = 0};
    out[1] = {.cell = grid_.index(seen_by(child.mover, to)), .from = taken, .to = 2};
    return out + 2;
  }

  static std::string move_name(const State& parent, const State& child) {
    const auto [from, to] = stepped(parent, child);
    return Grid::name(from) + Grid::name(to);
  }

  // A dash, an x or a star, as other programs write them, is passed over.
  State play(const State& state, std::string_view move) const {
    std::string name = lower_case(move);
    std::erase_if(name,
                  [](char letter) { return letter == '-' || letter == 'x' || letter == '*'; });
    Scratch<State> list;
    successors(state, list);
    for (const State& next : list) {
      if (move_name(state, next) == name) return next;
    }
    reject("the legal moves are " + join(move_names(*this, state), ", "));
  }

  std::string board(const State& state) const { return grid_.print(state.pawns, state.mover); }
  State read_board(std::string_view text) const {
    State state{};
    state.mover = grid_.scan(text, state.pawns);
    require(!has_won(state, state.mover), "the side to move has already won");
    state.lost = has_won(state, 1 - state.mover);
    return state;
  }

 private:
  int row_of(int side, int rank) const { return side == 0 ? rank : grid_.rows - 1 - rank; }
  Cell seen_by(int side, Cell cell) const { return {row_of(side, cell.row), cell.column}; }

  bool has_won(const State& state, int side) const {
    return state.pawns[side].rows[row_of(side, grid_.rows - 1)] != 0 ||
           state.pawns[1 - side].size() == 0;
  }

  void step(State& state, Cell from, Cell to) const {
    const int side = std::exchange(state.mover, 1 - state.mover);
    state.pawns[side].flip(from);
    state.pawns[side].flip(to);
    const bool captures = state.pawns[1 - side].has(to);
    if (captures) state.pawns[1 - side].flip(to);
    state.lost = (captures || to.row == row_of(side, grid_.rows - 1)) && has_won(state, side);
  }

  static std::pair<Cell, Cell> stepped(const State& parent, const State& child) {
    const CellSet<kLargest>& before = parent.pawns[parent.mover];
    const CellSet<kLargest>& after = child.pawns[parent.mover];
    return {before.first_outside(after), after.first_outside(before)};
  }

  Grid grid_;
  GameInfo info_{
      .name = "breakthrough",
      .views = {grid_view("board", grid_.rows, grid_.columns, 3, std::array{0, kReverseEachLine})},
      .move_cap = static_cast<uint32_t>(grid_.size() * grid_.rows),
      .opening_moves = 4,
      .spaced_moves = true};
};

const Registered<Breakthrough, 1> breakthrough("breakthrough");

}  // namespace
}  // namespace tdplay
