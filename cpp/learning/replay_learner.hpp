// DQN (Mnih et al., 2015), with its double form (van Hasselt, Guez and Silver, 2016) and
// prioritised replay (Schaul et al., 2016).
//
// In a parallel plan the agent acts by the target network, and new transitions wait for the next
// round. Nothing that acting reads is then written by a round of updates, so the round can run on a
// second thread, and gives the same result there.
#pragma once

#include <atomic>
#include <future>

#include "learning/control_method.hpp"
#include "learning/priorities.hpp"
#include "learning/value_scale.hpp"

namespace tdplay {

class ReplayLearner final : public TransitionLearner {
 public:
  // `is_timed` lets a second thread make more updates while it would otherwise wait.
  ReplayLearner(const TaskFunction& function, const ControlMethod& method, Model& target,
                TrainingState& training, size_t threads, bool is_timed);
  ~ReplayLearner() override { is_abandoned_ = true; }

  void keep(const Transition& transition) override;
  void step(float step_size) override;
  bool is_waiting() const override { return is_waiting_; }
  void settle() override;

 private:
  void remember(uint8_t* record);
  void run_round(float step_size, uint64_t steps, bool on_own_thread);
  void update(float step_size, Rng& rng);
  void draw_batch(Rng& rng);
  void set_priorities();
  void find_targets();
  void ask_for_targets();
  void follow_targets();
  Record record_at(size_t index) const {
    return {function_.layout, training_.replay.record(index)};
  }

  const TaskFunction& function_;
  const ControlMethod& method_;
  const ReplayPlan& plan_;
  Model& target_;
  TrainingState& training_;
  bool has_thread_;
  bool is_timed_;
  bool is_waiting_;  // for the scale of the values
  std::unique_ptr<Workspace> online_space_;
  std::unique_ptr<Workspace> target_space_;
  bool target_is_stale_ = true;
  std::vector<float> new_record_;
  Priorities priorities_;

  std::vector<size_t> drawn_;
  std::vector<float> weights_;  // that undo the bias of priorities
  std::vector<float> targets_;
  std::vector<float> errors_;
  std::vector<float> sizes_;  // of the errors
  std::vector<float> unpacked_;
  FeatureBatch before_;
  FeatureBatch after_;
  TargetTally tally_;  // of this round

  std::atomic<bool> is_awaited_ = false;
  std::atomic<bool> is_abandoned_ = false;
  std::future<void> round_;  // last, so that it ends before anything that it uses
};

}  // namespace tdplay
