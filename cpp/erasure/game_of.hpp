// Instantiates every loop for one game.
#pragma once

#include "erasure/game_batch_of.hpp"
#include "games/laws.hpp"
#include "learning/self_play.hpp"

namespace tdplay {

template <Game G>
class GameOf final : public AnyGame {
 public:
  explicit GameOf(std::shared_ptr<const G> game) : game_(std::move(game)) {}

  const GameInfo& info() const override { return game_->info(); }

  const G& game() const { return *game_; }

  // It has no history, and so no notation unless the game has one for positions.
  std::unique_ptr<AnyPosition> position_at(const StateOf<G>& state) const {
    return std::make_unique<PositionOf<G>>(game_, GameHistory<G>(*game_, state));
  }

  std::unique_ptr<AnyPosition> start() const override { return position_at(game_->start()); }

  std::unique_ptr<AnyPosition> parse(const std::string& text) const override {
    return std::make_unique<PositionOf<G>>(game_, GameHistory<G>::parse(*game_, text));
  }

  PlayoutCounts playouts(uint64_t games, uint64_t seed) const override {
    return tdplay::playouts(*game_, games, seed);
  }

  [[gnu::cold]] void check_laws(uint64_t games, uint64_t seed) const override {
    LawChecker<G> checker(*game_, seed);
    for (; games > 0; --games) checker.check_one_game();
  }

  std::unique_ptr<AnyPlayer> player(const PlayerSpec& spec) const override {
    return std::make_unique<PlayerOf<G>>(game_, spec);
  }

  std::unique_ptr<AnyGameBatch> batch(const Positions& positions) const override {
    GameBatch<G> games;
    for (const AnyPosition* position : positions)
      games.add(history_of(position), Rng(0, Stream::dice));
    return std::make_unique<GameBatchOf<G>>(game_, std::move(games));
  }

  std::unique_ptr<AnyGameBatch> batch(const Positions& starts, std::span<const Branch> branches,
                                      std::span<const uint64_t> ends) const override {
    require((starts.size() == 1 || starts.size() == ends.size()) && std::ranges::is_sorted(ends) &&
                (ends.empty() || ends.back() <= branches.size()),
            "the scripts do not fit their starts");
    GameBatch<G> games;
    States<G> scratch;
    for (size_t index = 0, first = 0; index < ends.size(); first = ends[index++]) {
      GameHistory<G> history(*game_, history_of(starts[index % starts.size()]).state());
      follow_script(history, branches.subspan(first, ends[index] - first), scratch);
      games.add(std::move(history), Rng(0, Stream::dice));
    }
    return std::make_unique<GameBatchOf<G>>(game_, std::move(games));
  }

  std::unique_ptr<AnyGameBatch> batch(const AnyPosition& start,
                                      const MatchSettings& settings) const override {
    const Match<G> match(history_of(&start), settings);
    RandomPlayer<G> opener;
    GameHistory<G> history(*game_, game_->start());
    GameBatch<G> games;
    for (size_t number = 0; number < settings.games; ++number) {
      const Rng dice = match.begin(history, number, opener);
      games.add(history, dice);
    }
    games.roll_where_due();
    return std::make_unique<GameBatchOf<G>>(game_, std::move(games));
  }

  ActorFactory actors(const SelfPlayOptions& options) const override {
    auto starts = std::make_shared<std::vector<GameHistory<G>>>();
    for (const AnyPosition* start : options.starts) {
      const GameHistory<G>& history = starts->emplace_back(history_of(start));
      if (history.outcome())
        reject("cannot train from '" + history.notation() + "': the game is over");
    }
    if (starts->empty()) starts->emplace_back(*game_, game_->start());
    return [game = game_, starts, options](GameLearner& learner, Evaluator& evaluator) {
      auto opponent = options.opponent ? make_player(game, *options.opponent) : nullptr;
      return std::make_unique<GameActor<G>>(learner, evaluator, options.policy, starts,
                                            std::move(opponent), options.seat);
    };
  }

  std::vector<GameResult> match(const std::vector<PlayerSpec>& players, const AnyPosition& start,
                                const MatchSettings& settings) const override {
    require(std::ssize(players) == players_of(*game_), "a match needs a player for each seat");
    return Match<G>(history_of(&start), settings).play([&](int which) {
      return make_player(game_, players[which]);
    });
  }

 private:
  const GameHistory<G>& history_of(const AnyPosition* position) const {
    require(position != nullptr, "expected a position");
    return PositionOf<G>::history_of(*game_, *position);
  }

  std::shared_ptr<const G> game_;
};

}  // namespace tdplay
