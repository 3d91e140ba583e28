// Values the moves of one position for the side making them: by the rules where they settle it, by
// the model, or by backing values up from further on (each side's best, and the mean over the
// dice). A move's value includes its reward.
#pragma once

#include <functional>
#include <memory>
#include <numeric>

#include "games/game_history.hpp"
#include "learning/chance_table.hpp"
#include "learning/policy.hpp"
#include "learning/value_function.hpp"
#include "support/shared_table.hpp"

namespace tdplay {

// A certain result ranks near this, less the move on which the game ends, so above any estimate.
inline constexpr float kCertain = 1e6F;
inline bool is_certain(float rank) { return std::abs(rank) > kCertain / 2; }

// Whether two or more of the moves are not sure to lose.
inline bool has_choice(Ranks ranks) {
  return std::ranges::count_if(ranks, [](float rank) { return rank > -kCertain / 2; }) > 1;
}

// Positions' ranks without search, for the side to move.
using RankTable = SharedTable<double>;

struct Lookahead {
  Lookahead after_move() const { return {depth - 1, width, width_past_dice}; }

  int depth = 1;               // moves, counting the one being valued
  size_t width = 0;            // how many of the best moves are looked into, or 0 for all
  size_t width_past_dice = 1;  // every roll multiplies the work
};

template <Game G>
class Scorer {
 public:
  using State = StateOf<G>;
  // Is told each position that the model would have valued, with its backed-up value for its mover.
  using Listener = std::function<void(const State&, const Estimate&)>;

  // Its owner makes `means` forget whenever the weights or the deadline may have changed.
  Scorer(const G& game, Evaluator& evaluator, Deadline* deadline = nullptr, Listener listener = {},
         ChanceTable* means = nullptr)
      : game_(game),
        evaluator_(evaluator),
        function_(evaluator.function),
        head_(function_.head),
        deadline_(deadline),
        listener_(std::move(listener)),
        means_(means) {}

  // The game is unfinished and no dice are due. It is left as it was found.
  void score(GameHistory<G>& history) {
    list_moves(history);
    if constexpr (MayScore<G>) {
      if (is_scoring(game_)) return score_for_points(history);
    }
    const Open open = apply_rules(history);
    ask_model(history.state(), open);
    for (const uint32_t index : open.forced) look_into(history, index, {});
    if (function_.tactics == Tactics::best) refute_best(history);
  }

  // As `score`, for a search that needs only the ranks, and keeps them in `known`. It may stop once
  // a move reaches `enough` and there is a choice. It then returns false, and the moves that it has
  // not ranked have minus infinity.
  [[gnu::noinline]] bool rank(GameHistory<G>& history, RankTable& known, float enough) {
    if (is_scoring(game_)) {
      score(history);
      return true;
    }
    list_moves(history);
    Open open = apply_rules(history);
    uint64_t* const keys = keys_.reset(successors_.size());
    const auto lists = {&open.handed_over, &open.kept, &open.forced};
    for (const std::span<uint32_t>* list : lists) {
      for (const uint32_t index : *list) known.expect(keys[index] = game_.key(successors_[index]));
    }
    const auto sign = [&](uint32_t index) { return moves_[index].handed_over ? -1.0F : 1.0F; };
    const auto recall = [&](uint32_t index) {
      const std::optional<double> found = known.find(keys[index]);
      ranks_[index] = found ? sign(index) * static_cast<float>(*found) : -HUGE_VALF;
      return found.has_value();
    };
    // A certain result counts the moves that led to it.
    const auto remember = [&](uint32_t index) {
      if (!is_certain(ranks_[index])) known.store(keys[index], sign(index) * ranks_[index]);
    };
    const auto suffices = [&] {
      if (std::ranges::max(ranks()) < enough) return false;
      if (function_.tactics == Tactics::best) refute_best(history);
      return std::ranges::max(ranks()) >= enough && has_choice(ranks());
    };
    for (std::span<uint32_t>* list : lists)
      *list = list->first(list->size() - std::ranges::remove_if(*list, recall).size());
    if (suffices()) return false;
    ask_model(history.state(), open);
    std::ranges::for_each(open.handed_over, remember);
    std::ranges::for_each(open.kept, remember);
    for (const uint32_t index : open.forced) {
      if (suffices()) return false;
      history.play(successors_[index]);
      deeper().rank(history, known, HUGE_VALF);
      history.undo();
      ranks_[index] = sign(index) * std::ranges::max(deeper().ranks());
      remember(index);
    }
    if (function_.tactics == Tactics::best) refute_best(history);
    return true;
  }

