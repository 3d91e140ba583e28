// The one return. Methods differ in what they bootstrap from and in where they cut the trace.
#pragma once

#include <cstdint>

namespace tdplay {

// What an exploratory move does to the position before it.
enum class Exploration : uint8_t {
  cut,    // it learns from the best move, and from nothing that follows
  skip,   // it learns nothing
  learn,  // it learns from the move that was played, on-policy
};

// The undiscounted λ-return: (1 - λ) bootstrap + λ later, where a cut makes λ zero.
template <class Value>
Value lambda_return(const Value& bootstrap, const Value& later, float lambda, bool cut) {
  const float weight = cut ? 0 : lambda;
  return (1 - weight) * bootstrap + weight * later;
}

}  // namespace tdplay
