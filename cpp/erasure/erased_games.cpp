#include "erasure/erased_games.hpp"

#include "erasure/game_of.hpp"

namespace tdplay {
namespace {

template <class Typed, class Any>
const Typed& as(const Any& any) {
  const auto* typed = dynamic_cast<const Typed*>(&any);
  require(typed != nullptr, "this is not a game of your own");
  return *typed;
}

}  // namespace

std::shared_ptr<AnyGame> with_shared_loops(std::shared_ptr<const ErasedGame> rules) {
  return std::make_shared<GameOf<ErasedGame>>(std::move(rules));
}

const ErasedGame& rules_of(const AnyGame& game) { return as<GameOf<ErasedGame>>(game).game(); }

std::unique_ptr<AnyPosition> position_at(const AnyGame& game, const ErasedState& state) {
  return as<GameOf<ErasedGame>>(game).position_at(state);
}

const GameHistory<ErasedGame>& history_of(const AnyPosition& position) {
  return as<PositionOf<ErasedGame>>(position).history();
}

}  // namespace tdplay