  // Follows `score`. Moves that are not looked into rank below the best one that is.
  [[gnu::noinline]] void deepen(GameHistory<G>& history, const Lookahead& lookahead) {
    const std::span<uint32_t> order(order_.reset(ranks_.size()), ranks_.size());
    std::iota(order.begin(), order.end(), 0);
    const size_t width =
        lookahead.width == 0 ? order.size() : std::min(lookahead.width, order.size());
    std::ranges::partial_sort(order, order.begin() + width, std::greater(),
                              [&](uint32_t index) { return std::pair(ranks_[index], ~index); });
    float best = -HUGE_VALF;
    for (const uint32_t index : order.first(width)) {
      if (!is_settled(index)) look_into(history, index, lookahead.after_move());
      best = std::max(best, ranks_[index]);
    }
    for (const uint32_t index : order.subspan(width)) {
      ranks_[index] = std::min(ranks_[index], std::nextafter(best, -HUGE_VALF));
    }
  }

  // Follows `score`: backs up the value of one move that is not settled.
  [[gnu::noinline]] void look_into(GameHistory<G>& history, size_t index,
                                   const Lookahead& lookahead) {
    const int decider = history.mover();
    const State& next = successors_[index];
    history.play(next);
    Backup backup = back_up(history, decider, lookahead);
    history.undo();
    if (listener_ && is_learnable(index)) {
      const Estimate for_mover = head_.seen_by(game_.mover(next), decider, backup.estimate);
      listener_(next, head_.discounted(for_mover, function_.discount));
    }
    if (is_scoring(game_)) {
      backup.estimate *= function_.discount;
      backup.rank = backup.estimate[0] += reward(index);
    }
    moves_[index].backup = static_cast<int32_t>(backups_.size());
    backups_.push_back(backup);
    ranks_[index] = backup.rank;
  }

  // Of the history's last position, where greedy play follows any dice that are due.
  Estimate value_for(GameHistory<G>& history, int side) {
    const State state = history.state();
    const Estimate estimate = back_up(history, side, {}).estimate;
    history.try_dice(state);
    return estimate;
  }

  // What the move itself pays, in the units of its value.
  float reward(size_t index) const {
    if constexpr (MayScore<G>) return head_.in_units(successors_[index].reward);
    return 0;
  }

  const Head& head() const { return head_; }
  const States<G>& successors() const { return successors_; }
  Ranks ranks() const { return {ranks_.data(), ranks_.size()}; }

  bool is_settled(size_t index) const { return moves_[index].source == Source::rules; }
  bool is_backed_up(size_t index) const { return moves_[index].backup >= 0; }
  // Whether the model is ever asked about the move's successor, and so has something to learn
  // there.
  bool is_learnable(size_t index) const { return moves_[index].source == Source::model; }

  // The position at the end of the move's main line, which stops at dice, if the model valued it.
  const State* leaf(size_t index) const {
    if (moves_[index].backup < 0) return is_learnable(index) ? &successors_[index] : nullptr;
    const Backup& backup = backups_[moves_[index].backup];
    return backup.has_leaf ? &backup.leaf : nullptr;
  }

  Estimate estimate(size_t index) const {
    const Move& move = moves_[index];
    if (move.backup >= 0) return backups_[move.backup].estimate;
    if (is_scoring(game_)) return estimates_[index];
    if (move.source == Source::rules) return head_.exactly(outputs_[index * head_.width()]);
    const float* raw = &outputs_[index * head_.width()];
    const Estimate estimate = head_.width() == 1 ? head_.estimate(raw) : outcomes(index, raw);
    return move.handed_over ? head_.flip(estimate) : estimate;
  }

 private:
  enum class Source : uint8_t { rules, forced, model };
  struct Move {
    Source source;
    bool handed_over = false;
    int32_t backup = -1;
  };
  struct Backup {
    Estimate estimate;
    float rank;
    bool has_leaf;
    State leaf;
  };

  // The moves that the rules do not settle.
  struct Open {
    std::span<uint32_t> handed_over;
    std::span<uint32_t> kept;  // extra turns
    std::span<uint32_t> forced;
  };

  Scorer& deeper() {
    if (!deeper_)
      deeper_ = std::make_unique<Scorer>(game_, evaluator_, deadline_, listener_, means_);
    return *deeper_;
  }

  void list_moves(const GameHistory<G>& history) {
    list_successors(game_, history.state(), successors_);
    const size_t count = successors_.size();
    ranks_.reset(count);
    moves_.reset(count);
    outputs_.reset(count * head_.width());
    backups_.clear();
  }

