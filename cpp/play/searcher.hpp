// One thread's view of the root of a search: its moves, and their deepening by one ply.
#pragma once

#include <algorithm>
#include <vector>

#include "play/alpha_beta.hpp"

namespace tdplay {

template <Game G>
struct Candidate {
  size_t index;  // among the successors
  float rank;
  Estimate estimate;
  std::vector<StateOf<G>> continuation;
};

template <Game G>
using Candidates = std::vector<Candidate<G>>;

template <Game G>
void sort_by_rank(Candidates<G>& candidates) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate<G>::rank);
}

template <Game G>
struct Searcher {
  Searcher(const G& game, const ValueFunction& function, SearchTables& tables)
      : evaluator(function),
        root(game, evaluator, &deadline, {}, &means),
        alpha_beta(game, evaluator, deadline, tables) {}

  // Searches the root's moves to `depth`, and returns whether there was time. Without `value_all`,
  // only the best one's rank is exact.
  bool deepen(GameHistory<G>& history, Candidates<G>& candidates, int depth, bool value_all) {
    depth = AlphaBeta<G>::depth_after(history, root.ranks(), depth);
    Candidates<G> deeper = candidates;
    float floor = -HUGE_VALF;
    for (size_t tried = 0; tried < deeper.size(); ++tried) {
      Candidate<G>& candidate = deeper[tried];
      const size_t move = candidate.index;
      // The root's choice is final, so it tries twice as many. The rest keep their order, last.
      if (!value_all && alpha_beta.has_tried_enough(tried / 2, deeper.size(), depth, floor)) {
        candidate.rank = -kCertain / 4;
        continue;
      }
      if (!root.is_settled(move)) {
        candidate.rank = alpha_beta.rank_move(history, root.successors()[move],
                                              {move, tried, root.ranks()[move]}, depth, floor);
        if (deadline.had_passed()) return false;
        if (value_all) candidate.continuation = alpha_beta.main_line();
      }
      if (value_all || candidate.rank <= floor) continue;
      floor = candidate.rank;
      // It has beaten the last best move at this depth, so it stands even if time runs out.
      const auto place = std::ranges::find(candidates, move, &Candidate<G>::index);
      std::rotate(candidates.begin(), place, place + 1);
    }
    candidates = std::move(deeper);
    sort_by_rank(candidates);
    return true;
  }

  Evaluator evaluator;
  Deadline deadline;
  ChanceTable means;
  Scorer<G> root;
  AlphaBeta<G> alpha_beta;
};

}  // namespace tdplay
