#include "games/backgammon_turns.hpp"

#include <algorithm>

namespace tdplay::backgammon {
namespace {

constexpr uint32_t kHome = 0x7e;

constexpr uint32_t bit(int point) { return 1U << point; }

template <class Visit>
void for_each_point(uint32_t points, Visit visit) {
  for (; points != 0; points &= points - 1) visit(std::countr_zero(points));
}

class Generator {
 public:
  Generator(const Side& own, const Side& other, Scratch<Turn>& turns)
      : own_(own),
        other_(other),
        held_(points_with(own, 1) & ~bit(kOff)),
        open_(kPoints & ~from_across(points_with(other, 2))),
        turns_(turns) {}

  // Steps taken from back to front reach each result exactly once.
  void list_double(int die) { step_double<0>(Turn(), held_, ~0U, die); }

  void list_pair(int high, int low) {
    const uint32_t outside = held_ & ~kHome;
    const bool may_bear_off =
        outside == 0 || (std::has_single_bit(outside) && own_[std::countr_zero(outside)] == 1);
    may_bear_off ? list_pair_by_trial(high, low) : list_pair_directly(high, low);
    // Where only one die can be played, it must be the higher if that can be.
    for (const int die : {high, low}) {
      if (turns_.empty()) add_last_steps(Turn(), movable(held_, die), die);
    }
  }

 private:
  uint32_t movable(uint32_t held, int die) const {
    if ((held & kBarBit) != 0) return kBarBit & open_ << die;
    const uint32_t within_board = held & open_ << die;
    if ((held & ~kHome) != 0) return within_board;
    return within_board | (held & std::min(bit(die), std::bit_floor(held)));
  }

  uint32_t held_after(uint32_t held, int from, int die) const {
    return (own_[from] == 1 ? held ^ bit(from) : held) | (bit(from) >> die & kPoints);
  }

  void add_last_steps(Turn turn, uint32_t froms, int die) {
    Turn* out = turns_.room(kBar);
    for_each_point(froms, [&](int from) { *out++ = turn.then(from, die); });
    turns_.commit(out);
  }

  // Keeps only the turns that use the most dice.
  bool admits(int steps) {
    if (steps > most_steps_) turns_.clear();
    most_steps_ = std::max(most_steps_, steps);
    return steps == most_steps_;
  }

  template <int Steps>
  void step_double(Turn turn, uint32_t held, uint32_t allowed, int die) {
    const uint32_t froms = movable(held, die) & allowed;
    if (froms == 0) {
      if (admits(Steps)) turns_.push_back(turn);
    } else if constexpr (Steps == 3) {
      admits(4);
      add_last_steps(turn, froms, die);
    } else {
      for_each_point(froms, [&](int from) {
        const int to = std::max(kOff, from - die);
        const uint32_t next = held_after(held, from, die);
        --own_[from], ++own_[to];
        step_double<Steps + 1>(turn.then(from, die), next, 2 * bit(from) - 1, die);
        ++own_[from], --own_[to];
      });
    }
  }

  // With no bearing off, a turn moves two checkers or one checker twice, and no search for equal
  // results is needed.
  void list_pair_directly(int high, int low) {
    const uint32_t blots = from_across(points_with(other_, 1)) & open_;
    const uint32_t stacked = points_with(own_, 2);
    const uint32_t by_high = held_ & open_ << high;
    const uint32_t by_low = held_ & open_ << low;
    const int entering = own_[kBar];

    for_each_point(entering > 1 ? by_high & kBarBit : by_high, [&](int from) {
      // A checker that takes the place of another is the same as one checker moving twice.
      uint32_t seconds = by_low & ~(bit(from) >> high | bit(from) << low | (bit(from) & ~stacked));
      if (entering > (from == kBar ? 1 : 0)) seconds &= kBarBit;
      add_last_steps(Turn().then(from, high), seconds, low);
    });
    if (entering > 1) return;

    const uint32_t runners = (entering == 1 ? kBarBit : held_) & open_ << (high + low);
    const uint32_t same_either_way = by_high & ~(blots << high | blots << low);
    for_each_point(runners & by_high, [&](int from) {
      turns_.push_back(Turn().then(from, high).then(from - high, low));
    });
    for_each_point(runners & by_low & ~same_either_way, [&](int from) {
      turns_.push_back(Turn().then(from, low).then(from - low, high));
    });
  }

  void list_pair_by_trial(int high, int low) {
    for (const auto& [first, second] : {std::pair(high, low), std::pair(low, high)}) {
      for_each_point(movable(held_, first), [&](int from) {
        add_last_steps(Turn().then(from, first), movable(held_after(held_, from, first), second),
                       second);
      });
    }
    // Results differ in the checkers moved or in the blots hit.
    const uint32_t blots = from_across(points_with(other_, 1)) & open_;
    std::array<std::pair<uint64_t, uint32_t>, 2 * 7 * 7> results;  // seven points hold checkers
    size_t kept = 0;
    for (const Turn turn : turns_) {
      uint64_t moved = 0;
      uint32_t hit = 0;
      turn.for_each_step([&](int from, int to) {
        // Two bits a point tell apart all the changes that two steps can make.
        moved += (uint64_t{1} << 2 * to) - (uint64_t{1} << 2 * from);
        hit |= blots & bit(to);
      });
      results[kept] = {moved, hit};
      if (std::find(results.begin(), results.begin() + kept, results[kept]) ==
          results.begin() + kept)
        turns_[kept++] = turn;
    }
    turns_.truncate(kept);
  }

  Side own_;
  const Side& other_;
  uint32_t held_;
  uint32_t open_;
  Scratch<Turn>& turns_;
  int most_steps_ = 0;
};

}  // namespace

// Inlined into a playout, it runs out of registers.
[[gnu::noinline]] void list_turns(const Side& own, const Side& other, int high_die, int low_die,
                                  Scratch<Turn>& turns) {
  turns.clear();
  Generator generator(own, other, turns);
  high_die == low_die ? generator.list_double(high_die) : generator.list_pair(high_die, low_die);
  if (turns.empty()) turns.push_back(Turn());
}

}  // namespace tdplay::backgammon
