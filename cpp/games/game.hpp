// What a game must provide, and the laws it must keep. laws.hpp checks them.
//
// A game has one to eight sides, numbered from 0. With two it is zero-sum. A move is a whole turn,
// and is identified by the position it leads to. A pass is a move that changes only the mover; an
// extra turn is a move that leaves the mover as it was.
//
// Most games are two sides' contests for a win. Any other is a scoring game, in which each side
// collects its rewards and its final score. Only `ErasedGame` can be one.
//
//  1. An unfinished position has at least one successor, and no two are equal.
//  2. `outcome` is the score for the side to move, at most `max_score` in size.
//  3. `cells` stays within the view's states, and each symmetry maps games to games.
//  4. Each move's name reads back as that move, and a notation reads back as its position.
//  5. Equal positions have equal keys. `Erased` works them out for a game that has no `key`.
//  6. Chances are positive and sum to one.
//  7. Each optional shortcut gives what the plain rules give.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "games/cells.hpp"
#include "games/outcome.hpp"
#include "support/memory.hpp"
#include "support/random.hpp"

namespace tdplay {

struct GameInfo {
  std::string name;
  std::vector<View> views;  // the first is the plain board
  int players = 2;
  bool has_rewards = false;
  float max_score = 1;          // infinite in a scoring game
  uint32_t move_cap = 10'000;   // a game that reaches this many moves is drawn
  uint32_t quiet_move_cap = 0;  // and so is one with this many quiet moves in a row
  int opening_moves = 0;        // random moves that vary the games of a match
  bool has_chance = false;
  bool spaced_moves = false;  // whether a list of moves needs spaces between them
  bool solvable = false;      // small enough for plain minimax

