// Connect-4 on 7 columns of 6. Moves are named 1-7. A column takes seven bits, and the spare one on
// top keeps shifted lines from wrapping.
//
//   bits   5 12 19 26 33 40 47      cells   5 11 17 23 29 35 41
//          :                 :              :                 :
//          0  7 14 21 28 35 42              0  6 12 18 24 30 36
#pragma once

#include <array>
#include <bit>

#include "games/game.hpp"
#include "support/errors.hpp"

namespace tdplay {

class Connect4 {
 public:
  struct State {
    uint64_t own;  // the discs of the side to move
    uint64_t all;
    bool operator==(const State&) const = default;
  };

  const GameInfo& info() const { return info_; }
  static State start() { return {}; }
  static int mover(State state) { return std::popcount(state.all) & 1; }
  static uint64_t key(State state) { return mix(state.own + state.all); }

  static Outcome outcome(State state) {
    if (has_four(state.own ^ state.all)) return -1.0F;
    if (state.all == kBoard) return 0.0F;
    return {};
  }

  // A side can win only on a line that the other has not blocked, and with a move left to make.
  static ScoreRange score_range(State state) {
    const bool replies = std::popcount(kBoard ^ state.all) > 1;
    return {.lowest = replies && has_four(kBoard ^ state.own) ? -1 : 0,
            .highest = has_four(kBoard ^ state.all ^ state.own) ? 1 : 0};
  }

  static void successors(State state, Scratch<State>& list) {
    State* out = list.room(kColumns);
    for (uint64_t left = playable(state); left != 0; left &= left - 1) {
      *out++ = drop(state, left & (0 - left));
    }
    list.commit(out);
  }

  static State random_successor(State state, Rng& rng, Scratch<State>& /*scratch*/) {
    for (;;) {
      const uint64_t disc = playable(state) & column_bits(rng.below(kColumns));
      if (disc != 0) [[likely]]
        return drop(state, disc);
    }
  }

  static bool wins_at_once(State state, Scratch<State>& /*scratch*/) {
    return (completions(state.own) & playable(state)) != 0;
  }

  static void cells(State state, int view, int viewer, uint8_t* out) {
    const Digits digits = state_digits(state, view, viewer == mover(state));
    for (size_t column = 0; column < kColumns; ++column) {
      uint64_t bytes = 0;
      for (size_t digit = 0; digit < digits.size(); ++digit) {
        bytes |= spread_bits(digits[digit] >> (kStride * column) & kColumn) << digit;
      }
      std::memcpy(out + kRows * column, &bytes, sizeof bytes);
    }
  }

  static CellChange* changes(State parent, State child, int view, CellChange* out) {
    if (view != kThreats) return disc_changes(parent.all ^ child.all, view, out);
    const Digits from = state_digits(parent, view, false);
    const Digits to = state_digits(child, view, true);
    uint64_t left = (from[0] ^ to[0]) | (from[1] ^ to[1]) | (from[2] ^ to[2]);
    for (; left != 0; left &= left - 1) {
      const auto bit = static_cast<unsigned>(std::countr_zero(left));
      *out++ = {.cell = cell_of(bit), .from = cell_state(from, bit), .to = cell_state(to, bit)};
    }
    return out;
  }

  static std::string move_name(State parent, State child) {
    return {static_cast<char>('1' + std::countr_zero(parent.all ^ child.all) / kStride)};
  }

  static State play(State state, std::string_view move) {
    require(move.size() == 1 && move[0] >= '1' && move[0] <= '7', "the columns are 1 to 7");
    const uint64_t disc = playable(state) & column_bits(move[0] - '1');
    require(disc != 0, "that column is full");
    return drop(state, disc);
  }

  static std::string board(State state) {
    const Digits digits = state_digits(state, kPlain, mover(state) == 0);
    std::string text;
    for (unsigned row = kRows; row-- > 0;) {
      for (unsigned column = 0; column < kColumns; ++column) {
        text += ".XO"[cell_state(digits, kStride * column + row)];
        text += column + 1 < kColumns ? ' ' : '\n';
      }
    }
    return text + "1 2 3 4 5 6 7";
  }

