// Games between players, who go round the seats: each opening, with its dice, is played once with
// the first of them in each seat.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "games/script.hpp"
#include "play/players.hpp"
#include "support/team.hpp"

namespace tdplay {

struct GameRecord {
  Scores scores;
  uint32_t moves;
  std::vector<uint8_t> last_cells;
  std::vector<Branch> script;
};

struct GameResult {
  float score;  // for the first of the players
  int8_t verdict;
  bool finished = false;
  uint64_t signature;  // equal for games with the same seats and moves
  std::unique_ptr<GameRecord> record;
};

// What a result's record holds, if there is one.
enum class Keeping : uint8_t { nothing, ends, scripts };

struct MatchSettings {
  size_t games;
  uint64_t seed;
  int opening_moves;
  size_t threads;
  float epsilon = 0;  // the share of moves that are uniformly random instead
  Keeping keeping = Keeping::nothing;
  size_t games_per_opening = 2;
  // If the match throws, this gets the games before the first unfinished one.
  std::vector<GameResult>* partial = nullptr;
};

template <Game G>
class Match {
 public:
  using MakePlayer = std::function<std::unique_ptr<Player<G>>(int which)>;
  using Players = std::vector<std::unique_ptr<Player<G>>>;

  Match(GameHistory<G> start, const MatchSettings& settings)
      : game_(start.game()),
        start_(std::move(start)),
        settings_(settings),
        openings_(settings.games / settings.games_per_opening + 1) {}

  // Every game has its own generators, so the threads do not change the result.
  std::vector<GameResult> play(const MakePlayer& make_player) {
    std::vector<GameResult> results(settings_.games);
    std::atomic<size_t> next = 0;
    const auto play_games = [&](size_t) {
      Players players;
      for (int which = 0; which < players_of(game_); ++which) players.push_back(make_player(which));
      States<G> scratch;
      GameHistory<G> history(game_, game_.start());
      RandomPlayer<G> opener;
      for (size_t number = next++; number < results.size(); number = next++) {
        poll_interrupt();
        Rng dice = begin(history, number, opener);
        results[number] = finish(history, number, dice, players, opener);
        if (settings_.keeping != Keeping::nothing)
          results[number].record = record(history, scratch);
        results[number].finished = true;
      }
    };
    try {
      run_team(settings_.threads, play_games);
    } catch (...) {
      results.erase(std::ranges::find(results, false, &GameResult::finished), results.end());
      if (settings_.partial != nullptr) *settings_.partial = std::move(results);
      throw;
    }
    return results;
  }

  // Plays a game's opening, and returns the generator of its dice.
  Rng begin(GameHistory<G>& history, size_t number, RandomPlayer<G>& opener) const {
    const size_t index = number / settings_.games_per_opening;
    if (index >= chosen_) choose_openings(index);
    open(history, openings_[index], opener);
    return {settings_.seed, Stream::dice, index};
  }

 private:
  void open(GameHistory<G>& history, uint64_t opening, RandomPlayer<G>& opener) const {
    Rng rng(settings_.seed, Stream::openings, opening);
    history = start_;
    for (int move = 0; move < settings_.opening_moves; ++move) {
      history.roll_if_due(rng);
      if (history.outcome()) return;
      history.play(opener.choose(history, rng));
    }
  }

  // Prefers openings that are unfinished and new, and starts over when new ones run out.
  // They are chosen a block at a time, so that a long match starts to play at once.
  void choose_openings(size_t needed) const {
    constexpr int kTries = 20;
    constexpr size_t kBlock = 64;
    poll_interrupt();
    const std::scoped_lock lock(choosing_);
    if (needed < chosen_) return;
    GameHistory<G> history(game_, game_.start());
    RandomPlayer<G> opener;
    const size_t end = std::min(needed + kBlock, openings_.size());
    for (size_t index = chosen_; index < end; ++index) {
      for (int tries = settings_.opening_moves == 0 ? 0 : kTries; tries > 0; --tries) {
        open(history, ++candidate_, opener);
        if (!history.outcome() && used_.insert(game_.key(history.state())).second) break;
        if (tries == kTries / 2) used_.clear();
      }
      openings_[index] = candidate_;
    }
    chosen_ = end;
  }

  GameResult finish(GameHistory<G>& history, size_t number, Rng& dice, const Players& players,
                    Player<G>& random) const {
    const int seats = players_of(game_);
    const int first_seat = static_cast<int>(number % seats);
    Rng rng(settings_.seed, Stream::play, number);
    for (history.roll_if_due(dice); !history.outcome(); history.roll_if_due(dice)) {
      const bool at_random = settings_.epsilon > 0 && rng.uniform() < settings_.epsilon;
      history.play((at_random ? random : *players[(history.mover() - first_seat + seats) % seats])
                       .choose(history, rng));
      if (seats > 1 || history.moves() % 32 != 0) continue;
      // A game for one may last thousands of moves, which a player in Python would copy each time.
      if (settings_.keeping != Keeping::scripts) history.forget();
      poll_interrupt();
    }
    uint64_t signature = first_seat;
    for (const StateOf<G>& state : history.states())
      signature = mix(signature + game_.key(state) + 1);
    const Scores scores = history.scores();
    return {.score = scores[first_seat],
            .verdict = static_cast<int8_t>(verdict(scores, seats, first_seat)),
            .signature = signature,
            .record = {}};
  }

  std::unique_ptr<GameRecord> record(const GameHistory<G>& history, States<G>& scratch) const {
    auto record = std::make_unique<GameRecord>();
    record->scores = history.scores();
    record->moves = history.moves() - start_.moves();
    if (settings_.keeping == Keeping::scripts) {
      append_script(history, scratch, record->script);
    } else {
      record->last_cells.resize(game_.info().views[0].observation_size());
      observe(game_, history.state(), 0, history.mover(), record->last_cells.data());
    }
    return record;
  }

  const G& game_;
  GameHistory<G> start_;
  MatchSettings settings_;
  mutable std::vector<uint64_t> openings_;  // the number of each pair's generator
  mutable std::atomic<size_t> chosen_ = 0;
  mutable std::mutex choosing_;
  mutable std::unordered_set<uint64_t> used_;
  mutable uint64_t candidate_ = 0;
};

}  // namespace tdplay
