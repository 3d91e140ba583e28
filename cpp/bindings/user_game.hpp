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
    const auto index = static_cast<size_t>(std::ranges::find(names, move) - names.begin());
    if (index >= std::min(names.size(), successors.size()))
      reject("the legal moves are " + join(names, ", "));
    return successors[index];
  }

  [[gnu::noinline]] std::string board(const State& state) const {
    const py::gil_scoped_acquire gil;
    return py::cast<std::string>((*board_)(self().to_python(state)));
  }

  // A search would otherwise keep the last chances, and any Python objects in them, for ever.
  [[gnu::noinline]] State sample_chance(const State& state, Rng& rng) const {
    Scratch<Chance<State>> chances;
    self().chances(state, chances);
    return pick_chance(chances, rng);
  }

 protected:
  void check_position(int64_t mover, float outcome) const {
    require(mover == 0 || mover == 1, "broken law: the mover is 0 or 1");
    require(!(std::abs(outcome) > 1), "broken law: an outcome is between -1 and 1");
  }

  static void check_branches(size_t count) {
    require(count > 0, "broken law: an unfinished position has a successor");
  }

  static void check_chances(const Chance<State>* first, const Chance<State>* last) {
    double total = 0;
    for (; first != last; ++first) {
      require(first->probability > 0, "broken law: each chance is positive");
      total += first->probability;
    }
    require(std::abs(total - 1) < 1e-4, "broken law: chances sum to one");
  }

  // Cells index tables, so every one is checked.
  template <class Number>
  void copy_cells(const Number* cells, size_t count, uint8_t* out) const {
    const std::vector<int>& states = info_.views[0].states;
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
  UserGame(GameInfo info, py::function names, py::function board)
      : info_(std::move(info)), names_(share(std::move(names))), board_(share(std::move(board))) {}
  friend Derived;
  const Derived& self() const { return static_cast<const Derived&>(*this); }

  GameInfo info_;
  std::shared_ptr<py::function> names_;
  std::shared_ptr<py::function> board_;
};

}  // namespace tdplay
