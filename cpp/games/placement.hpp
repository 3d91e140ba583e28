// What the games share in which each move puts one stone on an empty cell, and a full board is a
// draw. `Derived` gives `place` and `read_board`, and may hide any other member with its own.
#pragma once

#include "games/grid.hpp"

namespace tdplay {

// `GameState` has `stones`, their `count`, and whether the last one `won`.
template <class Derived, class GameState>
class PlacementGame {
 public:
  using State = GameState;

  const GameInfo& info() const { return info_; }
  static State start() { return {}; }
  static int mover(const State& state) { return state.count % 2; }

  Outcome outcome(const State& state) const {
    if (state.won != 0) return -1.0F;
    return state.count == grid_.size() ? 0.0F : Outcome();
  }

  void successors(const State& state, Scratch<State>& list) const {
    grid_.for_each([&](int row) { return grid_.empty(state.stones, row); },
                   [&](Cell cell) { self().place(*list.extend(1) = state, cell); });
  }

  State random_successor(State state, Rng& rng, Scratch<State>& /*scratch*/) const {
    for (;;) {
      const Cell cell{static_cast<int>(rng.below(grid_.rows)),
                      static_cast<int>(rng.below(grid_.columns))};
      if (is_empty(state, cell)) return self().place(state, cell);
    }
  }

  static Cell seen_by(int /*side*/, Cell cell) { return cell; }

  void cells(const State& state, int /*view*/, int viewer, uint8_t* out) const {
    grid_.write_cells(state.stones, viewer, out,
                      [&](Cell cell) { return Derived::seen_by(viewer, cell); });
  }

  CellChange* changes(const State& parent, const State& child, int /*view*/,
                      CellChange* out) const {
    *out = {.cell = grid_.index(Derived::seen_by(mover(child), placed(parent, child))),
            .from = 0,
            .to = 2};
    return out + 1;
  }

  static std::string move_name(const State& parent, const State& child) {
    return Grid::name(placed(parent, child));
  }

  State play(State state, std::string_view move) const {
    const Cell cell = grid_.read(move);
    require(is_empty(state, cell), "that cell is taken");
    return self().place(state, cell);
  }

  std::string board(const State& state) const { return grid_.print(state.stones, mover(state)); }

 protected:
  static Cell placed(const State& parent, const State& child) {
    return child.stones[mover(parent)].first_outside(parent.stones[mover(parent)]);
  }

  // All but `won`.
  State read_stones(std::string_view text) const {
    State state{};
    const int side = grid_.scan(text, state.stones);
    require(state.stones[0].size() - state.stones[1].size() == side,
            "X moves first, so it has as many pieces as O, or one more if O is to move");
    state.count = state.stones[0].size() + state.stones[1].size();
    return state;
  }

  // For a game that a line of stones wins.
  static State& place_for_line(State& state, Cell cell, int length) {
    auto& own = state.stones[state.count++ % 2];
    state.won = own.makes_line(cell, length);
    own.flip(cell);
    return state;
  }

  State read_for_line(std::string_view text, int length) const {
    State state = read_stones(text);
    require(!grid_.has_line(state.stones[mover(state)], length),
            "the side to move has already won");
    state.won = grid_.has_line(state.stones[1 - mover(state)], length);
    return state;
  }

 private:
  friend Derived;
  PlacementGame(std::string name, Grid grid, std::span<const int> symmetries)
      : grid_(grid),
        info_{.name = std::move(name),
              .views = {grid_view("board", grid.rows, grid.columns, 3, symmetries)},
              .move_cap = static_cast<uint32_t>(grid.size()),
              .opening_moves = 4,
              .spaced_moves = true} {}

  const Derived& self() const { return static_cast<const Derived&>(*this); }
  bool is_empty(const State& state, Cell cell) const {
    return (grid_.empty(state.stones, cell.row) >> cell.column & 1) != 0;
  }

  Grid grid_;
  GameInfo info_;
};

struct Stones {
  static constexpr int kLargest = 26;

  Pieces<kLargest> stones;
  uint16_t count;
  uint16_t won;
  bool operator==(const Stones&) const = default;
};

}  // namespace tdplay
