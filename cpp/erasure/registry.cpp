// These games have loops of their own, because a step of theirs takes little longer than the calls
// through `ErasedGame` would. Each adds seconds to the build, so other games do without.
#include "erasure/erased_games.hpp"
#include "erasure/game_of.hpp"
#include "games/backgammon.hpp"
#include "games/checkers.hpp"
#include "games/connect4.hpp"
#include "games/tictactoe.hpp"

namespace tdplay {

// In games/playouts.cpp.
extern template PlayoutCounts playouts(const TicTacToe&, uint64_t, uint64_t);
extern template PlayoutCounts playouts(const Checkers&, uint64_t, uint64_t);
extern template PlayoutCounts playouts(const Backgammon&, uint64_t, uint64_t);

namespace {

template <Game G>
std::shared_ptr<AnyGame> with_own_loops(G game) {
  return std::make_shared<GameOf<G>>(std::make_shared<G>(std::move(game)));
}

}  // namespace

std::shared_ptr<AnyGame> make_game(std::string_view name, const std::vector<int>& parameters) {
  if (name == "tictactoe") return with_own_loops(TicTacToe());
  if (name == "connect4" && (parameters.empty() || parameters == std::vector{7, 6, 4}))
    return with_own_loops(Connect4());
  if (name == "checkers") return with_own_loops(Checkers());
  if (name == "backgammon") return with_own_loops(Backgammon());
  if (name == "backgammon-one-point") return with_own_loops(Backgammon(/*gammons=*/false));
  return with_shared_loops(registered_game(name)(parameters));
}

}  // namespace tdplay
