// A rate that changes as an agent learns.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tdplay {

// How far an agent has come, counted over its whole life.
struct Clock {
  double games = 0;
  double steps = 0;
  double budget = 0;  // the share spent, from 0 to 1
};

enum class Curve : uint8_t { constant, linear, exponential, inverse_time };
enum class Unit : uint8_t { budget, games, steps };

struct Schedule {
  Curve curve = Curve::constant;
  double start = 0;
  double end = 0;
  Unit unit = Unit::budget;
  double span = 1;
  double power = 1;

  float at(const Clock& clock) const {
    if (curve == Curve::constant) return static_cast<float>(start);
    double time = clock.budget;
    if (unit != Unit::budget) time = unit == Unit::games ? clock.games : clock.steps;
    return static_cast<float>(after(time / span));
  }

 private:
  double after(double spans) const {
    if (curve == Curve::inverse_time) {
      return end + (start - end) / (power == 1 ? 1 + spans : std::pow(1 + spans, power));
    }
    spans = std::min(spans, 1.0);
    if (curve == Curve::linear)
      return start + (end - start) * (power == 1 ? spans : std::pow(spans, power));
    return start * std::pow(end / start, spans);
  }
};

}  // namespace tdplay
