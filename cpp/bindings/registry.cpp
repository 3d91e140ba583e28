// A new built-in game adds one line here.
#include "bindings/game_of.hpp"
#include "games/connect4.hpp"
#include "games/tictactoe.hpp"

namespace tdplay {

const std::vector<std::shared_ptr<AnyGame>>& built_in_games() {
  static const std::vector<std::shared_ptr<AnyGame>> games{
      std::make_shared<GameOf<TicTacToe>>(),
      std::make_shared<GameOf<Connect4>>(),
  };
  return games;
}

}  // namespace tdplay
