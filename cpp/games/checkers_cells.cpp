// What encoders see of a checkers position.
//
// "board": 32 cells, each 0 empty, 1 own man, 2 own king, 3 opponent's man or 4 opponent's king.
// "threats" marks the empty squares to which a step would open a capture: 5 for the viewer's step,
// 6 for the opponent's and 7 for both. Its measures are those of `kHighest`.
#include <algorithm>
#include <cstring>

#include "games/checkers.hpp"

namespace tdplay {
namespace {

constexpr int kSquares = 32;
constexpr uint64_t kEvenRows = 0x783c1e0f;

// For the viewer and then the opponent: pieces, kings, how far its safe steps fall short of four,
// its other steps, and its pieces under attack. Then 3 plus the viewer's lead; and with level
// numbers, 1 plus the parity of the pieces on every other row, which tells who has the opposition.
constexpr std::array kHighest{12, 6, 4, 9, 3, 12, 6, 4, 9, 3, 6, 2};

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
    board.coordinates.push_back({cell / 4, 2 * (cell % 4) + 1 - cell / 4 % 2});
    for (const int step : kSteps) {
      const uint64_t next = shift(bit_of(cell + 1), step) & kBoard;
      if (next != 0) board.neighbours[cell].push_back(square_of(next) - 1);
    }
  }
  View marked = board;
  marked.states.assign(kSquares, 8);
  info_ = {.name = "checkers",
           .views = {with_measures(board, "board", {}), with_measures(marked, "threats", kHighest)},
           .quiet_move_cap = 80,
           .opening_moves = 3};
}

Checkers::Exposure Checkers::exposure(const State& state) {
  const ByDirection enemies = facing(moved(state, 0, 0, 0));
  ByDirection faced{};    // by the enemy's direction: the squares next to it
  uint64_t jumpable = 0;  // the squares with an enemy on one side and room on the other
  uint64_t backing = 0;   // the pieces that stand where an enemy would land
  for (size_t way = 0; way < 4; ++way) {
    faced[way] = shift(enemies[way], kSteps[way]);
    jumpable |= faced[way] & shift(empty(state), -kSteps[way]);
    backing |= shift(faced[way] & state.own, kSteps[way]);
  }
  Exposure found{
      .offers = 0, .attacked = jumpable & state.own, .safe_steps = 0, .offering_steps = 0};
  const ByDirection able = steppers(state);
  for (size_t way = 0; way < 4; ++way) {
    const uint64_t targets = shift(able[way], kSteps[way]);
    // An enemy that faces the step lands on the square that it left.
    const uint64_t offers = targets & (jumpable | faced[way ^ 2] | shift(backing, kSteps[way]));
    found.offers |= offers;
    found.safe_steps += std::popcount(targets ^ offers);
    found.offering_steps += std::popcount(offers);
  }
  return found;
}

[[gnu::flatten]] void Checkers::cells(const State& state, int view, int viewer, uint8_t* out) {
  const State turned = moved(state, 0, 0, 0);
  const State& ours = viewer == mover(state) ? state : turned;
  const State& theirs = viewer == mover(state) ? turned : state;
  const Exposure own = view == 0 ? Exposure() : exposure(ours);
  const Exposure other = view == 0 ? Exposure() : exposure(theirs);
  // The binary digits of every square's state.
  const uint64_t own_kings = ours.own & ours.kings;
  const uint64_t other_men = ours.other & ~ours.kings;
  const std::array digits{(ours.own ^ own_kings) | other_men | own.offers,
                          own_kings | other_men | other.offers,
                          (ours.other ^ other_men) | own.offers | other.offers};
  for (size_t word = 0; word < 4; ++word) {
    const size_t first = 9 * (viewer == 0 ? word : 3 - word);
    uint64_t bytes = 0;
    for (size_t digit = 0; digit < digits.size(); ++digit)
      bytes |= byte_per_square(digits[digit] >> first) << digit;
    if (viewer == 1) bytes = reverse_bytes(bytes);
    std::memcpy(out + 8 * word, &bytes, sizeof bytes);
  }
  if (view == 0) return;

  // Whole words are stored, since that is how they will be read.
  std::array<uint64_t, 2> words{};
  size_t place = 0;
  const auto add = [&](int amount) {
    words[place / 8] |= static_cast<uint64_t>(std::clamp(amount, 0, kHighest[place]))
                        << place % 8 * 8;
    ++place;
  };
  const auto add_side = [&](uint64_t pieces, const Exposure& exposed) {
    add(std::popcount(pieces));
    add(std::popcount(pieces & state.kings));
    add(4 - exposed.safe_steps);
    add(exposed.offering_steps);
    add(std::popcount(exposed.attacked));
  };
  add_side(ours.own, own);
  add_side(ours.other, other);
  const int lead = std::popcount(ours.own) - std::popcount(ours.other);
  add(3 + lead);
  add(lead == 0 ? 1 + std::popcount((ours.own | ours.other) & kEvenRows) % 2 : 0);
  std::memcpy(out + kSquares, words.data(), sizeof words);
}

}  // namespace tdplay
