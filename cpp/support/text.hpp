// Small pieces for reading notations.
#pragma once

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"

namespace tdplay {

// The pieces between any of the separators, without empty ones.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of(separators), text.size());
    if (length > 0) pieces.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

inline std::vector<std::string_view> words(std::string_view text) { return split(text, " \t\r\n"); }

inline std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces)
    text.append(&piece == pieces.data() ? "" : separator).append(piece);
  return text;
}

inline std::optional<int> whole_number(std::string_view text) {
  int number = 0;
  const char* first = std::to_address(text.begin());
  const char* end = first + text.size();
  const auto [stop, error] = std::from_chars(first, end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 'a' - 'A') : letter;
  return lower;
}

// All that matters of a printed board: the marks of its cells, and then that of the side to move.
inline std::string board_marks(std::string_view board) {
  std::string marks(board);
  std::erase_if(marks, [](char mark) {
    return std::string_view(".XO*").find(mark) == std::string_view::npos;
  });
  return marks;
}

// In double quotes, with any of its own doubled.
inline std::string escaped(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

// Takes such text from the start of `text`.
inline std::string take_escaped(std::string_view& text) {
  std::string plain;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text.substr(at, 2) == "\"\"") {
      ++at;
    } else if (text[at] == '"') {
      text.remove_prefix(at + 1);
      return plain;
    }
    plain += text[at];
  }
  reject("a quotation mark is missing");
}

inline std::string in_quotes(std::string_view text) {
  return std::string("'").append(text).append("'");
}

}  // namespace tdplay
