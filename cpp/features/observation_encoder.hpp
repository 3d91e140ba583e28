// Turns the observations of a single-agent task into features.
#pragma once

#include <memory>
#include <vector>

#include "envs/env.hpp"
#include "features/batch.hpp"

namespace tdplay {

class ObservationEncoder {
 public:
  virtual ~ObservationEncoder() = default;

  virtual size_t inputs() const = 0;
  // About the squared length of an input vector, which sets the scale of weights and steps.
  virtual size_t active() const = 0;
  // Adds an item. Numbers beyond their dimension's bounds never select a row out of range.
  virtual void add(Observation observation, FeatureBatch& out) const = 0;

  // One that keeps statistics is shown the observations of training. Its inputs change only when it
  // is told to adapt to them.
  virtual void note(Observation /*observation*/) {}
  virtual void adapt() {}
};

using Dimensions = std::vector<Dimension>;

// Each tiling cuts a continuous dimension into that many `tiles`, and tells all the values of a
// discrete one apart. One tiling is plain binning, or a table. Past `most_inputs` tiles are hashed.
std::unique_ptr<ObservationEncoder> make_tiles(const Dimensions& dimensions,
                                               const std::vector<uint32_t>& tiles, size_t tilings,
                                               size_t most_inputs);

// Continuous numbers as they are, or with their bounds mapped to -1 and 1; discrete ones one-hot.
std::unique_ptr<ObservationEncoder> make_raw_inputs(const Dimensions& dimensions, bool scaled,
                                                    bool bias);

// For observations of exactly `cells` times `channels` numbers.
std::unique_ptr<ObservationEncoder> make_planes(size_t cells, size_t channels, bool channels_first);

// `centres` lie in the unit cube that the bounds map to. With a `width`, each gives a Gaussian of
// its distance, normalised to sum to one. Otherwise the `nearest` ones are on (Kanerva coding).
std::unique_ptr<ObservationEncoder> make_prototypes(const Dimensions& dimensions,
                                                    const std::vector<float>& centres, float width,
                                                    size_t nearest);

}  // namespace tdplay
