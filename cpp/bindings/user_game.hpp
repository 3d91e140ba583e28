// What the two kinds of user's game share: their text, which Python writes, and their checks.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "bindings/bindings.hpp"
#include "erasure/erased_games.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tdplay {

class UserGame : public ErasedGame {
 public:
  virtual py::object to_python(const State& state) const = 0;
  virtual State from_python(py::handle state) const = 0;

  std::vector<std::string> move_names(const State& state) const override {
    const py::gil_scoped_acquire gil;
    return py::cast<std::vector<std::string>>(texts_->attr("move_names")(to_python(state)));
  }

  std::string move_name(const State& parent, const State& child) const override {
    Scratch<State> successors;
    this->successors(parent, successors);
    const std::vector<std::string> names = move_names(parent);
    const auto index =
        static_cast<size_t>(std::ranges::find(successors, child) - successors.begin());
    require(names.size() == successors.size() && index < names.size(),
            "broken law: a position's successors are the same every time, and each has a name");
    return names[index];
  }

  State play(const State& state, std::string_view move) const override {
    Scratch<State> successors;
    this->successors(state, successors);
    const std::vector<std::string> names = move_names(state);
    auto found = std::ranges::find(names, move);
    if (found == names.end()) found = std::ranges::find(names, move, in_list);
    if (found == names.end()) found = std::ranges::find(names, as_word(move), as_word);
    const auto index = static_cast<size_t>(found - names.begin());
    if (index >= std::min(names.size(), successors.size()))
      reject("the legal moves are " + join(names, ", "));
    return successors[index];
  }

  // The start of a list of moves that names one move. Quotes may be left out where the name's first
  // word is no move itself.
  std::string_view first_move(const State& state, std::string_view text) const override {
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

  std::string board(const State& state) const override {
    const py::gil_scoped_acquire gil;
    return py::cast<std::string>(texts_->attr("board")(to_python(state)));
  }

  std::string write_state(const State& state) const override {
    const py::gil_scoped_acquire gil;
    return py::cast<std::string>(texts_->attr("write_state")(to_python(state)));
  }
  State read_state(std::string_view text) const override {
    const py::gil_scoped_acquire gil;
    return from_python(texts_->attr("read_state")(text));
  }

 protected:
  UserGame(GameInfo info, size_t state_bytes, py::object texts)
      : ErasedGame(std::move(info), state_bytes),
        saturates_(texts.attr("states_are_estimated").cast<bool>()),
        texts_(share(std::move(texts))) {}

  void check_position(int64_t mover, float outcome) const {
    const int players = info().players;
    if (mover < 0 || mover >= players) [[unlikely]] {
      reject("broken law: the mover is " + std::string(players == 2 ? "0 or " : "from 0 to ") +
             std::to_string(players - 1));
    }
    require(!std::isinf(outcome), "broken law: an outcome is a finite number");
    require(!(std::abs(outcome) > info().max_score),
            "broken law: an outcome is between -1 and 1, unless the rules set a higher max_score "
            "or random games show a higher outcome");
  }

  static float checked_points(float points) {
    require(std::isfinite(points), "broken law: rewards and scores are finite numbers");
    return points;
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

  // Cells index tables, so every one is checked. To exceed a mere estimate breaks no law.
  template <class Number>
  void copy_cells(const Number* cells, size_t count, int view, uint8_t* out) const {
    const View& layout = info().views[view];
    try {
      copy_checked_cells(layout, std::span(cells, count), out);
    } catch (const std::invalid_argument&) {
      if (!saturates_) throw;
      std::vector<Number> lowered(cells, cells + count);
      for (Number& cell : lowered) cell = std::min(cell, static_cast<Number>(layout.states[0] - 1));
      copy_checked_cells(layout, std::span<const Number>(lowered), out);
      if (!has_warned_.exchange(true)) warn_of_estimate();
    }
  }

 private:
  [[gnu::noinline]] void warn_of_estimate() const {
    const py::gil_scoped_acquire gil;
    texts_->attr("warn_of_estimate")();
  }

  // Saved positions may have underscores in place of a name's spaces.
  static std::string as_word(std::string_view name) {
    const std::vector<std::string_view> words = split(name, kSpaces);
    return words.empty() ? "_" : join({words.begin(), words.end()}, "_");
  }

  bool saturates_;
  mutable std::atomic<bool> has_warned_ = false;
  std::shared_ptr<py::object> texts_;
};

}  // namespace tdplay
