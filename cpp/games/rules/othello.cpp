// Othello. Black, shown as X, moves first. A side passes only when it has no move, and the outcome
// is the sign of the lead in discs. A move is a cell, such as f5, or pass. Bit 0 is a1, and bit 8
// a2.
#include "games/erased.hpp"
#include "games/grid.hpp"

namespace tdplay {
namespace {

class Othello {
 public:
  struct State {
    uint64_t own;  // the discs of the side to move
    uint64_t other;
    uint64_t mover;
    bool operator==(const State&) const = default;
  };

  const GameInfo& info() const { return info_; }
  static State start() { return {.own = 0x810000000, .other = 0x1008000000, .mover = 0}; }
  static int mover(const State& state) { return static_cast<int>(state.mover); }

  static Outcome outcome(const State& state) {
    if (moves(state) != 0 || moves(passed(state)) != 0) return {};
    return static_cast<float>(
        std::clamp(std::popcount(state.own) - std::popcount(state.other), -1, 1));
  }

  static void successors(const State& state, Scratch<State>& list) {
    uint64_t left = moves(state);
    if (left == 0) list.push_back(passed(state));
    for (; left != 0; left &= left - 1) list.push_back(placed(state, left & (0 - left)));
  }

  static void cells(const State& state, int /*view*/, int viewer, uint8_t* out) {
    const State seen = viewer == mover(state) ? state : passed(state);
    for (int first = 0; first < 64; first += 4) {
      const auto four = static_cast<uint32_t>(spread_bits(seen.own >> first & 15) +
                                              2 * spread_bits(seen.other >> first & 15));
      std::memcpy(out + first, &four, sizeof four);
    }
  }

  static CellChange* changes(const State& parent, const State& child, int /*view*/,
                             CellChange* out) {
    for (uint64_t left = parent.own ^ child.other; left != 0; left &= left - 1) {
      const auto cell = static_cast<uint16_t>(std::countr_zero(left));
      *out++ = {.cell = cell, .from = static_cast<uint8_t>(parent.other >> cell & 1), .to = 2};
    }
    return out;
  }

  static std::string move_name(const State& parent, const State& child) {
    const int bit = std::countr_zero(parent.own ^ parent.other ^ child.own ^ child.other);
    return bit == 64 ? "pass" : Grid::name({bit / 8, bit % 8});
  }

  static State play(const State& state, std::string_view move) {
    if (lower_case(move) == "pass") {
      require(moves(state) == 0, "a side may pass only when it has no move");
      return passed(state);
    }
    const uint64_t disc = bit_of(kGrid.read(move));
    require((moves(state) & disc) != 0, "a disc must go on an empty cell, and turn some over");
    return placed(state, disc);
  }

  static std::string board(const State& state) {
    const State black = state.mover == 0 ? state : passed(state);
    const auto mark = [&](Cell cell) {
      return (black.own & bit_of(cell)) != 0 ? 'X'
                                             : ((black.other & bit_of(cell)) != 0 ? 'O' : '.');
    };
    return kGrid.print(mark, mover(state));
  }

  static State read_board(std::string_view text) {
    State black{};
    const int side = kGrid.scan(text, [&](Cell cell, char mark) {
      if (mark == 'X' || mark == 'O') (mark == 'X' ? black.own : black.other) |= bit_of(cell);
    });
    return side == 0 ? black : passed(black);
  }

 private:
  static constexpr Grid kGrid{8, 8, Grid::Layout::top};

  static uint64_t bit_of(Cell cell) { return uint64_t{1} << kGrid.index(cell); }
  static State passed(const State& state) {
    return {.own = state.other, .other = state.own, .mover = state.mover ^ 1};
  }

  // In each direction, visits the opponent's discs that run on from `from`, and the cells one on.
  template <class Visit>
  static void for_each_run(uint64_t from, uint64_t other, Visit visit) {
    constexpr uint64_t kInnerColumns = 0x7e7e7e7e7e7e7e7e;  // so that no run wraps round
    for (const int step : {1, 7, 8, 9}) {
      const uint64_t crossable = step == 8 ? other : other & kInnerColumns;
      uint64_t up = from << step & crossable;
      uint64_t down = from >> step & crossable;
      for (int length = 1; length < 6; ++length) {
        up |= up << step & crossable;
        down |= down >> step & crossable;
      }
      visit(up, up << step);
      visit(down, down >> step);
    }
  }

  static uint64_t moves(const State& state) {
    uint64_t ends = 0;
    for_each_run(state.own, state.other, [&](uint64_t, uint64_t beyond) { ends |= beyond; });
    return ends & ~(state.own | state.other);
  }

  static State placed(const State& state, uint64_t disc) {
    uint64_t turned = 0;
    for_each_run(disc, state.other, [&](uint64_t run, uint64_t beyond) {
      turned |= (beyond & state.own) != 0 ? run : 0;
    });
    return passed({state.own | turned | disc, state.other ^ turned, state.mover});
  }

  // The opening position has only four of the board's symmetries.
  GameInfo info_{.name = "othello",
                 .views = {grid_view("board", 8, 8, 3,
                                     std::array{0, kHalfTurn, kTranspose, kHalfTurn + kTranspose})},
                 .move_cap = 128,
                 .opening_moves = 4,
                 .spaced_moves = true};
};

const Registered<Othello> othello("othello");

}  // namespace
}  // namespace tdplay
