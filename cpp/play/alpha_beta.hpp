// One thread's alpha-beta search over a scorer's ranks, for games of one or two sides without
// chance.
//
// A node ranks its moves in one batch, which orders them and, at the last ply, values them.
// Captures and forced replies cost no depth. A search to a fixed depth gives exactly the minimax
// value; a timed one also searches unpromising moves less deeply, or not at all. The one exception
// is a repetition five or more moves after a transposition, which the table cannot tell apart.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "play/search_tables.hpp"

namespace tdplay {

template <Game G>
class AlphaBeta {
 public:
  using State = StateOf<G>;

  // A move, and its place in the order of its node.
  struct Turn {
    size_t move;
    size_t tried;
    float rank;  // without search
  };

  AlphaBeta(const G& game, Evaluator& evaluator, Deadline& deadline, SearchTables& tables)
      : game_(game), evaluator_(evaluator), deadline_(deadline), tables_(tables) {}

  void begin(const SearchLimits& limits) {
    selective_ = limits.is_timed();
    in_team_ = limits.threads > 1;
    nodes_ = 0;
  }

  // Positions that it has ranked since `begin`.
  uint64_t nodes() const { return nodes_; }

  // The rank of a move of the root for the side making it, exact if above `floor`.
  float rank_move(GameHistory<G>& history, const State& next, const Turn& turn, int depth,
                  float floor) {
    const int reduced = std::max(1, depth_for(turn, depth, floor));
    ply(0).expected = turn.rank;
    return try_move(history, next, floor == -HUGE_VALF, depth, reduced, floor, HUGE_VALF, 0);
  }

  // Follows an exact `rank_move`: the play after that move.
  const std::vector<State>& main_line() { return ply(0).main_line; }

  // Of many moves, a timed search looks only into the few that rank best, unless they all lose.
  bool has_tried_enough(size_t tried, size_t moves, int depth, float best) const {
    constexpr size_t kManyMoves = 16;
    return selective_ && moves > kManyMoves && std::cmp_greater(tried, depth) &&
           best > -kCertain / 2;
  }

  // The depth left after one of these moves.
  static int depth_after(const GameHistory<G>& history, Ranks ranks, int depth) {
    // A scoring game may have no choice for thousands of moves.
    if (is_scoring(history.game())) return depth - 1;
    return has_choice(ranks) && !is_forced(history.game(), history.state()) ? depth - 1 : depth;
  }

 private:
  struct Ply {
    Ply(const G& game, Evaluator& evaluator) : scorer(game, evaluator) {}
    Scorer<G> scorer;
    std::vector<float> untried;
    std::vector<Turn> put_off;  // moves that another thread was searching
    std::vector<State> main_line;
    float expected = 0;    // the rank of the move that led here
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

  bool settles(const SearchResult& known, float rank, int depth, float alpha, float beta) const {
    return (selective_ ? known.depth >= depth : known.depth == depth) &&
           (rank >= beta ? known.bound != Bound::upper
                         : rank <= alpha && known.bound != Bound::lower);
  }

  // Positions that differ only in how near a draw they are must not share an entry.
  uint64_t key_of(const GameHistory<G>& history) const {
    constexpr uint32_t kFarFromDraw = 24;
    const uint32_t left = history.moves_before_draw();
    return game_.key(history.state()) ^ (left < kFarFromDraw ? mix(left) : 0);
  }

  uint64_t repeats_at(const GameHistory<G>& history, size_t height) {
    if (history.quiet_moves() == 0) return 0;
    const auto earlier = history.states().first(history.states().size() - 1);
    const auto quiet = earlier.last(std::min<size_t>(history.quiet_moves(), earlier.size()));
    const bool repeated = std::ranges::find(quiet, history.state()) != quiet.end();
    return (height > 0 ? ply(height - 1).repeats : 0) +
           (repeated ? mix(game_.key(history.state())) : 0);
  }

  // How far a rank moves when its move is looked into. This is the unit of all margins, so they
  // suit any game and model.
  void note_surprise(float expected, float found) {
    if (is_certain(expected) || is_certain(found)) return;
    constexpr float kRate = 1.0F / 256;
    surprise_ += kRate * (std::abs(found + expected) - surprise_);
  }

  // A timed search reduces a move the later it comes, and the further it ranks below `alpha`. At 0
  // its rank stands.
  int depth_for(const Turn& turn, int depth, float alpha) const {
    if (!selective_ || is_certain(alpha)) return depth;
    const auto plies = static_cast<float>(depth);
    const float shortfall =
        is_scoring(game_) ? 0 : std::max(alpha - turn.rank, 0.0F) / (surprise_ + 1e-6F);
    const float lateness = std::log2(static_cast<float>(1 + turn.tried));
    const float reduction =
        lateness * (0.5F + 0.1F * plies) + shortfall * (turn.tried == 0 ? 0.5F : 0.7F);
    return static_cast<int>(std::max(std::ceil(plies - reduction), shortfall > 0 ? 0.0F : 1.0F));
  }

