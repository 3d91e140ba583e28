// Runs games and updates on one or more threads, for any game.
//
// A team works in rounds, so that no weight is read while it is written. A crew learns the samples
// of the last round while the others play by a copy of the weights, and then joins them. A model
// too large to copy is learnt while nobody plays. A lone thread with nothing to pool learns from
// each game at once. So does each thread of a large linear model, whose updates seldom meet: they
// share the weights with no lock (Hogwild).
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "learning/game_learner.hpp"
#include "support/random.hpp"

namespace tdplay {

// The part of training that knows the game. An instance serves one thread.
class Actor {
 public:
  virtual ~Actor() = default;
  // Begins a game of at most `most_steps` decisions.
  virtual void begin(uint64_t game_number, const Clock& clock, uint64_t most_steps, Rng& rng) = 0;
  // Plays up to this many more moves, and returns whether the game has ended.
  virtual bool advance(uint32_t moves, Rng& rng) = 0;
  // The decisions made in this game.
  virtual uint64_t steps() const = 0;
};
using ActorFactory = std::function<std::unique_ptr<Actor>(GameLearner&, Evaluator&)>;

class Trainer {
 public:
  Trainer(std::shared_ptr<const ValueFunction> function, const Method& method,
          std::shared_ptr<TrainingState> training, const ActorFactory& make_actor,
          uint64_t longest_game, const Limits& budget, size_t threads);

  size_t threads() const { return workers_.size(); }

  // Trains until the budget or the pause. A pause changes no result: a game that it interrupts is
  // not counted yet, and goes on in the next call.
  void run(const Limits& pause);

 private:
  struct GameUnderWay {
    Clock clock;
    Rng rng;
    uint64_t allowed_steps;
  };
  struct alignas(kCacheLine) Worker {
    Worker(const ValueFunction& function, const Method& method) : learner(function, method) {}
    GameLearner learner;
    std::unique_ptr<Evaluator> copy_evaluator;
    std::unique_ptr<Actor> actor;
    std::optional<GameUnderWay> game;
    uint32_t stride = 1;  // moves between readings of the clock
  };

  double seconds_now() const { return training_->seconds + stopwatch_.seconds(); }
  bool play_one_game(Worker& worker);
  void begin_game(Worker& worker, double seconds);
  bool finish_game(Worker& worker, Rng& rng, double seconds);

  void work_in_rounds(size_t member, Barrier& team, Barrier& crew);
  void learn_round(size_t member, Barrier& crew);
  bool plan_round();
  void add_replayed(Rng& rng);
  void save_counters();

  std::shared_ptr<const ValueFunction> function_;
  std::unique_ptr<ValueFunction> copy_;  // what the team plays by, if not `function_`
  Method method_;
  std::shared_ptr<TrainingState> training_;
  uint64_t longest_game_;
  Limits budget_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Workspace*> crew_;
  bool pauses_in_games_;
  bool in_rounds_;
  bool by_side_;  // two threads learn at once, each for one side to move
  size_t least_round_size_;
  size_t round_size_;

  Limits pause_;
  Stopwatch stopwatch_;
  Clock round_clock_;
  Samples round_;
  std::vector<const uint8_t*> plan_;  // the records to learn in this round, in order
  bool stopping_ = false;
  double last_round_seconds_ = 0;  // no round starts after this

  alignas(kCacheLine) std::atomic<uint64_t> games_ = 0;
  std::atomic<uint64_t> steps_ = 0;
  std::atomic<uint64_t> promised_steps_ = 0;  // made, or set aside for games under way
  std::atomic<size_t> pooled_ = 0;
  std::atomic<bool> out_of_games_ = false;
};

}  // namespace tdplay
