#include "learning/bandit_learner.hpp"

namespace tdplay {

[[gnu::flatten]] void run_bandits(const BanditSpec& spec, const BanditMethod& method, uint64_t runs,
                                  uint64_t seed, std::span<BanditTotals> totals) {
  const double share_of_a_step = 1 / static_cast<double>(totals.size());
  for (uint64_t run = 0; run < runs; ++run) {
    // The arms have a stream of their own, so that every method meets the same bandits.
    Rng arms(seed, Stream::openings, run);
    Rng rng(seed, Stream::training, run);
    Bandit bandit(spec, arms);
    BanditLearner learner(spec.arms, method);
    double time = 0;
    for (size_t step = 0; step < totals.size(); ++step, ++time) {
      if (step % 4096 == 0) poll_interrupt();
      const Clock clock{time, time, time * share_of_a_step};
      const size_t arm = learner.select(clock, rng);
      const double regret = bandit.regret(arm);
      const double reward = bandit.pull(arm, arms);
      learner.update(arm, static_cast<float>(reward), clock);
      totals[step].reward += reward;
      totals[step].regret += regret;
      totals[step].best_arm += regret == 0 ? 1 : 0;
    }
  }
}

}  // namespace tdplay