 private:
  static constexpr unsigned kColumns = 7, kRows = 6, kStride = 7;
  static constexpr uint64_t kColumn = (1 << kRows) - 1;
  static constexpr uint64_t kBottom = 0x40810204081;
  static constexpr uint64_t kBoard = kBottom * kColumn;
  static constexpr int kPlain = 0, kThreats = 2;

  static uint64_t column_bits(unsigned column) { return kColumn << (kStride * column); }
  static uint64_t playable(State state) { return (state.all + kBottom) & kBoard; }
  static State drop(State state, uint64_t disc) {
    return {.own = state.own ^ state.all, .all = state.all | disc};
  }

  static bool has_four(uint64_t discs) {
    const auto fours = [discs](unsigned step) {
      const uint64_t pairs = discs & discs >> step;
      return pairs & pairs >> 2 * step;
    };
    return (fours(1) | fours(kStride - 1) | fours(kStride) | fours(kStride + 1)) != 0;
  }

  // The cells, taken or not, in which one more disc would make four.
  static uint64_t completions(uint64_t discs) {
    const auto along = [discs](unsigned step) {
      const uint64_t two_before = discs << step & discs << 2 * step;
      const uint64_t two_after = discs >> step & discs >> 2 * step;
      return (two_before & (discs << 3 * step | discs >> step)) |
             (two_after & (discs >> 3 * step | discs << step));
    };
    return (discs << 1 & discs << 2 & discs << 3) | along(kStride - 1) | along(kStride) |
           along(kStride + 1);
  }

  // The binary digits of every cell's state. "board": 0 empty, 1 own, 2 opponent's. "playable" adds
  // 3, the lowest empty cell. "threats" marks the higher empty cells that would make four: 4 for
  // the viewer, 5 for the opponent, 6 for both.
  using Digits = std::array<uint64_t, 3>;
  static Digits state_digits(State state, int view, bool for_mover) {
    const uint64_t own = for_mover ? state.own : state.own ^ state.all;
    const uint64_t other = own ^ state.all;
    const uint64_t next = view == kPlain ? 0 : playable(state);
    if (view != kThreats) return {own | next, other | next, 0};
    const uint64_t higher = kBoard ^ state.all ^ next;
    const uint64_t ours = completions(own) & higher;
    const uint64_t theirs = completions(other) & higher;
    return {own | next | (theirs & ~ours), other | next | (theirs & ours), ours | theirs};
  }
  static uint8_t cell_state(const Digits& digits, unsigned bit) {
    return static_cast<uint8_t>((digits[0] >> bit & 1) | (digits[1] >> bit & 1) << 1 |
                                (digits[2] >> bit & 1) << 2);
  }

  static CellChange* disc_changes(uint64_t disc, int view, CellChange* out) {
    const uint16_t cell = cell_of(std::countr_zero(disc));
    const uint8_t playable = view == kPlain ? 0 : 3;
    out[0] = {.cell = cell, .from = playable, .to = 2};
    out[1] = {.cell = static_cast<uint16_t>(cell + 1), .from = 0, .to = playable};
    return out + (playable != 0 && (disc << 1 & kBoard) != 0 ? 2 : 1);
  }
  static uint16_t cell_of(unsigned bit) { return static_cast<uint16_t>(bit - bit / kStride); }

  static View view(const char* name, int states) {
    View view = grid_view(name, kColumns, kRows, states, std::array{0, kReverseLines});
    view.gravity = {.stacks = {kColumns, std::vector<int>(kRows)},
                    .resting = {1, 2},
                    .surface = states > 3 ? 3 : -1};
    for (unsigned cell = 0; cell < kColumns * kRows; ++cell)
      view.gravity.stacks[cell / kRows][cell % kRows] = static_cast<int>(cell);
    return view;
  }

  GameInfo info_{.name = "connect4",
                 .views = {view("board", 3), view("playable", 4), view("threats", 7)},
                 .move_cap = kColumns * kRows,
                 .opening_moves = 4};
};

}  // namespace tdplay
