// Monte Carlo tree search with UCB1 and uniformly random rollouts (Kocsis and Szepesvári, 2006).
// The tree stops where dice are due; the rollouts roll them.
#pragma once

#include <cmath>
#include <vector>

#include "games/counting.hpp"
#include "games/game_history.hpp"

namespace tdplay {

template <Game G>
class MctsPlayer final : public Player<G> {
 public:
  MctsPlayer(const G& game, uint32_t simulations, float exploration)
      : game_(game), simulations_(simulations), exploration_(exploration), rollouts_(game) {}

  StateOf<G> choose(GameHistory<G>& history, Rng& rng) override {
    nodes_.assign(1, {.state = history.state()});
    lowest_ = is_scoring(game_) ? HUGE_VALF : -1;
    highest_ = -lowest_;
    expand(0, rng);
    if (nodes_[0].children == 1) return nodes_[1].state;
    for (uint32_t simulation = 0; simulation < simulations_; ++simulation) {
      if (simulation % 64 == 0) poll_interrupt();
      simulate(history.moves(), rng);
    }
    const float most = std::max({std::abs(lowest_), std::abs(highest_), 1e-30F});
    return nodes_[best_child(0,
                             [&](const Node& child) {
                               return child.visits + child.total / (2 * most * child.visits + most);
                             })]
        .state;
  }

 private:
  struct Node {
    StateOf<G> state;
    uint32_t first_child = 0;
    uint32_t children = 0;
    float visits = 0;
    float total = 0;  // for the side that chose it
  };

  // Children are shuffled, so that the first of equals is a fair choice.
  void expand(size_t parent, Rng& rng) {
    list_successors(game_, nodes_[parent].state, successors_);
    rng.shuffle(std::span(successors_.data(), successors_.size()));
    nodes_[parent].first_child = static_cast<uint32_t>(nodes_.size());
    nodes_[parent].children = static_cast<uint32_t>(successors_.size());
    for (const StateOf<G>& next : successors_) nodes_.push_back({.state = next});
  }

  template <class Merit>
  size_t best_child(size_t parent, Merit merit) const {
    const auto children =
        std::span(nodes_).subspan(nodes_[parent].first_child, nodes_[parent].children);
    return static_cast<size_t>(&*std::ranges::max_element(children, {}, merit) - nodes_.data());
  }

  size_t select(size_t parent) const {
    const Node& node = nodes_[parent];
    const float spread = highest_ > lowest_ ? (highest_ - lowest_) / 2 : 1;
    const float bonus = spread * exploration_ * std::sqrt(std::log(node.visits + 1));
    return best_child(parent, [&](const Node& child) {
      if (child.visits == 0) return HUGE_VALF;
      return child.total / child.visits + bonus / std::sqrt(child.visits);
    });
  }

  void simulate(uint32_t moves, Rng& rng) {
    path_.assign(1, 0);
    for (size_t at = 0;;) {
      if (nodes_[at].children == 0) {
        const StateOf<G>& state = nodes_[at].state;
        if (nodes_[at].visits == 0 || game_.outcome(state) || is_chance(game_, state)) break;
        expand(at, rng);
      }
      at = select(at);
      path_.push_back(at);
      ++moves;
    }
    const Scores scores = scores_after(moves, rng);
    nodes_[0].visits += 1;
    for (size_t step = 1; step < path_.size(); ++step) {
      nodes_[path_[step]].visits += 1;
      nodes_[path_[step]].total += scores[game_.mover(nodes_[path_[step - 1]].state)];
    }
  }

  // Along the path and a rollout from its end. Where there is a highest score, as shares of it.
  Scores scores_after(uint32_t moves, Rng& rng) {
    const StateOf<G>& last = nodes_[path_.back()].state;
    if constexpr (MayScore<G>) {
      if (is_scoring(game_)) {
        const int players = players_of(game_);
        Scores scores = rollouts_.collect(last, moves, rng);
        for (size_t step = 1; step < path_.size(); ++step) {
          add_score(scores, players, game_.mover(nodes_[path_[step - 1]].state),
                    nodes_[path_[step]].state.reward);
        }
        for (const float score : std::span(scores).first(players)) {
          lowest_ = std::min(lowest_, score);
          highest_ = std::max(highest_, score);
        }
        return scores;
      }
    }
    const float score = rollouts_.finish(last, moves, rng) / game_.info().max_score;
    return {score, -score};
  }

  const G& game_;
  uint32_t simulations_;
  float exploration_;
  float lowest_ = -1;  // of the scores in this search, which exploration is scaled to
  float highest_ = 1;
  RandomGames<G> rollouts_;
  std::vector<Node> nodes_;
  std::vector<size_t> path_;
  States<G> successors_;
};

}  // namespace tdplay