  bool is_scoring() const { return std::isinf(max_score); }
};

template <class G>
using StateOf = typename G::State;
template <class G>
using States = Scratch<StateOf<G>>;

template <class State>
struct Chance {
  State state;
  float probability;
};

template <class G>
concept Game = std::regular<StateOf<G>> &&
               requires(const G game, const StateOf<G> state, States<G>& list, int view, int viewer,
                        uint8_t* cells, std::string_view text) {
                 { game.info() } -> std::convertible_to<const GameInfo&>;
                 { game.start() } -> std::same_as<StateOf<G>>;
                 { game.mover(state) } -> std::same_as<int>;
                 { game.outcome(state) } -> std::same_as<Outcome>;
                 game.successors(state, list);            // appends them
                 game.cells(state, view, viewer, cells);  // may write zeros to the end of the word
                 { game.move_name(state, state) } -> std::same_as<std::string>;
                 { game.play(state, text) } -> std::same_as<StateOf<G>>;  // or says why not
                 { game.board(state) } -> std::same_as<std::string>;
               };

// Optional: positions in which dice are due, and not a decision.
template <class G>
concept HasChance =
    requires(const G game, const StateOf<G> state, Scratch<Chance<StateOf<G>>>& list) {
      { game.is_chance(state) } -> std::same_as<bool>;
      game.chances(state, list);
    };

// Optional: a notation for positions. Without one, a position is written as its moves, and the
// number of each roll after a ?.
template <class G>
concept HasNotation = requires(const G game, const StateOf<G> state, std::string_view text) {
  { game.notation(state) } -> std::same_as<std::string>;
  { game.parse(text) } -> std::same_as<StateOf<G>>;
};

// Optional: the moves since the last one that can never be undone. Such a game is also drawn when a
// position stands for the third time.
template <class G>
concept HasRepetition = requires(const G game, const StateOf<G> state) {
  { game.quiet_moves(state) } -> std::same_as<uint32_t>;
};

// Optional: bounds on the final score of an unfinished position, for the side to move.
template <class G>
concept HasScoreRange = requires(const G game, const StateOf<G> state) {
  { game.score_range(state) } -> std::same_as<ScoreRange>;
};

// Optional: the cells that a move changes, as the successor's mover sees them.
template <class G>
concept HasChanges = requires(const G game, const StateOf<G> state, int view, CellChange* out) {
  { game.changes(state, state, view, out) } -> std::same_as<CellChange*>;
};

// Optional in the rules of a scoring game: what a move pays the side that makes it.
template <class G>
concept HasRewards = requires(const G game, const StateOf<G> state) {
  { game.reward(state, state) } -> std::same_as<float>;
};

// Needed with three or more sides: the final score of each.
template <class G>
concept HasScores = requires(const G game, const StateOf<G> state) {
  { game.scores(state) } -> std::same_as<Scores>;
};

// The loops leave out all that scoring games need, unless states keep what their move paid.
template <class G>
concept MayScore = HasScores<G> && requires(const StateOf<G> state) { state.reward; };

// The rest of this file is what the loops call. Each function uses the game's member of the same
// name where there is one, as a shortcut, and the plain rules otherwise.

template <Game G>
bool is_chance(const G& game, const StateOf<G>& state) {
  if constexpr (HasChance<G>) return game.is_chance(state);
  return false;
}

template <Game G>
bool is_scoring(const G& game) {
  return MayScore<G> && game.info().is_scoring();
}

template <Game G>
int players_of(const G& game) {
  return MayScore<G> ? game.info().players : 2;
}

// Each side's final score, from that of the side to move. A game that a cap ends is worth nothing.
template <Game G>
Scores final_scores(const G& game, const StateOf<G>& state, float outcome) {
  if constexpr (MayScore<G>) {
    if (game.info().players > 2) return game.outcome(state) ? game.scores(state) : Scores{};
  }
  Scores scores{};
  add_score(scores, players_of(game), game.mover(state), outcome);
  return scores;
}

// Whether a capture must be made, so that the board does not show what the position is worth.
template <Game G>
bool is_forced(const G& game, const StateOf<G>& state) {
  if constexpr (requires { game.is_forced(state); }) return game.is_forced(state);
  return false;
}

// In the order of the successors.
template <Game G>
std::vector<std::string> move_names(const G& game, const StateOf<G>& state) {
  if constexpr (requires { game.move_names(state); }) {
    return game.move_names(state);
  } else {
    States<G> successors;
    game.successors(state, successors);
    std::vector<std::string> names;
    for (const StateOf<G>& next : successors) names.push_back(game.move_name(state, next));
    return names;
  }
}

template <class State>
State pick_chance(const Scratch<Chance<State>>& chances, Rng& rng) {
  float left = rng.uniform();
  for (const auto& chance : chances) {
    left -= chance.probability;
    if (left < 0) return chance.state;
  }
  return chances.back().state;
}

template <Game G>
StateOf<G> sample_chance(const G& game, const StateOf<G>& state, Rng& rng) {
  if constexpr (requires { game.sample_chance(state, rng); }) {
    return game.sample_chance(state, rng);
  } else if constexpr (HasChance<G>) {
    thread_local Scratch<Chance<StateOf<G>>> chances;
    chances.clear();
    game.chances(state, chances);
    return pick_chance(chances, rng);
  } else {
    return state;
  }
}

template <Game G>
void list_successors(const G& game, const StateOf<G>& state, States<G>& list) {
  list.clear();
  game.successors(state, list);
}

// The successors or, where dice are due, the positions that they can give.
template <Game G>
void list_branches(const G& game, const StateOf<G>& state, States<G>& list) {
  if constexpr (HasChance<G>) {
    if (game.is_chance(state)) {
      Scratch<Chance<StateOf<G>>> chances;
      game.chances(state, chances);
      list.clear();
      for (const auto& chance : chances) list.push_back(chance.state);
      return;
    }
  }
  list_successors(game, state, list);
}

template <Game G>
StateOf<G> random_successor(const G& game, const StateOf<G>& state, Rng& rng, States<G>& scratch) {
  if constexpr (requires { game.random_successor(state, rng, scratch); }) {
    return game.random_successor(state, rng, scratch);
  } else {
    list_successors(game, state, scratch);
    return scratch[rng.below(scratch.size())];
  }
}

// For two sides: a score for the side to move in `state`, as `side` sees it.
template <Game G>
float score_for(int side, const G& game, const StateOf<G>& state, float score) {
  return game.mover(state) == side ? score : -score;
}

template <Game G>
bool some_move_wins(const G& game, const StateOf<G>& state, States<G>& scratch) {
  if (is_chance(game, state)) return false;
  list_successors(game, state, scratch);
  return std::ranges::any_of(scratch, [&](const StateOf<G>& next) {
    const Outcome outcome = game.outcome(next);
    return outcome && score_for(game.mover(state), game, next, *outcome) == game.info().max_score;
  });
}

// Whether the side to move in an unfinished position can take the highest score in one move.
template <Game G>
bool wins_at_once(const G& game, const StateOf<G>& state, States<G>& scratch) {
  if constexpr (requires { game.wins_at_once(state, scratch); }) {
    return game.wins_at_once(state, scratch);
  } else {
    return some_move_wins(game, state, scratch);
  }
}

// Writes the observation of a position, as `viewer` sees it.
template <Game G>
void observe(const G& game, const StateOf<G>& state, int view, int viewer, uint8_t* observation) {
  const View& layout = game.info().views[view];
  constexpr size_t kWord = sizeof(uint64_t);
  std::fill_n(observation + layout.observation_size() - kWord, kWord, 0);
  game.cells(state, view, viewer, observation);
  observation[layout.cells()] = static_cast<uint8_t>(viewer);
}

// Fills a batch with the `chosen` ones among the `successors` of `parent`, which have one mover.
// The batch's base is `parent` as that mover sees it.
template <Game G>
void list_changes(const G& game, const StateOf<G>& parent, const StateOf<G>* successors,
                  std::span<const uint32_t> chosen, int view, CellBatch& batch) {
  const size_t size = batch.base.size();
  uint8_t* const observation = batch.base.room(size);
  const uint8_t* const base = batch.base.data();
  uint32_t* end = batch.ends.reset(chosen.size());
  CellChange* const first = batch.changes.reset(chosen.size() * size);
  const auto list = [&](const auto& write) {
    CellChange* out = first;
    for (const uint32_t index : chosen) {
      out = write(successors[index], out);
      *end++ = static_cast<uint32_t>(out - first);
    }
    batch.changes.commit(out);
  };
  if constexpr (HasChanges<G>) {
    // Any move may change any hand-crafted feature, so there is no shortcut for them.
    bool listed = game.info().views[view].measures == 0;
    if constexpr (requires { game.lists_changes(); }) listed = listed && game.lists_changes();
    if (listed) {
      return list([&, parent](const StateOf<G>& child, CellChange* out) {
        return game.changes(parent, child, view, out);
      });
    }
  }
  list([&](const StateOf<G>& child, CellChange* out) {
    observe(game, child, view, game.mover(child), observation);
    return differences(base, observation, size, out);
  });
}

}  // namespace tdplay