  Open apply_rules(const GameHistory<G>& history) {
    const int decider = history.mover();
    const size_t count = successors_.size();
    const State* const successors = successors_.data();
    Move* const moves = moves_.data();
    const bool tactics = function_.tactics == Tactics::all;
    uint32_t* const open = open_.reset(3 * count);
    uint32_t* handed_over_end = open;
    uint32_t* kept_end = open + count;
    uint32_t* forced_end = open + 2 * count;
    for (uint32_t index = 0; index < count; ++index) {
      const State& next = successors[index];
      const bool handed_over = game_.mover(next) != decider;
      const float sign = handed_over ? -1 : 1;
      if (const Outcome outcome = history.outcome_after(next)) {
        settle(index, sign * *outcome, history.moves() + 1, 1);
      } else if (tactics && is_forced(game_, next)) {
        moves[index] = {.source = Source::forced, .handed_over = handed_over};
        *forced_end++ = index;
      } else if (tactics && history.has_room_for(2) && wins_at_once(game_, next, scratch_)) {
        settle(index, sign * head_.max_score(), history.moves() + 2, function_.discount);
      } else {
        moves[index] = {.source = Source::model, .handed_over = handed_over};
        *(handed_over ? handed_over_end++ : kept_end++) = index;
      }
    }
    return {{open, handed_over_end}, {open + count, kept_end}, {open + 2 * count, forced_end}};
  }

  // In a scoring game no result is better than all others, so a move's rank is just its value.
  void score_for_points(const GameHistory<G>& history) {
    const int decider = history.mover();
    Estimate* const estimates = estimates_.reset(successors_.size());
    uint32_t* first = open_.reset(successors_.size());
    uint32_t* end = first;
    for (uint32_t index = 0; index < successors_.size(); ++index) {
      const State& next = successors_[index];
      const Outcome outcome = history.outcome_after(next);
      moves_[index] = {.source = outcome ? Source::rules : Source::model};
      if (outcome) {
        estimates[index] = head_.of_scores(final_scores(game_, next, *outcome), decider);
      } else {
        *end++ = index;
      }
    }
    while (first != end) {
      const int mover = game_.mover(successors_[*first]);
      uint32_t* const last = std::partition(
          first, end, [&](uint32_t index) { return game_.mover(successors_[index]) == mover; });
      for (const float* raw = raw_outputs(history.state(), {first, last}); first != last;
           raw += head_.width())
        estimates[*first++] = head_.seen_by(decider, mover, head_.estimate(raw));
    }
    for (size_t index = 0; index < successors_.size(); ++index)
      ranks_[index] = estimates[index][0] += reward(index);
  }

  // The model's probabilities for a successor's mover, without any that the rules exclude.
  [[gnu::noinline]] Estimate outcomes(size_t index, const float* raw) const {
    if constexpr (HasScoreRange<G>)
      return head_.within(head_.estimate(raw), game_.score_range(successors_[index]));
    return head_.estimate(raw);
  }

  // The value of those probabilities.
  [[gnu::noinline]] float mean_outcome(size_t index, const float* raw) const {
    if constexpr (HasScoreRange<G>) {
      const ScoreRange range = game_.score_range(successors_[index]);
      return std::clamp<float>(head_.rank(raw), range.lowest, range.highest);
    }
    return head_.rank(raw);
  }

  float rank_of_result(float score, uint32_t last_move) const {
    if (std::abs(score) < 1) return head_.rank_of_value(score == 0 ? function_.draw : score);
    return kCertain * score - std::copysign(static_cast<float>(last_move), score);
  }

  void settle(size_t index, float score, uint32_t last_move, float discount) {
    moves_[index] = {.source = Source::rules};
    outputs_[index * head_.width()] = score == 0 ? function_.draw : discount * score;
    ranks_[index] = rank_of_result(score, last_move);
  }

  // The value of the history's last position for `side`.
  Backup back_up(GameHistory<G>& history, int side, Lookahead lookahead, int rolls = 0) {
    const State state = history.state();
    Backup backup{.estimate = Estimate::Zero(), .rank = 0, .has_leaf = false, .leaf = state};
    if constexpr (HasChance<G>) {
      if (const Outcome outcome = history.outcome()) {
        backup.estimate = head_.of_scores(final_scores(game_, state, *outcome), side);
        return backup;
      }
      if (game_.is_chance(state)) {
        require(rolls < kMostRollsInARow, kEndlessRolls);
        if (deadline_ != nullptr && deadline_->has_passed()) return backup;
        lookahead.width = lookahead.width_past_dice;
        backup.estimate = mean_over_dice(history, side, lookahead, rolls);
        backup.rank = head_.rank_of_value(head_.value(backup.estimate));
        backup.has_leaf = true;
        return backup;
      }
    }
    if (deadline_ != nullptr && deadline_->has_passed()) return backup;
    deeper().score(history);
    if (lookahead.depth > 1) deeper_->deepen(history, lookahead);
    const size_t best = first_best(deeper_->ranks());
    backup.estimate = head_.seen_by(side, history.mover(), deeper_->estimate(best));
    backup.rank = history.mover() == side ? deeper_->ranks_[best] : -deeper_->ranks_[best];
    if (const State* leaf = deeper_->leaf(best)) {
      backup.has_leaf = true;
      backup.leaf = *leaf;
    }
    return backup;
  }

