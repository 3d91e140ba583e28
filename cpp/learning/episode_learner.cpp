#include "learning/episode_learner.hpp"

#include "learning/returns.hpp"

namespace tdplay {

EpisodeLearner::EpisodeLearner(const TaskFunction& function, const ControlMethod& method,
                               TrainingState& training, TransitionLearner* memory, Model* twin)
    : function_(function),
      method_(method),
      training_(training),
      memory_(memory),
      workspace_((method.replay.is_parallel ? *twin : *function.model).workspace()),
      twin_space_(twin != nullptr && memory == nullptr ? twin->workspace() : nullptr),
      width_(function.width()),
      needs_chances_(method.behaviour.given || method.target ||
                     method.bootstrap == Bootstrap::expected) {}

uint32_t EpisodeLearner::begin(const TimeStep& time_step, const Clock& clock, Rng& rng) {
  oldest_ = end_ = since_cut_ = learning_ = 0;
  repeats_left_ = 0;
  open_.clear();
  workspace_->decay_trace(0, 0);
  see(time_step);
  choose(clock, rng);
  std::swap(now_, next_);
  choice_ = next_choice_;
  old_value_ = choice_.taken;
  return choice_.action;
}

uint32_t EpisodeLearner::advance(const TimeStep& time_step, const Clock& clock, Rng& rng) {
  see(time_step);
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
    case Backup::residual:
    case Backup::gtd2:
    case Backup::tdc:
      learn_by_gradient(target, time_step.terminated, method_.second_step_size.at(clock));
      break;
    case Backup::differential:
      learn_by_average_reward(target, method_.second_step_size.at(clock));
      break;
    case Backup::replay:
    case Backup::dyna:
    case Backup::sweeping: hand_over(reward, time_step.terminated, cut); break;
  }
  // A parallel learner picks the times, since it reads the encoder too.
  if (!method_.replay.is_parallel && training_.steps % 64 == 0) function_.encoder->adapt();
  if (cut) since_cut_ = 0;
  std::swap(now_, next_);
  choice_ = next_choice_;
  return choice_.action;
}

void EpisodeLearner::see(const TimeStep& time_step) {
  next_->see(function_, time_step);
  function_.encoder->note(next_->encoded(function_));
}

// εz-greedy (Dabney, Ostrovski and Barreto, 2021): an exploratory action is taken n times or more
// with chance 1 / n, while it stays legal.
size_t EpisodeLearner::explore_at_length(float epsilon, Rng& rng) {
  const std::vector<uint32_t>& legal = next_->legal;
  const auto last = static_cast<size_t>(std::ranges::find(legal, choice_.action) - legal.begin());
  if (repeats_left_ > 0 && last < legal.size()) {
    --repeats_left_;
    return last;
  }
  repeats_left_ = 0;
  if (rng.uniform() >= epsilon) return fair_best(next_->ranks, next_->best, rng);
  const float times = std::min(1 / (1 - rng.uniform()), static_cast<float>(method_.longest_repeat));
  repeats_left_ = static_cast<uint32_t>(times) - 1;
  return rng.below(legal.size());
}

void EpisodeLearner::choose(const Clock& clock, Rng& rng) {
  EncodedObservation& next = *next_;
  next.evaluate(function_, *workspace_, width_);
  const float rate = method_.behaviour.of_values.rate.at(clock);
  size_t index = 0;
  if (needs_chances_) {
    next.weigh(method_.behaviour, rate, function_.spaces.actions, behaviour_);
    index = draw(behaviour_, 1, next.best, rng);
  } else if (method_.longest_repeat > 1) {
    index = explore_at_length(memory_ != nullptr && memory_->is_waiting() ? 1 : rate, rng);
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

// δ = r - R + Q(s', a') - Q(s, a);  R += β δ;  w += α δ ∇Q(s, a)
void EpisodeLearner::learn_by_average_reward(float target, float second_step) {
  const size_t output = output_of(choice_.action);
  const double relative = target - training_.average_reward;
  training_.average_reward += second_step * (relative - value_now(now_->features, output));
  learn(now_->features, output, static_cast<float>(relative), 1);
}

void EpisodeLearner::hand_over(float reward, bool terminated, bool cut) {
  const Observation before = now_->encoded(function_);
  memory_->visit(before, now_->legal);
  for (OpenTransition& open : open_)
    open.reward += (open.extra_discount *= method_.discount) * reward;
  open_.push_back({{before.begin(), before.end()}, choice_.action, reward, 1});
  const auto legal = std::span(next_->legal).first(terminated ? 0 : next_->legal.size());
  for (; open_.size() >= (cut ? 1 : method_.steps); open_.pop_front()) {
    const OpenTransition& open = open_.front();
    memory_->keep({open.before, open.action, open.reward, next_->encoded(function_), legal,
                   open.extra_discount});
  }
  memory_->step(step_size_);
}

// With ρ the importance ratio, and h = v · x(s) an estimate of δ that learns by v += β ρ (δ - h)
// x(s):
//
//   residual (Baird, 1995)      w += α ρ (δ ∇V(s) - γ δ ∇bootstrap)
//   GTD2 (Sutton et al., 2009)  w += α ρ (h ∇V(s) - γ h ∇bootstrap)
//   TDC                         w += α ρ (δ ∇V(s) - γ h ∇bootstrap)
void EpisodeLearner::learn_by_gradient(float target, bool terminated, float second_step) {
  both_.clear_without_base();
  for (const EncodedObservation* encoded : {now_.get(), next_.get()}) {
    both_.features.append(encoded->features.item(0));
    both_.close();
  }
  const size_t output = output_of(choice_.action);
  const float value = value_now(both_, output);
  training_.errors.note(value, target - value);
  const float error = own_weight() * (target - value);
  float estimate = error;
  if (twin_space_) {
    estimate = own_weight() * twin_space_->forward(now_->features)[output];
    twin_space_->update_output(now_->features, output, error - estimate, second_step);
  }
  errors_.assign(2 * width_, 0);
  errors_[output] = method_.backup == Backup::gtd2 ? estimate : error;

  float* later = &errors_[width_];
  const float push = terminated ? 0 : -method_.discount * estimate;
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
  const bool by_product = method_.importance != Importance::per_decision;
  float later = 0;
  float later_ratios = 1;
  for (size_t index = end_; index-- > oldest_;) {
    auto [action, bootstrap, taken, weight] = steps_[index].next;
    if (by_product && index + 1 < end_) {
      later_ratios *= std::exchange(weight, 1);
      steps_[index].weight *= later_ratios;
    }
    later = steps_[index].reward +
            method_.discount * continued(bootstrap, taken, later, index + 1 == end_ ? 0 : weight);
    returns_[index - oldest_] = later;
    if (method_.importance == Importance::ordinary)
      returns_[index - oldest_] *= std::exchange(steps_[index].weight, 1);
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
