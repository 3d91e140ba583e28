// Values the moves of one position for the side making them.
#pragma once

#include <optional>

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
    for (Scratch<uint32_t>& open : open_) open.clear();

    for (uint32_t index = 0; index < count; ++index) {
      const State& next = successors_[index];
      const bool handed_over = game_.mover(next) != decider;
      if (const std::optional<float> score = settled_score(line, next)) {
        settle(index, handed_over ? -*score : *score);
      } else {
        moves_[index] = {.settled = false, .handed_over = handed_over, .value = 0};
        open_[handed_over].push_back(index);
      }
    }
    for (const bool handed_over : {true, false}) {
      if (!open_[handed_over].empty()) ask_model(line.state(), handed_over);
    }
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

  std::optional<float> settled_score(const Line<G>& line, const State& next) {
    if (const std::optional<float> outcome = line.outcome_after(next)) return outcome;
    if (function_.tactics && line.has_room_for(2) && wins_at_once(game_, next, scratch_)) {
      return function_.discount * head_.max_score();
    }
    return std::nullopt;
  }

  void settle(size_t index, float score) {
    const float value = score == 0 ? function_.draw : score;
    moves_[index] = {.settled = true, .handed_over = false, .value = value};
    // A certain win outranks any estimate, even one that has overshot the highest score.
    constexpr float kCertain = 1e4F;
    const bool decisive = std::abs(score) >= function_.discount * head_.max_score() && score != 0;
    ranks_[index] = decisive ? kCertain * score : head_.rank_of_value(value);
  }

  void ask_model(const State& parent, bool handed_over) {
    const Scratch<uint32_t>& open = open_[handed_over];
    observe(game_, parent, function_.view, game_.mover(successors_[open[0]]),
            cells_.base.reset(function_.observation_size));
    cells_.changes.clear();
    cells_.ends.clear();
    for (const uint32_t index : open)
      add_changes(game_, parent, successors_[index], function_.view, cells_);
    evaluator_.encoder->encode(cells_, evaluator_.features);

    const float* raw = evaluator_.forward();
    const float sign = handed_over ? -1 : 1;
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
  std::array<Scratch<uint32_t>, 2> open_;  // the moves left to the model, by `handed_over`
  CellBatch cells_;
};

}  // namespace tdplay
