// Instantiates every loop for one game.
#pragma once

#include "bindings/any_game.hpp"
#include "games/laws.hpp"
#include "learning/self_play.hpp"
#include "play/mcts.hpp"
#include "play/players.hpp"

namespace tdplay {

template <Game G>
class PositionOf final : public AnyPosition {
 public:
  PositionOf(std::shared_ptr<const G> game, Line<G> line)
      : game_(std::move(game)), line_(std::move(line)) {}

  static const Line<G>& line_of(const G& game, const AnyPosition& position) {
    const auto* typed = dynamic_cast<const PositionOf*>(&position);
    if (typed == nullptr || typed->game_.get() != &game) {
      reject("the position belongs to another game than " + game.info().name);
    }
    return typed->line_;
  }

  std::string notation() const override { return line_.notation(); }
  std::string board() const override { return game_->board(line_.state()); }
  int mover() const override { return line_.mover(); }
  std::optional<float> outcome() const override {
    const Outcome outcome = line_.outcome();
    return outcome ? std::optional(*outcome) : std::nullopt;
  }
  uint64_t key() const override { return game_->key(line_.state()); }

  bool equals(const AnyPosition& other) const override {
    const auto* typed = dynamic_cast<const PositionOf*>(&other);
    return typed != nullptr && typed->game_ == game_ && typed->line_.state() == line_.state();
  }

  std::vector<std::string> legal_moves() const override {
    if (line_.outcome() || is_chance(*game_, line_.state())) return {};
    States<G> successors;
    game_->successors(line_.state(), successors);
    std::vector<std::string> moves;
    for (const auto& next : successors) moves.push_back(game_->move_name(line_.state(), next));
    return moves;
  }

  std::unique_ptr<AnyPosition> play(const std::string& move) const override {
    auto next = std::make_unique<PositionOf>(*this);
    next->line_.play(std::string_view(move));
    return next;
  }

  uint64_t perft(size_t depth) const override {
    return Perft<G>(*game_, depth).count(line_.state(), depth);
  }

  std::vector<uint8_t> observation(size_t view) const override {
    std::vector<uint8_t> cells(game_->info().views.at(view).observation_size());
    observe(*game_, line_.state(), static_cast<int>(view), mover(), cells.data());
    return cells;
  }

 private:
  std::shared_ptr<const G> game_;
  Line<G> line_;
};

template <Game G>
class CallbackPlayer final : public Player<G> {
 public:
  CallbackPlayer(std::shared_ptr<const G> game, players::Callback callback)
      : game_(std::move(game)), callback_(std::move(callback)) {}

  StateOf<G> choose(const Line<G>& line, Rng& /*rng*/) override {
    const std::string move = callback_.move(std::make_unique<PositionOf<G>>(game_, line));
    Line<G> after = line;
    try {
      after.play(std::string_view(move));
    } catch (const std::invalid_argument& error) {
      reject("a player's move in position '" + line.notation() + "' is illegal: " + error.what());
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
  if (const auto* greedy = std::get_if<players::Greedy>(&spec.kind)) {
    return std::make_unique<GreedyPlayer<G>>(*game, greedy->function);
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
    const Line<G>& line = decision(position);
    Rng rng(seed, Stream::play, draw);
    return game_->move_name(line.state(), player_->choose(line, rng));
  }

  std::vector<MoveValue> analyze(const AnyPosition& position) override {
    auto* greedy = dynamic_cast<GreedyPlayer<G>*>(player_.get());
    require(greedy != nullptr, "this player has no values to show");
    const Line<G>& line = decision(position);
    const Scorer<G>& scorer = greedy->score(line);
    const Head& head = scorer.head();
    std::vector<MoveValue> moves;
    for (size_t index = 0; index < scorer.successors().size(); ++index) {
      const Estimate estimate = scorer.estimate(index);
      moves.push_back({.move = game_->move_name(line.state(), scorer.successors()[index]),
                       .value = head.value(estimate),
                       .estimate = {estimate.data(), estimate.data() + head.width()}});
    }
    return moves;
  }

 private:
  const Line<G>& decision(const AnyPosition& position) const {
    const Line<G>& line = PositionOf<G>::line_of(*game_, position);
    require(!line.outcome(), "there is no move to make: the game is over");
    require(!is_chance(*game_, line.state()), "there is no move to make until the dice are rolled");
    return line;
  }

  std::shared_ptr<const G> game_;
  std::unique_ptr<Player<G>> player_;
};

template <Game G>
class GameOf final : public AnyGame {
 public:
  explicit GameOf(std::shared_ptr<const G> game = std::make_shared<G>()) : game_(std::move(game)) {}

  const GameInfo& info() const override { return game_->info(); }

  std::unique_ptr<AnyPosition> start() const override {
    return std::make_unique<PositionOf<G>>(game_, Line<G>(*game_, game_->start()));
  }

  std::unique_ptr<AnyPosition> parse(const std::string& text) const override {
    return std::make_unique<PositionOf<G>>(game_, Line<G>::parse(*game_, text));
  }

  PlayoutCounts playouts(uint64_t games, uint64_t seed) const override {
    return tdplay::playouts(*game_, games, seed);
  }

  void check_laws(uint64_t games, uint64_t seed) const override {
    LawChecker<G> checker(*game_, seed);
    for (; games > 0; --games) checker.check_one_game();
  }

  std::unique_ptr<AnyPlayer> player(const PlayerSpec& spec) const override {
    return std::make_unique<PlayerOf<G>>(game_, spec);
  }

  ActorFactory actors(const Sparring& sparring) const override {
    auto starts = std::make_shared<std::vector<Line<G>>>();
    for (const AnyPosition* start : sparring.starts) {
      require(start != nullptr, "a start must be a position");
      const Line<G>& line = starts->emplace_back(PositionOf<G>::line_of(*game_, *start));
      if (line.outcome()) reject("cannot train from '" + line.notation() + "': the game is over");
    }
    if (starts->empty()) starts->emplace_back(*game_, game_->start());
    return [game = game_, starts, sparring](Student& student, Evaluator& evaluator) {
      auto opponent = sparring.opponent ? make_player(game, *sparring.opponent) : nullptr;
      return std::make_unique<GameActor<G>>(student, evaluator, sparring.policy, starts,
                                            std::move(opponent), sparring.seat);
    };
  }

  std::vector<GameResult> match(const PlayerSpec& first, const PlayerSpec& second,
                                const MatchSettings& settings) const override {
    return Match<G>(*game_, settings).play([&](int which) {
      return make_player(game_, which == 0 ? first : second);
    });
  }

 private:
  std::shared_ptr<const G> game_;
};

}  // namespace tdplay
