// A new built-in game adds one line here.
#include "bindings/game_of.hpp"
#include "games/backgammon.hpp"
#include "games/checkers.hpp"
#include "games/connect4.hpp"
#include "games/tictactoe.hpp"

namespace tdplay {

const std::vector<std::shared_ptr<AnyGame>>& built_in_games() {
  static const std::vector<std::shared_ptr<AnyGame>> games{
      std::make_shared<GameOf<TicTacToe>>(),
      std::make_shared<GameOf<Connect4>>(),
      std::make_shared<GameOf<Checkers>>(),
      std::make_shared<GameOf<Backgammon>>(),
      std::make_shared<GameOf<Backgammon>>(std::make_shared<Backgammon>(/*gammons=*/false)),
  };
  return games;
}

}  // namespace tdplay
