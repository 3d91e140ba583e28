// Walks that use nothing but the rules: perft and uniformly random games.
#pragma once

#include <cstdint>
#include <vector>

#include "games/game_history.hpp"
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

struct Rollout {
  float score;  // for side 0
  uint32_t moves;
};

// Plays uniformly at random from a position reached after `moves` moves, with no history.
template <Game G>
[[gnu::flatten]] Rollout roll_out(const G& game, StateOf<G> state, uint32_t moves, Rng& rng,
                                  States<G>& scratch) {
  const uint32_t first = moves;
  const uint32_t move_cap = game.info().move_cap;
  Outcome outcome;
  while (!(outcome = game.outcome(state)) && moves < move_cap) {
    if (is_chance(game, state)) {
      state = sample_chance(game, state, rng);
    } else {
      state = random_successor(game, state, rng, scratch);
      ++moves;
    }
  }
  return {.score = score_for(0, game, state, outcome.value_or(0.0F)), .moves = moves - first};
}

template <Game G>
class RandomGames {
 public:
  explicit RandomGames(const G& game)
      : game_(game), move_cap_(game.info().move_cap), history_(game, game.start()) {}

  // Plays on from a position reached after `moves` moves, and returns the score for side 0.
  [[gnu::flatten]] float finish(const StateOf<G>& state, uint32_t moves, Rng& rng) {
    if constexpr (requires { game_.rollout(state, moves, rng); }) {
      // A user's game has no rollout of its own, and needs a history to guard against endless
      // rolls.
      const auto own = game_.rollout(state, moves, rng);
      return own ? counted(*own) : finish_with_history(state, moves, rng);
    } else if constexpr (HasRepetition<G>) {
      return finish_with_history(state, moves, rng);
    } else {
      return counted(roll_out(game_, state, moves, rng, scratch_));
    }
  }

  // The same for a scoring game: what each side gains from here on.
  Scores collect(const StateOf<G>& state, uint32_t moves, Rng& rng) {
    finish_with_history(state, moves, rng);
    return history_.scores();
  }

  uint64_t steps() const { return steps_; }

 private:
  float counted(Rollout rollout) {
    steps_ += rollout.moves;
    return rollout.score;
  }

  float finish_with_history(const StateOf<G>& first, uint32_t moves, Rng& rng) {
    history_.restart(first);
    Outcome outcome;
    for (history_.roll_if_due(rng); !(outcome = history_.outcome()); history_.roll_if_due(rng)) {
      if (moves + history_.moves() >= move_cap_) break;
      history_.play(random_successor(game_, history_.state(), rng, scratch_));
      if (MayScore<G> && history_.moves() % 1024 == 0) poll_interrupt();
    }
    steps_ += history_.moves();
    return score_for(0, game_, history_.state(), outcome.value_or(0));
  }

  const G& game_;
  uint32_t move_cap_;
  GameHistory<G> history_;
  States<G> scratch_;
  uint64_t steps_ = 0;
};

struct PlayoutCounts {
  void add(const Scores& game, int players) {
    for (int side = 0; side < players; ++side) {
      wins[side] += verdict(game, players, side) > 0 ? 1 : 0;
      scores[side] += game[side];
    }
  }

  uint64_t steps = 0;
  std::array<uint64_t, kMostPlayers> wins{};
  std::array<double, kMostPlayers> scores{};  // summed
};

template <Game G>
[[gnu::noinline]] PlayoutCounts playouts(const G& game, uint64_t games, uint64_t seed) {
  RandomGames<G> player(game);
  Rng rng(seed, Stream::play);
  PlayoutCounts counts;
  uint64_t first_wins = 0;  // apart from `counts`, so that they stay in registers
  uint64_t second_wins = 0;
  double lead = 0;
  for (uint64_t number = 0; number < games; ++number) {
    if (number % 128 == 0) poll_interrupt();
    if (is_scoring(game)) {
      counts.add(player.collect(game.start(), 0, rng), players_of(game));
      continue;
    }
    const float score = player.finish(game.start(), 0, rng);
    first_wins += score > 0 ? 1 : 0;
    second_wins += score < 0 ? 1 : 0;
    lead += score;
  }
  if (!is_scoring(game)) counts = {.wins = {first_wins, second_wins}, .scores = {lead, -lead}};
  counts.steps = player.steps();
  return counts;
}

}  // namespace tdplay
