// Lets a repeated Ctrl-C end the process while a user's native code will not return. Python acts on
// a signal only between its own instructions, and would wait for ever.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <list>
#include <mutex>
#include <thread>

#include "bindings/bindings.hpp"

namespace tdplay {

class Watchdog {
  struct alignas(kCacheLine) Post {
    std::atomic<uint64_t> crossings = 0;  // odd during a call
    std::atomic<bool> taken = true;
    uint64_t last_seen = 0;
    int ticks_stuck = 0;
  };

 public:
  // One thread's calls.
  class Watch {
   public:
    Watch() : post_(instance().free_post()) {}
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { post_.taken = false; }

    template <class Call>
    auto operator()(const Call& call) {
      const Crossing crossing(post_);
      return call();
    }

   private:
    Post& post_;
  };

 private:
  static constexpr std::chrono::milliseconds kTick{50};
  static constexpr int kTicksToGiveUp = 20;
  static constexpr std::array kSignals{SIGINT, SIGTERM};

  struct Crossing {
    explicit Crossing(Post& post) : post(post) { count(); }
    Crossing(const Crossing&) = delete;
    Crossing& operator=(const Crossing&) = delete;
    ~Crossing() { count(); }
    // Only one thread writes, so this needs no locked instruction.
    void count() const {
      post.crossings.store(post.crossings.load(std::memory_order_relaxed) + 1,
                           std::memory_order_relaxed);
    }
    Post& post;
  };

  // It is never destroyed, because its thread runs until the process ends.
  static Watchdog& instance() {
    static Watchdog* const watchdog = [] {
      auto* made = new Watchdog;
      std::thread([made] { made->patrol(); }).detach();
      return made;
    }();
    return *watchdog;
  }

  Post& free_post() {
    const std::scoped_lock lock(mutex_);
    for (Post& post : posts_) {
      if (!post.taken.exchange(true)) return post;
    }
    return posts_.emplace_back();
  }

  int longest_stuck() {
    const std::scoped_lock lock(mutex_);
    int longest = 0;
    for (Post& post : posts_) {
      const uint64_t now = post.crossings;
      const bool stuck = std::exchange(post.last_seen, now) == now && now % 2 == 1;
      post.ticks_stuck = stuck ? post.ticks_stuck + 1 : 0;
      longest = std::max(longest, post.ticks_stuck);
    }
    return longest;
  }

  // The program may set its own handlers at any time, so they are wrapped only while a call is
  // stuck.
  [[noreturn]] void patrol() {
    for (bool listening = false;;) {
      std::this_thread::sleep_for(kTick);
      const int ticks = longest_stuck();
      if (listening != (ticks > 0)) listen(listening = ticks > 0);
      if (ticks < kTicksToGiveUp || signals_ < 2) continue;
      std::fputs("tdplay: one of the game's compiled rules does not return\n", stderr);
      PyOS_setsig(last_signal_, SIG_DFL);
      std::raise(last_signal_);
    }
  }

  static void listen(bool on) {
    signals_ = 0;
    for (const int number : kSignals) {
      const PyOS_sighandler_t handler = PyOS_getsig(number);
      if (handler == &count_signal) {
        if (!on) PyOS_setsig(number, handlers_[number]);
      } else if (on && handler != SIG_IGN && handler != SIG_DFL) {
        handlers_[number] = handler;
        PyOS_setsig(number, &count_signal);
      }
    }
  }

  static void count_signal(int number) {
    last_signal_ = number;
    ++signals_;
    handlers_[number].load()(number);
  }

  static inline std::array<std::atomic<PyOS_sighandler_t>, NSIG> handlers_;
  static inline std::atomic<int> signals_;
  static inline std::atomic<int> last_signal_;
  std::mutex mutex_;
  std::list<Post> posts_;
};

}  // namespace tdplay
