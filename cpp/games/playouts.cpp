// Random play is all bit operations, so unlike the other loops it gains from newer instructions.
#include "games/backgammon.hpp"
#include "games/checkers.hpp"
#include "games/counting.hpp"
#include "games/tictactoe.hpp"

namespace tdplay {

template PlayoutCounts playouts(const TicTacToe&, uint64_t, uint64_t);
template PlayoutCounts playouts(const Checkers&, uint64_t, uint64_t);
template PlayoutCounts playouts(const Backgammon&, uint64_t, uint64_t);

}  // namespace tdplay
