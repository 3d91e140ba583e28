// What the threads of a search share, and what a timed search keeps for the next move.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "learning/scorer.hpp"
#include "support/shared_table.hpp"

namespace tdplay {

inline constexpr int kDeepest = 100;

struct SearchLimits {
  bool is_timed() const { return seconds != HUGE_VAL; }

  int depth = 1;
  double seconds = HUGE_VAL;
  size_t threads = 1;
};

enum class Bound : uint8_t { lower, upper, exact };

struct SearchResult {
  float rank;
  uint16_t move;
  uint8_t depth;
  Bound bound;
};

class SearchTables {
 public:
  // A search to a fixed depth starts afresh, so that it repeats exactly. Fresh memory is slow to
  // touch, so a short search gets small tables.
  void begin(const SearchLimits& limits, uint64_t edition) {
    constexpr double kPositionsPerSecond = 2e6;
    const double positions = std::min(kPositionsPerSecond * limits.seconds * limits.threads,
                                      32 * std::pow(3, limits.depth));
    const size_t size = std::bit_ceil(static_cast<size_t>(std::clamp(positions, 256.0, 0x1p22)));
    if (!limits.is_timed() || edition != kept_edition_ || size > results.size()) {
      results.reset(size);
      ranks.reset(size);
    }
    kept_edition_ = limits.is_timed() ? std::optional(edition) : std::nullopt;
  }

  // Marks a move as being searched, so that other threads can take the next one first (ABDADA).
  // Returns false if it is marked already. A lost or stale mark only changes the order of work.
  bool claim(uint64_t move) { return mark(move).exchange(move, std::memory_order_relaxed) != move; }
  void release(uint64_t move) { mark(move).store(0, std::memory_order_relaxed); }

  SharedTable<SearchResult> results;  // the transposition table
  RankTable ranks;

 private:
  std::atomic<uint64_t>& mark(uint64_t move) { return marks_[move % marks_.size()]; }

  std::optional<uint64_t> kept_edition_;  // of the weights that the tables were filled by
  std::array<std::atomic<uint64_t>, 1024> marks_{};
};

}  // namespace tdplay
