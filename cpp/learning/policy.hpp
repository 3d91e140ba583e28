// Chooses among the ranks of the legal moves, so an illegal move is never a candidate.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>

#include "learning/schedule.hpp"
#include "support/memory.hpp"
#include "support/random.hpp"

namespace tdplay {

using Ranks = std::span<const float>;

inline size_t first_best(Ranks ranks) {
  size_t best = 0;
  float highest = ranks[0];
  for (size_t index = 1; index < ranks.size(); ++index) {
    best = ranks[index] > highest ? index : best;
    highest = std::max(highest, ranks[index]);
  }
  return best;
}

// One of the moves that rank as `best` does, each as likely as the others.
inline size_t fair_best(Ranks ranks, size_t best, Rng& rng) {
  size_t ties = 0;
  for (const float rank : ranks) ties += rank == ranks[best] ? 1 : 0;
  if (ties <= 1) return best;
  const float highest = ranks[best];
  for (uint32_t skip = rng.below(ties); skip > 0; skip -= ranks[best] == highest ? 1 : 0) ++best;
  return best;
}

// An index with a chance in proportion to its weight, or `otherwise` if none has any.
inline size_t draw(std::span<const float> weights, float total, size_t otherwise, Rng& rng) {
  float left = total * rng.uniform();
  for (size_t index = 0; index < weights.size() && left >= 0; ++index) {
    if (weights[index] > 0) otherwise = index;
    left -= weights[index];
  }
  return otherwise;
}

enum class Choice : uint8_t {
  epsilon_greedy,
  epsilon_others,  // explores only among the moves other than the greedy one
  softmax,
  custom
};

struct Policy {
  Choice choice = Choice::epsilon_greedy;
  Schedule rate;              // epsilon, or the temperature
  float uniform_share = 0;    // of the softmax's choices
  float greedy_side = 0;      // the share of games in which one side does not explore
  uint32_t random_start = 0;  // the most random moves before a game's first decision
  std::function<void(Ranks, float* probabilities)> custom;

  // Writes weights in proportion to the moves' probabilities, and returns their sum.
  float weigh(Ranks ranks, size_t best, float rate_now, float* weights) const {
    const size_t moves = ranks.size();
    if (choice == Choice::custom) {
      custom(ranks, weights);
    } else if (choice == Choice::softmax && rate_now > 0) {
      float total = 0;
      for (size_t index = 0; index < moves; ++index) {
        const float exponent = (ranks[index] - ranks[best]) / rate_now;
        total += weights[index] = exponent < kNegligible ? 0 : std::exp(exponent);
      }
      const float floor = uniform_share * total / static_cast<float>(moves);
      for (size_t index = 0; index < moves; ++index)
        weights[index] = (1 - uniform_share) * weights[index] + floor;
    } else {
      float epsilon = choice == Choice::softmax ? uniform_share : rate_now;
      // Spread over all the moves, this gives each of the others its share, and the best 1 - ε.
      if (choice == Choice::epsilon_others && moves > 1)
        epsilon *= static_cast<float>(moves) / static_cast<float>(moves - 1);
      const auto ties = static_cast<float>(std::ranges::count(ranks, ranks[best]));
      for (size_t index = 0; index < moves; ++index) {
        weights[index] = epsilon / static_cast<float>(moves) +
                         (ranks[index] == ranks[best] ? (1 - epsilon) / ties : 0);
      }
    }
    float total = 0;
    for (size_t index = 0; index < moves; ++index) total += weights[index];
    return total;
  }

  // `alone` promises that no move ties with the best.
  size_t choose(Ranks ranks, size_t best, float rate_now, Rng& rng, Scratch<float>& scratch,
                bool alone = false) const {
    if (choice == Choice::epsilon_greedy) {
      if (rng.uniform() < rate_now) return rng.below(ranks.size());
      return alone ? best : fair_best(ranks, best, rng);
    }
    float* weights = scratch.reset(ranks.size());
    const float total = weigh(ranks, best, rate_now, weights);
    return draw({weights, ranks.size()}, total, best, rng);
  }

 private:
  static constexpr float kNegligible = -30;
};

}  // namespace tdplay
