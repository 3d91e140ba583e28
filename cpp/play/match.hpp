// Games between two players. Each opening, with its dice, is played once from each seat.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <unordered_set>
#include <vector>

#include "games/script.hpp"
#include "play/players.hpp"
#include "support/team.hpp"

namespace tdplay {

struct MatchSettings {
  size_t games;
  uint64_t seed;
  int opening_moves;
  size_t threads;
  float epsilon = 0;  // the share of moves that are uniformly random instead
  bool recording = false;
  size_t games_per_opening = 2;
};

struct GameResult {
  float score;         // for the first of the two players
  uint64_t signature;  // equal for games with the same seats and moves
  std::vector<Branch> script;
};

template <Game G>
class Match {
 public:
  using MakePlayer = std::function<std::unique_ptr<Player<G>>(int which)>;

  Match(const G& game, const MatchSettings& settings) : game_(game), settings_(settings) {
    choose_openings();
  }

  // Every game has its own generators, so the threads do not change the result.
  std::vector<GameResult> play(const MakePlayer& make_player) {
    std::vector<GameResult> results(settings_.games);
    std::atomic<size_t> next = 0;
    run_team(settings_.threads, [&](size_t) {
      const std::array players{make_player(0), make_player(1)};
      States<G> scratch;
      Line<G> line(game_, game_.start());
      RandomPlayer<G> opener;
      for (size_t number = next++; number < results.size(); number = next++) {
        poll_interrupt();
        Rng dice = begin(line, number, opener);
        results[number] = finish(line, number, dice, players, opener);
        if (settings_.recording) append_script(line, scratch, results[number].script);
      }
    });
    return results;
  }

  // Plays a game's opening, and returns the generator of its dice.
  Rng begin(Line<G>& line, size_t number, RandomPlayer<G>& opener) const {
    open(line, openings_[number / settings_.games_per_opening], opener);
    return {settings_.seed, Stream::dice, number / settings_.games_per_opening};
  }

 private:
  void open(Line<G>& line, uint64_t opening, RandomPlayer<G>& opener) const {
    Rng rng(settings_.seed, Stream::openings, opening);
    line.restart(game_.start());
    for (int move = 0; move < settings_.opening_moves; ++move) {
      line.roll_if_due(rng);
      if (line.outcome()) return;
      line.play(opener.choose(line, rng));
    }
  }

  // Prefers openings that are unfinished and new, and starts over when new ones run out.
  void choose_openings() {
    constexpr int kTries = 20;
    std::unordered_set<uint64_t> used;
    Line<G> line(game_, game_.start());
    RandomPlayer<G> opener;
    for (uint64_t candidate = 0;
         settings_.games_per_opening * openings_.size() < settings_.games;) {
      if (openings_.size() % 1024 == 0) poll_interrupt();
      for (int tries = settings_.opening_moves == 0 ? 0 : kTries; tries > 0; --tries) {
        open(line, ++candidate, opener);
        if (!line.outcome() && used.insert(game_.key(line.state())).second) break;
        if (tries == kTries / 2) used.clear();
      }
      openings_.push_back(candidate);
    }
  }

  GameResult finish(Line<G>& line, size_t number, Rng& dice,
                    const std::array<std::unique_ptr<Player<G>>, 2>& players,
                    Player<G>& random) const {
    const int first_seat = static_cast<int>(number % 2);

    Rng rng(settings_.seed, Stream::play, number);
    for (line.roll_if_due(dice); !line.outcome(); line.roll_if_due(dice)) {
      const bool at_random = settings_.epsilon > 0 && rng.uniform() < settings_.epsilon;
      line.play(
          (at_random ? random : *players[line.mover() == first_seat ? 0 : 1]).choose(line, rng));
    }
    uint64_t signature = first_seat;
    for (const StateOf<G>& state : line.states()) signature = mix(signature + game_.key(state) + 1);
    return {.score = score_for(first_seat, game_, line.state(), line.outcome().value_or(0)),
            .signature = signature,
            .script = {}};
  }

  const G& game_;
  MatchSettings settings_;
  std::vector<uint64_t> openings_;  // the number of each pair's generator
};

}  // namespace tdplay
