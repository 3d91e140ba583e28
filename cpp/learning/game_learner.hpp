// One thread's learning: from the decisions of a game to changes of the weights.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "learning/returns.hpp"
#include "learning/samples.hpp"
#include "learning/schedule.hpp"
#include "learning/training_state.hpp"
#include "learning/value_function.hpp"
#include "support/random.hpp"

namespace tdplay {

// Which positions learn from a search.
enum class SearchTarget : uint8_t {
  root,  // the position moved to
  leaf,  // the end of its main line instead (TD-Leaf)
  tree,  // the position moved to, and every other that the search backed a value up to (TreeStrap)
};

struct Method {
  bool online = false;  // traces after every move, or λ-returns after the game
  Schedule lambda;
  Schedule step_size;
  Exploration exploration = Exploration::cut;
  size_t replay_capacity = 0;
  float replay_ratio = 0;  // replayed samples for each new one
  int search_depth = 1;
  size_t search_width = 0;
  SearchTarget search_target = SearchTarget::root;
  uint32_t patience = UINT32_MAX;  // quiet moves in a row after which a game counts as drawn
  float slip = 0;                  // the chance of a random safe move that the values allow for
  bool symmetric = false;          // whether each position is learnt under a random symmetry
  float search_start = 0;          // the share of the budget that is spent before search begins
};

// Estimates are for the side that decided, and include the move's reward.
struct Decision {
  Estimate chosen;
  Estimate expected;  // from the best move, or a slip
  float reward = 0;
  int decider;
  bool explored;
  bool learnable;         // whether the model is ever asked about the observed position
  bool averaged = false;  // whether `chosen` is already the mean over the coming dice
};

class GameLearner {
 public:
  using Records = std::span<const uint8_t* const>;

  GameLearner(const ValueFunction& function, const Method& method);

  // Sets the rates for the next game or batch.
  void set_clock(const Clock& clock);

  void begin_game();
  // Room for the observation of the position that the next decision leads to.
  uint8_t* next_observation() { return observations_.room(function_.observation_size); }
  void record(const Decision& decision);
  // For a move that an opponent makes.
  void note_reward(int side, float points);
  void end_game(const Scores& scores);
  // The game stops early, so its last estimates stand in for the rest.
  void cut_game();

  // Applies one of the game's symmetries, if the method asks for that.
  void turn(uint8_t* observation, Rng& rng) {
    if (method_.symmetric) turn_at_random(observation, rng);
  }

  // One update, shared with the crew.
  void fit(Records records, const Crew& crew);
  // One update for each.
  void fit_each(Records records);
  // Learns and drops `samples`, one update each.
  void fit_own_samples();

  const Method& method() const { return method_; }

  Evaluator evaluator;
  Samples samples;  // from finished games, not yet learnt
  ErrorTally errors;

 private:
  struct Step {
    Decision decision;
    int earlier;  // the step that learns from this one, or -1
  };

  // Where a draw is not worth zero the game is not zero-sum, and each side learns from its own
  // moves.
  int chain_of(int decider) const { return function_.draw == 0 ? 0 : decider; }
  const uint8_t* observation(size_t step) const {
    return &observations_[step * function_.observation_size];
  }
  int mover_after(size_t step) const { return observation(step)[function_.cells]; }

  bool is_cut(const Decision& decision) const {
    return decision.explored &&
           (method_.exploration == Exploration::cut || method_.exploration == Exploration::skip);
  }
  bool is_skipped(const Decision& decision) const {
    return decision.explored && method_.exploration == Exploration::skip;
  }
  const Estimate& bootstrap(const Decision& decision) const {
    return method_.exploration == Exploration::learn ? decision.chosen : decision.expected;
  }

  // What was paid since the step before, up to this one's move, as its decider sees it.
  Estimate paid(size_t step) const { return is_scoring_ ? paid_[step] : Estimate::Zero(); }
  // The value of the position that a step led to, for its decider.
  Estimate afterstate(size_t step) const { return steps_[step].decision.chosen - paid(step); }
  // The mean over the dice that follow a step. A scoring game's search has discounted it already.
  Estimate averaged(size_t step) const {
    return afterstate(step) / (is_scoring_ && function_.discount > 0 ? function_.discount : 1);
  }
  // What that position's value is bootstrapped from.
  Estimate target(size_t step, const Decision& next) const {
    const Decision& decision = steps_[step].decision;
    return decision.averaged ? averaged(step)
                             : head_.seen_by(decision.decider, next.decider, bootstrap(next));
  }

  void turn_at_random(uint8_t* observation, Rng& rng);
  void add_payments(Decision& decision);
  void add_sample(size_t step, const Estimate& target);
  void learn_online(const Step& step);
  void encode(Records records, FeatureBatch& features) const;
  void fit_encoded(Records records, const Crew& crew);

  const ValueFunction& function_;
  Head head_;
  Method method_;
  bool is_scoring_;
  float lambda_ = 0;
  float step_size_ = 0;
  Scratch<Step> steps_;
  Scratch<Estimate> paid_;
  Scores unrecorded_{};  // opponents' rewards since the last step
  Scratch<uint8_t> observations_;
  std::array<int, 2> last_step_{};  // by chain
  Scratch<Estimate> returns_;
  Scratch<float> output_errors_;
  Scratch<const uint8_t*> own_records_;
  Scratch<uint8_t> unturned_;
  FeatureBatch next_features_;
};

}  // namespace tdplay
