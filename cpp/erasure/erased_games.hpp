// The one set of loops that serves every `ErasedGame`.
#pragma once

#include "erasure/any_game.hpp"
#include "games/erased_game.hpp"

namespace tdplay {

std::shared_ptr<AnyGame> with_shared_loops(std::shared_ptr<const ErasedGame> rules);

// These refuse a game or a position that has loops of its own.
const ErasedGame& rules_of(const AnyGame& game);
std::unique_ptr<AnyPosition> position_at(const AnyGame& game, const ErasedState& state);
const GameHistory<ErasedGame>& history_of(const AnyPosition& position);

}  // namespace tdplay
