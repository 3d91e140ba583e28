// Values the moves of one position for the side making them.
#pragma once

#include "games/line.hpp"
#include "learning/policy.hpp"
#include "learning/value_function.hpp"

namespace tdplay {

template <Game G>
class Scorer {
 public:
  using State = StateOf<G>;

  Scorer(const G& game, Evaluator& evaluator)
      : game_(game), evaluator_(evaluator), function_(evaluator.function), head_(function_.head) {}

  // The line is unfinished and no dice are due.
  void score(const Line<G>& line) {
    const int decider = line.mover();
    list_successors(game_, line.state(), successors_);
    const size_t count = successors_.size();
    ranks_.reset(count);
    moves_.reset(count);
    outputs_.reset(count * head_.width());
    uint32_t* const open = open_.reset(2 * count);
    uint32_t* handed_over_end = open;
    uint32_t* kept_end = open + count;
    for (uint32_t index = 0; index < count; ++index) {
      const State& next = successors_[index];
      const bool handed_over = game_.mover(next) != decider;
      if (const Outcome score = settled_score(line, next)) {
        settle(index, handed_over ? -*score : *score);
      } else {
        moves_[index] = {.settled = false, .handed_over = handed_over, .value = 0};
        *(handed_over ? handed_over_end : kept_end)++ = index;
      }
    }
    if (handed_over_end != open) ask_model(line.state(), {open, handed_over_end}, -1);
    if (kept_end != open + count) ask_again(line.state(), {open + count, kept_end});
  }

  const Head& head() const { return head_; }
  const States<G>& successors() const { return successors_; }
  Ranks ranks() const { return {ranks_.data(), ranks_.size()}; }

  // Whether the rules gave the move its value, so that the model has nothing to learn there.
  bool is_settled(size_t index) const { return moves_[index].settled; }

  Estimate estimate(size_t index) const {
    const Move& move = moves_[index];
    if (move.settled) return head_.exactly(move.value);
    const Estimate estimate = head_.estimate(&outputs_[index * head_.width()]);
    return move.handed_over ? head_.flip(estimate) : estimate;
  }

 private:
  struct Move {
    bool settled;
    bool handed_over;
    float value;  // when settled
  };

  Outcome settled_score(const Line<G>& line, const State& next) {
    if (const Outcome outcome = line.outcome_after(next)) return outcome;
    if (function_.tactics && line.has_room_for(2) && wins_at_once(game_, next, scratch_)) {
      return function_.discount * head_.max_score();
    }
    return {};
  }

  void settle(size_t index, float score) {
    const float value = score == 0 ? function_.draw : score;
    moves_[index] = {.settled = true, .handed_over = false, .value = value};
    // A certain win outranks any estimate, even one that has overshot the highest score.
    constexpr float kCertain = 1e4F;
    const bool decisive = std::abs(score) >= function_.discount * head_.max_score() && score != 0;
    ranks_[index] = decisive ? kCertain * score : head_.rank_of_value(value);
  }

  // Extra turns are rare, so they stay out of the main path.
  [[gnu::noinline]] void ask_again(const State& parent, std::span<const uint32_t> open) {
    ask_model(parent, open, 1);
  }

  // All of the `open` moves lead to the same mover.
  void ask_model(const State& parent, std::span<const uint32_t> open, float sign) {
    observe(game_, parent, function_.view, game_.mover(successors_[open[0]]),
            cells_.base.reset(function_.observation_size));
    cells_.changes.clear();
    cells_.ends.clear();
    for (const uint32_t index : open)
      add_changes(game_, parent, successors_[index], function_.view, cells_);

    const float* raw = evaluator_.score(cells_);

    const size_t width = head_.width();
    for (const uint32_t index : open) {
      ranks_[index] = sign * head_.rank(raw);
      outputs_[index * width] = *raw;
      if (width > 1) std::copy_n(raw, width, &outputs_[index * width]);
      raw += width;
    }
  }

  const G& game_;
  Evaluator& evaluator_;
  const ValueFunction& function_;
  Head head_;
  States<G> successors_;
  States<G> scratch_;
  Scratch<Move> moves_;
  Scratch<float> ranks_;
  Scratch<float> outputs_;
  Scratch<uint32_t> open_;  // the moves left to the model
  CellBatch cells_;
};

}  // namespace tdplay
