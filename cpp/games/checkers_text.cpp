// Checkers in Portable Draughts Notation: FEN for positions, and square numbers for moves.
#include <algorithm>

#include "games/checkers.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tdplay {
namespace {

constexpr std::array<const char*, 2> kColours{"Black", "White"};

int read_square(std::string_view text) {
  const std::optional<int> square = whole_number(text);
  if (!square) reject(in_quotes(text) + " is not the number of a square");
  if (*square < 1 || *square > 32) {
    reject("there is no square " + std::string(text) + ": English checkers has squares 1 to 32");
  }
  return *square;
}

// In lower case, without a tag's wrapping or a final dot. A gap after a square serves as a comma.
std::string bare_fen(std::string_view text) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const std::string lower = lower_case(text);
  std::string fen;
  for (const std::string_view word : split(lower, " \t\r\n\"[]")) {
    if (!fen.empty() && is_digit(fen.back()) && (is_digit(word[0]) || word[0] == 'k')) fen += ',';
    fen += word;
  }
  if (fen.ends_with('.')) fen.pop_back();
  return fen;
}

// What `board` prints, in lower case. The square numbers beside it are skipped.
std::string fen_of_board(std::string_view text) {
  const std::vector<std::string_view> marks = words(text);
  constexpr const char* kForm =
      "a board has 32 squares of . b B w or W, then 'Black to move' or 'White to move'";
  require(marks.size() > 3 && std::ranges::count(kColours, marks.end()[-3]) > 0, kForm);
  std::string black = ":b";
  std::string white = ":w";
  int square = 0;
  for (const std::string_view mark : std::span(marks).first(marks.size() - 3)) {
    if (whole_number(mark)) continue;
    require(mark.size() == 1 && mark.find_first_of(".bBwW") == 0 && ++square <= 32, kForm);
    if (mark == ".") continue;
    (lower_case(mark) == "b" ? black : white)
        .append(mark == "B" || mark == "W" ? ",k" : ",")
        .append(std::to_string(square));
  }
  require(square == 32, kForm);
  return lower_case(marks.end()[-3].substr(0, 1)) + black + white;
}

bool is_subsequence(std::span<const uint64_t> part, std::span<const uint64_t> whole) {
  for (const uint64_t square : whole) {
    if (!part.empty() && part.front() == square) part = part.subspan(1);
  }
  return part.empty();
}

}  // namespace

std::string Checkers::notation(const State& state) {
  std::string text(1, kColours[state.mover][0]);
  for (const int side : {1, 0}) {
    std::vector<std::string> pieces;
    for (uint64_t left = side == mover(state) ? state.own : state.other; left != 0;
         left &= left - 1) {
      const uint64_t piece = left & (0 - left);
      pieces.emplace_back((state.kings & piece) != 0 ? "K" : "")
          .append(std::to_string(square_of(piece)));
    }
    text += std::string{':', kColours[side][0]} + join(pieces, ",");
  }
  return text;
}

std::string Checkers::exact_notation(const State& state) {
  return notation(state) + ":H" + std::to_string(state.quiet_moves);
}

// An entry is a square or a range of squares, after a K for kings.
void Checkers::place(State& state, int side, std::string_view entry) {
  const bool king = entry.starts_with('k');
  const size_t dash = entry.find('-');
  const int first = read_square(entry.substr(0, dash).substr(king ? 1 : 0));
  int last = first;
  if (dash != std::string_view::npos) {
    const std::string_view end = entry.substr(dash + 1);
    last = read_square(end.substr(king && end.starts_with('k') ? 1 : 0));
  }
  if (last < first) reject("the range " + in_quotes(entry) + " runs backwards");
  for (int square = first; square <= last; ++square) {
    const uint64_t bit = bit_of(square);
    if ((empty(state) & bit) == 0)
      reject("there are two pieces on square " + std::to_string(square));
    if (!king && (kCrowningRow[side] & bit) != 0) {
      reject(std::string(kColours[side]) + "'s man on square " + std::to_string(square) +
             " would have been crowned");
    }
    (side == mover(state) ? state.own : state.other) |= bit;
    if (king) state.kings |= bit;
  }
}

