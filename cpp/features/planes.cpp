// A grid of channels as the cells of a board. A cell's state is the last of its channels that is
// not 0, and has one input. Any other such channel has an input in a second block.
#include "features/observation_encoder.hpp"

namespace tdplay {
namespace {

class Planes final : public ObservationEncoder {
 public:
  Planes(size_t cells, size_t channels, bool channels_first)
      : cells_(cells),
        channels_(channels),
        cell_stride_(channels_first ? 1 : channels),
        channel_stride_(channels_first ? cells : 1) {}

  size_t inputs() const override { return 2 * cells_ * channels_; }
  size_t active() const override { return cells_; }

  void add(Observation observation, FeatureBatch& out) const override {
    Feature* next = out.features.room(observation.size());
    for (size_t cell = 0; cell < cells_; ++cell) {
      size_t first_row = cell * channels_;
      for (size_t channel = channels_; channel-- > 0;) {
        if (observation[cell * cell_stride_ + channel * channel_stride_] == 0) continue;
        next = put(next, static_cast<uint32_t>(first_row + channel), 1);
        first_row = (cells_ + cell) * channels_;
      }
    }
    out.features.commit(next);
    out.close();
  }

 private:
  size_t cells_;
  size_t channels_;
  size_t cell_stride_;
  size_t channel_stride_;
};

}  // namespace

std::unique_ptr<ObservationEncoder> make_planes(size_t cells, size_t channels,
                                                bool channels_first) {
  return std::make_unique<Planes>(cells, channels, channels_first);
}

}  // namespace tdplay
