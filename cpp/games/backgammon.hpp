// Backgammon without the doubling cube. A gammon scores 2 and a backgammon 3, unless games are
// played for one point. The opening roll is never a double.
//
// Cells 0-25 count the viewer's checkers: borne off, on its points 1-24, and on the bar. Cells
// 26-51 count the opponent's, by the opponent's own numbers. The "measured" view adds the measures
// of backgammon_measures.hpp.
#pragma once

#include <span>

#include "games/backgammon_measures.hpp"
#include "games/backgammon_turns.hpp"
#include "games/game.hpp"

namespace tdplay {

class Backgammon {
 public:
  using Side = backgammon::Side;
  using Turn = backgammon::Turn;

  // The board looks the same to either colour, so the mover is no part of a position's identity.
  struct State {
    Side own;
    Side other;
    uint8_t high_die;  // 0 until the dice are rolled
    uint8_t low_die;
    uint8_t mover;
    bool opening;

    bool operator==(const State& that) const {
      return own == that.own && other == that.other && high_die == that.high_die &&
             low_die == that.low_die;
    }
  };

  explicit Backgammon(bool gammons = true);
  const GameInfo& info() const { return info_; }

  static State start() {
    Side side{};
    side[6] = 5, side[8] = 3, side[13] = 5, side[24] = 2;
    return {.own = side, .other = side, .high_die = 0, .low_die = 0, .mover = 0, .opening = true};
  }
  static int mover(const State& state) { return state.mover; }

  static uint64_t key(const State& state) {
    const auto own = std::bit_cast<std::array<uint64_t, 4>>(state.own);
    const auto other = std::bit_cast<std::array<uint64_t, 4>>(state.other);
    uint64_t key = state.high_die * 8 + state.low_die;
    for (size_t word = 0; word < 4; ++word) key = mix(key + (own[word] << 4 | other[word]));
    return key;
  }

  Outcome outcome(const State& state) const {
    using namespace backgammon;
    if (state.other[kOff] != kCheckers) [[likely]]
      return {};
    if (info_.max_score == 1 || state.own[kOff] > 0) return -1.0F;
    return points_with(state.own, 1) >> kWinnersHome != 0 ? -3.0F : -2.0F;
  }

  ScoreRange score_range(const State& state) const {
    const auto most = static_cast<int>(info_.max_score);
    return {.lowest = -std::min(most, most_lost(state.own, state.other, true)),
            .highest = std::min(most, most_lost(state.other, state.own, false)),
            .draws = false};
  }

  static bool is_chance(const State& state) { return state.high_die == 0; }

  static void chances(const State& state, Scratch<Chance<State>>& list) {
    const float rolls = state.opening ? 30 : 36;
    for (uint32_t high = 1; high <= 6; ++high) {
      for (uint32_t low = 1; low < high; ++low)
        list.push_back({rolled(state, high, low), 2 / rolls});
      if (!state.opening) list.push_back({rolled(state, high, high), 1 / rolls});
    }
  }

  static State sample_chance(const State& state, Rng& rng) {
    for (;;) {
      const uint32_t roll = rng.below(36);
      if (!state.opening || roll / 6 != roll % 6) return rolled(state, roll / 6 + 1, roll % 6 + 1);
    }
  }

  static State roll(const State& state, std::span<const int> dice);
  static std::vector<int> dice(const State& state);

  static void successors(const State& state, Scratch<State>& list) {
    const Scratch<Turn>& turns = turns_of(state);
    State* out = list.extend(turns.size());
    for (const Turn turn : turns) finish_turn(state, turn, *out++);
  }

  static State random_successor(const State& state, Rng& rng, Scratch<State>& /*scratch*/) {
    const Scratch<Turn>& turns = turns_of(state);
    State next;
    finish_turn(state, turns[rng.below(turns.size())], next);
    return next;
  }

