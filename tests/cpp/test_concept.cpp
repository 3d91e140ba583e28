// What the game concept allows beyond the built-in games: extra turns, passes, chance and caps.
#include "agent.hpp"
#include "check.hpp"
#include "games/laws.hpp"
#include "graph_game.hpp"
#include "play/mcts.hpp"

namespace tdplay::testing {
namespace {

// Checks the laws, then what the moves of some nodes are worth after each kind of learning.
void check_learnt(const GraphGame& game, const std::vector<std::pair<int, std::vector<float>>>& all,
                  Recipe recipe = {}, float tolerance = 1e-4F, Place place = Place::current()) {
  LawChecker<GraphGame> laws(game, 0);
  for (int games = 0; games < 20; ++games) laws.check_one_game();
  for (const bool online : {false, true}) {
    recipe.online = online;
    Agent agent(game, recipe);
    agent.train({.games = 2000});
    for (const auto& [node, values] : all) check_near(agent.values(node), values, tolerance, place);
  }
}

int mcts_move(const GraphGame& game) {
  Rng rng(0, Stream::play);
  GameHistory history(game, game.start());
  return MctsPlayer<GraphGame>(game, 1000, 1.4F).choose(history, rng);
}

TEST(moving_again_and_winning_is_worth_one_in_both_positions) {
  for (const Node& won : {ending(kB, -1), ending(kA, 1)}) {
    const GraphGame game({{kA, {1}}, {kA, {2}}, won});
    check_learnt(game, {{0, {1}}, {1, {1}}});
    check_learnt(game, {{0, {0.5}}, {1, {1}}}, {.discount = 0.5});
    check_learnt(game, {{0, {1}}, {1, {1}}}, {.tactics = true});
    check_near(scores(Agent(game, {}).play_random(2)), {1, -1});
  }
}

TEST(an_extra_turn_and_a_plain_move_are_compared_from_one_side) {
  // Whoever moves from node 3 or 4 wins.
  const GraphGame game(
      {{kA, {1, 2}}, {kB, {3}}, {kA, {4}}, {kB, {5}}, {kA, {6}}, ending(kA, -1), ending(kB, -1)});
  check_learnt(game, {{0, {-1, 1}}, {1, {1}}, {2, {1}}});
  check(mcts_move(game) == 2);
  check_near(Agent(game, {}).values(0, 3), {-1, 1});
}

TEST(a_pass_leaves_the_cells_and_flips_the_value) {
  const GraphGame game(
      {{kA, {1}}, {kB, {2}}, {.mover = kA, .next = {3}, .board = 1}, ending(kB, -1)});
  check_learnt(game, {{0, {1}}, {1, {-1}}, {2, {1}}});
  check(playouts(game, 10, 0).steps == 30);
}

// A may take a draw, or let B roll and lose three times in four.
GraphGame gamble() {
  return GraphGame({{kA, {1, 2}},
                    ending(kB, 0),
                    {kB, {3, 4}, {0.25, 0.75}},
                    {kB, {5}},
                    {kB, {6}},
                    ending(kA, -1),
                    ending(kA, 1)});
}

constexpr Schedule kAveraging{.curve = Curve::inverse_time, .start = 1, .unit = Unit::games};

TEST(a_move_before_dice_is_worth_their_mean) {
  check_learnt(gamble(), {{0, {0, 0.5}}}, {.step_size = kAveraging, .epsilon = 0.5}, 0.1F);
  check(mcts_move(gamble()) == 2);
  const GraphGame game = gamble();
  check_near(Agent(game, {}).values(0, 2), {0, 0.5});
}

TEST(dice_may_end_the_game) {
  const GraphGame game({{kA, {1}}, {kB, {2, 3}, {0.25, 0.75}}, ending(kB, 1), ending(kB, -1)});
  check_learnt(game, {{0, {0.5}}}, {.step_size = kAveraging}, 0.1F);
  check_near(Agent(game, {}).values(0, 2), {0.5});
}

TEST(dice_are_branches_but_not_moves) {
  const GraphGame game = gamble();
  check(Perft(game, 2).count(game.start(), 2) == 2);
  const PlayoutCounts counts = playouts(game, 10'000, 0);
  check(counts.steps == 10'000 + counts.wins[0] + counts.wins[1]);
  check_near({static_cast<float>(counts.wins[0]), static_cast<float>(counts.wins[1])}, {3750, 1250},
             250);
  check_throws("dice", [&] { GameHistory(game, 2).play(std::string_view("3")); });
}

TEST(both_seats_of_a_match_get_the_same_dice) {
  const GraphGame game({{kA, {1, 2}, {0.5, 0.5}}, ending(kA, 1), ending(kA, -1)});
  const std::vector<float> results = scores(Agent(game, {}).play_random(100));
  int won_as_a = 0;
  for (size_t index = 0; index < results.size(); index += 2) {
    check(results[index] == -results[index + 1]);
    won_as_a += results[index] > 0 ? 1 : 0;
  }
  check(won_as_a > 10 && won_as_a < 40);
}

TEST(an_endless_game_is_drawn_at_the_cap) {
  const GraphGame game({{kA, {1}}, {kB, {0}}}, 7);
  check_learnt(game, {{0, {0}}, {1, {0}}});
  Agent agent(game, {});
  agent.train({.games = 10});
  check(agent.training().steps == 70);
  check_near(scores(agent.play_random(2)), {0, 0});
  check(playouts(game, 10, 0).steps == 70);
}

TEST(a_win_counts_at_the_cap_but_not_past_it) {
  const std::vector<Node> nodes{{kA, {1}}, {kB, {2}}, ending(kA, -1)};
  for (const bool tactics : {false, true}) {
    check_learnt(GraphGame(nodes, 2), {{0, {-1}}}, {.tactics = tactics});
    check_learnt(GraphGame(nodes, 1), {{0, {0}}}, {.tactics = tactics});
  }
}

TEST(scores_may_be_larger_than_one) {
  const GraphGame game({{kA, {1}}, {kB, {2, 3}}, ending(kA, -1), ending(kA, -2)}, 100, 3);
  check_learnt(game, {{0, {-2}}, {1, {1, 2}}});
  check(Agent(game, {}).play_random(2)[1].score == 2);
}

}  // namespace
}  // namespace tdplay::testing
