// The MLP's forward pass, backward pass and update.
//
// A crew shares a minibatch without a data race. Each member finds the gradient of its own samples
// while nobody writes; after a barrier, each sums and applies the part of the weights that it owns.
#include <numeric>

#include "models/kernels.hpp"
#include "models/mlp.hpp"
#include "models/pattern_layer.hpp"
#include "models/row_sums.hpp"
#include "support/errors.hpp"

namespace tdplay {
namespace {

using kernels::kBlock;
using kernels::matrix;

struct Gradient {
  explicit Gradient(const Mlp& net)
      : rows(net.hidden[0].sums_width), embeddings(net.shape.channels, net.embedding_rows()) {}
  RowSums rows;
  RowSums embeddings;
  ZeroedArray<float> dense;  // made on first use, since most workspaces only play
};

class MlpWorkspace final : public Workspace {
 public:
  explicit MlpWorkspace(Mlp& net)
      : net_(net),
        first_width_(net.hidden[0].sums_width),
        base_(first_width_),
        values_(net.hidden.size()),
        errors_(net.hidden.size()),
        live_(net.hidden.size()),
        gradient_(net),
        traces_{Gradient(net), Gradient(net)},
        own_embeddings_(net.shape.channels, net.embedding_rows()) {
    if (net.shape.patterns) patterns_ = std::make_unique<PatternLayer>(net);
  }

  [[gnu::flatten]] const float* forward(const FeatureBatch& inputs) override {
    const FeatureBatch& batch = patterns_ ? through_patterns(inputs) : inputs;
    const size_t items = batch.items();
    if (is_gated()) {
      sum_inputs(batch, gate_sums_);
      gate(items);
    } else {
      sum_inputs(batch, values_[0]);
      activate(0, items);
    }
    for (size_t index = 1; index < net_.hidden.size(); ++index) {
      const Mlp::Layer& before = net_.hidden[index - 1];
      const Mlp::Layer& layer = net_.hidden[index];
      kernels::multiply(
          {dense(layer.weights), dense(layer.bias), live(index - 1, items), layer.width}, items,
          values_[index - 1].data(), before.width, values_[index].reset(items * layer.width));
      activate(index, items);
    }
    const size_t width = net_.hidden.back().width;
    float* next = outputs_.reset(items * net_.outputs());
    for (size_t item = 0; item < items; ++item) {
      for (size_t output = 0; output < net_.outputs(); ++output) {
        *next++ = dense(net_.head_bias)[output] +
                  kernels::dot(&values_.back()[item * width],
                               dense(net_.head_weights) + output * width, width);
      }
    }
    return outputs_.data();
  }

  void update(const FeatureBatch& batch, const float* errors, float step,
              const Crew& crew) override {
    const size_t members = crew.members.size();
    const auto member = [&](size_t index) {
      return static_cast<MlpWorkspace*>(crew.members[index]);
    };
    scale(gradient_, 0);
    backward(batch.items(), errors, gradient_);
    if (members == 1 && batch.items() == 1 && net_.rule() == Rule::sgd && !patterns_)
      return descend(batch, step);
    deal_inputs(batch, members);
    if (members > 1) {
      own_embeddings_.clear();
      std::swap(own_embeddings_, gradient_.embeddings);
    }
    if (crew.me == 0) {
      step_ = step;
      optimizer_ = net_.begin_update(step_);
    }
    if (members > 1) crew.barrier->wait();

    const size_t blocks = gradient_.dense.size() / kBlock;
    const size_t first = blocks * crew.me / members * kBlock;
    const size_t size = blocks * (crew.me + 1) / members * kBlock - first;
    for (size_t index = 0; index < members; ++index) {
      const MlpWorkspace& other = *member(index);
      add_inputs(other, crew.me, gradient_.rows);
      if (members > 1) add_embeddings(other.own_embeddings_, crew.me, members);
      if (index == crew.me) continue;
      kernels::add_scaled(1, other.gradient_.dense.data() + first, size,
                          gradient_.dense.data() + first);
    }
    apply(member(0)->optimizer_, member(0)->step_, 1, gradient_, first, size);
    if (members > 1) crew.barrier->wait();
  }

  void decay_trace(int side, float factor) override {
    // Decay is owed until it is large, which saves a pass over the trace at most steps.
    constexpr float kLeastOwed = 0.01F;
    float& owed = owed_decay_[side];
    owed *= factor;
    if (owed < kLeastOwed) scale(traces_[side], std::exchange(owed, 1));
  }

