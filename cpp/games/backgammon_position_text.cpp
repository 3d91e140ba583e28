// Backgammon positions as text: GNU Backgammon's Position ID, eXtreme Gammon's XGID, and a board.
#include <algorithm>
#include <numeric>

#include "games/backgammon.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tdplay {
namespace {

using namespace backgammon;
using State = Backgammon::State;

constexpr std::string_view kBase64 =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr size_t kPositionIdLength = 14, kMatchIdLength = 12;

// An ID is base64 of bytes that are filled from their lowest bit.
size_t place_in_id(size_t bit) { return bit / 8 * 8 + 7 - bit % 8; }

bool id_bit(std::string_view id, size_t bit) {
  const size_t place = place_in_id(bit);
  const size_t digit = kBase64.find(id[place / 6]);
  require(digit != std::string_view::npos, "an ID has only letters, digits, + and /");
  return (digit >> (5 - place % 6) & 1) != 0;
}

// Each point is a 1 for every checker and then a 0. The side not on roll comes first.
State read_position_id(std::string_view id) {
  require(id.size() == kPositionIdLength,
          "expected a Position ID of 14 characters, such as 4HPwATDgc/ABMA, or an XGID");
  State state{};
  int slot = 0;
  for (size_t bit = 0; bit < 80; ++bit) {
    if (!id_bit(id, bit)) {
      ++slot;
    } else {
      require(slot < 2 * kBar, "this Position ID has checkers beyond the last point");
      ++(slot < kBar ? state.other : state.own)[slot % kBar + 1];
    }
  }
  return state;
}

std::vector<int> read_dice(std::string_view text) {
  std::vector<int> dice;
  for (const char digit : text) {
    if (digit == '-' || digit == ',' || digit == ' ') continue;
    if (digit < '0' || digit > '9') reject(in_quotes(text) + " is not a roll of the dice");
    dice.push_back(digit - '0');
  }
  return dice;
}

std::vector<int> read_match_id_dice(std::string_view id) {
  constexpr size_t kFirstBit = 15;
  std::vector<int> dice(2);
  for (size_t bit = 0; bit < 6; ++bit)
    dice[bit / 3] |= (id_bit(id, kFirstBit + bit) ? 1 : 0) << bit % 3;
  return dice;
}

// The board is the bottom player's, whose checkers are capitals; a turn of -1 is the top player's.
State read_xgid(const std::vector<std::string_view>& fields) {
  require(fields.size() >= 5 && fields[0].size() == 26,
          "an XGID has a board of 26 characters, then the cube, its owner, the turn and the dice");
  State state{};
  for (int point = 0; point <= kBar; ++point) {
    const char letter = fields[0][point];
    if (letter >= 'A' && letter <= 'Z' && point != 0) {
      state.own[point] = static_cast<uint8_t>(letter - 'A' + 1);
    } else if (letter >= 'a' && letter <= 'z' && point != kBar) {
      state.other[kBar - point] = static_cast<uint8_t>(letter - 'a' + 1);
    } else {
      require(letter == '-', "an XGID's board has only letters and -, and each side's own bar");
    }
  }
  require(fields[3] == "1" || fields[3] == "-1", "an XGID's turn is 1 or -1");
  if (fields[3] == "-1") {
    std::swap(state.own, state.other);
    state.mover = 1;
  }
  return state;
}

// The rest of the line after a label such as "Match ID   :", if the text has it.
std::optional<std::string_view> after_label(std::string_view text, std::string_view label) {
  const size_t found = lower_case(text).find(label);
  if (found == std::string::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" \t:=", found + label.size()), text.size()));
  return text.substr(0, text.find_first_of("\r\n"));
}

