#include "support/team.hpp"

#include <exception>
#include <thread>
#include <vector>

namespace tdplay {
namespace {

struct TeammateFailed : std::exception {};

struct Membership {
  const std::atomic<bool>* failed = nullptr;
  bool is_helper = false;
  const Membership* outer = nullptr;  // of the thread that started this team
};

thread_local Membership membership;
thread_local Stopwatch since_check;
thread_local double seconds_to_check = 0;
void (*interrupt_check)() = nullptr;

void stop_if_team_failed() {
  for (const Membership* level = &membership; level->failed != nullptr; level = level->outer) {
    if (*level->failed) throw TeammateFailed();
  }
}

}  // namespace

void run_team(size_t size, const std::function<void(size_t)>& work) {
  std::atomic<bool> failed = false;
  std::exception_ptr first_error;
  const auto fail = [&] {
    if (!failed.exchange(true)) first_error = std::current_exception();
  };
  const Membership outer = membership;
  const auto run_member = [&](size_t member) {
    membership = {.failed = &failed, .is_helper = member > 0 || outer.is_helper, .outer = &outer};
    try {
      work(member);
    } catch (...) {
      fail();
    }
    membership = outer;
  };

  std::vector<std::thread> helpers;
  try {
    for (size_t member = 1; member < size; ++member) helpers.emplace_back(run_member, member);
    run_member(0);
  } catch (...) {
    fail();
  }
  for (std::thread& helper : helpers) helper.join();
  if (first_error) std::rethrow_exception(first_error);
}

void Barrier::wait() {
  if (size_ == 1) return;
  const size_t phase = phase_.load(std::memory_order_relaxed);
  if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == size_) {
    arrived_.store(0, std::memory_order_relaxed);
    phase_.store(phase + 1, std::memory_order_release);
    return;
  }
  constexpr size_t kSpinsBeforeYield = 4000;
  for (size_t spins = 0; phase_.load(std::memory_order_acquire) == phase; ++spins) {
    if (spins < kSpinsBeforeYield) continue;
    stop_if_team_failed();
    std::this_thread::yield();
  }
}

bool Deadline::has_passed() {
  thread_local unsigned calls = 0;
  if (++calls % 16 == 0) poll_interrupt();
  passed_ = (stop_ != nullptr && stop_->load(std::memory_order_relaxed)) ||
            (seconds_ != HUGE_VAL && stopwatch_.seconds() >= seconds_);
  return passed_;
}

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

void postpone_interrupts(double seconds) {
  since_check = {};
  seconds_to_check = seconds;
}

void poll_interrupt() {
  constexpr double kSecondsBetweenChecks = 0.02;
  stop_if_team_failed();
  if (membership.is_helper || interrupt_check == nullptr) return;
  if (since_check.seconds() < seconds_to_check) return;
  postpone_interrupts(kSecondsBetweenChecks);
  interrupt_check();
}

}  // namespace tdplay