  static void cells(const State& state, int view, int viewer, uint8_t* out) {
    const Side& own = viewer == state.mover ? state.own : state.other;
    const Side& other = viewer == state.mover ? state.other : state.own;
    std::copy_n(own.data(), kSideCells, out);
    std::copy_n(other.data(), kSideCells, out + kSideCells);
    if (view > 0) backgammon::measure(own, other, out + 2 * kSideCells);
  }

  static CellChange* changes(const State& parent, const State& child, int /*view*/,
                             CellChange* out) {
    if (parent.other[backgammon::kBar] != child.own[backgammon::kBar]) {
      out = differences(parent.other.data(), child.own.data(), sizeof(Side), out);
    }
    return differences(parent.own.data(), child.other.data(), sizeof(Side), out, kSideCells);
  }

  static std::string notation(const State& state);
  static std::string exact_notation(const State& state);
  static State parse(std::string_view text);
  static std::string move_name(const State& parent, const State& child);
  static std::vector<std::string> move_names(const State& state);
  static State play(const State& state, std::string_view move);
  static std::string board(const State& state);

 private:
  static constexpr size_t kSideCells = 26;
  static constexpr int kWinnersHome = 19;

  // The most points that a side could still lose.
  static int most_lost(const Side& loser, const Side& winner, bool loser_on_roll) {
    using namespace backgammon;
    if (loser[kOff] > 0) return 1;
    const auto last_point = [](const Side& side) {
      return static_cast<int>(std::bit_width(points_with(side, 1))) - 1;
    };
    if (last_point(loser) + last_point(winner) > kBar) return 3;  // it can still be hit

    // In a race each turn plays 3 pips or more, and the winner plays at most four sixes a turn.
    int spare_pips = 0;
    int sixes = 0;
    for (int point = 1; point <= kBar; ++point) {
      spare_pips += (point - 1) * loser[point];
      sixes += (point + 5) / 6 * winner[point];
    }
    const int turns = (sixes + 3) / 4 - (loser_on_roll ? 0 : 1);
    if (3 * turns > spare_pips) return 1;
    return last_point(loser) >= kWinnersHome ? 3 : 2;
  }

  static State rolled(State state, uint32_t first, uint32_t second) {
    state.high_die = static_cast<uint8_t>(std::max(first, second));
    state.low_die = static_cast<uint8_t>(std::min(first, second));
    return state;
  }

  // Valid until this thread's next call.
  static const Scratch<Turn>& turns_of(const State& state) {
    thread_local Scratch<Turn> turns;
    backgammon::list_turns(state.own, state.other, state.high_die, state.low_die, turns);
    return turns;
  }

  static void finish_turn(const State& state, Turn turn, State& next) {
    next = {.own = state.other,
            .other = state.own,
            .high_die = 0,
            .low_die = 0,
            .mover = static_cast<uint8_t>(state.mover ^ 1),
            .opening = false};
    turn.apply(next.other, next.own);
  }

  GameInfo info_;
};

inline Backgammon::Backgammon(bool gammons) {
  View view{.name = "",
            .states = std::vector<int>(2 * kSideCells, backgammon::kCheckers + 1),
            .symmetries = {},
            .neighbours = std::vector<std::vector<int>>(2 * kSideCells)};
  // A point's neighbours are the points beside it, and the other side's count on the same point.
  for (int cell = 0; cell < 52; ++cell) {
    if (cell % 26 > 0) view.neighbours[cell].push_back(cell - 1);
    if (cell % 26 < 25) view.neighbours[cell].push_back(cell + 1);
    view.neighbours[cell].push_back(51 - cell);
    view.coordinates.push_back({cell / 26, cell < 26 ? cell : 51 - cell});
  }
  info_ = {.name = gammons ? "backgammon" : "backgammon-one-point",
           .views = {with_measures(view, "board", {}),
                     with_measures(view, "measured",
                                   std::vector(backgammon::kMeasures, backgammon::kMostMeasured))},
           .max_score = gammons ? 3.0F : 1.0F,
           .has_chance = true};
}

}  // namespace tdplay
