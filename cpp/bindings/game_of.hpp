// Instantiates every loop for one game.
#pragma once

#include "bindings/lockstep_of.hpp"
#include "games/laws.hpp"
#include "learning/self_play.hpp"

namespace tdplay {

template <Game G>
class GameOf final : public AnyGame {
 public:
  explicit GameOf(std::shared_ptr<const G> game = std::make_shared<G>()) : game_(std::move(game)) {}

  const GameInfo& info() const override { return game_->info(); }

  const G& game() const { return *game_; }

  // It has no history, and so no notation unless the game has one for positions.
  std::unique_ptr<AnyPosition> position_at(const StateOf<G>& state) const {
    return std::make_unique<PositionOf<G>>(game_, Line<G>(*game_, state));
  }

  std::unique_ptr<AnyPosition> start() const override { return position_at(game_->start()); }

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

  std::unique_ptr<AnyLockstep> lockstep(const Positions& positions) const override {
    Lockstep<G> games;
    for (const AnyPosition* position : positions)
      games.add(line_of(position), Rng(0, Stream::dice));
    return std::make_unique<LockstepOf<G>>(game_, std::move(games));
  }

  std::unique_ptr<AnyLockstep> lockstep(const Positions& starts, std::span<const Branch> branches,
                                        std::span<const uint64_t> ends) const override {
    require((starts.size() == 1 || starts.size() == ends.size()) && std::ranges::is_sorted(ends) &&
                (ends.empty() || ends.back() <= branches.size()),
            "the scripts do not fit their starts");
    Lockstep<G> games;
    States<G> scratch;
    for (size_t index = 0, first = 0; index < ends.size(); first = ends[index++]) {
      Line<G> line(*game_, line_of(starts[index % starts.size()]).state());
      follow_script(line, branches.subspan(first, ends[index] - first), scratch);
      games.add(std::move(line), Rng(0, Stream::dice));
    }
    return std::make_unique<LockstepOf<G>>(game_, std::move(games));
  }

  std::unique_ptr<AnyLockstep> lockstep(const MatchSettings& settings) const override {
    const Match<G> match(*game_, settings);
    RandomPlayer<G> opener;
    Line<G> line(*game_, game_->start());
    Lockstep<G> games;
    for (size_t number = 0; number < settings.games; ++number) {
      const Rng dice = match.begin(line, number, opener);
      games.add(line, dice);
    }
    games.roll_where_due();
    return std::make_unique<LockstepOf<G>>(game_, std::move(games));
  }

  ActorFactory actors(const Sparring& sparring) const override {
    auto starts = std::make_shared<std::vector<Line<G>>>();
    for (const AnyPosition* start : sparring.starts) {
      const Line<G>& line = starts->emplace_back(line_of(start));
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
  const Line<G>& line_of(const AnyPosition* position) const {
    require(position != nullptr, "expected a position");
    return PositionOf<G>::line_of(*game_, *position);
  }

  std::shared_ptr<const G> game_;
};

}  // namespace tdplay
