#include "learning/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "support/errors.hpp"
#include "support/flush_to_zero.hpp"

namespace tdplay {
namespace {

constexpr size_t kSmallestShare = 16;      // of a minibatch; with less, the barriers cost more
constexpr size_t kBatchesInRound = 4;      // so that a minibatch mixes several games
constexpr size_t kSamplesPerThread = 256;  // so that waiting for the last game is a small loss

// A round's targets are stale, and dozens of updates towards them kill most of a network's units.
constexpr size_t kMostBatchesInRound = 8;

// Weights that one core has written are slow for another to read, so without minibatches a team's
// rounds grow. They stay a small share of all that has been learnt, and short enough for Ctrl-C.
constexpr uint64_t kRoundsInLife = 128;
constexpr double kLongestRoundSeconds = 0.03;

// Reading the clock costs as much as a fast game's move, so it is read about this often.
constexpr double kStrideSeconds = 0.002;
constexpr uint32_t kLongestStride = 64;

constexpr size_t kMostWeightsCopied = size_t{1} << 23;
constexpr size_t kLeastWeightsShared = size_t{1} << 18;
constexpr size_t kWeightsCopiedPerSample = 256;

}  // namespace

Trainer::Trainer(std::shared_ptr<const ValueFunction> function, const Method& method,
                 std::shared_ptr<TrainingState> training, const ActorFactory& make_actor,
                 uint64_t longest_game, const Limits& budget, size_t threads)
    : function_(std::move(function)),
      method_(method),
      training_(std::move(training)),
      longest_game_(longest_game),
      budget_(budget),
      round_(function_->observation_size, function_->head.width()) {
  require(threads > 0, "training needs a thread");
  const Model& model = *function_->model;

  const size_t weights =
      std::ranges::max(model.weight_arrays(), {}, &std::span<float>::size).size();
  const bool sides_apart = model.is_local() && function_->encoder->per_side();
  const bool shares = model.is_local() && !sides_apart && weights >= kLeastWeightsShared &&
                      !function_->encoder->grows() && method.replay_capacity == 0;
  // With online traces every move waits for the last update, so there are no rounds to share.
  if (method.online && !shares) threads = 1;
  // What half a game has taught cannot be taken back, and a run that stops must resume exactly.
  pauses_in_games_ = std::isfinite(budget.seconds) ||
                     !(method.online || method.search_target == SearchTarget::tree);
  const size_t batch = model.batch_size();
  in_rounds_ =
      !method.online && !shares && (batch > 1 || method.replay_capacity > 0 || threads > 1);
  least_round_size_ = threads == 1 ? 1 : kSamplesPerThread * threads;
  if (batch > 1) {
    least_round_size_ =
        std::clamp(least_round_size_, kBatchesInRound * batch, kMostBatchesInRound * batch);
  }
  size_t learners = threads;
  // Two threads that can learn one side each are never idle, and keep their caches warmer.
  if (!shares && threads > (sides_apart ? 2 : 1) && weights <= kMostWeightsCopied &&
      !function_->encoder->grows()) {
    copy_ = std::make_unique<ValueFunction>(*function_);
    copy_->model = model.twin();
    least_round_size_ = std::max(least_round_size_, weights / kWeightsCopiedPerSample);
    learners = threads / 2;
  }
  round_size_ = least_round_size_;

  by_side_ = learners > 1 && sides_apart;
  const size_t crew_size = std::clamp<size_t>(batch / kSmallestShare, 1, learners);
  for (size_t member = 0; member < threads; ++member) {
    Worker& worker = *workers_.emplace_back(std::make_unique<Worker>(*function_, method));
    if (copy_) worker.copy_evaluator = std::make_unique<Evaluator>(*copy_);
    worker.actor =
        make_actor(worker.learner, copy_ ? *worker.copy_evaluator : worker.learner.evaluator);
    if (member < crew_size) crew_.push_back(worker.learner.evaluator.workspace.get());
  }
}

void Trainer::run(const Limits& pause) {
  pause_ = pause.earliest(budget_);
  ++function_->model->edition;
  postpone_interrupts(kGraceSeconds);
  // A team that stopped in mid-round would wait for its crew, so it is given time to finish.
  last_round_seconds_ = pause_.seconds;
  if (copy_) pause_.seconds = std::min(pause_.seconds + 2 * kLongestRoundSeconds, budget_.seconds);
  out_of_games_ = false;
  stopwatch_ = {};
  games_ = training_->games;
  steps_ = promised_steps_ = training_->steps;
  for (const auto& worker : workers_) {
    if (!worker->game) continue;
    ++games_;
    promised_steps_ += worker->game->allowed_steps;
  }
  pooled_ = training_->pending.size();
  Barrier team(threads());
  Barrier crew(crew_.size());
  try {
    run_team(threads(), [&](size_t member) {
      const FlushToZero flush;
      if (in_rounds_) return work_in_rounds(member, team, crew);
      Worker& worker = *workers_[member];
      for (bool more = true; more; worker.learner.fit_own_samples()) more = play_one_game(worker);
    });
  } catch (const Diverged& error) {
    save_counters();
    throw diverged_near(training_->steps, error);
  } catch (...) {
    save_counters();
    throw;
  }
  save_counters();
}

void Trainer::save_counters() {
  training_->games = games_;
  training_->steps = steps_;
  training_->seconds += stopwatch_.seconds();
  for (const auto& worker : workers_) {
    if (worker->game) --training_->games;  // so that a resumed run plays it again
    const ErrorTally errors = std::exchange(worker->learner.errors, {});
    training_->errors.squares += errors.squares;
    training_->errors.count += errors.count;
    training_->pending.append(worker->learner.samples.bytes());
    worker->learner.samples.clear();
  }
}

// Returns false at a pause.
bool Trainer::play_one_game(Worker& worker) {
  const double seconds = seconds_now();
  if (!worker.game) begin_game(worker, seconds);
  if (!worker.game) return false;
  GameUnderWay& game = *worker.game;
  worker.learner.set_clock(game.clock);
  if (!finish_game(worker, game.rng, seconds)) return false;
  const uint64_t made = worker.actor->steps();
  steps_ += made;
  if (budget_.steps != Limits::kNever) promised_steps_ -= game.allowed_steps - made;
  worker.game.reset();
  return true;
}

// Begins none at a pause.
void Trainer::begin_game(Worker& worker, double seconds) {
  const uint64_t steps = steps_;
  if (seconds >= pause_.seconds || steps >= pause_.steps) return;

  // A budget of steps is met exactly: each game sets aside the most that it could need.
  uint64_t allowed = longest_game_;
  if (budget_.steps != Limits::kNever) {
    uint64_t promised = promised_steps_;
    do {
      allowed = std::min(longest_game_, budget_.steps - promised);
      if (allowed == 0) return;
    } while (!promised_steps_.compare_exchange_weak(promised, promised + allowed));
  }
  uint64_t number = games_;
  do {
    if (number >= pause_.games) return;
  } while (!games_.compare_exchange_weak(number, number + 1));

  worker.game = GameUnderWay{.clock = budget_.clock(number, steps, seconds),
                             .rng = Rng(training_->seed, Stream::training, number),
                             .allowed_steps = allowed};
  worker.learner.set_clock(worker.game->clock);
  worker.actor->begin(number, worker.game->clock, allowed, worker.game->rng);
}

bool Trainer::finish_game(Worker& worker, Rng& rng, double seconds) {
  while (!worker.actor->advance(worker.stride, rng)) {
    const double before = std::exchange(seconds, seconds_now());
    worker.stride = seconds - before < kStrideSeconds ? std::min(2 * worker.stride, kLongestStride)
                                                      : std::max(worker.stride / 4, 1U);
    if (seconds >= budget_.seconds) {
      worker.learner.cut_game();
      break;
    }
    if (pauses_in_games_ && seconds >= pause_.seconds) return false;
    poll_interrupt();
  }
  return true;
}

void Trainer::work_in_rounds(size_t member, Barrier& team, Barrier& crew) {
  Worker& worker = *workers_[member];
  for (;;) {
    if (member == 0) {
      const bool paused = copy_ && seconds_now() >= last_round_seconds_;
      stopping_ = paused || (!plan_round() && out_of_games_);
      if (copy_ && !stopping_) copy_->model->copy_weights(*function_->model);
    }
    team.wait();
    if (stopping_) return;
    learn_round(member, crew);
    if (!copy_) team.wait();

    const Samples& samples = worker.learner.samples;
    while (pooled_ < round_size_) {
      const size_t had = samples.size();
      const bool finished = play_one_game(worker);
      pooled_ += samples.size() - had;
      if (!finished) {
        out_of_games_ = true;
        break;
      }
    }
    team.wait();
  }
}

void Trainer::learn_round(size_t member, Barrier& crew) {
  GameLearner& learner = workers_[member]->learner;
  learner.set_clock(round_clock_);
  if (by_side_) {
    std::vector<const uint8_t*> own;
    std::ranges::copy_if(plan_, std::back_inserter(own),
                         [&](const uint8_t* record) { return record[function_->cells] == member; });
    learner.fit_each(own);
  } else if (member < crew_.size()) {
    const size_t shares = plan_.size() / function_->model->batch_size() * crew_.size();
    for (size_t share = member; share < shares; share += crew_.size()) {
      learner.fit({plan_.data() + plan_.size() * share / shares,
                   plan_.data() + plan_.size() * (share + 1) / shares},
                  {.members = crew_, .me = member, .barrier = &crew});
    }
  }
}

// Returns whether there were samples enough.
bool Trainer::plan_round() {
  plan_.clear();
  if (pooled_ < round_size_) return false;
  pooled_ = 0;
  const double seconds = seconds_now();
  round_clock_ = budget_.clock(games_, steps_, seconds);
  if (threads() > 1 && function_->model->batch_size() == 1) {
    const double share = std::min(1.0 / kRoundsInLife, kLongestRoundSeconds / seconds);
    round_size_ = std::max(least_round_size_, static_cast<size_t>(share * round_clock_.steps));
  }
  round_.clear();
  const auto take = [&](Samples& samples) {
    round_.append(samples.bytes());
    samples.clear();
  };
  take(training_->pending);
  for (const auto& worker : workers_) take(worker->learner.samples);

  Rng rng(training_->seed, Stream::shuffling, training_->rounds++);
  if (method_.replay_capacity > 0) add_replayed(rng);
  for (size_t index = 0; index < round_.size(); ++index) plan_.push_back(round_.record(index));
  if (function_->model->batch_size() > 1) rng.shuffle(std::span(plan_));
  return true;
}

void Trainer::add_replayed(Rng& rng) {
  const Samples& replay = training_->replay;
  for (size_t index = 0; index < round_.size(); ++index)
    training_->remember(round_.record(index), method_.replay_capacity);
  const float wanted = method_.replay_ratio * static_cast<float>(round_.size());
  for (auto left = static_cast<size_t>(wanted + rng.uniform()); left > 0; --left) {
    round_.append({replay.record(rng.below(replay.size())), replay.record_size()});
    workers_[0]->learner.turn(round_.record(round_.size() - 1), rng);
  }
}

}  // namespace tdplay
