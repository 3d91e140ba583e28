// What the two kinds of user's game share: their text, which Python writes, and their checks.
#pragma once

#include <string>
#include <vector>

#include "bindings/bindings.hpp"
#include "games/game.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tdplay {

// `Derived` turns a state into a Python object with `to_python`. Members that reach the
// user's code are kept out of line: flattened into every loop, they take minutes to compile.
template <class Derived, class State>
class UserGame {
 public:
  const GameInfo& info() const { return info_; }

  [[gnu::noinline]] std::vector<std::string> move_names(const State& state) const {
    const py::gil_scoped_acquire gil;
    return py::cast<std::vector<std::string>>((*names_)(self().to_python(state)));
  }

  [[gnu::noinline]] std::string move_name(const State& parent, const State& child) const {
    Scratch<State> successors;
    self().successors(parent, successors);
    const std::vector<std::string> names = move_names(parent);
    const auto index =
        static_cast<size_t>(std::ranges::find(successors, child) - successors.begin());
    require(names.size() == successors.size() && index < names.size(),
            "broken law: a position's successors are the same every time, and each has a name");
    return names[index];
  }

  [[gnu::noinline]] State play(const State& state, std::string_view move) const {
    Scratch<State> successors;
    self().successors(state, successors);
    const std::vector<std::string> names = move_names(state);
    auto found = std::ranges::find(names, move);
    if (found == names.end()) found = std::ranges::find(names, move, in_list);
    if (found == names.end()) found = std::ranges::find(names, as_word(move), as_word);
    const auto index = static_cast<size_t>(found - names.begin());
    if (index >= std::min(names.size(), successors.size()))
      reject("the legal moves are " + join(names, ", "));
    return successors[index];
  }

  // A list of moves has spaces between them, so a name that has any is quoted.
  static std::string in_list(std::string_view name) {
    if (!name.empty() && name.find_first_of(kSpaces) == name.npos) return std::string(name);
    std::string quoted = "\"";
    for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
  }

  // The start of a list of moves that names one move. Quotes may be left out where the name's first
  // word is no move itself.
  [[gnu::noinline]] std::string_view first_move(const State& state, std::string_view text) const {
    const auto begins_with = [&](std::string_view name) {
      return text.starts_with(name) && (text.size() == name.size() || text[name.size()] == ' ');
    };
    const std::vector<std::string> names = move_names(state);
    size_t length = std::min(text.find(' '), text.size());
    for (const std::string& name : names) {
      if (const std::string listed = in_list(name); begins_with(listed))
        return text.substr(0, listed.size());
      if (begins_with(name)) length = std::max(length, name.size());
    }
    return text.substr(0, length);
  }

  [[gnu::noinline]] std::string board(const State& state) const {
    const py::gil_scoped_acquire gil;
    return py::cast<std::string>((*board_)(self().to_python(state)));
  }

 protected:
  void check_position(int64_t mover, float outcome) const {
    require(mover == 0 || mover == 1, "broken law: the mover is 0 or 1");
    require(!(std::abs(outcome) > 1), "broken law: an outcome is between -1 and 1");
  }

  static void check_branches(size_t count) {
    require(count > 0, "broken law: an unfinished position has a successor");
  }

  template <class Listed>
  static void check_chances(const Listed* first, const Listed* last) {
    double total = 0;
    for (; first != last; ++first) {
      require(first->probability > 0, "broken law: each chance is positive");
      total += first->probability;
    }
    require(std::abs(total - 1) < 1e-4, "broken law: chances sum to one");
  }

  // Cells index tables, so every one is checked.
  template <class Number>
  void copy_cells(const Number* cells, size_t count, int view, uint8_t* out) const {
    const std::vector<int>& states = info_.views[view].states;
    require(count == states.size(), "broken law: every position has the same number of cells");
    const int* limits = states.data();
    int outside = 0;
    for (size_t cell = 0; cell < count; ++cell)
      outside |= (cells[cell] < 0 ? 1 : 0) | (cells[cell] >= limits[cell] ? 1 : 0);
    require(outside == 0,
            "broken law: each cell is in one of its states, from 0 to cell_states - 1");
    std::transform(cells, cells + count, out,
                   [](Number cell) { return static_cast<uint8_t>(cell); });
  }

 private:
  static constexpr std::string_view kSpaces = " \t\n\v\f\r";

  // Saved positions may have underscores in place of a name's spaces.
  static std::string as_word(std::string_view name) {
    const std::vector<std::string_view> words = split(name, kSpaces);
    return words.empty() ? "_" : join({words.begin(), words.end()}, "_");
  }

  UserGame(GameInfo info, py::function names, py::function board)
      : info_(std::move(info)), names_(share(std::move(names))), board_(share(std::move(board))) {}
  friend Derived;
  const Derived& self() const { return static_cast<const Derived&>(*this); }

  GameInfo info_;
  std::shared_ptr<py::function> names_;
  std::shared_ptr<py::function> board_;
};

}  // namespace tdplay
