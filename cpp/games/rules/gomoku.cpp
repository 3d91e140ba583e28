// Freestyle Gomoku: five or more in a row win. A move is a cell, such as h8.
#include "games/erased.hpp"
#include "games/placement.hpp"

namespace tdplay {
namespace {

class Gomoku : public PlacementGame<Gomoku, Stones> {
 public:
  explicit Gomoku(int size)
      : PlacementGame(
            "gomoku",
            {Grid::checked("size", size, kLine, Stones::kLargest), size, Grid::Layout::bottom},
            kEverySymmetry) {}

  static State& place(State& state, Cell cell) { return place_for_line(state, cell, kLine); }
  State read_board(std::string_view text) const { return read_for_line(text, kLine); }

 private:
  static constexpr int kLine = 5;
};

const Registered<Gomoku, 1> gomoku("gomoku");

}  // namespace
}  // namespace tdplay
