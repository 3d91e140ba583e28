// Plays by a value function: greedily, or by iterative deepening to a depth or for a time.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "play/rollout.hpp"
#include "play/searcher.hpp"

namespace tdplay {

template <Game G>
class AgentPlayer final : public Player<G> {
 public:
  using State = StateOf<G>;

  AgentPlayer(const G& game, std::shared_ptr<const ValueFunction> function,
              const SearchLimits& limits)
      : limits(limits),
        function_(std::move(function)),
        first_(game, *function_, tables_),
        root_(first_.root) {}

  State choose(GameHistory<G>& history, Rng& rng) override {
    if (limits.depth > 1) return successors()[think(history, rng, false).front().index];
    first_.deadline = Deadline();
    root_.score(history);
    return successors()[fair_best(root_.ranks(), first_best(root_.ranks()), rng)];
  }

  // The moves, best first. Their estimates and continuations need `value_all`.
  const Candidates<G>& think(GameHistory<G>& history, Rng& rng, bool value_all) {
    Deadline deadline(limits.seconds);
    is_stopped_ = false;
    deadline.stop_on(is_stopped_);
    first_.deadline = Deadline();
    root_.score(history);
    candidates_.clear();
    for (size_t index = 0; index < successors().size(); ++index)
      candidates_.push_back({index, root_.ranks()[index], root_.estimate(index), {}});
    rng.shuffle(std::span(candidates_));
    sort_by_rank(candidates_);
    depth_ = 1;
    nodes_ = candidates_.size();
    const bool prunes = !history.game().info().has_chance && players_of(history.game()) <= 2;
    if (limits.depth > 1 && (candidates_.size() > 1 || value_all)) {
      while (helpers_.size() + 1 < limits.threads)
        helpers_.push_back(std::make_unique<Searcher<G>>(history.game(), *function_, tables_));
      prunes ? run_alpha_beta(history, deadline, value_all)
             : run_expectimax(history, deadline, value_all);
    }
    if (!value_all) return candidates_;
    for (Candidate<G>& candidate : candidates_) {
      if (!root_.is_settled(candidate.index)) candidate.estimate = estimate_of(history, candidate);
    }
    return candidates_;
  }

  // Any thread may call this. A search under way then ends with what it has.
  void stop() { is_stopped_ = true; }

  PlayedOut play_out(const GameHistory<G>& history, int seat, float epsilon, uint64_t seed,
                     uint64_t number) {
    first_.deadline = Deadline();
    first_.means.forget();
    return tdplay::play_out(history, root_, seat, epsilon, seed, number);
  }

  const States<G>& successors() const { return root_.successors(); }
  const Head& head() const { return root_.head(); }
  int depth_reached() const { return depth_; }
  uint64_t nodes() const { return nodes_; }

  SearchLimits limits;

 private:
  Searcher<G>& searcher(size_t member) { return member == 0 ? first_ : *helpers_[member - 1]; }

  // Gives each thread its searcher, which has scored the root, and a history of its own.
  template <class Work>
  void on_each_thread(const GameHistory<G>& history, const Deadline& deadline, Work work) {
    run_team(limits.threads, [&](size_t member) {
      GameHistory<G> own_history = history;
      Searcher<G>& own = searcher(member);
      own.deadline = Deadline();
      if (member > 0) own.root.score(own_history);
      own.deadline = deadline;
      own.means.forget();
      work(own, own_history);
    });
  }

  // Every thread runs the same search, and the tables share out the work. The first one's result
  // is used.
  void run_alpha_beta(const GameHistory<G>& history, const Deadline& deadline, bool value_all) {
    tables_.begin(limits, function_->model->edition);
    const Candidates<G> unsearched = candidates_;
    on_each_thread(history, deadline, [&](Searcher<G>& own, GameHistory<G>& own_history) {
      own.alpha_beta.begin(limits);
      Candidates<G> candidates = unsearched;
      int depth = 1;
      while (depth < limits.depth && !is_decided(history, candidates, depth, value_all) &&
             own.deepen(own_history, candidates, depth + 1, value_all))
        ++depth;
      if (&own != &first_) return;
      stop();
      candidates_ = std::move(candidates);
      depth_ = depth;
    });
    for (size_t member = 0; member < limits.threads; ++member)
      nodes_ += searcher(member).alpha_beta.nodes();
  }

