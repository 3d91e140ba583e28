// Ultimate Tic-Tac-Toe. A move's place in its small board names the board that the reply must be
// in; if that one is won or full, the reply may be in any other. A line of won boards wins. A move
// is a cell of the 9 by 9 grid, such as e5.
//
// The marks inside a won board no longer matter, so its cells all show its winner. A cell's state
// is 3 if the side to move may play there.
#include "games/erased.hpp"
#include "games/grid.hpp"

namespace tdplay {
namespace {

class UltimateTicTacToe {
 public:
  // Each number has a bit for each of nine places, row by row.
  struct State {
    std::array<std::array<uint16_t, 9>, 2> marks;  // by side and board
    std::array<uint16_t, 2> won;
    uint16_t closed;
    uint16_t open;  // the boards that the mover may play in
    uint16_t mover;
    bool operator==(const State&) const = default;
  };

  const GameInfo& info() const { return info_; }
  static State start() { return {.marks = {}, .won = {}, .closed = 0, .open = kAll, .mover = 0}; }
  static int mover(const State& state) { return state.mover; }

  static Outcome outcome(const State& state) {
    if (kHasLine[state.won[1 - state.mover]]) return -1.0F;
    return state.closed == kAll ? 0.0F : Outcome();
  }

  static void successors(const State& state, Scratch<State>& list) {
    for (uint32_t boards = state.open; boards != 0; boards &= boards - 1) {
      const int board = std::countr_zero(boards);
      for (uint32_t left = playable(state, board); left != 0; left &= left - 1)
        mark(*list.extend(1) = state, board, std::countr_zero(left));
    }
  }

  static State random_successor(State state, Rng& rng, Scratch<State>& /*scratch*/) {
    for (;;) {
      const int board = std::has_single_bit(state.open) ? std::countr_zero(state.open)
                                                        : static_cast<int>(rng.below(9));
      const auto place = static_cast<int>(rng.below(9));
      if ((playable(state, board) >> place & 1) != 0) return mark(state, board, place);
    }
  }

  static void cells(const State& state, int /*view*/, int viewer, uint8_t* out) {
    for (int board = 0; board < 9; ++board) {
      const uint32_t low = shown(state, viewer, board) | playable(state, board);
      const uint32_t high = shown(state, 1 - viewer, board) | playable(state, board);
      for (int first = 0; first < 9; first += 3) {
        const uint64_t three = spread_bits(low >> first & 7) + 2 * spread_bits(high >> first & 7);
        std::memcpy(out + kGrid.index(cell_of(board, first)), &three, 3);
      }
    }
  }

  static std::string move_name(const State& parent, const State& child) {
    const auto& before = parent.marks[parent.mover];
    const auto [was, is] = std::ranges::mismatch(before, child.marks[parent.mover]);
    return Grid::name(
        cell_of(static_cast<int>(was - before.begin()), std::countr_zero<uint32_t>(*was ^ *is)));
  }

  static State play(State state, std::string_view move) {
    const auto [board, place] = board_and_place(kGrid.read(move));
    require((playable(state, board) >> place & 1) != 0,
            "that cell is taken, or its board is not open to play");
    return mark(state, board, place);
  }

  static std::string board(const State& state) {
    const auto mark = [&](Cell cell) {
      const auto [board, place] = board_and_place(cell);
      if ((playable(state, board) >> place & 1) != 0) return '*';
      return ".XO"[(state.marks[0][board] >> place & 1) + 2 * (state.marks[1][board] >> place & 1)];
    };
    return kGrid.print(mark, state.mover);
  }

  static State read_board(std::string_view text) {
    State state{};
    state.mover = kGrid.scan(text, [&](Cell cell, char letter) {
      const auto [board, place] = board_and_place(cell);
      if (letter == '*') state.open |= 1 << board;
      if (letter == 'X' || letter == 'O') state.marks[letter == 'X' ? 0 : 1][board] |= 1 << place;
    });
    for (int board = 0; board < 9; ++board) {
      require(!kHasLine[state.marks[0][board]] || !kHasLine[state.marks[1][board]],
              "a board is won by both sides");
      for (const int side : {0, 1}) settle(state, side, board);
    }
    require(!kHasLine[state.won[state.mover]], "the side to move has already won");
    require(state.open == (kAll ^ state.closed) ||
                (std::has_single_bit(state.open) && (state.open & state.closed) == 0),
            "a * marks each cell that is open to play: those of one board, or of all");
    return state;
  }

 private:
  static constexpr Grid kGrid{9, 9, Grid::Layout::top};
  static constexpr uint16_t kAll = 0777;
  static constexpr auto kHasLine = [] {
    std::array<bool, kAll + 1> has_line{};
    for (uint32_t places = 0; places <= kAll; ++places) {
      for (const uint32_t line : {0007, 0070, 0700, 0111, 0222, 0444, 0421, 0124})
        has_line[places] = has_line[places] || (places & line) == line;
    }
    return has_line;
  }();

  static Cell cell_of(int board, int place) {
    return {board / 3 * 3 + place / 3, board % 3 * 3 + place % 3};
  }
  static std::pair<int, int> board_and_place(Cell cell) {
    return {cell.row / 3 * 3 + cell.column / 3, cell.row % 3 * 3 + cell.column % 3};
  }

  static uint32_t playable(const State& state, int board) {
    return (state.open >> board & 1) != 0 ? kAll ^ state.marks[0][board] ^ state.marks[1][board]
                                          : 0;
  }

  static void settle(State& state, int side, int board) {
    if (kHasLine[state.marks[side][board]]) state.won[side] |= 1 << board;
    if ((state.marks[0][board] | state.marks[1][board]) == kAll) state.closed |= 1 << board;
    state.closed |= state.won[side];
  }

  static uint32_t shown(const State& state, int side, int board) {
    if ((state.won[side] >> board & 1) != 0) return kAll;
    return (state.won[1 - side] >> board & 1) != 0 ? 0 : state.marks[side][board];
  }

  static State& mark(State& state, int board, int place) {
    const int side = std::exchange(state.mover, 1 - state.mover);
    state.marks[side][board] |= 1 << place;
    settle(state, side, board);
    state.open = (state.closed >> place & 1) != 0 ? kAll ^ state.closed : 1 << place;
    return state;
  }

  GameInfo info_{.name = "ultimate-tictactoe",
                 .views = {grid_view("board", 9, 9, 4, kEverySymmetry)},
                 .move_cap = 81,
                 .opening_moves = 4,
                 .spaced_moves = true};
};

const Registered<UltimateTicTacToe> ultimate_tictactoe("ultimate-tictactoe");

}  // namespace
}  // namespace tdplay
