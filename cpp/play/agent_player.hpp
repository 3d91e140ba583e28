// Plays by a value function: greedily, or by iterative deepening to a depth or for a time.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "play/alpha_beta.hpp"

namespace tdplay {

struct SearchLimits {
  int depth = 1;
  double seconds = HUGE_VAL;
};

template <Game G>
class AgentPlayer final : public Player<G> {
 public:
  using State = StateOf<G>;

  struct Candidate {
    size_t index;  // among the successors
    float rank;
    Estimate estimate;
    std::vector<State> continuation;
  };

  AgentPlayer(const G& game, std::shared_ptr<const ValueFunction> function,
              const SearchLimits& limits)
      : limits(limits),
        function_(std::move(function)),
        evaluator_(*function_),
        scorer_(game, evaluator_, &deadline_),
        alpha_beta_(game, evaluator_, deadline_) {}

  State choose(GameHistory<G>& history, Rng& rng) override {
    if (limits.depth > 1) return successors()[think(history, rng, false).front().index];
    deadline_ = Deadline();
    scorer_.score(history);
    return successors()[fair_best(scorer_.ranks(), first_best(scorer_.ranks()), rng)];
  }

  // The moves, best first. Without `value_all`, only the first one's value is exact.
  const std::vector<Candidate>& think(GameHistory<G>& history, Rng& rng, bool value_all) {
    const Deadline deadline(limits.seconds);
    deadline_ = Deadline();
    scorer_.score(history);
    candidates_.clear();
    for (size_t index = 0; index < successors().size(); ++index) {
      const float rank = scorer_.ranks()[index];
      const Estimate estimate = scorer_.estimate(index);
      candidates_.push_back(
          {index,
           rank,
           scorer_.is_settled(index) ? estimate : discounted(history, rank, estimate),
           {}});
    }
    rng.shuffle(std::span(candidates_));
    sort();
    depth_ = 1;
    if (limits.depth == 1 || (candidates_.size() == 1 && !value_all)) return candidates_;

    deadline_ = deadline;
    const bool prunes = !history.game().info().has_chance && players_of(history.game()) <= 2;
    if (prunes) alpha_beta_.begin(table_size(), limits.seconds != HUGE_VAL);
    while (depth_ < limits.depth && !is_decided(history, value_all)) {
      if (!(prunes ? search_deeper(history, value_all) : back_up_deeper(history, value_all))) break;
      sort();
      ++depth_;
    }
    return candidates_;
  }

  const States<G>& successors() const { return scorer_.successors(); }
  const Head& head() const { return scorer_.head(); }
  int depth_reached() const { return depth_; }

  SearchLimits limits;

 private:
  void sort() { std::ranges::stable_sort(candidates_, std::greater(), &Candidate::rank); }

  // Clearing a table takes time, so a short search gets a small one.
  size_t table_size() const {
    constexpr double kNodesPerSecond = 1e6;
    const double nodes = std::min(kNodesPerSecond * limits.seconds, std::ldexp(64.0, limits.depth));
    return std::bit_ceil(static_cast<size_t>(std::clamp(nodes, 256.0, 0x1p22)));
  }

  // A certain result is final once no quicker one can lie beyond the depth searched.
  bool is_decided(const GameHistory<G>& history, bool value_all) const {
    const auto is_final = [&](const Candidate& candidate) {
      if (is_scoring(history.game())) return value_all && scorer_.is_settled(candidate.index);
      return scorer_.is_settled(candidate.index)
                 ? value_all || candidate.rank > kCertain / 2
                 : is_certain(candidate.rank) &&
                       moves_to_end(history, candidate.rank) <= static_cast<float>(depth_);
    };
    return value_all ? std::ranges::all_of(candidates_, is_final) : is_final(candidates_.front());
  }
  static float moves_to_end(const GameHistory<G>& history, float rank) {
    return kCertain - std::abs(rank) - static_cast<float>(history.moves());
  }

  bool search_deeper(GameHistory<G>& history, bool value_all) {
    const int depth = AlphaBeta<G>::depth_after(history, scorer_.ranks(), depth_ + 1);
    std::vector<Candidate> deeper = candidates_;
    float floor = -HUGE_VALF;
    for (size_t tried = 0; Candidate& candidate : deeper) {
      // The root's choice is final, so it tries twice as many. The rest keep their order, last.
      if (!value_all && alpha_beta_.has_tried_enough(tried++ / 2, deeper.size(), depth, floor)) {
        candidate.rank = -kCertain / 4;
        continue;
      }
      if (!scorer_.is_settled(candidate.index)) {
        candidate.rank = alpha_beta_.rank_move(history, successors()[candidate.index], depth, floor,
                                               candidate.continuation);
        if (deadline_.had_passed()) return false;
        const bool handed_over =
            history.game().mover(successors()[candidate.index]) != history.mover();
        const Estimate& answer = alpha_beta_.main_estimate();
        candidate.estimate =
            discounted(history, candidate.rank, handed_over ? head().flip(answer) : answer);
      }
      if (value_all || candidate.rank <= floor) continue;
      floor = candidate.rank;
      // It has beaten the last best move at this depth, so it stands even if time runs out.
      const auto place = std::ranges::find(candidates_, candidate.index, &Candidate::index);
      std::rotate(candidates_.begin(), place, place + 1);
    }
    candidates_ = std::move(deeper);
    return true;
  }

  // A certain result is discounted by its distance, however it was found.
  Estimate discounted(const GameHistory<G>& history, float rank, const Estimate& estimate) const {
    if (is_scoring(history.game())) return head().width() == 1 ? head().exactly(rank) : estimate;
    if (!is_certain(rank)) return estimate;
    return head().exactly(std::copysign(head().max_score(), rank) *
                          std::pow(function_->discount, moves_to_end(history, rank) - 1));
  }

  // Expectimax, or max-n. Each further ply looks into fewer moves: those that the last one liked
  // best. A scoring game that is searched to a fixed depth leaves none out.
  bool back_up_deeper(GameHistory<G>& history, bool value_all) {
    const bool is_exact = is_scoring(history.game()) && limits.seconds == HUGE_VAL;
    scorer_.deepen(history, {.depth = depth_ + 1,
                             .width = value_all || is_exact ? 0U : (depth_ == 1 ? 8U : 4U),
                             .width_past_dice = is_exact ? 0U : 1U});
    if (deadline_.had_passed()) return false;
    for (Candidate& candidate : candidates_) {
      candidate.rank = scorer_.ranks()[candidate.index];
      candidate.estimate = scorer_.estimate(candidate.index);
    }
    return true;
  }

  std::shared_ptr<const ValueFunction> function_;
  Evaluator evaluator_;
  Deadline deadline_;
  Scorer<G> scorer_;
  AlphaBeta<G> alpha_beta_;
  std::vector<Candidate> candidates_;
  int depth_ = 0;
};

}  // namespace tdplay
