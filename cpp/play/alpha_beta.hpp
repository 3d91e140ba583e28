// Alpha-beta search over a scorer's ranks, for games of one or two sides without chance.
//
// Every node scores all of its moves in one batch, which orders them and, at the last ply, values
// them. Captures and forced replies cost no depth. A search to a fixed depth gives exactly the
// minimax value; a timed one also searches unpromising moves less deeply, or not at all. The one
// exception is a repetition five or more moves after a transposition, which the table cannot tell
// apart.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "learning/scorer.hpp"

namespace tdplay {

inline constexpr int kDeepest = 100;

template <Game G>
class AlphaBeta {
 public:
  using State = StateOf<G>;

  AlphaBeta(const G& game, Evaluator& evaluator, Deadline& deadline)
      : game_(game), evaluator_(evaluator), deadline_(deadline) {}

  // Forgets earlier searches, whose weights may have been different.
  void begin(size_t table_size, bool selective) {
    if (table_.size() < table_size) table_ = ZeroedArray<Entry>(table_size);
    mask_ = table_size - 1;
    salt_ = mix(salt_ + 1);
    selective_ = selective;
  }

  // The rank of a move for the side making it, exact if above `floor`, and the play that follows.
  float rank_move(GameHistory<G>& history, const State& next, int depth, float floor,
                  std::vector<State>& main_line) {
    float rank =
        floor == -HUGE_VALF ? HUGE_VALF : after(history, next, depth, floor, above(floor), 0);
    if (rank > floor) rank = after(history, next, depth, floor, HUGE_VALF, 0);
    main_line = ply(0).main_line;
    return rank;
  }

  // Follows an exact `rank_move`: the estimate at the end of its main line, for the side that
  // answers the move.
  const Estimate& main_estimate() { return ply(0).estimate; }

  // Of many moves, a timed search looks only into the few that rank best, unless they all lose.
  bool has_tried_enough(size_t tried, size_t moves, int depth, float best) const {
    constexpr size_t kManyMoves = 16;
    return selective_ && moves > kManyMoves && std::cmp_greater(tried, depth) &&
           best > -kCertain / 2;
  }

  // The depth left after one of these moves.
  static int depth_after(const GameHistory<G>& history, Ranks ranks, int depth) {
    const auto playable =
        std::ranges::count_if(ranks, [](float rank) { return rank > -kCertain / 2; });
    // A scoring game may have no choice for thousands of moves.
    if (is_scoring(history.game())) return depth - 1;
    return playable <= 1 || is_forced(history.game(), history.state()) ? depth : depth - 1;
  }

 private:
  enum class Bound : uint8_t { lower, upper, exact };
  struct Entry {
    uint64_t key;
    float rank;
    uint16_t move;
    uint8_t depth;
    Bound bound;
  };
  struct Ply {
    Ply(const G& game, Evaluator& evaluator) : scorer(game, evaluator) {}
    Scorer<G> scorer;
    std::vector<float> untried;
    std::vector<State> main_line;
    Estimate estimate = Estimate::Zero();  // at the end of the main line
    uint64_t repeats = 0;  // a key for the positions that the search has made stand twice
  };

  static float above(float rank) {
    return std::isinf(rank) ? rank : rank + std::max(1e-6F, std::abs(rank) * 2e-7F);
  }

  // The table counts a certain result from its own position, which play may reach at any move.
  float moved_by(float rank, float moves) const {
    return !is_scoring(game_) && is_certain(rank) ? rank + (rank > 0 ? moves : -moves) : rank;
  }

  Ply& ply(size_t height) {
    while (plies_.size() <= height) plies_.push_back(std::make_unique<Ply>(game_, evaluator_));
    return *plies_[height];
  }

  float after(GameHistory<G>& history, const State& next, int depth, float alpha, float beta,
              size_t height) {
    const bool handed_over = game_.mover(next) != history.mover();
    float reward = 0;
    float discount = 1;
    if constexpr (MayScore<G>) {
      if (is_scoring(game_)) {
        reward = evaluator_.function.head.in_units(next.reward);
        discount = std::max(evaluator_.function.discount, 1e-9F);
        alpha = (alpha - reward) / discount;
        beta = std::max((beta - reward) / discount, above(alpha));
      }
    }
    history.play(next);
    const float rank = handed_over ? -search(history, depth, -beta, -alpha, height)
                                   : search(history, depth, alpha, beta, height);
    history.undo();
    return is_scoring(game_) ? reward + discount * rank : rank;
  }

  bool settles(const Entry& entry, float rank, int depth, float alpha, float beta) const {
    return (selective_ ? entry.depth >= depth : entry.depth == depth) &&
           (rank >= beta ? entry.bound != Bound::upper
                         : rank <= alpha && entry.bound != Bound::lower);
  }

