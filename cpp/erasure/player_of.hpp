// The players of one game, made from their descriptions.
#pragma once

#include "erasure/position_of.hpp"
#include "play/mcts.hpp"
#include "play/players.hpp"

namespace tdplay {

template <Game G>
class CallbackPlayer final : public Player<G> {
 public:
  CallbackPlayer(std::shared_ptr<const G> game, players::Callback callback)
      : game_(std::move(game)), callback_(std::move(callback)) {}

  StateOf<G> choose(GameHistory<G>& history, Rng& /*rng*/) override {
    const std::string move = callback_.move(std::make_unique<PositionOf<G>>(game_, history));
    GameHistory<G> after = history;
    try {
      after.play(std::string_view(move));
    } catch (const std::invalid_argument& error) {
      reject("a player's move in position '" + history.notation() +
             "' is illegal: " + error.what());
    }
    return after.state();
  }

 private:
  std::shared_ptr<const G> game_;
  players::Callback callback_;
};

template <Game G>
std::unique_ptr<Player<G>> make_player(const std::shared_ptr<const G>& game,
                                       const PlayerSpec& spec) {
  if (const auto* mcts = std::get_if<players::Mcts>(&spec.kind)) {
    return std::make_unique<MctsPlayer<G>>(*game, mcts->simulations, mcts->exploration);
  }
  if (const auto* agent = std::get_if<players::Agent>(&spec.kind)) {
    return std::make_unique<AgentPlayer<G>>(*game, agent->function, agent->limits);
  }
  if (const auto* callback = std::get_if<players::Callback>(&spec.kind)) {
    return std::make_unique<CallbackPlayer<G>>(game, *callback);
  }
  if (std::holds_alternative<players::Perfect>(spec.kind)) {
    return std::make_unique<PerfectPlayer<G>>(*game);
  }
  return std::make_unique<RandomPlayer<G>>();
}

template <Game G>
class PlayerOf final : public AnyPlayer {
 public:
  PlayerOf(std::shared_ptr<const G> game, const PlayerSpec& spec)
      : game_(std::move(game)), player_(make_player(game_, spec)) {}

  std::string move(const AnyPosition& position, uint64_t seed, uint64_t draw) override {
    GameHistory<G> history = decision(position);
    Rng rng(seed, Stream::play, draw);
    return game_->move_name(history.state(), player_->choose(history, rng));
  }

  BestMove best(const AnyPosition& position, int seat) override {
    GameHistory<G> history = decision(position);
    Rng rng(0, Stream::play);
    const Head& head = agent().head();
    const Candidate<G>& best = agent().think(history, rng, true).front();
    const Estimate estimate = head.seen_by(seat, history.mover(), best.estimate);
    history.play(agent().successors()[best.index]);
    return {std::make_unique<PositionOf<G>>(game_, std::move(history)),
            head.value(estimate),
            {estimate.data(), estimate.data() + head.width()}};
  }

  PlayedOut play_out(const AnyPosition& position, int seat, float epsilon, uint64_t seed,
                     uint64_t number) override {
    return agent().play_out(PositionOf<G>::history_of(*game_, position), seat, epsilon, seed,
                            number);
  }

  void stop() override { agent().stop(); }

  Analysis analyze(const AnyPosition& position) override {
    GameHistory<G> history = decision(position);
    Rng rng(0, Stream::play);
    const std::vector<std::string> names = move_names(*game_, history.state());
    const Head& head = agent().head();
    std::vector<MoveValue> moves;
    for (const auto& [index, rank, estimate, continuation] : agent().think(history, rng, true)) {
      moves.push_back({names[index],
                       head.value(estimate),
                       {estimate.data(), estimate.data() + head.width()},
                       {}});
      const StateOf<G>* before = &agent().successors()[index];
      for (const StateOf<G>& next : continuation) {
        moves.back().continuation.push_back(game_->move_name(*std::exchange(before, &next), next));
      }
    }
    return {.moves = std::move(moves), .depth = agent().depth_reached(), .nodes = agent().nodes()};
  }

  void set_limits(const SearchLimits& limits) override { agent().limits = limits; }

 private:
  AgentPlayer<G>& agent() const {
    auto* agent = dynamic_cast<AgentPlayer<G>*>(player_.get());
    require(agent != nullptr, "this player is not an agent");
    return *agent;
  }

  const GameHistory<G>& decision(const AnyPosition& position) const {
    const GameHistory<G>& history = PositionOf<G>::history_of(*game_, position);
    require(!history.outcome(), "there is no move to make: the game is over");
    require(!is_chance(*game_, history.state()),
            "there is no move to make until the dice are rolled");
    return history;
  }

  std::shared_ptr<const G> game_;
  std::unique_ptr<Player<G>> player_;
};

}  // namespace tdplay
