// The bindings of encoders, models and training.
#include <pybind11/native_enum.h>

#include "bindings/bindings.hpp"
#include "erasure/any_game.hpp"
#include "features/local_patterns.hpp"
#include "features/state_index.hpp"

namespace tdplay {
namespace {

auto encode(Encoder& encoder, const View& view, const Array<uint8_t>& observations) {
  const std::span<const uint8_t> bytes = span_of(observations);
  const size_t size = view.observation_size();
  check_records(view, bytes, size);
  return sparse_rows(bytes.size() / size, [&](size_t row, FeatureBatch& out) {
    encoder.admit(&bytes[row * size], out);
  });
}

// For export: the patterns' numbers on an empty board, what each input adds to them as rows of
// (input, pattern, amount), and the row of each number.
auto pattern_tables(const LocalPatterns& board) {
  constexpr size_t kKinds = LocalPatterns::kKinds;
  std::vector<int64_t> empty;
  for (const LocalPatterns::Numbers& numbers : board.on_empty_board)
    std::copy_n(numbers.of_kind.begin(), kKinds, std::back_inserter(empty));
  std::vector<int64_t> additions;
  for (size_t input = 0; input < board.inputs.size(); ++input) {
    const auto [cell, rise, side] = board.inputs[input];
    for (size_t at = 0; cell < board.cells() && at < board.reach[cell].cells.size(); ++at) {
      for (size_t kind = 0; kind < kKinds; ++kind) {
        additions.push_back(input);
        additions.push_back(board.reach[cell].cells[at] * kKinds + kind);
        additions.push_back(rise * board.reach[cell].digits[at].of_kind[kind]);
      }
    }
  }
  return py::make_tuple(taken(empty), taken(additions), array_of<uint32_t>(board.row_of_number));
}

void bind_encoders(py::module_& module) {
  py::classh<StateIndex>(module, "StateIndex")
      .def(py::init<size_t>())
      .def_readonly_static("bytes_per_state", &StateIndex::kBytesPerState)
      .def("size", [](const StateIndex& index) { return index.keys().size(); })
      .def("keys", [](const StateIndex& index) { return array_of(index.keys()); })
      .def("spared", [](const StateIndex& index) { return array_of(index.spared()); })
      .def("hand", &StateIndex::hand)
      .def("restore",
           [](StateIndex& index, const Array<uint64_t>& keys, const Array<uint8_t>& spared,
              size_t hand) { index.restore(span_of(keys), span_of(spared), hand); });

  py::classh<Encoder>(module, "Encoder")
      .def_static("cell_inputs", &make_cell_inputs)
      .def_static("ntuples", &make_ntuples)
      .def_static("state_keys", &make_state_keys)
      .def("inputs", &Encoder::inputs)
      .def("active", &Encoder::active)
      .def("encode", &encode);
  py::classh<LocalPatterns>(module, "LocalPatterns")
      .def(py::init<const View&, const CellInputTable&, size_t, bool, size_t>())
      .def_readonly("rows", &LocalPatterns::rows)
      .def("tables", &pattern_tables);
  module.def("random_tuples", &random_tuples);
}

// Writable views that keep the model alive: each tensor's weights, then its optimiser slots.
py::dict tensor_views(const py::object& owner) {
  auto& model = owner.cast<Model&>();
  ++model.edition;
  py::dict views;
  for (const Tensor& tensor : model.tensors()) {
    py::list arrays;
    for (int slot = -1; slot < slots_of(model.rule()); ++slot) {
      const auto& data = slot < 0 ? tensor.parameters->weights : tensor.parameters->slots[slot];
      arrays.append(py::array_t<float>({tensor.rows, tensor.columns},
                                       {tensor.stride * sizeof(float), sizeof(float)},
                                       &data[tensor.offset], owner));
    }
    views[py::str(tensor.name)] = arrays;
  }
  return views;
}

void bind_models(py::module_& module) {
  py::native_enum<Rule>(module, "Rule", "enum.Enum")
      .value("sgd", Rule::sgd)
      .value("momentum", Rule::momentum)
      .value("adagrad", Rule::adagrad)
      .value("adam", Rule::adam)
      .value("coherence", Rule::coherence)
      .value("average", Rule::average)
      .finalize();
  py::native_enum<Activation>(module, "Activation", "enum.Enum")
      .value("relu", Activation::relu)
      .value("tanh", Activation::tanh)
      .value("sigmoid", Activation::sigmoid)
      .value("gated", Activation::gated)
      .finalize();
  py::native_enum<Output>(module, "Output", "enum.Enum")
      .value("identity", Output::identity)
      .value("tanh", Output::tanh)
      .value("logistic", Output::logistic)
      .value("outcomes", Output::outcomes)
      .finalize();

  py::classh<Optimizer>(module, "Optimizer")
      .def(py::init<Rule, float, float, float, float, float>(), py::arg("rule"),
           py::arg("decay") = 0, py::arg("square_decay") = 0, py::arg("epsilon") = 0,
           py::arg("sharpness") = 0, py::arg("shrinkage") = 0)
      .def("slots", [](const Optimizer& optimizer) { return slots_of(optimizer.rule); });
  py::classh<Head>(module, "Head")
      .def(py::init<Output, float, int, float, float>())
      .def("width", &Head::width);

  py::classh<Model>(module, "Model")
      .def_static("linear", &make_linear)
      .def_static(
          "mlp",
          [](size_t inputs, size_t active, std::vector<size_t> hidden, size_t outputs,
             Activation activation, size_t batch_size, const Optimizer& optimizer, uint64_t seed,
             const std::optional<std::shared_ptr<LocalPatterns>>& patterns, size_t channels) {
            return make_mlp({inputs, active, std::move(hidden), outputs, activation, batch_size,
                             patterns.value_or(nullptr), channels},
                            optimizer, seed);
          })
      .def("twin",
           [](const Model& model) {
             std::unique_ptr<Model> twin = model.twin();
             twin->copy_weights(model);
             return twin;
           })
      .def("tensors", &tensor_views)
      .def("used_rows",
           [](const Model& model, size_t rows) {
             std::vector<uint32_t> used = model.used_rows(rows);
             return taken(used);
           })
      .def_readwrite("adam_updates", &Model::adam_updates);

  py::reinterpret_borrow<py::classh<ValueFunction>>(module.attr("ValueFunction"))
      .def(py::init([](const AnyGame& game, int view, std::shared_ptr<Encoder> encoder,
                       std::shared_ptr<Model> model, const Head& head, float discount, float draw,
                       int tactics) {
             const View& layout = game.info().views.at(view);
             return ValueFunction{&game.info(),
                                  view,
                                  layout.cells(),
                                  layout.observation_size(),
                                  std::move(encoder),
                                  std::move(model),
                                  head,
                                  discount,
                                  draw,
                                  static_cast<Tactics>(tactics)};
           }),
           py::keep_alive<1, 2>());
}

Policy custom_policy(py::function probabilities) {
  Policy policy;
  policy.choice = Choice::custom;
  policy.custom = [function = share(std::move(probabilities))](Ranks ranks, float* out) {
    const py::gil_scoped_acquire gil;
    const Array<float> result((*function)(array_of(ranks)));
    require(std::cmp_equal(result.size(), ranks.size()), "expected one probability for each move");
    std::ranges::copy(span_of(result), out);
  };
  return policy;
}

void bind_policies(py::module_& module) {
  py::native_enum<Curve>(module, "Curve", "enum.Enum")
      .value("constant", Curve::constant)
      .value("linear", Curve::linear)
      .value("exponential", Curve::exponential)
      .value("inverse_time", Curve::inverse_time)
      .finalize();
  py::native_enum<Unit>(module, "Unit", "enum.Enum")
      .value("budget", Unit::budget)
      .value("games", Unit::games)
      .value("steps", Unit::steps)
      .finalize();
  py::classh<Schedule>(module, "Schedule")
      .def(py::init<Curve, double, double, Unit, double, double>())
      .def("at",
           [](const Schedule& schedule, double time) { return schedule.at({time, time, time}); });

  py::classh<Policy>(module, "Policy")
      .def_static(
          "epsilon_greedy",
          [](const Schedule& rate, bool others_only, float greedy_side, uint32_t random_start) {
            return Policy{others_only ? Choice::epsilon_others : Choice::epsilon_greedy,
                          rate,
                          0,
                          greedy_side,
                          random_start,
                          {}};
          })
      .def_static(
          "softmax",
          [](const Schedule& rate, float epsilon, float greedy_side, uint32_t random_start) {
            return Policy{Choice::softmax, rate, epsilon, greedy_side, random_start, {}};
          })
      .def_static("custom", &custom_policy)
      .def("weigh", [](const Policy& policy, const Array<float>& values) {
        const Ranks ranks = span_of(values);
        require(!ranks.empty(), "there is no legal move to choose");
        std::vector<float> weights(ranks.size());
        policy.weigh(ranks, first_best(ranks), policy.rate.at({}), weights.data());
        return array_of<float>(weights);
      });
}

void bind_training(py::module_& module) {
  py::native_enum<Exploration>(module, "Exploration", "enum.Enum")
      .value("cut", Exploration::cut)
      .value("skip", Exploration::skip)
      .value("learn", Exploration::learn)
      .value("correct", Exploration::correct)
      .finalize();
  py::native_enum<SearchTarget>(module, "SearchTarget", "enum.Enum")
      .value("root", SearchTarget::root)
      .value("leaf", SearchTarget::leaf)
      .value("tree", SearchTarget::tree)
      .finalize();
  py::classh<Method>(module, "Method")
      .def(py::init<bool, Schedule, Schedule, Exploration, size_t, float, int, size_t, SearchTarget,
                    uint32_t, float, bool, float>());

  py::classh<Samples>(module, "Samples")
      .def("record_size", &Samples::record_size)
      .def("records", [](const Samples& samples) { return array_of(samples.bytes()); })
      .def("restore", [](Samples& samples, std::optional<const View*> view,
                         const Array<uint8_t>& records) {
        require(records.size() % samples.record_size() == 0, "the records have the wrong size");
        if (view) check_records(**view, span_of(records), samples.record_size());
        samples.append(span_of(records));
      });

  py::classh<TrainingState>(module, "TrainingState")
      .def(py::init<size_t, size_t, uint64_t>())
      .def_readwrite("games", &TrainingState::games)
      .def_readwrite("steps", &TrainingState::steps)
      .def_readwrite("seconds", &TrainingState::seconds)
      .def_readwrite("rounds", &TrainingState::rounds)
      .def_readwrite("replay_next", &TrainingState::replay_next)
      .def_readwrite("average_reward", &TrainingState::average_reward)
      .def_readwrite("value_scale", &TrainingState::value_scale)
      .def_readwrite("largest_reward", &TrainingState::largest_reward)
      .def_readonly("pending", &TrainingState::pending)
      .def_readonly("replay", &TrainingState::replay)
      .def_property_readonly("squared_error",
                             [](const TrainingState& training) { return training.errors.squares; })
      .def_property_readonly("errors",
                             [](const TrainingState& training) { return training.errors.count; });

  const Limits none;
  py::classh<Limits>(module, "Limits")
      .def(py::init<uint64_t, uint64_t, double>(), py::arg("games") = none.games,
           py::arg("steps") = none.steps, py::arg("seconds") = none.seconds);

  py::classh<Trainer>(module, "Trainer")
      .def(py::init([](const AnyGame& game, std::shared_ptr<ValueFunction> function,
                       const Method& method, std::shared_ptr<TrainingState> training,
                       const Policy& policy, std::vector<const AnyPosition*> starts,
                       std::optional<PlayerSpec> opponent, std::optional<int> seat,
                       const Limits& budget, size_t threads) {
             return std::make_unique<Trainer>(
                 std::move(function), method, std::move(training),
                 game.actors({policy, std::move(starts), std::move(opponent), seat}),
                 game.info().move_cap, budget, threads);
           }),
           py::keep_alive<1, 2>())
      .def("threads", &Trainer::threads)
      .def("run", &Trainer::run, WithoutGil());
}

}  // namespace

void bind_learning(py::module_& module) {
  bind_encoders(module);
  bind_models(module);
  bind_policies(module);
  bind_training(module);
}

}  // namespace tdplay
