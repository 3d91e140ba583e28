// Turns the observations of any game into features.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "features/batch.hpp"
#include "games/cells.hpp"

namespace tdplay {

// An instance serves one thread. Copies share whatever must be shared.
class Encoder {
 public:
  virtual ~Encoder() = default;
  virtual std::unique_ptr<Encoder> copy() const = 0;

  virtual size_t inputs() const = 0;
  // About how many inputs are active at once, which sets the scale of weights and steps.
  virtual size_t active() const = 0;

  // Whether there are two sides to move, which have no input in common.
  virtual bool per_side() const { return false; }

  // Adds one whole position, as the base or as an item.
  virtual void add(const uint8_t* observation, FeatureBatch& out) = 0;
  // Replaces `out` with one item for each successor.
  virtual void encode(const CellBatch& successors, FeatureBatch& out) = 0;

  // The sum of `weights` over the features of the base, and then of each successor.
  virtual void sum(const CellBatch& successors, const float* weights, float* sums) = 0;

  // As `add`, for a position that is about to be learnt. It may change what the copies share.
  virtual void admit(const uint8_t* observation, FeatureBatch& out) { add(observation, out); }
  virtual bool grows() const { return false; }
};

// For each cell and each of its states, the inputs that it turns on.
using CellInputTable = std::vector<std::vector<std::vector<std::pair<uint32_t, float>>>>;
std::unique_ptr<Encoder> make_cell_inputs(const View& view, const CellInputTable& table,
                                          size_t inputs, bool per_side);

using Tuples = std::vector<std::vector<int>>;
Tuples random_tuples(const View& view, size_t count, size_t length, uint64_t seed);
std::unique_ptr<Encoder> make_ntuples(const View& view, const Tuples& tuples, bool symmetric,
                                      bool per_side);

class StateIndex;
std::unique_ptr<Encoder> make_state_keys(const View& view, bool symmetric,
                                         std::shared_ptr<StateIndex> index);

// Rows are numbered in 32 bits.
inline constexpr size_t kMaxInputs = size_t{1} << 31;

}  // namespace tdplay
