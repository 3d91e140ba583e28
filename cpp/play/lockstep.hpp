// Many games held side by side, so that a learner outside C++ is asked about all of them at once.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "games/script.hpp"
#include "learning/scorer.hpp"

namespace tdplay {

// One row for each move.
struct GameColumns {
  std::vector<uint8_t>
      observations;  // before each move, and after it, each as its own mover sees it
  std::vector<uint8_t> next_observations;
  std::vector<Branch> actions;
  std::vector<uint32_t> legal;  // how many moves there were
  std::vector<float> rewards;   // the outcome for the mover, on the move that ends the game
  std::vector<uint8_t> terminated;
  std::vector<uint64_t> ends;  // of each game's rows
};

// The successors of some decisions, one row for each. Scores are for the side deciding.
struct Expansion {
  std::vector<uint8_t> observations;  // as the successor's mover sees it
  std::vector<int8_t> signs;          // 1 if that is the side deciding, else -1
  std::vector<float> outcomes;        // NaN where the game goes on
  std::vector<float> values;          // by an agent, if one was given
  std::vector<uint64_t> ends;         // of each decision's rows
};

template <Game G>
class Lockstep {
 public:
  using State = StateOf<G>;

  // A game's dice come from its own generator.
  void add(Line<G> line, const Rng& dice) {
    lines_.push_back(std::move(line));
    dice_.push_back(dice);
  }

  std::span<const Line<G>> lines() const { return lines_; }

  void roll_where_due() {
    for (size_t index = 0; index < lines_.size(); ++index) lines_[index].roll_if_due(dice_[index]);
  }

  // The side to decide, or -1 if the game is over or waits for dice.
  int decider(size_t index) const {
    const Line<G>& line = lines_.at(index);
    return line.outcome() || is_chance(line.game(), line.state()) ? -1 : line.mover();
  }

  void play(size_t index, size_t move) {
    Line<G>& line = deciding(index);
    list_successors(line.game(), line.state(), scratch_);
    require(move < scratch_.size(), "there is no such move");
    line.play(scratch_[move]);
    line.roll_if_due(dice_[index]);
  }

  void play(size_t index, Player<G>& player, Rng& rng) {
    Line<G>& line = deciding(index);
    line.play(player.choose(line, rng));
    line.roll_if_due(dice_[index]);
  }

  void expand_last(size_t index, int view, Scorer<G>* scorer, Expansion& out) {
    expand(deciding(index), view, scorer, out);
  }

  // Every decision so far, in the order of `columns`.
  void expand_all(int view, Scorer<G>* scorer, Expansion& out) {
    for (const Line<G>& line : lines_) {
      for_each_move(line,
                    [&](Line<G>& before, const State&) { expand(before, view, scorer, out); });
    }
  }

  GameColumns columns(int view) {
    GameColumns out;
    for (const Line<G>& line : lines_) {
      const G& game = line.game();
      for_each_move(line, [&](Line<G>& before, const State& next) {
        list_successors(game, before.state(), scratch_);
        append_observation(game, before.state(), view, out.observations);
        append_observation(game, next, view, out.next_observations);
        out.actions.push_back(
            static_cast<Branch>(std::ranges::find(scratch_, next) - scratch_.begin()));
        out.legal.push_back(static_cast<uint32_t>(scratch_.size()));
        const Outcome outcome = before.moves() + 1 == line.moves() ? line.outcome() : Outcome();
        out.rewards.push_back(
            outcome ? score_for(before.mover(), game, line.state(), *outcome) + 0.0F : 0);
        out.terminated.push_back(outcome ? 1 : 0);
      });
      out.ends.push_back(out.actions.size());
    }
    return out;
  }

 private:
  Line<G>& deciding(size_t index) {
    require(decider(index) >= 0, "that game has no move to make");
    return lines_[index];
  }

  template <class Visit>
  static void for_each_move(const Line<G>& line, Visit visit) {
    poll_interrupt();
    std::optional<Line<G>> so_far;
    line.for_each_step([&](const State& before, const State& after) {
      if (!so_far) so_far.emplace(line.game(), before);
      if (!is_chance(line.game(), before)) visit(*so_far, after);
      so_far->step(after);
    });
  }

  static void append_observation(const G& game, const State& state, int view,
                                 std::vector<uint8_t>& out) {
    const size_t size = game.info().views.at(view).observation_size();
    out.resize(out.size() + size);
    observe(game, state, view, game.mover(state), &out[out.size() - size]);
  }

  void expand(Line<G>& line, int view, Scorer<G>* scorer, Expansion& out) {
    const G& game = line.game();
    list_successors(game, line.state(), scratch_);
    if (scorer != nullptr) scorer->score(line);
    for (size_t index = 0; index < scratch_.size(); ++index) {
      const State& next = scratch_[index];
      const int8_t sign = game.mover(next) == line.mover() ? 1 : -1;
      append_observation(game, next, view, out.observations);
      out.signs.push_back(sign);
      out.outcomes.push_back(static_cast<float>(sign) * line.outcome_after(next).value_or(NAN));
      if (scorer != nullptr) out.values.push_back(scorer->head().value(scorer->estimate(index)));
    }
    out.ends.push_back(out.signs.size());
  }

  std::vector<Line<G>> lines_;
  std::vector<Rng> dice_;
  States<G> scratch_;
};

}  // namespace tdplay
