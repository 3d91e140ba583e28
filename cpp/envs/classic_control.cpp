// Three classic tasks, with the constants, time limits and precision of Gymnasium's versions.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "envs/env.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

using std::numbers::pi;

constexpr Dimension around_zero(double limit) { return {-limit, limit, false}; }

template <size_t Size>
class Physics : public BuiltInEnv {
 protected:
  using State = std::array<double, Size>;
  using BuiltInEnv::BuiltInEnv;

  void scatter(Rng& rng, double limit) {
    for (double& value : state_) value = limit * (2 * rng.uniform_double() - 1);
  }

  State state_{};

 private:
  void set_state(std::span<const double> state) override {
    require(state.size() == Size &&
                std::ranges::all_of(state, [](double value) { return std::abs(value) < 1e3; }),
            "the state has the wrong length, or is not made of moderate numbers");
    std::ranges::copy(state, state_.begin());
  }

  void observe(TimeStep& time_step) const override {
    std::ranges::copy(state_, time_step.observation.begin());
  }
};

// Barto, Sutton and Anderson (1983), by Euler steps.
class CartPole final : public Physics<4> {
 public:
  CartPole()
      : Physics({{around_zero(2 * kTrack), around_zero(HUGE_VAL), around_zero(2 * kFallen),
                  around_zero(HUGE_VAL)},
                 2},
                500) {}

 private:
  static constexpr double kTrack = 2.4, kFallen = 12 * pi / 180;

  void draw_start(Rng& rng) override { scatter(rng, 0.05); }

  void advance(uint32_t action, Rng& /*rng*/, TimeStep& time_step) override {
    constexpr double kGravity = 9.8, kPoleMass = 0.1, kMass = 1.1, kHalfLength = 0.5, kTick = 0.02;
    auto& [place, speed, angle, spin] = state_;
    const double sine = std::sin(angle);
    const double cosine = std::cos(angle);
    const double push =
        ((action == 1 ? 10 : -10) + kPoleMass * kHalfLength * spin * spin * sine) / kMass;
    const double spin_rate = (kGravity * sine - cosine * push) /
                             (kHalfLength * (4.0 / 3 - kPoleMass * cosine * cosine / kMass));
    place += kTick * speed;
    speed += kTick * (push - kPoleMass * kHalfLength * spin_rate * cosine / kMass);
    angle += kTick * spin;
    spin += kTick * spin_rate;
    time_step.reward = 1;
    time_step.terminated = std::abs(place) > kTrack || std::abs(angle) > kFallen;
  }
};

// Moore (1990).
class MountainCar final : public Physics<2> {
 public:
  MountainCar() : Physics({{{kLeft, kRight, false}, around_zero(kFastest)}, 3}, 200) {}

 private:
  static constexpr double kLeft = -1.2, kRight = 0.6, kGoal = 0.5, kFastest = 0.07;

  void draw_start(Rng& rng) override { state_ = {-0.6 + 0.2 * rng.uniform_double(), 0}; }

  void advance(uint32_t action, Rng& /*rng*/, TimeStep& time_step) override {
    auto& [place, speed] = state_;
    speed = std::clamp(speed + ((action - 1.0) * 0.001 - 0.0025 * std::cos(3 * place)), -kFastest,
                       kFastest);
    place = std::clamp(place + speed, kLeft, kRight);
    if (place == kLeft && speed < 0) speed = 0;
    time_step.reward = -1;
    time_step.terminated = place >= kGoal && speed >= 0;
  }
};

// Sutton (1996), by one Runge-Kutta step. Each link has unit mass, length and moment of inertia.
class Acrobot final : public Physics<4> {
 public:
  Acrobot()
      : Physics({{around_zero(1), around_zero(1), around_zero(1), around_zero(1),
                  around_zero(4 * pi), around_zero(9 * pi)},
                 3},
                500) {}

 private:
  void draw_start(Rng& rng) override { scatter(rng, 0.1); }

  static State rates(const State& state, double torque) {
    constexpr double kGravity = 9.8;
    const auto [upper, lower, upper_spin, lower_spin] = state;
    const double sine = std::sin(lower);
    const double cosine = std::cos(lower);
    const double inertia = 3.5 + cosine;
    const double coupling = 1.25 + 0.5 * cosine;
    const double lower_pull = 0.5 * kGravity * std::sin(upper + lower);
    const double upper_pull = -sine * lower_spin * (0.5 * lower_spin + upper_spin) +
                              1.5 * kGravity * std::sin(upper) + lower_pull;
    const double lower_rate = (torque + coupling / inertia * upper_pull -
                               0.5 * upper_spin * upper_spin * sine - lower_pull) /
                              (1.25 - coupling * coupling / inertia);
    return {upper_spin, lower_spin, -(coupling * lower_rate + upper_pull) / inertia, lower_rate};
  }

  void advance(uint32_t action, Rng& /*rng*/, TimeStep& time_step) override {
    constexpr double kTick = 0.2;
    const State start = state_;
    State probe = start;
    for (const auto [weight, reach] : {std::array{1.0, 0.5}, {2.0, 0.5}, {2.0, 1.0}, {1.0, 0.0}}) {
      const State rate = rates(probe, action - 1.0);
      for (size_t i = 0; i < 4; ++i) {
        state_[i] += kTick / 6 * weight * rate[i];
        probe[i] = start[i] + kTick * reach * rate[i];
      }
    }
    auto& [upper, lower, upper_spin, lower_spin] = state_;
    for (double* angle : {&upper, &lower}) *angle -= 2 * pi * std::round(*angle / (2 * pi));
    upper_spin = std::clamp(upper_spin, -4 * pi, 4 * pi);
    lower_spin = std::clamp(lower_spin, -9 * pi, 9 * pi);
    time_step.terminated = -std::cos(upper) - std::cos(upper + lower) > 1;
    time_step.reward = time_step.terminated ? 0 : -1;
  }

  void observe(TimeStep& time_step) const override {
    const auto [upper, lower, upper_spin, lower_spin] = state_;
    std::ranges::copy(std::array{std::cos(upper), std::sin(upper), std::cos(lower), std::sin(lower),
                                 upper_spin, lower_spin},
                      time_step.observation.begin());
  }
};

}  // namespace

std::unique_ptr<BuiltInEnv> make_cart_pole() { return std::make_unique<CartPole>(); }
std::unique_ptr<BuiltInEnv> make_mountain_car() { return std::make_unique<MountainCar>(); }
std::unique_ptr<BuiltInEnv> make_acrobot() { return std::make_unique<Acrobot>(); }

}  // namespace tdplay
