// 2048, for one player. A move slides every tile one way, and two equal tiles that meet merge, once
// a move, which pays the new tile. Then a 2 (nine times in ten) or a 4 appears in an empty cell.
// The game ends when no tile can move.
//
// A cell holds n for the tile 2^n. The view "capped" shows any tile above 32,768 as that one, which
// halves the size of a table of six cells. The view "downgraded" first shrinks the largest tiles,
// so that what was learnt on the way to one tile also serves on the way to the next.
#include <numeric>

#include "games/erased.hpp"

namespace tdplay {
namespace {

class Game2048 {
 public:
  using Row = std::array<uint8_t, 4>;
  using Board = std::array<uint8_t, 16>;
  struct State {
    Board tiles;
    uint8_t due;  // new tiles
    bool operator==(const State&) const = default;
  };

  const GameInfo& info() const { return info_; }
  static State start() { return {.tiles = {}, .due = 2}; }
  static int mover(const State& /*state*/) { return 0; }
  static bool is_chance(const State& state) { return state.due > 0; }

  Outcome outcome(const State& state) const {
    if (state.due > 0 || empty_cells(state) != 0) return {};
    return differ(slid(state, kLeft), state) || differ(slid(state, kUp), state) ? Outcome() : 0.0F;
  }

  void successors(const State& state, Scratch<State>& list) const {
    State* out = list.room(kNames.size());
    for (const int direction : {kUp, kDown, kLeft, kRight}) {
      const State next = slid(state, direction);
      *out = next;
      out += differ(next, state) ? 1 : 0;
    }
    list.commit(out);
  }

  // Making the tile 2^n from twos pays (n - 1) 2^n in all.
  static float reward(const State& parent, const State& child) {
    const auto made = [](int sum, int tile) { return sum + kMade[tile]; };
    return static_cast<float>(std::accumulate(child.tiles.begin(), child.tiles.end(), 0, made) -
                              std::accumulate(parent.tiles.begin(), parent.tiles.end(), 0, made));
  }

  static void chances(const State& state, Scratch<Chance<State>>& list) {
    const auto count = static_cast<float>(std::popcount(empty_cells(state)));
    for (uint32_t left = empty_cells(state); left != 0; left &= left - 1) {
      list.push_back({with_tile(state, left, 1), (1 - kChanceOfFour) / count});
      list.push_back({with_tile(state, left, 2), kChanceOfFour / count});
    }
  }

  static State sample_chance(const State& state, Rng& rng) {
    uint32_t left = empty_cells(state);
    for (uint32_t skip = rng.below(std::popcount(left)); skip > 0; --skip) left &= left - 1;
    return with_tile(state, left, rng.uniform() < kChanceOfFour ? 2 : 1);
  }

  static void cells(const State& state, int view, int /*viewer*/, uint8_t* out) {
    Board shown = view == kDowngradedView ? downgraded(state.tiles) : state.tiles;
    for (uint8_t& tile : shown) tile = std::min<uint8_t>(tile, view == 0 ? kHighest : kCapped);
    std::ranges::copy(shown, out);
  }

  std::string move_name(const State& parent, const State& child) const {
    int direction = kUp;
    while (direction < kRight && slid(parent, direction) != child) ++direction;
    return kNames[direction];
  }

  State play(const State& state, std::string_view move) const {
    const auto* const name = std::ranges::find(kNames, lower_case(move));
    require(name != kNames.end(), "the moves are up, down, left and right");
    const State next = slid(state, static_cast<int>(name - kNames.begin()));
    require(differ(next, state), "no tile can move that way");
    return next;
  }

  static std::string board(const State& state) {
    std::string text;
    for (size_t cell = 0; cell < state.tiles.size(); ++cell) {
      const std::string tile = tile_name(state.tiles[cell]);
      text.append(7 - tile.size(), ' ').append(tile).append(cell % 4 == 3 ? "\n" : "");
    }
    for (int tile = 0; tile < state.due; ++tile) text += "? ";
    return text + "Player to move";
  }

  // The tiles row by row, and a ? for each that is due.
  static std::string brief_board(const State& state) {
    std::string text;
    for (size_t cell = 0; cell < state.tiles.size(); ++cell)
      text.append(cell == 0 ? "" : (cell % 4 == 0 ? "/" : ","))
          .append(tile_name(state.tiles[cell]));
    return text.append(state.due, '?');
  }

  static State read_board(std::string_view text) {
    const auto due = std::ranges::count(text, '?');
    const std::vector<std::string_view> tiles =
        split(text.substr(0, text.find("Player")), " \t\r\n,/?");
    State state{.tiles = {}, .due = static_cast<uint8_t>(due)};
    require(tiles.size() == state.tiles.size(), "a board has 16 tiles, with . or 0 for none");
    std::ranges::transform(tiles, state.tiles.begin(), read_tile);
    const int empty = std::popcount(empty_cells(state));
    require(due <= std::min(2, empty), "too many new tiles are due");
    require(due > 0 || empty < 16, "the board is empty");
    return state;
  }