  // Or max-n. The threads share out the root's moves.
  void run_expectimax(const GameHistory<G>& history, const Deadline& deadline, bool value_all) {
    // A scoring game that is searched to a fixed depth leaves no move out.
    const bool is_exact = is_scoring(history.game()) && !limits.is_timed();
    for (; depth_ < limits.depth && !is_decided(history, candidates_, depth_, value_all);
         ++depth_) {
      // Each further ply looks into fewer moves: those that the last one liked best.
      const size_t most = value_all || is_exact ? 0 : (depth_ == 1 ? 8 : 4);
      const size_t width = most == 0 ? candidates_.size() : std::min(most, candidates_.size());
      const Lookahead lookahead{depth_, most, is_exact ? 0U : 1U};
      Candidates<G> deeper = candidates_;
      std::atomic<size_t> next = 0;
      std::atomic<uint64_t> nodes = 0;
      std::atomic<bool> is_late = false;
      on_each_thread(history, deadline, [&](Searcher<G>& own, GameHistory<G>& own_history) {
        const uint64_t before = own.evaluator.scored;
        for (size_t place = 0; (place = next++) < width;) {
          const size_t move = deeper[place].index;
          if (!own.root.is_settled(move)) own.root.look_into(own_history, move, lookahead);
          deeper[place] = {move, own.root.ranks()[move], own.root.estimate(move), {}};
        }
        nodes += own.evaluator.scored - before;
        if (own.deadline.had_passed()) is_late = true;
      });
      nodes_ += nodes;
      if (is_late) return;
      deeper.resize(width);
      candidates_ = std::move(deeper);
      sort_by_rank(candidates_);
    }
  }

  // A certain result is final once no quicker one can lie beyond the depth searched.
  bool is_decided(const GameHistory<G>& history, const Candidates<G>& candidates, int depth,
                  bool value_all) const {
    const auto is_final = [&](const Candidate<G>& candidate) {
      if (is_scoring(history.game())) return value_all && root_.is_settled(candidate.index);
      return root_.is_settled(candidate.index)
                 ? value_all || candidate.rank > kCertain / 2
                 : is_certain(candidate.rank) &&
                       moves_to_end(history, candidate.rank) <= static_cast<float>(depth);
    };
    return value_all ? std::ranges::all_of(candidates, is_final) : is_final(candidates.front());
  }
  static float moves_to_end(const GameHistory<G>& history, float rank) {
    return kCertain - std::abs(rank) - static_cast<float>(history.moves());
  }

  Estimate estimate_of(const GameHistory<G>& history, const Candidate<G>& candidate) {
    const float rank = candidate.rank;
    if (is_scoring(history.game()))
      return head().width() == 1 ? head().exactly(rank) : candidate.estimate;
    // A certain result is discounted by its distance, however it was found.
    if (is_certain(rank)) {
      return head().exactly(std::copysign(head().max_score(), rank) *
                            std::pow(function_->discount, moves_to_end(history, rank) - 1));
    }
    if (candidate.continuation.empty()) return candidate.estimate;
    return head().width() == 1 ? head().estimate(&rank) : at_end_of_line(history, candidate);
  }

  // Alpha-beta keeps only ranks, so the probabilities of the outcomes are worked out again.
  Estimate at_end_of_line(GameHistory<G> history, const Candidate<G>& candidate) {
    const int decider = history.mover();
    history.play(successors()[candidate.index]);
    for (const State& next : candidate.continuation) history.play(next);
    history.undo();
    Scorer<G> last(history.game(), first_.evaluator);
    last.score(history);
    return head().seen_by(decider, history.mover(), last.estimate(first_best(last.ranks())));
  }

  std::shared_ptr<const ValueFunction> function_;
  SearchTables tables_;
  Searcher<G> first_;
  Scorer<G>& root_;
  std::vector<std::unique_ptr<Searcher<G>>> helpers_;
  Candidates<G> candidates_;
  std::atomic<bool> is_stopped_ = false;
  int depth_ = 0;
  uint64_t nodes_ = 0;
};

}  // namespace tdplay
