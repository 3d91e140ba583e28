// What encoders see of a checkers position.
//
// "board": 32 cells, each 0 empty, 1 own man, 2 own king, 3 opponent's man or 4 opponent's king.
// "counts" adds, for the viewer and then the opponent, its men, its kings and its plain moves; then
// the viewer's lead in pieces.
#include <algorithm>
#include <cstring>

#include "games/checkers.hpp"

namespace tdplay {
namespace {

constexpr int kSquares = 32;
constexpr int kMostCounted = 12;

uint64_t byte_per_square(uint64_t bits) { return spread_bits(bits & 0x7f) | (bits >> 7 & 1) << 56; }

uint64_t reverse_bytes(uint64_t bytes) {
  auto array = std::bit_cast<std::array<uint8_t, 8>>(bytes);
  std::ranges::reverse(array);
  return std::bit_cast<uint64_t>(array);
}

}  // namespace

Checkers::Checkers() {
  View board{.name = "board",
             .states = std::vector<int>(kSquares, 5),
             .symmetries = {},
             .neighbours = std::vector<std::vector<int>>(kSquares)};
  for (int cell = 0; cell < kSquares; ++cell) {
    for (const int step : kSteps) {
      const uint64_t next = shift(bit_of(cell + 1), step) & kBoard;
      if (next != 0) board.neighbours[cell].push_back(square_of(next) - 1);
    }
  }
  info_ = {.name = "checkers",
           .views = {with_more_cells(board, "board", {}),
                     with_more_cells(board, "counts", std::vector<int>(7, kMostCounted + 1))},
           .quiet_move_cap = 80,
           .opening_moves = 3};
}

void Checkers::cells(const State& state, int view, int viewer, uint8_t* out) {
  const State turned = moved(state, 0, 0, 0);
  const State& ours = viewer == mover(state) ? state : turned;
  for (size_t word = 0; word < 4; ++word) {
    const size_t first = 9 * (viewer == 0 ? word : 3 - word);
    uint64_t bytes = byte_per_square(ours.own >> first) + byte_per_square(ours.kings >> first) +
                     3 * byte_per_square(ours.other >> first);
    if (viewer == 1) bytes = reverse_bytes(bytes);
    std::memcpy(out + 8 * word, &bytes, sizeof bytes);
  }
  if (view == 0) return;

  uint64_t counts = 0;
  int place = 0;
  const auto add = [&](int count) {
    counts |= static_cast<uint64_t>(std::clamp(count, 0, kMostCounted)) << (8 * place++);
  };
  for (const State* side : {&ours, &ours == &state ? &turned : &state}) {
    add(std::popcount(side->own & ~side->kings));
    add(std::popcount(side->own & side->kings));
    int steps = 0;
    for (const uint64_t pieces : steppers(*side)) steps += std::popcount(pieces);
    add(steps);
  }
  add(kMostCounted / 2 + std::popcount(ours.own) - std::popcount(ours.other));
  std::memcpy(out + kSquares, &counts, sizeof counts);
}

}  // namespace tdplay
