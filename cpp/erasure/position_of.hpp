// A position of one game, behind `AnyPosition`.
#pragma once

#include "erasure/any_game.hpp"

namespace tdplay {

template <Game G>
class PositionOf final : public AnyPosition {
 public:
  PositionOf(std::shared_ptr<const G> game, GameHistory<G> history)
      : game_(std::move(game)), history_(std::move(history)) {}

  static const GameHistory<G>& history_of(const G& game, const AnyPosition& position) {
    const auto* typed = dynamic_cast<const PositionOf*>(&position);
    if (typed == nullptr || typed->game_.get() != &game) {
      reject("the position belongs to another game than " + game.info().name);
    }
    return typed->history_;
  }

  const GameHistory<G>& history() const { return history_; }
  std::string notation() const override { return history_.notation(); }
  std::string exact_notation() const override { return history_.exact_notation(); }
  std::string board() const override { return game_->board(history_.state()); }
  int mover() const override { return history_.mover(); }
  std::optional<float> outcome() const override {
    const Outcome outcome = history_.outcome();
    return outcome ? std::optional(*outcome) : std::nullopt;
  }
  std::vector<float> final_scores() const override {
    const Outcome outcome = history_.outcome();
    if (!outcome) return {};
    return by_seat(tdplay::final_scores(*game_, history_.state(), *outcome));
  }
  std::vector<float> scores() const override { return by_seat(history_.scores()); }
  uint64_t key() const override {
    if constexpr (requires { game_->lasting_key(history_.state()); })
      return game_->lasting_key(history_.state());
    return game_->key(history_.state());
  }

  bool equals(const AnyPosition& other) const override {
    const auto* typed = dynamic_cast<const PositionOf*>(&other);
    return typed != nullptr && typed->game_ == game_ && typed->history_.state() == history_.state();
  }

  std::vector<std::string> legal_moves() const override {
    if (history_.outcome() || is_chance(*game_, history_.state())) return {};
    return move_names(*game_, history_.state());
  }

  std::unique_ptr<AnyPosition> play(const std::string& move) const override {
    auto next = std::make_unique<PositionOf>(*this);
    // A game for one may last thousands of moves, and each position would hold a copy of them all.
    constexpr size_t kMostKept = 32;
    if (players_of(*game_) == 1 && history_.states().size() > kMostKept) next->history_.forget();
    next->history_.play(std::string_view(move));
    return next;
  }

  std::vector<std::pair<std::unique_ptr<AnyPosition>, float>> chances() const override {
    std::vector<std::pair<std::unique_ptr<AnyPosition>, float>> positions;
    if constexpr (HasChance<G>) {
      Scratch<Chance<StateOf<G>>> chances;
      if (!history_.outcome() && game_->is_chance(history_.state()))
        game_->chances(history_.state(), chances);
      for (const auto& [state, probability] : chances)
        positions.emplace_back(with_dice(state), probability);
    }
    return positions;
  }

  std::unique_ptr<AnyPosition> roll(const std::vector<int>& dice) const override {
    if constexpr (requires { game_->roll(history_.state(), dice); }) {
      require(!history_.outcome(), "cannot roll: the game is over");
      return with_dice(game_->roll(history_.state(), dice));
    }
    reject(game_->info().name + " has no dice to set");
  }

  std::vector<int> dice() const override {
    if constexpr (requires { game_->dice(history_.state()); }) return game_->dice(history_.state());
    return {};
  }

  std::vector<Branch> read_moves(std::span<const std::string> moves) const override {
    return MoveReader<G>(*game_, moves).read(history_.state());
  }

  uint64_t perft(size_t depth) const override {
    return Perft<G>(*game_, depth).count(history_.state(), depth);
  }

  std::vector<uint8_t> observation(size_t view) const override {
    std::vector<uint8_t> cells(game_->info().views.at(view).observation_size());
    observe(*game_, history_.state(), static_cast<int>(view), mover(), cells.data());
    return cells;
  }

 private:
  std::vector<float> by_seat(const Scores& scores) const {
    return {scores.begin(), scores.begin() + players_of(*game_)};
  }

  std::unique_ptr<AnyPosition> with_dice(const StateOf<G>& rolled) const {
    auto next = std::make_unique<PositionOf>(*this);
    next->history_.set_dice(rolled);
    return next;
  }

  std::shared_ptr<const G> game_;
  GameHistory<G> history_;
};

}  // namespace tdplay