  void update_output(const FeatureBatch& batch, size_t output, float error, float step) override {
    update_alone(batch, only(output, error), step);
  }

  float trace_value(int /*side*/, const FeatureBatch& /*batch*/, size_t /*output*/) override {
    reject(kLinearOnly);
  }

  void add_to_trace(int side, const FeatureBatch& batch, size_t output, float scale,
                    bool replacing) override {
    require(!replacing, kLinearOnly);
    backward(1, only(output, scale / owed_decay_[side]), traces_[side]);
    deal_inputs(batch, 1);
    add_inputs(*this, 0, traces_[side].rows);
  }

  void follow_trace(int side, float error, float step) override {
    const Optimizer optimizer = net_.begin_update(step);
    apply(optimizer, step, error * owed_decay_[side], traces_[side], 0, traces_[side].dense.size());
  }

 private:
  struct Input {
    Feature feature;
    uint32_t errors;  // offset of its item's errors in the first layer
  };

  static constexpr const char* kLinearOnly = "replacing and true online traces need a linear model";

  const float* only(size_t output, float error) {
    one_error_.assign(net_.outputs(), 0);
    one_error_[output] = error;
    return one_error_.data();
  }

  const float* dense(size_t offset) const { return &net_.dense.weights[offset]; }

  [[gnu::noinline]] const FeatureBatch& through_patterns(const FeatureBatch& batch) {
    return patterns_->forward(batch);
  }

  bool is_gated() const { return net_.shape.activation == Activation::gated; }

  void sum_inputs(const FeatureBatch& batch, Scratch<float>& sums) {
    const float* rows = net_.rows.weights.data();
    if (net_.is_table()) {
      for (const Feature& feature : batch.features) prefetch(rows + feature.row * first_width_);
    }
    float* out = sums.reset(batch.items() * first_width_);
    kernels::sum_rows(batch.base(), rows, first_width_, dense(net_.hidden[0].bias), base_.data());
    for (size_t item = 0; item < batch.items(); ++item) {
      kernels::sum_rows(batch.item(item), rows, first_width_, base_.data(),
                        out + item * first_width_);
    }
  }

  // Only a rectifier is ever exactly zero.
  std::span<const uint32_t> live(size_t index, size_t items) {
    const Mlp::Layer& layer = net_.hidden[index];
    Scratch<uint32_t>& units = live_[index];
    if (net_.rectifies()) {
      kernels::list_live(values_[index].data(), items, layer.width, units);
    } else if (units.empty()) {
      units.reset(layer.units);
      std::iota(units.begin(), units.end(), 0);
    }
    return {units.data(), units.size()};
  }

  void activate(size_t index, size_t items) {
    const Mlp::Layer& layer = net_.hidden[index];
    float* values = values_[index].data();
    kernels::activate(net_.shape.activation, values, items * layer.width);
    if (net_.shape.activation != Activation::sigmoid || layer.units == layer.width) return;
    // The sigmoid of a padding unit is a half, and would start to learn.
    matrix(values, items, layer.width).rightCols(layer.width - layer.units).setZero();
  }

  void gate(size_t items) {
    const Mlp::Layer& layer = net_.hidden[0];
    float* values = values_[0].reset(items * layer.width);
    for (size_t item = 0; item < items; ++item) {
      kernels::gate(&gate_sums_[item * first_width_], layer.units, layer.width,
                    values + item * layer.width);
    }
  }

  void ungate(size_t items) {
    const Mlp::Layer& layer = net_.hidden[0];
    std::swap(errors_[0], gate_errors_);
    float* errors = errors_[0].reset(items * first_width_);
    for (size_t item = 0; item < items; ++item) {
      kernels::ungate(&gate_sums_[item * first_width_], &gate_errors_[item * layer.width],
                      layer.units, first_width_, errors + item * first_width_);
    }
  }

  void scale(Gradient& gradient, float factor) const {
    if (gradient.dense.size() == 0) gradient.dense = ZeroedArray<float>(net_.dense.weights.size());
    gradient.rows.scale(factor);
    gradient.embeddings.scale(factor);
    auto values = kernels::vector(gradient.dense.data(), gradient.dense.size());
    if (factor == 0) {
      values.setZero();
    } else {
      values *= factor;
    }
  }

