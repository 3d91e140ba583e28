// The update rules, each written once for a single weight and for a block of them. Gradients point
// uphill: they are an error times a derivative. A weight's slots change only when its row is
// active.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace tdplay {

enum class Rule : uint8_t { sgd, momentum, adagrad, adam, coherence, average };

// The numbers that a rule keeps for each weight.
constexpr int slots_of(Rule rule) {
  if (rule == Rule::sgd) return 0;
  return rule == Rule::adam || rule == Rule::coherence ? 2 : 1;
}

inline float root(float square) { return std::sqrt(square); }

// Eigen's own starts from an estimate that differs between makes of processor. The baseline build
// is the reference for seeded results, so it takes the exact one.
template <int Size>
Eigen::Array<float, Size, 1> root(const Eigen::Array<float, Size, 1>& squares) {
#ifdef __AVX2__
  return squares.sqrt();
#else
  return squares.unaryExpr([](float square) { return root(square); });
#endif
}

struct Optimizer {
  Rule rule = Rule::sgd;
  float decay = 0.9F;           // of the mean gradient: momentum and Adam
  float square_decay = 0.999F;  // of the mean square: Adam
  float epsilon = 1e-8F;        // Adagrad and Adam
  float sharpness = 0;          // temporal coherence: linear at 0, else exponential
  float shrinkage = 0;          // Adam
  float kept = 1;               // the share of a weight that this update does not shrink away
  float importance = 1;         // how many samples this update counts as, in an average

  // The same optimiser and step for update number `count`, with Adam's shrinking and bias
  // correction folded in.
  void prepare(float& step, uint64_t count) {
    const auto updates = static_cast<double>(count);
    kept = static_cast<float>(std::max(0.0, 1 - step * shrinkage / std::sqrt(updates)));
    const double scale = std::sqrt(1 - std::pow(square_decay, updates));
    step *= static_cast<float>(scale / (1 - std::pow(decay, updates)));
    epsilon *= static_cast<float>(scale);
  }

  template <Rule R, class T>
  T updated(const T& weight, float step, const T& gradient, T& first, T& second) const {
    if constexpr (R == Rule::adam) return kept * weight + change<R>(step, gradient, first, second);
    return weight + change<R>(step, gradient, first, second);
  }

  template <Rule R, class T>
  T change(float step, const T& gradient, T& first, T& second) const {
    using std::abs, std::exp;
    if constexpr (R == Rule::sgd) {
      return step * gradient;
    } else if constexpr (R == Rule::momentum) {
      first = decay * first + gradient;
      return step * first;
    } else if constexpr (R == Rule::average) {
      first += importance;
      return step * gradient / first;
    } else if constexpr (R == Rule::adagrad) {
      first += gradient * gradient;
      return step * gradient / (root(first) + epsilon);
    } else if constexpr (R == Rule::adam) {
      first = decay * first + (1 - decay) * gradient;
      second = square_decay * second + (1 - square_decay) * gradient * gradient;
      return step * first / (root(second) + epsilon);
    } else {
      // Beal and Smith (1999): the share of past changes that did not cancel, 1 before the first.
      constexpr float kTiny = 1e-30F;
      T rate = (abs(first) + kTiny) / (second + kTiny);
      if (sharpness > 0) rate = exp(sharpness * (rate - 1.0F));
      first += gradient;
      second += abs(gradient);
      return step * rate * gradient;
    }
  }
};

// Calls `loop` with the rule as a compile-time constant.
template <class Loop>
void with_rule(Rule rule, Loop loop) {
  switch (rule) {
    case Rule::sgd: return loop(std::integral_constant<Rule, Rule::sgd>());
    case Rule::momentum: return loop(std::integral_constant<Rule, Rule::momentum>());
    case Rule::adagrad: return loop(std::integral_constant<Rule, Rule::adagrad>());
    case Rule::average: return loop(std::integral_constant<Rule, Rule::average>());
    case Rule::adam: return loop(std::integral_constant<Rule, Rule::adam>());
    case Rule::coherence: return loop(std::integral_constant<Rule, Rule::coherence>());
  }
}

}  // namespace tdplay
