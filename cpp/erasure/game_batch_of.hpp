// A batch of games of one kind, behind `AnyGameBatch`.
#pragma once

#include "erasure/player_of.hpp"
#include "play/game_batch.hpp"

namespace tdplay {

template <Game G>
class GameBatchOf final : public AnyGameBatch {
 public:
  GameBatchOf(std::shared_ptr<const G> game, GameBatch<G> games)
      : game_(std::move(game)), games_(std::move(games)) {}

  size_t size() const override { return games_.histories().size(); }
  int decider(size_t index) const override { return games_.decider(index); }

  std::unique_ptr<AnyPosition> position(size_t index) const override {
    require(index < size(), "there is no such game");
    return std::make_unique<PositionOf<G>>(game_, games_.histories()[index]);
  }

  std::vector<float> scores() const override {
    std::vector<float> scores;
    for (const GameHistory<G>& history : games_.histories())
      scores.push_back(score_for(0, *game_, history.state(), history.outcome().value_or(NAN)));
    return scores;
  }

  Scripts scripts() const override {
    Scripts scripts;
    States<G> scratch;
    for (const GameHistory<G>& history : games_.histories()) {
      append_script(history, scratch, scripts.branches);
      scripts.ends.push_back(scripts.branches.size());
    }
    return scripts;
  }

  GameColumns columns(int view) override { return games_.columns(view); }

  Expansion expand(std::optional<std::span<const int64_t>> games, int view,
                   const ValueFunction* function) override {
    std::optional<Evaluator> evaluator;
    std::optional<Scorer<G>> scorer;
    if (function != nullptr) {
      require(function->game == &game_->info(), "the agent plays another game");
      scorer.emplace(*game_, evaluator.emplace(*function));
    }
    Expansion expansion;
    if (!games) games_.expand_all(view, scorer ? &*scorer : nullptr, expansion);
    for (const int64_t index : games.value_or(std::span<const int64_t>()))
      games_.expand_last(index, view, scorer ? &*scorer : nullptr, expansion);
    return expansion;
  }

  void play(size_t index, size_t move) override { games_.play(index, move); }

  void play_for(std::span<const int64_t> games, const PlayerSpec& spec, uint64_t seed) override {
    const std::unique_ptr<Player<G>> player = make_player(game_, spec);
    Rng rng(seed, Stream::play, turns_++);
    for (const int64_t index : games) games_.play(index, *player, rng);
  }

 private:
  std::shared_ptr<const G> game_;
  GameBatch<G> games_;
  uint64_t turns_ = 0;
};

}  // namespace tdplay