  // Positions that differ only in how near a draw they are must not share an entry.
  uint64_t key_of(const GameHistory<G>& history) const {
    constexpr uint32_t kFarFromDraw = 24;
    const uint32_t left = history.moves_before_draw();
    return game_.key(history.state()) ^ salt_ ^ (left < kFarFromDraw ? mix(left) : 0);
  }

  uint64_t repeats_at(const GameHistory<G>& history, size_t height) {
    if (history.quiet_moves() == 0) return 0;
    const auto earlier = history.states().first(history.states().size() - 1);
    const auto quiet = earlier.last(std::min<size_t>(history.quiet_moves(), earlier.size()));
    const bool repeated = std::ranges::find(quiet, history.state()) != quiet.end();
    return (height > 0 ? ply(height - 1).repeats : 0) +
           (repeated ? mix(game_.key(history.state())) : 0);
  }

  float search(GameHistory<G>& history, int depth, float alpha, float beta, size_t height) {
    Ply& here = ply(height);
    here.main_line.clear();
    if (deadline_.has_passed()) return 0;
    const auto moves = static_cast<float>(history.moves());
    here.repeats = repeats_at(history, height);
    const uint64_t key = key_of(history) ^ here.repeats;
    const Entry known = table_[key & mask_];
    if (known.key == key && settles(known, moved_by(known.rank, -moves), depth, alpha, beta)) {
      return moved_by(known.rank, -moves);
    }

    here.scorer.score(history);
    const Ranks ranks = here.scorer.ranks();
    const int next_depth = height + 1 >= kDeepest ? 0 : depth_after(history, ranks, depth);
    here.untried.assign(ranks.begin(), ranks.end());
    if (next_depth > 0 && known.key == key && known.move < ranks.size())
      here.untried[known.move] = HUGE_VALF;

    const float first_alpha = alpha;
    float best = -HUGE_VALF;
    size_t best_move = 0;
    for (size_t tried = 0; tried < (next_depth == 0 ? 1 : ranks.size()) && best < beta; ++tried) {
      if (has_tried_enough(tried, ranks.size(), next_depth, best)) break;
      const size_t move = first_best(here.untried);
      here.untried[move] = -HUGE_VALF;
      const State& next = here.scorer.successors()[move];
      const bool is_leaf = next_depth == 0 || here.scorer.is_settled(move);
      const float rank = is_leaf
                             ? ranks[move]
                             : try_move(history, next, next_depth, tried, alpha, beta, height + 1);
      if (deadline_.had_passed()) return 0;
      if (rank <= best) continue;
      best = rank;
      best_move = move;
      if (rank <= alpha || rank >= beta) continue;
      alpha = rank;
      here.main_line.assign(1, next);
      if (is_leaf) {
        here.estimate = here.scorer.estimate(move);
      } else {
        const Ply& below = ply(height + 1);
        std::ranges::copy(below.main_line, std::back_inserter(here.main_line));
        const bool handed_over = game_.mover(next) != history.mover();
        here.estimate = handed_over ? here.scorer.head().flip(below.estimate) : below.estimate;
      }
    }
    const Bound bound =
        best >= beta ? Bound::lower : (best <= first_alpha ? Bound::upper : Bound::exact);
    table_[key & mask_] = {key, moved_by(best, moves), static_cast<uint16_t>(best_move),
                           static_cast<uint8_t>(depth), bound};
    return best;
  }

  // After the first move, a narrow search asks only whether a move is any better.
  float try_move(GameHistory<G>& history, const State& next, int depth, size_t tried, float alpha,
                 float beta, size_t height) {
    if (tried == 0) return after(history, next, depth, alpha, beta, height);
    const int reduced =
        std::max(1, depth - (tried > 2 && depth > 4 ? 3 : (tried > 1 || depth > 4 ? 2 : 1)));
    if (selective_ && reduced < depth && !is_certain(alpha)) {
      const float rank = after(history, next, reduced, alpha, above(alpha), height);
      if (rank <= alpha) return rank;
    }
    const float rank = after(history, next, depth, alpha, std::min(beta, above(alpha)), height);
    return rank > alpha && rank < beta ? after(history, next, depth, alpha, beta, height) : rank;
  }

  const G& game_;
  Evaluator& evaluator_;
  Deadline& deadline_;
  std::vector<std::unique_ptr<Ply>> plies_;
  ZeroedArray<Entry> table_;
  size_t mask_ = 0;
  uint64_t salt_ = 0;
  bool selective_ = false;
};

}  // namespace tdplay
