#include "learning/game_learner.hpp"

#include <cmath>

#include "support/errors.hpp"

namespace tdplay {

GameLearner::GameLearner(const ValueFunction& function, const Method& method)
    : evaluator(function),
      samples(function.observation_size, function.head.width()),
      function_(function),
      head_(function.head),
      method_(method),
      is_scoring_(function.game->is_scoring()) {}

void GameLearner::set_clock(const Clock& clock) {
  lambda_ = method_.lambda.at(clock);
  step_size_ = method_.step_size.at(clock);
}

void GameLearner::begin_game() {
  steps_.clear();
  paid_.clear();
  unrecorded_ = {};
  observations_.clear();
  last_step_ = {-1, -1};
  if (!method_.online || lambda_ == 0) return;
  for (const int chain : {0, 1}) evaluator.workspace->decay_trace(chain, 0);
}

void GameLearner::record(const Decision& decision) {
  const int earlier =
      std::exchange(last_step_[chain_of(decision.decider)], static_cast<int>(steps_.size()));
  observations_.extend(function_.observation_size);
  steps_.push_back({.decision = decision, .earlier = earlier});
  if (is_scoring_) add_payments(steps_.back().decision);
  if (method_.online && earlier >= 0) learn_online(steps_.back());
}

void GameLearner::note_reward(int side, float points) {
  add_score(unrecorded_, function_.game->players, side, points);
}

[[gnu::noinline]] void GameLearner::turn_at_random(uint8_t* observation, Rng& rng) {
  const auto& symmetries = function_.game->views[function_.view].symmetries;
  const std::vector<int>& images = symmetries[rng.below(symmetries.size())];
  const uint8_t* cells = unturned_.reset(images.size());
  std::copy_n(observation, images.size(), unturned_.data());
  for (const int image : images) observation[image] = *cells++;
}

[[gnu::noinline]] void GameLearner::add_payments(Decision& decision) {
  const Estimate others = head_.of_scores(std::exchange(unrecorded_, {}), decision.decider);
  decision.chosen += others;
  decision.expected += others;
  paid_.push_back(others + head_.exactly(decision.reward));
}

void GameLearner::add_sample(size_t step, const Estimate& target) {
  const int decider = steps_[step].decision.decider;
  samples.add(observation(step), head_.seen_by(mover_after(step), decider, target).data());
}

void GameLearner::end_game(const Scores& scores) {
  for (const int last : last_step_) {
    if (last < 0) continue;
    const Decision& decision = steps_[last].decision;
    const int side = decision.decider;
    const bool is_draw = !is_scoring_ && scores[side] == 0;
    const Estimate result = is_draw ? head_.exactly(function_.draw) : head_.of_scores(scores, side);
    if (!decision.learnable && (is_scoring_ || (decision.chosen == result).all())) continue;
    // The game was ended by a move outside this chain, which the chain sees as one last step.
    next_observation();
    record({.chosen = result,
            .expected = result,
            .decider = side,
            .explored = false,
            .learnable = false});
  }
  cut_game();
}

void GameLearner::cut_game() {
  if (method_.online) return;
  Estimate* returns = returns_.reset(steps_.size());
  for (const int last : last_step_) {
    if (last >= 0) returns[last] = steps_[last].decision.chosen;
  }
  for (size_t index = steps_.size(); index-- > 0;) {
    const auto& [next, earlier] = steps_[index];
    if (earlier < 0) continue;
    const Decision& decision = steps_[earlier].decision;
    if (is_skipped(next)) {
      returns[earlier] = decision.chosen;
      continue;
    }
    const Estimate later = head_.seen_by(decision.decider, next.decider, returns[index]);
    const Estimate taken = decision.averaged
                               ? averaged(earlier)
                               : head_.seen_by(decision.decider, next.decider, next.chosen);
    Estimate ahead =
        head_.discounted(continued(target(earlier, next), taken, later, is_cut(next) ? 0 : lambda_),
                         function_.discount);
    // Surprises that add up can pass the highest score, which no weights could reach.
    if (method_.exploration == Exploration::correct) ahead = head_.bounded(ahead);
    returns[earlier] = paid(earlier) + ahead;
    if (decision.learnable) add_sample(earlier, ahead);
  }
}

// e = γλe + ∇V and w += αδe, where δ and ∇V are taken from side 0's view, so that one trace serves
// both sides.
[[gnu::flatten]] void GameLearner::learn_online(const Step& step) {
  const Decision& next = step.decision;
  const Decision& decision = steps_[step.earlier].decision;
  const int chain = chain_of(decision.decider);
  const auto sign = [](int side) { return side == 0 ? 1.0F : -1.0F; };
  Workspace& workspace = *evaluator.workspace;

  if (head_.width() > 1) {  // there is no trace of several outputs, so λ is 0
    if (!is_skipped(next) && decision.learnable)
      add_sample(step.earlier, head_.discounted(target(step.earlier, next), function_.discount));
    return fit_own_samples();
  }
  if (!is_skipped(next)) {
    float raw = 0;
    float scale = 0;
    float value = sign(decision.decider) * afterstate(step.earlier)[0];
    if (decision.learnable) {
      evaluator.features.clear_without_base();
      evaluator.encoder->admit(observation(step.earlier), evaluator.features);
      raw = *evaluator.forward();
      const float for_mover = head_.scalar(raw);
      scale = sign(mover_after(step.earlier)) * head_.slope(for_mover);
      value = sign(mover_after(step.earlier)) * for_mover;
      if (lambda_ > 0)
        workspace.add_to_trace(chain, evaluator.features, 0, scale, /*replacing=*/false);
    }
    const float error =
        function_.discount * sign(decision.decider) * target(step.earlier, next)[0] - value;
    errors.note(raw, error);
    if (lambda_ > 0) {
      workspace.follow_trace(chain, error, step_size_);
    } else if (decision.learnable) {
      workspace.update_output(evaluator.features, 0, scale * error, step_size_);
    }
  }
  if (lambda_ > 0) workspace.decay_trace(chain, is_cut(next) ? 0 : function_.discount * lambda_);
}

void GameLearner::fit(Records records, const Crew& crew) {
  encode(records, evaluator.features);
  fit_encoded(records, crew);
}

void GameLearner::encode(Records records, FeatureBatch& features) const {
  features.clear_without_base();
  for (const uint8_t* record : records) evaluator.encoder->admit(record, features);
}

void GameLearner::fit_encoded(Records records, const Crew& crew) {
  const float* raw = evaluator.forward();
  const size_t width = head_.width();
  float* output_errors = output_errors_.reset(records.size() * width);
  for (const uint8_t* record : records) {
    Estimate target;
    samples.read_targets(record, target.data());
    errors.note(*raw, head_.errors(raw, target.data(), output_errors));
    raw += width;
    output_errors += width;
  }
  evaluator.workspace->update(evaluator.features, output_errors_.data(), step_size_, crew);
}

// Each is encoded one step early, so that its weights can be on their way from memory. A table
// cannot do that: to admit one position may evict another.
void GameLearner::fit_each(Records records) {
  Workspace* const alone = evaluator.workspace.get();
  const Crew crew{.members = {&alone, 1}};
  const bool looks_ahead = !evaluator.encoder->grows();
  for (size_t index = 0; index < records.size(); ++index) {
    if (looks_ahead && index > 0) {
      std::swap(evaluator.features, next_features_);
    } else {
      encode(records.subspan(index, 1), evaluator.features);
    }
    if (looks_ahead && index + 1 < records.size()) {
      encode(records.subspan(index + 1, 1), next_features_);
      alone->expect(&next_features_);
    }
    fit_encoded(records.subspan(index, 1), crew);
  }
}

[[gnu::noinline]] void GameLearner::fit_own_samples() {
  const uint8_t** records = own_records_.reset(samples.size());
  for (size_t index = 0; index < samples.size(); ++index) records[index] = samples.record(index);
  fit_each({records, samples.size()});
  samples.clear();
}

}  // namespace tdplay
