// Each way in which threads share a model. These matter most under ThreadSanitizer.
#include <numeric>

#include "agent.hpp"
#include "check.hpp"
#include "games/tictactoe.hpp"

namespace tdplay::testing {
namespace {

constexpr size_t kThreads = 3;  // odd, so that shares are uneven

void check_team_learns(Recipe recipe, Place place = Place::current()) {
  const TicTacToe game;
  recipe.epsilon = 0.3;
  Agent agent(game, recipe);
  check(agent.train({.games = 2000}, kThreads) == kThreads, "threads", place);
  check(agent.training().games == 2000, "games", place);
  const uint64_t steps = agent.training().steps + 5000;
  agent.train({.steps = steps}, kThreads);
  check(agent.training().steps == steps, "steps", place);

  const std::vector<float> before = scores(Agent(game, recipe).play_random(1000));
  const std::vector<float> after = scores(agent.play_random(1000, kThreads));
  check(after == scores(agent.play_random(1000)), "threads changed a match", place);
  const float gain =
      std::reduce(after.begin(), after.end()) - std::reduce(before.begin(), before.end());
  check(gain > 0, std::to_string(gain) + " points were gained", place);
}

TEST(threads_share_a_linear_model) {
  check_team_learns({.kind = Kind::linear, .step_size = constant(0.005)});
}

TEST(threads_share_a_large_linear_model_with_no_lock) {
  for (const bool online : {false, true}) {
    check_team_learns({.kind = Kind::linear,
                       .rule = Rule::coherence,
                       .step_size = constant(0.003),
                       .online = online,
                       .large = true});
  }
}

TEST(threads_share_the_state_of_adam) {
  check_team_learns({.kind = Kind::linear, .rule = Rule::adam, .step_size = constant(0.003)});
}

TEST(threads_share_a_replay_buffer) {
  check_team_learns({.kind = Kind::linear, .step_size = constant(0.005), .replay_capacity = 500});
}

TEST(threads_share_the_minibatches_of_an_mlp) {
  check_team_learns({.kind = Kind::mlp, .rule = Rule::adam, .step_size = constant(0.01)});
}

TEST(threads_share_a_table_that_grows_and_one_that_is_full) {
  for (const size_t capacity : {10'000, 500}) check_team_learns({.table_capacity = capacity});
}

TEST(threads_share_the_tables_of_a_search) {
  const TicTacToe game;
  const Agent agent(game, {.kind = Kind::mlp});
  check(agent.values(game.start(), 9, kThreads) == std::vector<float>(9, 0), "a draw");
}

TEST(a_failure_on_one_thread_stops_the_team) {
  const TicTacToe game;
  for (const Kind kind : {Kind::linear, Kind::mlp}) {
    Agent agent(game, {.kind = kind, .step_size = constant(1e12)});
    check_throws("diverged", [&] { agent.train({.games = 1'000'000}, kThreads); });
  }
}

}  // namespace
}  // namespace tdplay::testing
