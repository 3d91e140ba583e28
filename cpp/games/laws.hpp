// Checks the laws of game.hpp along random games.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "games/game_history.hpp"
#include "support/team.hpp"

namespace tdplay {

template <Game G>
class LawChecker {
 public:
  using State = StateOf<G>;

  LawChecker(const G& game, uint64_t seed)
      : game_(game), history_(game, game.start()), rng_(seed, Stream::play) {}

  // Throws at the first broken law, with a position that shows it.
  void check_one_game() {
    history_ = GameHistory<G>(game_, game_.start());
    twins_.assign(game_.info().views[0].symmetries.size(), game_.start());
    for (int rolls = 0;;) {
      poll_interrupt();
      try {
        if (!check_one_step(rolls)) return;
      } catch (const std::invalid_argument& error) {
        reject(error.what() + (". Position " + in_quotes(safe_notation())) + ":\n" +
               game_.board(history_.state()));
      }
    }
  }

 private:
  // Returns whether the game goes on.
  bool check_one_step(int& rolls) {
    check_position();
    if (history_.outcome()) return false;
    const bool dice = is_chance(game_, history_.state());
    rolls = dice ? rolls + 1 : 0;
    require(rolls < kMostRollsInARow, kEndlessRolls);
    dice ? check_chances() : check_moves();
    const std::vector<State> options = branches(history_.state());
    history_.step(options[rng_.below(options.size())]);
    follow_with_twins();
    return true;
  }

  // Rules that change their answers cannot name the moves that were played.
  std::string safe_notation() const {
    try {
      return history_.notation();
    } catch (const std::invalid_argument&) {
      return "?";
    }
  }

  using Observation = std::vector<uint8_t>;

  static void law(bool kept, const char* statement) {
    if (!kept) reject(std::string("broken law: ") + statement);
  }

  int views() const { return static_cast<int>(game_.info().views.size()); }

  Observation observation(const State& state, int view, int viewer) const {
    Observation cells(game_.info().views[view].observation_size());
    observe(game_, state, view, viewer, cells.data());
    return cells;
  }

  std::vector<State> branches(const State& state) {
    list_branches(game_, state, scratch_);
    return {scratch_.begin(), scratch_.end()};
  }

  void check_position() const {
    const State& state = history_.state();
    law(history_.mover() >= 0 && history_.mover() < players_of(game_), "the mover is a player");
    law(std::abs(history_.outcome().value_or(0)) <= game_.info().max_score,
        "an outcome is no larger than the game's highest score");
    for (int view = 0; view < views(); ++view) {
      const std::vector<int>& states = game_.info().views[view].states;
      law(std::equal(states.begin(), states.end(),
                     observation(state, view, history_.mover()).begin(), std::greater()),
          "each cell is in one of its states");
      check_gravity(game_.info().views[view].gravity, observation(state, view, history_.mover()));
    }
    // Reading a list of moves replays the game, so that is checked once.
    if (!HasNotation<G> && !history_.outcome()) return;
    const GameHistory<G> reread = GameHistory<G>::parse(game_, history_.notation());
    law(reread.state() == state, "a notation reads back as its position");
    const GameHistory<G> copy = GameHistory<G>::parse(game_, history_.exact_notation());
    law(copy.state() == state && copy.mover() == history_.mover() &&
            (copy.outcome() == history_.outcome() || !history_.has_room_for(1)),
        "an exact notation reads back with its mover and its outcome");
  }

  void check_gravity(const Gravity& gravity, const Observation& cells) const {
    for (const std::vector<int>& stack : gravity.stacks) {
      bool supported = true;
      for (const int cell : stack) {
        const bool rests = std::ranges::count(gravity.resting, cells[cell]) > 0;
        law((supported || !rests) &&
                (gravity.surface < 0 || (cells[cell] == gravity.surface) == (supported && !rests)),
            "stacks fill from the bottom up");
        supported = rests;
      }
    }
  }

  void check_chances() {
    if constexpr (HasChance<G>) {
      Scratch<Chance<State>> chances;
      game_.chances(history_.state(), chances);
      double total = 0;
      for (const auto& chance : chances) {
        law(chance.probability > 0, "each chance is positive");
        total += chance.probability;
      }
      law(std::abs(total - 1) < 1e-4, "chances sum to one");
      law(std::ranges::count(branches(history_.state()),
                             sample_chance(game_, history_.state(), rng_)) > 0,
          "a sampled chance is one of those listed");
    }
  }

