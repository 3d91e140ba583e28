#include "learning/episode_learner.hpp"

#include "learning/returns.hpp"

namespace tdplay {

EpisodeLearner::EpisodeLearner(const TaskFunction& function, const ControlMethod& method,
                               TrainingState& training, ReplayLearner* replay)
    : function_(function),
      method_(method),
      training_(training),
      replay_(replay),
      workspace_(function.model->workspace()),
      width_(function.width()),
      needs_chances_(method.behaviour.given || method.target ||
                     method.bootstrap == Bootstrap::expected) {}

uint32_t EpisodeLearner::begin(const TimeStep& time_step, const Clock& clock, Rng& rng) {
  oldest_ = end_ = since_cut_ = learning_ = 0;
  workspace_->decay_trace(0, 0);
  next_->see(function_, time_step);
  choose(clock, rng);
  std::swap(now_, next_);
  choice_ = next_choice_;
  old_value_ = choice_.taken;
  return choice_.action;
}

uint32_t EpisodeLearner::advance(const TimeStep& time_step, const Clock& clock, Rng& rng) {
  next_->see(function_, time_step);
  step_size_ = method_.step_size.at(clock);
  learning_ = function_.estimates == 2 ? rng.below(2) * width_ : 0;
  next_choice_ = {};
  if (!time_step.terminated) choose(clock, rng);

  const bool cut = time_step.terminated || time_step.truncated || ++since_cut_ == method_.horizon;
  const float reward = method_.reward_sign * static_cast<float>(time_step.reward);
  const float target = reward + method_.discount * next_choice_.bootstrap;
  ++training_.steps;
  switch (method_.backup) {
    case Backup::steps:
      if (method_.steps == 1) {
        learn(now_->features, output_of(choice_.action), target, own_weight());
        break;
      }
      [[fallthrough]];
    case Backup::every_visit:
    case Backup::first_visit: learn_by_returns(reward, cut); break;
    case Backup::accumulating:
    case Backup::replacing:
    case Backup::true_online: learn_by_traces(target, method_.lambda.at(clock), cut); break;
    case Backup::residual: learn_by_residual(target, time_step.terminated); break;
    case Backup::replay:
      replay_->observe(*now_, choice_.action, reward, time_step.terminated ? nullptr : next_.get(),
                       step_size_);
      break;
  }
  if (cut) since_cut_ = 0;
  std::swap(now_, next_);
  choice_ = next_choice_;
  return choice_.action;
}

void EpisodeLearner::choose(const Clock& clock, Rng& rng) {
  EncodedObservation& next = *next_;
  next.evaluate(function_, *workspace_, width_);
  const float rate = method_.behaviour.of_values.rate.at(clock);
  size_t index = 0;
  if (needs_chances_) {
    next.weigh(method_.behaviour, rate, function_.spaces.actions, behaviour_);
    index = draw(behaviour_, 1, next.best, rng);
  } else {
    index = method_.behaviour.of_values.choose(next.ranks, next.best, rate, rng, scratch_);
  }
  next_choice_.action = next.legal[index];
  value_choice(index, clock, rng);
}

void EpisodeLearner::value_choice(size_t index, const Clock& clock, Rng& rng) {
  const EncodedObservation& next = *next_;
  Choice& choice = next_choice_;
  choice.taken = next.outputs[output_of(choice.action)];
  choice.weight = 1;
  if (method_.target) {
    next.weigh(*method_.target, method_.target->of_values.rate.at(clock), function_.spaces.actions,
               target_);
    for (size_t other = 0; method_.bootstrap != Bootstrap::expected && other < target_.size();
         ++other) {
      require(target_[other] == 0 || behaviour_[other] > 0,
              "the target policy takes an action that the behaviour policy never does, so its "
              "value cannot be learnt");
    }
    choice.weight = target_[index] / behaviour_[index];
  }
  switch (method_.bootstrap) {
    case Bootstrap::state: choice.bootstrap = choice.taken; break;
    case Bootstrap::sampled: choice.bootstrap = choice.weight * choice.taken; break;
    case Bootstrap::expected: {
      const std::vector<float>& chances = method_.target ? target_ : behaviour_;
      choice.bootstrap =
          std::inner_product(chances.begin(), chances.end(), next.ranks.begin(), 0.0F);
      break;
    }
    case Bootstrap::best:
      choice.bootstrap = next.ranks[next.best];
      choice.weight = next.ranks[index] == choice.bootstrap ? 1 : 0;  // Watkins' cut
      if (function_.estimates == 1) break;
      target_.clear();
      for (const uint32_t action : next.legal) target_.push_back(next.outputs[learning_ + action]);
      choice.bootstrap = next.outputs[width_ - learning_ +
                                      next.legal[fair_best(target_, first_best(target_), rng)]];
      break;
  }
}

float EpisodeLearner::value_now(const FeatureBatch& features, size_t output) {
  return workspace_->forward(features)[output] + function_.initial;
}

void EpisodeLearner::learn(const FeatureBatch& features, size_t output, float target,
                           float weight) {
  const float value = value_now(features, output);
  training_.errors.note(value, target - value);
  workspace_->update_weighted(features, output, target - value, weight, step_size_);
}

// The trace is decayed at the end of a step, when the next action's weight is known.
void EpisodeLearner::learn_by_traces(float target, float lambda, bool cut) {
  const FeatureBatch& features = now_->features;
  const size_t output = output_of(choice_.action);
  const float value = value_now(features, output);
  float error = target - value;
  training_.errors.note(value, error);

  float scale = own_weight();
  if (method_.backup == Backup::true_online) {
    // van Seijen and Sutton (2014): a dutch trace, and a correction for the last update.
    scale = 1 - step_size_ * workspace_->trace_value(0, features, output);
    const float change = value - std::exchange(old_value_, next_choice_.taken);
    workspace_->update_output(features, output, -change, step_size_);
    error += change;
  }
  workspace_->add_to_trace(0, features, output, scale, method_.backup == Backup::replacing);
  workspace_->follow_trace(0, error, step_size_);
  workspace_->decay_trace(0, cut ? 0 : method_.discount * lambda * next_choice_.weight);
}

// w += α δ (∇Q(s, a) - γ ∇bootstrap), after Baird (1995).
void EpisodeLearner::learn_by_residual(float target, bool terminated) {
  both_.clear_without_base();
  for (const EncodedObservation* encoded : {now_.get(), next_.get()}) {
    both_.features.append(encoded->features.item(0));
    both_.close();
  }
  const size_t output = output_of(choice_.action);
  const float value = value_now(both_, output);
  training_.errors.note(value, target - value);
  const float error = own_weight() * (target - value);
  errors_.assign(2 * width_, 0);
  errors_[output] = error;

  float* later = &errors_[width_];
  const float push = terminated ? 0 : -method_.discount * error;
  if (method_.bootstrap == Bootstrap::state) {
    later[0] = push;
  } else if (method_.bootstrap == Bootstrap::sampled) {
    later[next_choice_.action] = push * next_choice_.weight;
  } else if (!terminated && method_.bootstrap == Bootstrap::best) {
    later[next_->legal[next_->best]] = push;
  } else if (!terminated) {
    const std::vector<float>& chances = method_.target ? target_ : behaviour_;
    for (size_t index = 0; index < chances.size(); ++index)
      later[next_->legal[index]] = push * chances[index];
  }
  workspace_->update_alone(both_, errors_.data(), step_size_);
}

void EpisodeLearner::learn_by_returns(float reward, bool cut) {
  constexpr size_t kLongestEpisode = 1'000'000;
  require(end_ - oldest_ < kLongestEpisode,
          "an episode has gone on for a million steps: set the learner's horizon");
  if (end_ == steps_.size()) {
    // Spent steps are reused once they are the greater part, which keeps their buffers.
    if (2 * oldest_ > end_) {
      std::rotate(steps_.begin(), steps_.begin() + static_cast<ptrdiff_t>(oldest_), steps_.end());
      end_ -= std::exchange(oldest_, 0);
    } else {
      steps_.emplace_back();
    }
  }
  Step& step = steps_[end_++];
  std::swap(step.features, now_->features);
  step.output = output_of(choice_.action);
  step.weight = own_weight();
  step.reward = reward;
  step.next = next_choice_;
  // Monte Carlo leans on no estimate, except where an episode is cut short.
  if (method_.backup != Backup::steps && !cut) step.next.bootstrap = step.next.taken = 0;

  if (cut) {
    learn_oldest(end_ - oldest_);
  } else if (method_.backup == Backup::steps && end_ - oldest_ == method_.steps) {
    learn_oldest(1);
  }
}

void EpisodeLearner::learn_oldest(size_t count) {
  returns_.resize(end_ - oldest_);
  // An average of whole returns is weighted importance sampling: the later ratios weigh the
  // sample, where otherwise they scale the rewards that follow them.
  const bool weighted = method_.backup != Backup::steps && function_.model->rule() == Rule::average;
  float later = 0;
  float later_ratios = 1;
  for (size_t index = end_; index-- > oldest_;) {
    auto [action, bootstrap, taken, weight] = steps_[index].next;
    if (weighted && index + 1 < end_) {
      later_ratios *= std::exchange(weight, 1);
      steps_[index].weight *= later_ratios;
    }
    later = steps_[index].reward +
            method_.discount * continued(bootstrap, taken, later, index + 1 == end_ ? 0 : weight);
    returns_[index - oldest_] = later;
  }
  if (method_.backup == Backup::first_visit) visited_ = {};
  for (const float target : std::span(returns_).first(count)) {
    const Step& step = steps_[oldest_++];
    if (method_.backup == Backup::first_visit) {
      uint64_t identity = step.output;
      for (const Feature feature : step.features.item(0))
        identity = mix(mix(identity + 1) + std::bit_cast<uint64_t>(feature));
      if (!visited_.insert(identity).second) continue;
    }
    learn(step.features, step.output, target, step.weight);
  }
}

}  // namespace tdplay
