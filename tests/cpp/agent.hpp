// The real encoder, model and trainer, put together as the Python package does it.
#pragma once

#include <memory>
#include <vector>

#include "features/state_index.hpp"
#include "learning/self_play.hpp"
#include "play/agent_player.hpp"
#include "play/match.hpp"

namespace tdplay::testing {

inline Schedule constant(double rate) { return {.start = rate}; }

enum class Kind : uint8_t { table, linear, mlp };

struct Recipe {
  Kind kind = Kind::table;
  size_t table_capacity = 10'000;
  Rule rule = Rule::sgd;
  Schedule step_size = constant(0.5);
  bool online = false;
  size_t replay_capacity = 0;
  double epsilon = 1;
  float discount = 1;
  bool tactics = false;
  bool large = false;  // n-tuples that both sides share, with too many weights for rounds
};

template <Game G>
class Agent {
 public:
  Agent(const G& game, const Recipe& recipe)
      : game_(game),
        recipe_(recipe),
        function_(make_function()),
        training_(std::make_shared<TrainingState>(function_->observation_size,
                                                  function_->head.width(), 0)) {}

  const TrainingState& training() const { return *training_; }

  // Returns the number of threads that were used.
  size_t train(const Limits& budget, size_t threads = 1) {
    const Method method{.online = recipe_.online,
                        .lambda = constant(0.5),
                        .step_size = recipe_.step_size,
                        .replay_capacity = recipe_.replay_capacity,
                        .replay_ratio = 1};
    const Policy policy{.rate = constant(recipe_.epsilon), .custom = {}};
    const auto starts =
        std::make_shared<std::vector<GameHistory<G>>>(1, GameHistory<G>(game_, game_.start()));
    const auto make_actor = [&](GameLearner& learner, Evaluator& evaluator) {
      return std::make_unique<GameActor<G>>(learner, evaluator, policy, starts, nullptr,
                                            std::nullopt);
    };
    Trainer trainer(function_, method, training_, make_actor, game_.info().move_cap, budget,
                    threads);
    trainer.run({});
    return trainer.threads();
  }

  // Each move's value for the side making it.
  std::vector<float> values(const StateOf<G>& state, int depth = 1, size_t threads = 1) const {
    AgentPlayer<G> player(game_, function_, {.depth = depth, .threads = threads});
    GameHistory<G> history(game_, state);
    Rng rng(0, Stream::play);
    const auto& candidates = player.think(history, rng, true);
    std::vector<float> values(candidates.size());
    for (const auto& candidate : candidates) {
      values[candidate.index] = player.head().value(candidate.estimate);
    }
    return values;
  }

  std::vector<GameResult> play_random(size_t games, size_t threads = 1) const {
    const MatchSettings settings{.games = games, .seed = 0, .opening_moves = 0, .threads = threads};
    return Match<G>({game_, game_.start()}, settings)
        .play([&](int which) -> std::unique_ptr<Player<G>> {
          if (which == 0) return std::make_unique<AgentPlayer<G>>(game_, function_, SearchLimits());
          return std::make_unique<RandomPlayer<G>>();
        });
  }

 private:
  std::shared_ptr<ValueFunction> make_function() const {
    const View& view = game_.info().views[0];
    const std::shared_ptr<Encoder> encoder =
        recipe_.kind == Kind::table
            ? make_state_keys(view, true, std::make_shared<StateIndex>(recipe_.table_capacity))
            : make_ntuples(view,
                           random_tuples(view, recipe_.large ? 14 : 4, recipe_.large ? 9 : 5, 0),
                           true, !recipe_.large);
    const Optimizer optimizer{.rule = recipe_.rule};
    const MlpShape shape{encoder->inputs(), encoder->active(), {12, 5}, 1, Activation::tanh, 64};
    const std::shared_ptr<Model> model = recipe_.kind == Kind::mlp
                                             ? make_mlp(shape, optimizer, 0)
                                             : make_linear(encoder->inputs(), 1, optimizer);
    return std::make_shared<ValueFunction>(
        ValueFunction{.game = &game_.info(),
                      .view = 0,
                      .cells = view.cells(),
                      .observation_size = view.observation_size(),
                      .encoder = encoder,
                      .model = model,
                      .head = Head(Output::identity, game_.info().max_score),
                      .discount = recipe_.discount,
                      .draw = 0,
                      .tactics = recipe_.tactics ? Tactics::all : Tactics::none});
  }

  const G& game_;
  Recipe recipe_;
  std::shared_ptr<ValueFunction> function_;
  std::shared_ptr<TrainingState> training_;
};

inline std::vector<float> scores(const std::vector<GameResult>& results) {
  std::vector<float> scores;
  for (const GameResult& result : results) scores.push_back(result.score);
  return scores;
}

}  // namespace tdplay::testing
