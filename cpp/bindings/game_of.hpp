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
  std::string exact_notation() const override { return line_.exact_notation(); }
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
    return move_names(*game_, line_.state());
  }

  std::unique_ptr<AnyPosition> play(const std::string& move) const override {
    auto next = std::make_unique<PositionOf>(*this);
    next->line_.play(std::string_view(move));
    return next;
  }

  std::vector<std::pair<std::unique_ptr<AnyPosition>, float>> chances() const override {
    std::vector<std::pair<std::unique_ptr<AnyPosition>, float>> positions;
    if constexpr (HasChance<G>) {
      Scratch<Chance<StateOf<G>>> chances;
      if (!line_.outcome() && game_->is_chance(line_.state()))
        game_->chances(line_.state(), chances);
      for (const auto& [state, probability] : chances)
        positions.emplace_back(with_dice(state), probability);
    }
    return positions;
  }

  std::unique_ptr<AnyPosition> roll(const std::vector<int>& dice) const override {
    if constexpr (requires { game_->roll(line_.state(), dice); }) {
      require(!line_.outcome(), "cannot roll: the game is over");
      return with_dice(game_->roll(line_.state(), dice));
    }
    reject(game_->info().name + " has no dice to set");
  }

  std::vector<int> dice() const override {
    if constexpr (requires { game_->dice(line_.state()); }) return game_->dice(line_.state());
    return {};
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
  std::unique_ptr<AnyPosition> with_dice(const StateOf<G>& rolled) const {
    auto next = std::make_unique<PositionOf>(*this);
    next->line_.set_dice(rolled);
    return next;
  }

  std::shared_ptr<const G> game_;
  Line<G> line_;
};

template <Game G>
class CallbackPlayer final : public Player<G> {
 public:
  CallbackPlayer(std::shared_ptr<const G> game, players::Callback callback)
      : game_(std::move(game)), callback_(std::move(callback)) {}

  StateOf<G> choose(Line<G>& line, Rng& /*rng*/) override {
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
    Line<G> line = decision(position);
    Rng rng(seed, Stream::play, draw);
    return game_->move_name(line.state(), player_->choose(line, rng));
  }

  Analysis analyze(const AnyPosition& position) override {
    Line<G> line = decision(position);
    Rng rng(0, Stream::play);
    const std::vector<std::string> names = move_names(*game_, line.state());
    const Head& head = agent().head();
    std::vector<MoveValue> moves;
    for (const auto& [index, rank, estimate, continuation] : agent().think(line, rng, true)) {
      moves.push_back({names[index],
                       head.value(estimate),
                       {estimate.data(), estimate.data() + head.width()},
                       {}});
      const StateOf<G>* before = &agent().successors()[index];
      for (const StateOf<G>& next : continuation) {
        moves.back().continuation.push_back(game_->move_name(*std::exchange(before, &next), next));
      }
    }
    return {.moves = std::move(moves), .depth = agent().depth_reached()};
  }

  void set_limits(const SearchLimits& limits) override { agent().limits = limits; }

 private:
  AgentPlayer<G>& agent() const {
    auto* agent = dynamic_cast<AgentPlayer<G>*>(player_.get());
    require(agent != nullptr, "this player is not an agent");
    return *agent;
  }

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