// A Position ID, then any dice or Match ID. GNU Backgammon labels them, above a board of its own.
State read_ids(std::string_view text, std::vector<int>& dice) {
  const std::optional<std::string_view> match_id = after_label(text, "match id");
  for (const char* label : {"position id", "gnubgid", "gnubg id", "backgammon id"})
    text = after_label(text, label).value_or(text);
  constexpr const char* kGaps = ": ,\t\r\n";
  const size_t end = std::min(text.find_first_of(kGaps), text.size());
  const State state = read_position_id(text.substr(0, end));
  const std::string_view rest =
      match_id.value_or(text.substr(std::min(text.find_first_not_of(kGaps, end), text.size())));
  require(!match_id || rest.size() == kMatchIdLength, "a Match ID has 12 characters");
  dice = rest.size() == kMatchIdLength ? read_match_id_dice(rest) : read_dice(rest);
  return state;
}

constexpr const char* kMisprinted =
    "the board is not as a position prints it, or its totals are wrong";

// What `board` prints. The caller prints it again, to check what is skipped here.
State read_board(std::string_view text, std::vector<int>& dice) {
  constexpr size_t kLines = 15;
  std::vector<std::string_view> lines = split(text, "\r\n");
  std::erase_if(lines, [](std::string_view line) { return words(line).empty(); });
  require(lines.size() == kLines, kMisprinted);
  const std::vector<std::string_view> turn = words(lines.back());
  State state{};
  state.mover = turn[0] == "O" ? 1 : 0;
  if (turn.size() == 4) dice = read_dice(turn[3]);
  const auto count = [](std::string_view word) {
    return static_cast<uint8_t>(std::clamp(whole_number(word).value_or(0), 0, 99));
  };
  for (int point = 1; point < kBar; ++point) {
    const bool top = point > 12;
    const int column = top ? point - 13 : 12 - point;
    uint8_t* checkers = nullptr;
    for (int height = 1; height <= 5; ++height) {
      const std::string_view line = lines[top ? height : 11 - height];
      const size_t bar = line.find('|');
      const size_t first = bar + 3 * column - (column < 6 ? 19 : 17);
      if (bar == std::string_view::npos || first >= line.size()) break;
      const std::vector<std::string_view> marks = words(line.substr(first, 3));
      if (marks.empty() || marks[0] == ".") break;
      if (height == 1)
        checkers = marks[0] == turn[0] ? &state.own[point] : &state.other[kBar - point];
      *checkers = std::max(static_cast<uint8_t>(height), count(marks[0]));
    }
  }
  for (const auto& [line, side] : {std::pair(lines[12], &state.own), {lines[13], &state.other}}) {
    require(words(line).size() > 1, kMisprinted);
    (*side)[kBar] = count(words(line)[1]);
  }
  return state;
}

void count_borne_off(Side& side, const std::string& name) {
  const int checkers = std::accumulate(side.begin(), side.end(), 0);
  if (checkers > kCheckers)
    reject(name + " has " + std::to_string(checkers) + " checkers, and a side has 15");
  side[kOff] = static_cast<uint8_t>(kCheckers - checkers);
}

std::string dice_text(const State& state) {
  return std::to_string(state.high_die) + std::to_string(state.low_die);
}

}  // namespace

State Backgammon::roll(const State& state, std::span<const int> dice) {
  require(dice.size() == 2, "a roll has two dice");
  for (const int die : dice) {
    if (die < 1 || die > 6) reject("a die shows 1 to 6, not " + std::to_string(die));
  }
  return rolled(state, dice[0], dice[1]);
}

std::vector<int> Backgammon::dice(const State& state) {
  return is_chance(state) ? std::vector<int>() : std::vector<int>{state.high_die, state.low_die};
}