  // Adds to the dense part of a gradient, and leaves the first layer's errors in `errors_[0]`.
  void backward(size_t items, const float* output_errors, Gradient& gradient) {
    float* sums = gradient.dense.data();
    const size_t last_width = net_.hidden.back().width;
    float* last_errors = errors_.back().reset(items * last_width);
    std::fill_n(last_errors, items * last_width, 0.0F);
    for (size_t item = 0; item < items; ++item) {
      for (size_t output = 0; output < net_.outputs(); ++output) {
        const float error = *output_errors++;
        if (error == 0) continue;
        const size_t weights = net_.head_weights + output * last_width;
        sums[net_.head_bias + output] += error;
        kernels::add_scaled(error, &values_.back()[item * last_width], last_width, sums + weights);
        kernels::add_scaled(error, dense(weights), last_width, last_errors + item * last_width);
      }
    }
    for (size_t index = net_.hidden.size(); index-- > 0;) {
      const Mlp::Layer& layer = net_.hidden[index];
      if (index == 0 && is_gated()) {
        ungate(items);
      } else {
        kernels::scale_by_slope(net_.shape.activation, values_[index].data(), errors_[index].data(),
                                items * layer.width);
      }
      for (size_t item = 0; item < items; ++item) {
        kernels::add_scaled(1, &errors_[index][item * layer.sums_width], layer.sums_width,
                            sums + layer.bias);
      }
      if (index > 0) backward_through(index, items, sums);
    }
    if (patterns_) patterns_->backward(items, errors_[0].data(), gradient.embeddings);
  }

  void backward_through(size_t index, size_t items, float* sums) {
    const Mlp::Layer& before = net_.hidden[index - 1];
    const Mlp::Layer& layer = net_.hidden[index];
    const auto errors = matrix(errors_[index].data(), items, layer.width);
    const auto inputs = matrix(values_[index - 1].data(), items, before.width);
    const auto weights = matrix(dense(layer.weights), before.units, layer.width);
    auto gradient = matrix(sums + layer.weights, before.units, layer.width);
    auto earlier = matrix(errors_[index - 1].reset(items * before.width), items, before.width);
    earlier.setZero();

    // Gathering the live units pays only where the products are large and many units are idle.
    constexpr size_t kLeastToPack = 128;
    if (items > 1 && std::min(before.units, layer.units) >= kLeastToPack) {
      const std::span<const uint32_t> from(live_[index - 1].data(), live_[index - 1].size());
      const std::span<const uint32_t> to = live(index, items);
      if (5 * from.size() * to.size() < 3 * before.units * layer.units) {
        auto& [live_inputs, live_errors, live_weights, product] = packed_;
        live_inputs = inputs(Eigen::all, from);
        live_errors = errors(Eigen::all, to);
        live_weights = weights(from, to);
        product.noalias() = live_inputs.transpose() * live_errors;
        gradient(from, to) += product;
        product.noalias() = live_errors * live_weights.transpose();
        earlier(Eigen::all, from) = product;
        return;
      }
    }
    gradient.noalias() += inputs.leftCols(before.units).transpose() * errors;
    earlier.leftCols(before.units).noalias() += errors * weights.transpose();
  }

  // Plain SGD is linear in the gradient, so one sample's rows need not be summed first.
  [[gnu::flatten]] void descend(const FeatureBatch& batch, float step) {
    float* rows = net_.rows.weights.data();
    const size_t width = first_width_;
    kernels::for_each_piece(width, [&]<class Piece>(size_t first, const Piece&) {
      const Piece change = step * Piece::Map(&errors_[0][first]);
      for (const Feature& feature : batch.item(0))
        Piece::Map(rows + feature.row * width + first) += feature.value * change;
    });
    kernels::add_scaled(step, gradient_.dense.data(), gradient_.dense.size(),
                        net_.dense.weights.data());
  }

  static size_t owner_of(uint32_t row, size_t members) {
    return (uint64_t{row * 0x85ebca6bU} * members) >> 32;
  }

  void add_embeddings(const RowSums& sums, size_t owner, size_t members) {
    gradient_.embeddings.reserve(sums.size());
    for (size_t place = 0; place < sums.size(); ++place) {
      if (owner_of(sums.row(place), members) != owner) continue;
      kernels::add_scaled(1, sums.sum(place), net_.shape.channels,
                          gradient_.embeddings.at(sums.row(place)));
    }
  }

