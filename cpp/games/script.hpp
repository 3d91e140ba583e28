// A game as the branch taken at each step: an index among the successors, or among the chances.
// Recordings are saved this way, so the order in which a game lists them is part of that format.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "games/game_history.hpp"

namespace tdplay {

using Branch = uint16_t;

struct Scripts {
  std::vector<Branch> branches;
  std::vector<uint64_t> ends;  // of each game's branches
};

template <Game G>
void append_script(const GameHistory<G>& history, States<G>& scratch, std::vector<Branch>& script) {
  history.for_each_step([&](const StateOf<G>& before, const StateOf<G>& after) {
    list_branches(history.game(), before, scratch);
    const auto index = static_cast<size_t>(std::ranges::find(scratch, after) - scratch.begin());
    require(index < scratch.size() && index <= UINT16_MAX,
            "a step cannot be recorded: it is not among the first 65,536 listed");
    script.push_back(static_cast<Branch>(index));
  });
}

// A recorded game may go on past a draw by repetition, so only the game's own rules end it.
template <Game G>
void follow_script(GameHistory<G>& history, std::span<const Branch> script, States<G>& scratch) {
  for (const Branch branch : script) {
    require(!history.game().outcome(history.state()) &&
                history.moves() < history.game().info().move_cap,
            "a recorded game goes on after its end");
    list_branches(history.game(), history.state(), scratch);
    require(branch < scratch.size(), "a recorded move is not legal");
    history.step(scratch[branch]);
  }
}

// Reads published moves, up to any dice. Where a move could be read in several ways, the moves
// after it decide.
template <Game G>
class MoveReader {
 public:
  MoveReader(const G& game, std::span<const std::string> moves) : game_(game), moves_(moves) {
    require(moves.size() <= game.info().move_cap, "it has more moves than a game can");
  }

  std::vector<Branch> read(const StateOf<G>& start) {
    constexpr size_t kMostReadings = 64;
    std::vector<Reading> readings{{start, {}}};
    std::string ambiguity;
    for (size_t ply = 0; ply < moves_.size(); ++ply) {
      const std::string place =
          "at ply " + std::to_string(ply + 1) + ", " + in_quotes(moves_[ply]) + ": ";
      const size_t before = readings.size();
      try {
        readings = continued(std::move(readings), moves_[ply]);
        require(readings.size() <= kMostReadings, "too many of its moves are ambiguous");
      } catch (const std::invalid_argument& error) {
        reject(place + error.what());
      }
      if (readings.size() > before)
        ambiguity = place + "it is ambiguous, and no later move settles it";
    }
    if (readings.size() > 1) reject(ambiguity);
    return std::move(readings[0].script);
  }

 private:
  struct Reading {
    StateOf<G> state;
    std::vector<Branch> script;
  };

  std::vector<StateOf<G>> meanings(const StateOf<G>& state, const std::string& move) const {
    require(!game_.outcome(state), "the game is over");
    require(!is_chance(game_, state), "the dice are still to be rolled");
    if constexpr (requires { game_.readings(state, move); }) {
      if (auto states = game_.readings(state, move); !states.empty()) return states;
    }
    return {game_.play(state, move)};
  }

  std::vector<Reading> continued(std::vector<Reading> readings, const std::string& move) {
    std::vector<Reading> next;
    for (Reading& reading : readings) {
      try {
        const std::vector<StateOf<G>> states = meanings(reading.state, move);
        list_successors(game_, reading.state, scratch_);
        for (const StateOf<G>& state : states) {
          next.push_back({state, {}});
          next.back().script =
              &state == &states.back() ? std::move(reading.script) : reading.script;
          next.back().script.push_back(
              static_cast<Branch>(std::ranges::find(scratch_, state) - scratch_.begin()));
        }
      } catch (const std::invalid_argument&) {
        if (next.empty() && &reading == &readings.back()) throw;
      }
    }
    return next;
  }

  const G& game_;
  std::span<const std::string> moves_;
  States<G> scratch_;
};

}  // namespace tdplay
