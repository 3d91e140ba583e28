// The law checker must catch each way of getting a game wrong.
#include "check.hpp"
#include "games/laws.hpp"
#include "games/tictactoe.hpp"
#include "graph_game.hpp"

namespace tdplay::testing {
namespace {

template <Game G>
void check_laws(const G& game) {
  LawChecker<G> checker(game, 0);
  for (int games = 0; games < 50; ++games) checker.check_one_game();
}

TEST(broken_graphs_are_caught) {
  const Node end = ending(kB, -1);
  const std::vector<std::pair<std::string, std::vector<Node>>> cases{
      {"has a successor. Position '1'", {{kA, {1}}, {kB}}},
      {"no two successors are equal", {{kA, {1, 1}}, end}},
      {"the mover is a player", {{2, {1}}, end}},
      {"highest score", {{kA, {1}}, ending(kB, -2)}},
      {"one of its states", {{.mover = kA, .next = {1}, .board = 2}, end}},
      {"sum to one", {{kA, {1, 2}, {0.5, 0.4}}, end, end}},
      {"each chance is positive", {{kA, {1, 2}, {1, 0}}, end, end}},
  };
  for (const auto& broken : cases) {
    check_throws(broken.first, [&] { check_laws(GraphGame(broken.second)); });
  }
}

enum class Flaw : uint8_t { none, name, key, random_move, quick_win, changes, symmetry };

class FlawedTicTacToe : public TicTacToe {
 public:
  explicit FlawedTicTacToe(Flaw flaw) : flaw_(flaw), info_(TicTacToe::info()) {
    if (flaw == Flaw::symmetry) info_.views[0].symmetries.push_back({1, 0, 2, 3, 4, 5, 6, 7, 8});
  }

  const GameInfo& info() const { return info_; }
  std::string move_name(State parent, State child) const {
    return flaw_ == Flaw::name ? "1" : TicTacToe::move_name(parent, child);
  }
  uint64_t key(State state) const { return flaw_ == Flaw::key ? ++keys_ : TicTacToe::key(state); }
  State random_successor(State state, Rng& rng, Scratch<State>& scratch) const {
    return flaw_ == Flaw::random_move ? state : TicTacToe::random_successor(state, rng, scratch);
  }
  bool wins_at_once(State state, Scratch<State>& scratch) const {
    return flaw_ != Flaw::quick_win && some_move_wins(*this, state, scratch);
  }
  CellChange* changes(State parent, State child, int view, CellChange* out) const {
    return flaw_ == Flaw::changes ? out : TicTacToe::changes(parent, child, view, out);
  }

 private:
  Flaw flaw_;
  GameInfo info_;
  mutable uint64_t keys_ = 0;
};

TEST(broken_shortcuts_names_and_symmetries_are_caught) {
  check_laws(FlawedTicTacToe(Flaw::none));
  const std::vector<std::pair<std::string, Flaw>> cases{
      {"name reads back", Flaw::name},
      {"equal keys", Flaw::key},
      {"a random successor", Flaw::random_move},
      {"a win in one move", Flaw::quick_win},
      {"changes give the successor's cells", Flaw::changes},
      {"each symmetry", Flaw::symmetry},
  };
  for (const auto& broken : cases) {
    check_throws(broken.first, [&] { check_laws(FlawedTicTacToe(broken.second)); });
  }
}

TEST(a_notation_that_loses_the_position_is_caught) {
  struct Forgetful : GraphGame {
    using GraphGame::GraphGame;
    static State parse(std::string_view /*text*/) { return 0; }
  };
  check_throws("notation reads back", [] { check_laws(Forgetful({{kA, {1}}, ending(kB, -1)})); });
}

}  // namespace
}  // namespace tdplay::testing