 private:
  static constexpr int kUp = 0, kDown = 1, kLeft = 2, kRight = 3;
  static constexpr std::array kNames{"up", "down", "left", "right"};
  static constexpr int kHighest = 17;  // 131,072 is the most that sixteen cells can make
  static constexpr int kCapped = 15;
  static constexpr int kDowngradedView = 2;
  static constexpr int kStates = kHighest + 1;
  static constexpr float kChanceOfFour = 0.1F;
  static constexpr auto kMade = [] {
    std::array<int, kStates> made{};
    for (int tile = 1; tile < kStates; ++tile) made[tile] = (tile - 1) << tile;
    return made;
  }();

  static std::string tile_name(int tile) { return tile == 0 ? "." : std::to_string(1 << tile); }

  static uint8_t read_tile(std::string_view text) {
    if (text == "." || text == "0") return 0;
    const auto number = static_cast<uint32_t>(whole_number(text).value_or(0));
    if (!std::has_single_bit(number) || number < 2 || number > 1U << kHighest)
      reject(in_quotes(text) + " is not a tile: they are the powers of 2 up to 131072");
    return static_cast<uint8_t>(std::countr_zero(number));
  }

  // While the largest tile is over 2048, halves those above the largest missing one of 256 or more.
  static Board downgraded(Board tiles) {
    constexpr int kLargestKept = 11;
    constexpr int kSmallestGap = 8;
    uint32_t present = 1;
    for (const uint8_t tile : tiles) present |= 1U << tile;
    int largest = static_cast<int>(std::bit_width(present)) - 1;
    for (uint32_t gaps = ~present & (std::bit_floor(present) - (1U << kSmallestGap));
         largest > kLargestKept && gaps != 0; --largest, gaps ^= std::bit_floor(gaps)) {
      const auto gap = static_cast<uint8_t>(std::bit_width(gaps) - 1);
      for (uint8_t& tile : tiles) tile -= tile > gap ? 1 : 0;
    }
    return tiles;
  }

  static auto halves(const State& state) {
    return std::bit_cast<std::array<uint64_t, 2>>(state.tiles);
  }

  static bool differ(const State& one, const State& other) {
    return ((halves(one)[0] ^ halves(other)[0]) | (halves(one)[1] ^ halves(other)[1])) != 0;
  }

  static uint32_t empty_cells(const State& state) {
    const auto empty = [](uint64_t bytes) { return gather_top_bits(0x8080808080808080 - bytes); };
    return empty(halves(state)[0]) | empty(halves(state)[1]) << 8;
  }

  // It goes in the first of the `cells`.
  static State with_tile(State state, uint32_t cells, uint8_t tile) {
    state.tiles[std::countr_zero(cells)] = tile;
    --state.due;
    return state;
  }

  // Each line of four tiles after it slides towards its first.
  static std::vector<Row> slid_rows() {
    std::vector<Row> rows(size_t{kStates} * kStates * kStates * kStates);
    for (size_t number = 0; Row& row : rows) {
      size_t placed = 0;
      bool may_merge = false;
      for (size_t left = number++; left > 0; left /= kStates) {
        const auto tile = static_cast<uint8_t>(left % kStates);
        if (tile == 0) continue;
        const bool merges = may_merge && row[placed - 1] == tile && tile < kHighest;
        merges ? ++row[placed - 1] : row[placed++] = tile;
        may_merge = !merges;
      }
    }
    return rows;
  }

  [[gnu::always_inline]] State slid(const State& state, int direction) const {
    const int first = std::array{0, 12, 0, 3}[direction];
    const int along = std::array{4, -4, 1, -1}[direction];
    const int across = direction < kLeft ? 1 : 4;
    State next{.tiles = {}, .due = 1};
    for (int start = first; start < first + 4 * across; start += across) {
      int number = 0;
      for (int at = 3; at >= 0; --at) number = number * kStates + state.tiles[start + at * along];
      for (int at = 0; at < 4; ++at) next.tiles[start + at * along] = slid_rows_[number][at];
    }
    return next;
  }

  static View view(const char* name, int states) {
    View view = grid_view(name, 4, 4, states, kEverySymmetry);
    view.sides = 1;
    return view;
  }

  std::vector<Row> slid_rows_ = slid_rows();
  GameInfo info_{.name = "2048",
                 .views = {view("board", kStates), view("capped", kCapped + 1),
                           view("downgraded", kCapped + 1)},
                 .players = 1,
                 .has_rewards = true,
                 .max_score = HUGE_VALF,
                 .move_cap = 200'000,  // more than any game can last
                 .has_chance = true,
                 .spaced_moves = true};
};

const Registered<Game2048> game_2048("2048");

}  // namespace
}  // namespace tdplay