  void check_moves() {
    const State& state = history_.state();
    const std::vector<State> successors = branches(state);
    law(!successors.empty(), "an unfinished position has a successor");
    law(successors == branches(state), "a position's successors are the same every time");
    const std::vector<std::string> names = move_names(game_, state);
    law(names.size() == successors.size(), "each move has a name");
    check_distinct(successors);
    law(std::unordered_set(names.begin(), names.end()).size() == names.size(),
        "a move's name reads back as that move, so no two are the same");
    // Reading a free name lists every move, and one such reading is like another.
    const size_t sampled = HasFreeNames<G> ? rng_.below(names.size()) : 0;
    for (size_t index = 0; index < names.size(); ++index) {
      const State& next = successors[index];
      for (int view = 0; view < views(); ++view) check_changes(next, view);
      if (HasFreeNames<G> && index != sampled) continue;
      law(names[index] == game_.move_name(state, next), "moves are named in order");
      const State reread = game_.play(state, names[index]);
      law(reread == next, "a move's name reads back as that move");
      if constexpr (MayScore<G>) law(reread.reward == next.reward, "a move always pays the same");
      law(game_.key(reread) == game_.key(next), "equal positions have equal keys");
    }
    law(std::ranges::count(successors, random_successor(game_, state, rng_, scratch_)) == 1,
        "a random successor is one of those listed");
    law(wins_at_once(game_, state, scratch_) == some_move_wins(game_, state, scratch_),
        "the test for a win in one move agrees with the successors");
  }

  void check_distinct(const std::vector<State>& successors) const {
    std::unordered_multimap<uint64_t, const State*> seen;
    for (const State& next : successors) {
      const uint64_t key = game_.key(next);
      for (auto [other, end] = seen.equal_range(key); other != end; ++other)
        law(*other->second != next, "no two successors are equal");
      seen.emplace(key, &next);
    }
  }

  void check_changes(const State& next, int view) const {
    Observation cells = observation(history_.state(), view, game_.mover(next));
    CellBatch batch;
    batch.base.append(cells);
    list_changes(game_, history_.state(), &next, std::array{0U}, view, batch);
    for (const CellChange& change : batch.changes) {
      law(cells[change.cell] == change.from, "a change starts from the cell's state");
      cells[change.cell] = change.to;
    }
    law(cells == observation(next, view, game_.mover(next)),
        "a move's changes give the successor's cells");
  }

  bool is_image(const State& twin, size_t symmetry) const {
    const State& state = history_.state();
    if (game_.mover(twin) != history_.mover() || game_.outcome(twin) != game_.outcome(state))
      return false;
    for (int view = 0; view < views(); ++view) {
      if (symmetry >= game_.info().views[view].symmetries.size()) continue;
      const std::vector<int>& images = game_.info().views[view].symmetries[symmetry];
      const Observation cells = observation(state, view, history_.mover());
      const Observation twin_cells = observation(twin, view, history_.mover());
      for (size_t cell = 0; cell < images.size(); ++cell) {
        if (cells[cell] != twin_cells[images[cell]]) return false;
      }
    }
    return true;
  }

  // Each twin plays the image of the game under one symmetry. Cells need not show dice, so a twin
  // is followed only until the first roll.
  void follow_with_twins() {
    for (size_t symmetry = 1; symmetry < twins_.size(); ++symmetry) {
      if (is_chance(game_, twins_[symmetry]) || game_.outcome(twins_[symmetry])) continue;
      const std::vector<State> options = branches(twins_[symmetry]);
      const auto image = std::ranges::find_if(
          options, [&](const State& twin) { return is_image(twin, symmetry); });
      law(image != options.end(), "each symmetry maps a game to a game with the same outcome");
      twins_[symmetry] = *image;
    }
  }

  const G& game_;
  GameHistory<G> history_;
  Rng rng_;
  std::vector<State> twins_;
  States<G> scratch_;
};

}  // namespace tdplay