  // Sorts the active inputs by the member that owns their row.
  void deal_inputs(const FeatureBatch& given, size_t members) {
    const FeatureBatch& batch = patterns_ ? patterns_->extended() : given;
    inputs_.resize(std::max(members, inputs_.size()));
    Input** ends = input_ends_.reset(members);
    for (size_t owner = 0; owner < members; ++owner)
      ends[owner] = inputs_[owner].reset(batch.features.size());
    Input* alone = ends[0];  // stays in a register
    for (size_t item = 0; item < batch.items(); ++item) {
      const auto errors = static_cast<uint32_t>(item * first_width_);
      for (const Feature feature : batch.item(item)) {
        *(members == 1 ? alone++ : ends[owner_of(feature.row, members)]++) = {.feature = feature,
                                                                              .errors = errors};
      }
    }
    if (members == 1) ends[0] = alone;
    for (size_t owner = 0; owner < members; ++owner) inputs_[owner].commit(ends[owner]);
  }

  // Finding the places first lets the additions run ahead of their cache misses.
  void add_inputs(const MlpWorkspace& from, size_t owner, RowSums& sums) {
    const Scratch<Input>& inputs = from.inputs_[owner];
    sums.reserve(std::min(inputs.size(), net_.rows.weights.size() / first_width_));
    float** places = places_.reset(inputs.size());
    sums.find_all(inputs, [](const Input& input) { return input.feature.row; }, places);
    const float* errors = from.errors_[0].data();
    const size_t width = first_width_;
    for (const Input input : inputs)
      kernels::add_scaled(input.feature.value, errors + input.errors, width, *places++);
  }

  [[gnu::flatten]] void apply(const Optimizer optimizer, float step, float scale,
                              const Gradient& gradient, size_t first_dense,
                              size_t dense_size) const {
    with_rule(optimizer.rule, [&](auto rule) {
      constexpr Rule kRule = decltype(rule)::value;
      for (const auto& [sums, parameters] : {std::pair(&gradient.rows, &net_.rows),
                                             std::pair(&gradient.embeddings, &net_.embeddings)}) {
        constexpr size_t kAhead = 24;
        const size_t width = sums->width();
        for (size_t place = 0; place < sums->size(); ++place) {
          if (place + kAhead < sums->size()) {
            const size_t offset = sums->row(place + kAhead) * width;
            prefetch(&parameters->weights[offset]);
            for (int slot = 0; slot < slots_of(kRule); ++slot)
              prefetch(&parameters->slots[slot][offset]);
          }
          kernels::apply<kRule>(optimizer, step, scale, sums->sum(place), *parameters,
                                sums->row(place) * width, width);
        }
      }
      // The step that suits embeddings would switch off most of the later layers' units for good.
      constexpr float kLaterShare = 0.2F;
      const float later_step = patterns_ && kRule == Rule::adam ? kLaterShare * step : step;
      const size_t end = first_dense + dense_size;
      const size_t head = std::clamp(net_.head_weights, first_dense, end);
      for (const auto& [first, last, factor] :
           {std::tuple(first_dense, head, 1.0F), std::tuple(head, end, net_.output_step)}) {
        kernels::apply<kRule>(optimizer, factor * later_step, scale, gradient.dense.data() + first,
                              net_.dense, first, last - first);
      }
    });
  }

  Mlp& net_;
  size_t first_width_;  // of the first layer's sums
  ZeroedArray<float> base_;
  std::vector<Scratch<float>> values_;  // by layer: [item][width]
  std::vector<Scratch<float>> errors_;
  Scratch<float> gate_sums_;
  Scratch<float> gate_errors_;
  std::vector<Scratch<uint32_t>> live_;
  std::array<kernels::Matrix, 4> packed_;
  Scratch<float> outputs_;
  std::vector<float> one_error_;
  std::vector<Scratch<Input>> inputs_;  // by owner
  Scratch<Input*> input_ends_;
  Scratch<float*> places_;
  Gradient gradient_;
  std::array<Gradient, 2> traces_;
  RowSums own_embeddings_;  // in a crew, the gradient of this member's samples alone
  std::unique_ptr<PatternLayer> patterns_;
  std::array<float, 2> owed_decay_{};  // a trace is this times what is stored
  Optimizer optimizer_;                // the first member's serves the whole crew
  float step_ = 0;
};

}  // namespace

std::unique_ptr<Workspace> Mlp::workspace() { return std::make_unique<MlpWorkspace>(*this); }

}  // namespace tdplay
