// Walks that use nothing but the rules: perft and uniformly random games.
#pragma once

#include <cstdint>
#include <vector>

#include "games/line.hpp"
#include "support/team.hpp"

namespace tdplay {

// Counts sequences of exactly `depth` moves. Each roll of the dice is a branch, but not a move.
template <Game G>
class Perft {
 public:
  Perft(const G& game, size_t depth) : game_(game), lists_(depth + 1) {}

  uint64_t count(const StateOf<G>& state, size_t depth, int rolls = 0) {
    if (depth == 0) return 1;
    if (game_.outcome(state)) return 0;
    if (++nodes_ % 1024 == 0) poll_interrupt();
    uint64_t total = 0;
    if constexpr (HasChance<G>) {
      if (game_.is_chance(state)) {
        Scratch<Chance<StateOf<G>>> chances;
        require(rolls < kMostRollsInARow, kEndlessRolls);
        game_.chances(state, chances);
        for (const auto& chance : chances) total += count(chance.state, depth, rolls + 1);
        return total;
      }
    }
    States<G>& successors = lists_[depth];
    list_successors(game_, state, successors);
    if (depth == 1) return successors.size();
    for (const StateOf<G>& next : successors) total += count(next, depth - 1);
    return total;
  }

 private:
  const G& game_;
  std::vector<States<G>> lists_;
  uint64_t nodes_ = 0;
};

template <Game G>
class RandomGames {
 public:
  explicit RandomGames(const G& game)
      : game_(game), move_cap_(game.info().move_cap), line_(game, game.start()) {}

  // Plays on from a position reached after `moves` moves, and returns the score for side 0.
  [[gnu::flatten]] float finish(StateOf<G> state, uint32_t moves, Rng& rng) {
    // Only a line guards against endless rolls.
    if constexpr (HasRepetition<G> || (!HasNotation<G> && HasChance<G>))
      return finish_with_history(state, moves, rng);
    const uint32_t first = moves;
    Outcome outcome;
    while (!(outcome = game_.outcome(state)) && moves < move_cap_) {
      if (is_chance(game_, state)) {
        state = sample_chance(game_, state, rng);
      } else {
        state = random_successor(game_, state, rng, scratch_);
        ++moves;
      }
    }
    steps_ += moves - first;
    return score_for(0, game_, state, outcome.value_or(0.0F));
  }

  uint64_t steps() const { return steps_; }

 private:
  float finish_with_history(const StateOf<G>& first, uint32_t moves, Rng& rng) {
    line_.restart(first);
    Outcome outcome;
    for (line_.roll_if_due(rng); !(outcome = line_.outcome()); line_.roll_if_due(rng)) {
      if (moves + line_.moves() >= move_cap_) break;
      line_.play(random_successor(game_, line_.state(), rng, scratch_));
    }
    steps_ += line_.moves();
    return score_for(0, game_, line_.state(), outcome.value_or(0));
  }

  const G& game_;
  uint32_t move_cap_;
  Line<G> line_;
  States<G> scratch_;
  uint64_t steps_ = 0;
};

struct PlayoutCounts {
  uint64_t steps = 0;
  uint64_t first_wins = 0;
  uint64_t second_wins = 0;
};

template <Game G>
PlayoutCounts playouts(const G& game, uint64_t games, uint64_t seed) {
  RandomGames<G> player(game);
  Rng rng(seed, Stream::play);
  PlayoutCounts counts;
  for (uint64_t number = 0; number < games; ++number) {
    if (number % 128 == 0) poll_interrupt();
    const float score = player.finish(game.start(), 0, rng);
    counts.first_wins += score > 0 ? 1 : 0;
    counts.second_wins += score < 0 ? 1 : 0;
  }
  counts.steps = player.steps();
  return counts;
}

}  // namespace tdplay