Checkers::State Checkers::parse(std::string_view text) {
  std::string fen = text.ends_with(" to move") ? fen_of_board(text) : bare_fen(text);
  if (fen.starts_with("fen")) fen.erase(0, 3);
  const std::vector<std::string_view> fields = split(fen, ":");
  constexpr const char* kForm =
      "a FEN gives the side to move and each side's pieces, as in B:W21-32:B1-12";
  require(fields.size() >= 3 && (fields[0] == "b" || fields[0] == "w"), kForm);

  State state{};
  state.mover = fields[0] == "w" ? 1 : 0;
  std::array<int, 2> lists{};
  for (const std::string_view field : std::span(fields).subspan(1)) {
    const std::string_view rest = field.substr(1);
    if (field[0] == 'b' || field[0] == 'w') {
      const int side = field[0] == 'w' ? 1 : 0;
      ++lists[side];
      for (const std::string_view entry : split(rest, ",")) place(state, side, entry);
    } else {
      // Some programs add the moves since the last progress (H) and the move number (F).
      const int number = whole_number(rest).value_or(-1);
      require((field[0] == 'h' || field[0] == 'f') && number >= 0, kForm);
      if (field[0] == 'h') state.quiet_moves = number;
    }
  }
  require(lists[0] == 1 && lists[1] == 1, kForm);
  for (const int side : {0, 1}) {
    const int pieces = std::popcount(side == mover(state) ? state.own : state.other);
    if (pieces > 12)
      reject(std::string(kColours[side]) + " has " + std::to_string(pieces) +
             " pieces, and a side has at most 12");
  }
  require(state.other != 0, "the side that has just moved has no pieces");
  return state;
}

std::string Checkers::path_name(Path path) {
  std::vector<std::string> squares;
  for (const uint64_t square : path) squares.push_back(std::to_string(square_of(square)));
  const bool jump = std::abs(std::countr_zero(path[0]) - std::countr_zero(path[1])) > 5;
  return join(squares, jump ? "x" : "-");
}

std::string Checkers::move_name(const State& parent, const State& child) {
  std::string name;
  for_each_move(parent, [&](Path path, const State& next) {
    if (name.empty() && next == child) name = path_name(path);
  });
  return name;
}

// Published games mix up `-` and `x`, and leave out the middle of a jump, so only squares count.
std::vector<Checkers::State> Checkers::readings(const State& state, std::string_view move) {
  std::vector<uint64_t> written;
  for (const std::string_view square : split(move, "-xX: "))
    written.push_back(bit_of(read_square(square)));
  require(written.size() >= 2, "a move is written with its squares, as in 11-15 or 9x18x27");
  std::vector<State> exact;
  std::vector<State> shortened;
  for_each_move(state, [&](Path path, const State& next) {
    if (path.front() != written.front() || path.back() != written.back() ||
        !is_subsequence(written, path))
      return;
    std::vector<State>& found = path.size() == written.size() ? exact : shortened;
    if (std::ranges::count(found, next) == 0) found.push_back(next);
  });
  return exact.empty() ? shortened : exact;
}

Checkers::State Checkers::play(const State& state, std::string_view move) {
  const std::vector<State> meant = readings(state, move);
  if (meant.size() == 1) return meant[0];
  std::vector<std::string> names;
  for_each_move(state, [&](Path path, const State& next) {
    if (meant.empty() || std::ranges::count(meant, next) > 0) names.push_back(path_name(path));
  });
  if (!meant.empty()) reject("it could be " + join(names, " or "));
  reject(
      (is_forced(state) ? "a capture must be made, and made in full: " : "the legal moves are ") +
      join(names, ", "));
}

std::string Checkers::board(const State& state) {
  std::array<uint8_t, 32> pieces{};
  cells(state, 0, 0, pieces.data());
  std::string text;
  for (int row = 0; row < 8; ++row) {
    std::string numbers;
    for (int column = 0; column < 8; ++column) {
      const int cell = 4 * row + column / 2;
      const bool dark = (row + column) % 2 == 1;
      text += {dark ? ".bBwW"[pieces[cell]] : ' ', ' '};
      const std::string number = dark ? std::to_string(cell + 1) : "";
      numbers += std::string(2 - number.size(), ' ') + number;
    }
    text += "   " + numbers.substr(0, numbers.find_last_not_of(' ') + 1) + '\n';
  }
  return text + kColours[state.mover] + " to move";
}

}  // namespace tdplay
