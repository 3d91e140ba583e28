// Threads that work in phases, and the way a long call is interrupted.
#pragma once

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <functional>

#include "support/memory.hpp"

namespace tdplay {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// A time limit for a search, which also answers Ctrl-C.
class Deadline {
 public:
  explicit Deadline(double seconds = HUGE_VAL) : seconds_(seconds) {}

  // It also passes once the flag is set.
  void stop_on(const std::atomic<bool>& flag) { stop_ = &flag; }

  bool has_passed();
  // The last answer of `has_passed`.
  bool had_passed() const { return passed_; }

 private:
  Stopwatch stopwatch_;
  double seconds_;
  const std::atomic<bool>* stop_ = nullptr;
  bool passed_ = false;
};

// Runs work(0) on this thread and work(1) .. work(size - 1) on others. The first exception stops
// the others at their next barrier or poll, and is rethrown here. A member may run a team of its
// own.
void run_team(size_t size, const std::function<void(size_t)>& work);

// For members of one team. It spins, since a phase lasts less than a thread takes to wake.
class Barrier {
 public:
  explicit Barrier(size_t size) : size_(size) {}
  void wait();

 private:
  size_t size_;
  alignas(kCacheLine) std::atomic<size_t> arrived_ = 0;
  alignas(kCacheLine) std::atomic<size_t> phase_ = 0;
};

// The host's check for Ctrl-C, which throws to stop the call.
void set_interrupt_check(void (*check)());

// Makes this thread's next check wait, so that work which is nearly done can finish.
void postpone_interrupts(double seconds);

// Call at least every few milliseconds in work of unbounded length. Costs one clock reading.
void poll_interrupt();

}  // namespace tdplay