State Backgammon::parse(std::string_view text) {
  const bool labelled = lower_case(text).starts_with("xgid=");
  const std::vector<std::string_view> fields = split(text.substr(labelled ? 5 : 0), ":");
  State state{};
  std::vector<int> dice;
  const bool printed = text.find("on the bar,") != std::string_view::npos && !labelled;
  const bool has_id = after_label(text, " id") || after_label(text, "gnubgid");
  if (labelled || (fields.size() > 2 && !printed && !has_id)) {
    state = read_xgid(fields);
    // D, B and R in place of the dice are offers of the cube.
    if (fields[4].find_first_of("DBR") != 0) dice = read_dice(fields[4]);
  } else {
    state = printed ? read_board(text, dice) : read_ids(text, dice);
  }
  count_borne_off(state.own, "the side on roll");
  count_borne_off(state.other, "the side not on roll");
  for (int point = 1; point < kBar; ++point) {
    if (state.own[point] > 0 && state.other[kBar - point] > 0)
      reject("both sides have checkers on point " + std::to_string(point));
  }
  require(state.own[kOff] < kCheckers,
          "the side on roll has no checkers left, so it has already won");
  state.opening = state == start();
  if (!dice.empty() && dice != std::vector{0, 0}) state = roll(state, dice);
  require(!printed || words(board(state)) == words(text), kMisprinted);
  return state;
}

std::string Backgammon::notation(const State& state) {
  std::array<size_t, kPositionIdLength> digits{};
  size_t bit = 0;
  for (const Side* side : {&state.other, &state.own}) {
    for (int point = 1; point <= kBar; ++point, ++bit) {
      for (int checker = 0; checker < (*side)[point]; ++checker) {
        const size_t place = place_in_id(bit++);
        digits[place / 6] |= size_t{1} << (5 - place % 6);
      }
    }
  }
  std::string id;
  for (const size_t digit : digits) id += kBase64[digit];
  return is_chance(state) ? id : id + ':' + dice_text(state);
}

std::string Backgammon::exact_notation(const State& state) {
  const Side& bottom = state.mover == 0 ? state.own : state.other;
  const Side& top = state.mover == 0 ? state.other : state.own;
  std::string board(kBar + 1, '-');
  for (int point = 1; point <= kBar; ++point) {
    if (bottom[point] > 0) board[point] = static_cast<char>('A' + bottom[point] - 1);
    if (top[point] > 0) board[kBar - point] = static_cast<char>('a' + top[point] - 1);
  }
  return "XGID=" + board + (state.mover == 0 ? ":0:0:1:" : ":0:0:-1:") + dice_text(state) +
         ":0:0:0:0:10";
}

// Drawn for the side on roll, so that its moves can be read off. Side 0 is X.
std::string Backgammon::board(const State& state) {
  constexpr int kHeight = 5;
  const std::string own(1, "XO"[state.mover]);
  const std::string other(1, "OX"[state.mover]);
  const auto row = [](bool top, auto text_at) {
    std::string line;
    for (int column = 0; column < 12; ++column) {
      const std::string text = text_at(top ? 13 + column : 12 - column);
      line += (column == 6 ? " |" : "") + std::string(3 - text.size(), ' ') + text;
    }
    return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  const auto checkers = [&](bool top, int height) {
    return row(top, [&](int point) -> std::string {
      const int count = state.own[point] + state.other[kBar - point];
      if (count < height) return height == 1 ? "." : "";
      if (height == kHeight && count > kHeight) return std::to_string(count);
      return state.own[point] > 0 ? own : other;
    });
  };
  const auto number = [](int point) { return std::to_string(point); };
  std::string text = row(true, number);
  for (int height = 1; height <= kHeight; ++height) text += checkers(true, height);
  text += '\n';
  for (int height = kHeight; height >= 1; --height) text += checkers(false, height);
  text += row(false, number);
  for (const auto& [name, side] : {std::pair(own, state.own), std::pair(other, state.other)}) {
    int pips = 0;
    for (int point = 1; point <= kBar; ++point) pips += point * side[point];
    text += name + ": " + number(side[kBar]) + " on the bar, " + number(side[kOff]) + " off, " +
            number(pips) + " pips\n";
  }
  return text + own +
         (is_chance(state) ? " to roll"
                           : " to play " + number(state.high_die) + '-' + number(state.low_die));
}

}  // namespace tdplay