  Estimate mean_over_dice(GameHistory<G>& history, int side, const Lookahead& lookahead, int rolls)
    requires HasChance<G>
  {
    uint64_t key = 0;
    if (means_ != nullptr) {
      key = means_->key_of(game_.key(history.state()), history.mover(), side, history.moves(),
                           lookahead.width, lookahead.depth);
      if (const Estimate* known = means_->find(key)) return *known;
    }
    Scratch<Chance<State>> chances;
    game_.chances(history.state(), chances);
    Estimate mean = Estimate::Zero();
    for (const auto& [rolled, probability] : chances) {
      history.try_dice(rolled);
      mean += probability * back_up(history, side, lookahead, rolls + 1).estimate;
    }
    if (means_ != nullptr) means_->store(key, mean);
    return mean;
  }

  // Asks the rules about each move in turn from the best, until one allows no winning reply.
  [[gnu::noinline]] void refute_best(const GameHistory<G>& history) {
    for (bool refuted = history.has_room_for(2); refuted;) {
      const float best = ranks_[first_best(ranks())];
      refuted = false;
      for (size_t index = 0; index < ranks_.size(); ++index) {
        if (ranks_[index] != best || !is_learnable(index) ||
            !wins_at_once(game_, successors_[index], scratch_))
          continue;
        const float sign = moves_[index].handed_over ? -1 : 1;
        settle(index, sign * head_.max_score(), history.moves() + 2, function_.discount);
        refuted = true;
      }
    }
  }

  void ask_model(const State& parent, const Open& open) {
    if (!open.handed_over.empty()) ask_model(parent, open.handed_over, -1);
    if (!open.kept.empty()) ask_again(parent, open.kept);
  }

  // Extra turns are rare, so they stay out of the main path.
  [[gnu::noinline]] void ask_again(const State& parent, std::span<const uint32_t> open) {
    ask_model(parent, open, 1);
  }

  // All of the `open` moves lead to the same mover.
  const float* raw_outputs(const State& parent, std::span<const uint32_t> open) {
    const State& first = successors_[open[0]];
    const bool is_alone = open.size() == 1;  // and so is its own base
    observe(game_, is_alone ? first : parent, function_.view, game_.mover(first),
            cells_.base.reset(function_.observation_size));
    if (is_alone) {
      cells_.changes.clear();
      *cells_.ends.reset(1) = 0;
    } else {
      list_changes(game_, parent, successors_.data(), open, function_.view, cells_);
    }
    return evaluator_.score(cells_);
  }

  void ask_model(const State& parent, std::span<const uint32_t> open, float sign) {
    const float* raw = raw_outputs(parent, open);
    const size_t width = head_.width();
    float* const ranks = ranks_.data();
    float* const outputs = outputs_.data();
    for (const uint32_t index : open) {
      ranks[index] = sign * (width == 1 ? *raw : mean_outcome(index, raw));
      outputs[index * width] = *raw;
      if (width > 1) std::copy_n(raw, width, outputs + index * width);
      raw += width;
    }
  }

  const G& game_;
  Evaluator& evaluator_;
  const ValueFunction& function_;
  Head head_;
  Deadline* deadline_;  // once it has passed, backed-up values mean nothing
  Listener listener_;
  ChanceTable* means_;
  std::unique_ptr<Scorer> deeper_;
  States<G> successors_;
  States<G> scratch_;
  Scratch<Move> moves_;
  Scratch<float> ranks_;
  Scratch<float> outputs_;       // the model's, or the value that the rules gave
  Scratch<Estimate> estimates_;  // in place of those, in a scoring game
  Scratch<Backup> backups_;
  Scratch<uint32_t> open_;  // the moves left to the model
  Scratch<uint32_t> order_;
  Scratch<uint64_t> keys_;
  CellBatch cells_;
};

}  // namespace tdplay
