// Plays a position out greedily, and adds up the luck of the dice on the way.
//
// A roll's luck is the value after it, less the mean value over all the rolls. Its expectation is 0
// however poor the values are, so taking it off the result removes noise and adds no bias.
#pragma once

#include "learning/scorer.hpp"

namespace tdplay {

// For one seat, in the units of the model's values.
struct PlayedOut {
  float score;  // gained since the first position
  Estimate luck;
};

template <Game G>
PlayedOut play_out(GameHistory<G> history, Scorer<G>& scorer, int seat, float epsilon,
                   uint64_t seed, uint64_t number) {
  const G& game = history.game();
  // Each roll takes one draw, so games of one number share their dice whatever their moves.
  Rng dice(seed, Stream::dice, number);
  Rng choices(seed, Stream::play, number);
  const float before = history.scores()[seat];
  Estimate luck = Estimate::Zero();
  Scratch<Chance<StateOf<G>>> rolls;
  for (int in_a_row = 0; !history.outcome();) {
    poll_interrupt();
    if constexpr (HasChance<G>) {
      if (game.is_chance(history.state())) {
        require(++in_a_row <= kMostRollsInARow, kEndlessRolls);
        rolls.clear();
        game.chances(history.state(), rolls);
        const StateOf<G> unrolled = history.state();
        const StateOf<G> fallen = pick_chance(rolls, dice);
        for (const auto& [rolled, probability] : rolls) {
          history.try_dice(rolled);
          luck -= probability * scorer.value_for(history, seat);
        }
        history.try_dice(fallen);
        luck += scorer.value_for(history, seat);
        history.try_dice(unrolled);  // which holds the last move's reward
        history.set_dice(fallen);
        continue;
      }
    }
    in_a_row = 0;
    scorer.score(history);
    const Ranks ranks = scorer.ranks();
    const bool explores = choices.uniform() < epsilon;
    history.play(scorer.successors()[explores ? choices.below(ranks.size())
                                              : fair_best(ranks, first_best(ranks), choices)]);
  }
  return {scorer.head().in_units(history.scores()[seat] - before), luck};
}

}  // namespace tdplay
