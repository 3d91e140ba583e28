// The one return. Methods differ in what they bootstrap from and in where they cut the trace.
#pragma once

#include <cstdint>

namespace tdplay {

// What an exploratory move does to the position before it.
enum class Exploration : uint8_t {
  cut,      // it learns from the best move, and from nothing that follows
  skip,     // it learns nothing
  learn,    // it learns from the move that was played, on-policy
  correct,  // it learns from the best move, and from the surprises that follow: Q*(λ)
};

// The undiscounted return from a position: its bootstrap value, corrected by how the later return
// differs from the estimate of the action taken. A weight of λ gives the λ-return, an importance
// ratio gives the off-policy return, 1 gives n-step and Monte Carlo returns, and 0 cuts the trace.
template <class Value>
Value continued(const Value& bootstrap, const Value& taken, const Value& later, float weight) {
  return bootstrap + weight * (later - taken);
}

}  // namespace tdplay
