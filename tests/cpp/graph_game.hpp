// A toy game written out as a graph. Node 0 is the start, and a move is named by its target.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "games/game.hpp"

namespace tdplay::testing {

inline constexpr int kA = 0, kB = 1;

struct Node {
  int mover;
  std::vector<int> next = {};
  std::vector<float> chances = {};  // of each next node, where dice decide
  Outcome outcome = {};
  std::optional<int> board = {};  // the node whose cells this one shows, if not its own
};

inline Node ending(int mover, float outcome) { return {.mover = mover, .outcome = outcome}; }

class GraphGame {
 public:
  using State = int;

  explicit GraphGame(std::vector<Node> nodes, uint32_t move_cap = 100, float max_score = 1)
      : nodes_(std::move(nodes)),
        info_{.name = "graph",
              .views = {grid_view("board", 1, 1, static_cast<int>(nodes_.size()), std::array{0})},
              .max_score = max_score,
              .move_cap = move_cap,
              .has_chance = std::ranges::any_of(
                  nodes_, [](const Node& node) { return !node.chances.empty(); })} {}

  const GameInfo& info() const { return info_; }
  static State start() { return 0; }
  int mover(State state) const { return nodes_[state].mover; }
  Outcome outcome(State state) const { return nodes_[state].outcome; }
  static uint64_t key(State state) { return mix(state); }
  void successors(State state, Scratch<State>& list) const { list.append(nodes_[state].next); }

  bool is_chance(State state) const { return !nodes_[state].chances.empty(); }
  void chances(State state, Scratch<Chance<State>>& list) const {
    const Node& node = nodes_[state];
    for (size_t index = 0; index < node.next.size(); ++index) {
      list.push_back({node.next[index], node.chances[index]});
    }
  }

  void cells(State state, int /*view*/, int /*viewer*/, uint8_t* out) const {
    *out = static_cast<uint8_t>(nodes_[state].board.value_or(state));
  }

  static std::string notation(State state) { return std::to_string(state); }
  static State parse(std::string_view text) { return std::stoi(std::string(text)); }
  static std::string move_name(State /*parent*/, State child) { return notation(child); }
  static State play(State /*state*/, std::string_view move) { return parse(move); }
  static std::string board(State state) { return notation(state); }

 private:
  std::vector<Node> nodes_;
  GameInfo info_;
};

}  // namespace tdplay::testing