  float search(GameHistory<G>& history, int depth, float alpha, float beta, size_t height) {
    Ply& here = ply(height);
    here.main_line.clear();
    if (deadline_.has_passed()) return 0;
    const auto moves = static_cast<float>(history.moves());
    here.repeats = repeats_at(history, height);
    const uint64_t key = key_of(history) ^ here.repeats;
    const std::optional<SearchResult> known = tables_.results.find(key);
    if (known && settles(*known, moved_by(known->rank, -moves), depth, alpha, beta))
      return moved_by(known->rank, -moves);

    const bool may_be_last = depth == 1 && !is_forced(game_, history.state());
    const bool is_whole = here.scorer.rank(history, tables_.ranks, may_be_last ? beta : HUGE_VALF);
    const Ranks ranks = here.scorer.ranks();
    nodes_ += ranks.size() - (is_whole ? 0 : std::ranges::count(ranks, -HUGE_VALF));
    if (selective_ && is_whole) note_surprise(here.expected, ranks[first_best(ranks)]);
    const int next_depth = height + 1 >= kDeepest ? 0 : depth_after(history, ranks, depth);
    here.untried.assign(ranks.begin(), ranks.end());
    if (next_depth > 0 && known && known->move < ranks.size())
      here.untried[known->move] = HUGE_VALF;
    here.put_off.clear();

    const float first_alpha = alpha;
    float best = -HUGE_VALF;
    size_t best_move = 0;
    size_t count = next_depth == 0 ? 1 : ranks.size();
    for (size_t step = 0; step < count + here.put_off.size() && best < beta; ++step) {
      const bool is_new = step < count;
      const Turn turn = is_new ? take_next(here, step) : here.put_off[step - count];
      if (is_new && has_tried_enough(step + 1, ranks.size(), next_depth, best)) count = step + 1;
      const State& next = here.scorer.successors()[turn.move];
      const int reduced = next_depth == 0 || here.scorer.is_settled(turn.move)
                              ? 0
                              : depth_for(turn, next_depth, alpha);
      float rank = turn.rank;
      if (reduced > 0) {
        const bool is_shared = in_team_ && is_new && step > 0 && reduced > 1;
        const uint64_t mark = is_shared ? mix(key + turn.move) : 0;
        if (is_shared && !tables_.claim(mark)) {
          here.put_off.push_back(turn);
          continue;
        }
        ply(height + 1).expected = game_.mover(next) != history.mover() ? rank : -rank;
        rank = try_move(history, next, step == 0, next_depth, reduced, alpha, beta, height + 1);
        if (is_shared) tables_.release(mark);
        if (deadline_.had_passed()) return 0;
      }
      if (rank <= best) continue;
      best = rank;
      best_move = turn.move;
      if (rank <= alpha || rank >= beta) continue;
      alpha = rank;
      here.main_line.assign(1, next);
      if (reduced > 0)
        std::ranges::copy(ply(height + 1).main_line, std::back_inserter(here.main_line));
    }
    const Bound bound =
        best >= beta ? Bound::lower : (best <= first_alpha ? Bound::upper : Bound::exact);
    // Where every move fell short, the search has not shown which is best.
    if (bound == Bound::upper && known) best_move = known->move;
    tables_.results.store(key, {moved_by(best, moves), static_cast<uint16_t>(best_move),
                                static_cast<uint8_t>(depth), bound});
    return best;
  }

  static Turn take_next(Ply& here, size_t tried) {
    const size_t move = first_best(here.untried);
    here.untried[move] = -HUGE_VALF;
    return {.move = move, .tried = tried, .rank = here.scorer.ranks()[move]};
  }

  // After the first move, a narrow search asks only whether a move is any better.
  float try_move(GameHistory<G>& history, const State& next, bool is_first, int depth, int reduced,
                 float alpha, float beta, size_t height) {
    if (reduced < depth) {
      const float rank = after(history, next, reduced, alpha, above(alpha), height);
      if (rank <= alpha) return rank;
    }
    if (!is_first && above(alpha) < beta) {
      const float rank = after(history, next, depth, alpha, above(alpha), height);
      if (rank <= alpha || rank >= beta) return rank;
    }
    return after(history, next, depth, alpha, beta, height);
  }

  const G& game_;
  Evaluator& evaluator_;
  Deadline& deadline_;
  SearchTables& tables_;
  std::vector<std::unique_ptr<Ply>> plies_;
  bool selective_ = false;
  bool in_team_ = false;
  float surprise_ = 0.1F;
  uint64_t nodes_ = 0;
};

}  // namespace tdplay
