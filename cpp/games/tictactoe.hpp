// Tic-tac-toe. Moves are named 1-9; cells and bits count from 0.
//
//   0 1 2
//   3 4 5
//   6 7 8
#pragma once

#include <array>
#include <bit>

#include "games/game.hpp"
#include "support/errors.hpp"

namespace tdplay {

class TicTacToe {
 public:
  struct State {
    uint32_t own;  // the marks of the side to move
    uint32_t other;
    uint32_t marks;  // counted apart, so that a random choice need not wait for the board
    bool operator==(const State&) const = default;
  };

  const GameInfo& info() const { return info_; }
  static State start() { return {}; }
  static int mover(State state) { return static_cast<int>(state.marks % 2); }
  static uint64_t key(State state) { return mix(state.own << kCells | state.other); }

  static Outcome outcome(State state) {
    if (kSets[state.other].has_line) return -1.0F;
    if (state.marks == kCells) return 0.0F;
    return {};
  }

  // A side can win only on a line that the other has not blocked, and with a move left to make.
  static ScoreRange score_range(State state) {
    const bool replies = state.marks + 1 < kCells;
    return {.lowest = replies && kSets[kAll ^ state.own].has_line ? -1 : 0,
            .highest = kSets[kAll ^ state.other].has_line ? 1 : 0};
  }

  static void successors(State state, Scratch<State>& list) {
    State* out = list.room(kCells);
    for (uint32_t left = empty(state); left != 0; left &= left - 1) {
      *out++ = mark(state, std::countr_zero(left));
    }
    list.commit(out);
  }

  static State random_successor(State state, Rng& rng, Scratch<State>& /*scratch*/) {
    return mark(state, kSets[empty(state)].members[rng.below(kCells - state.marks)]);
  }

  static void cells(State state, int /*view*/, int viewer, uint8_t* out) {
    if (viewer != mover(state)) std::swap(state.own, state.other);
    const auto spread = [&](int first, uint32_t mask) {
      return spread_bits(state.own >> first & mask) + 2 * spread_bits(state.other >> first & mask);
    };
    const std::array<uint64_t, 2> words{spread(0, 0x7f) | spread(7, 1) << 56, spread(8, 1)};
    std::memcpy(out, words.data(), sizeof words);
  }

  static CellChange* changes(State parent, State child, int /*view*/, CellChange* out) {
    *out = {.cell = static_cast<uint16_t>(marked(parent, child)), .from = 0, .to = 2};
    return out + 1;
  }

  static std::string move_name(State parent, State child) {
    return {static_cast<char>('1' + marked(parent, child))};
  }

  static State play(State state, std::string_view move) {
    require(move.size() == 1 && move[0] >= '1' && move[0] <= '9', "the cells are 1 to 9");
    const int cell = move[0] - '1';
    require((empty(state) >> cell & 1) != 0, "that cell is taken");
    return mark(state, cell);
  }

  static std::string board(State state) {
    if (mover(state) == 1) std::swap(state.own, state.other);
    std::string text;
    for (int cell = 0; cell < kCells; ++cell) {
      if (cell > 0) text += cell % 3 == 0 ? '\n' : ' ';
      text += ".XO"[(state.own >> cell & 1) + 2 * (state.other >> cell & 1)];
    }
    return text;
  }

 private:
  static constexpr int kCells = 9;
  static constexpr uint32_t kAll = (1 << kCells) - 1;

  struct alignas(16) CellSet {
    std::array<uint8_t, kCells> members;

    bool has_line;
  };

  static constexpr std::array<CellSet, kAll + 1> kSets = [] {
    std::array<CellSet, kAll + 1> sets{};
    for (uint32_t bits = 0; bits <= kAll; ++bits) {
      CellSet& set = sets[bits];
      for (uint8_t cell = 0, size = 0; cell < kCells; ++cell) {
        if ((bits >> cell & 1) != 0) set.members[size++] = cell;
      }

      // In octal, one digit is one row.
      for (const uint32_t line : {0007, 0070, 0700, 0111, 0222, 0444, 0421, 0124}) {
        set.has_line = set.has_line || (bits & line) == line;
      }
    }
    return sets;
  }();

  static uint32_t empty(State state) { return kAll ^ (state.own | state.other); }
  static State mark(State state, int cell) {
    return {.own = state.other, .other = state.own | 1U << cell, .marks = state.marks + 1};
  }
  static int marked(State parent, State child) {
    return std::countr_zero(parent.own ^ child.other);
  }

  GameInfo info_{.name = "tictactoe",
                 .views = {grid_view("board", 3, 3, 3, kEverySymmetry)},
                 .move_cap = kCells,
                 .opening_moves = 1,  // a second random move could already lose
                 .solvable = true};
};

}  // namespace tdplay
