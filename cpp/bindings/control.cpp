// The bindings of single-agent features, learning and play.
#include "learning/control.hpp"

#include <pybind11/native_enum.h>

#include "bindings/partial.hpp"
#include "bindings/python_env.hpp"
#include "features/normalized_inputs.hpp"

namespace tdplay {
namespace {

// Calls a Python function of an observation that must return `size` numbers.
auto python_mapping(py::function function, size_t size) {
  return [function = share(std::move(function)), size](Observation observation, float* out) {
    const py::gil_scoped_acquire gil;
    const Array<float> result((*function)(array_of(observation)));
    require(std::cmp_equal(result.size(), size), "a function returned the wrong number of values");
    std::ranges::copy(span_of(result), out);
  };
}

// Calls a user's rule with the question's columns, flat.
auto python_targets(py::function function) {
  return [function = share(std::move(function))](const TargetQuestion& asked,
                                                 std::span<float> out) {
    const py::gil_scoped_acquire gil;
    const auto floats = [](const std::vector<float>& column) { return array_of<float>(column); };
    const Array<float> result((*function)(
        floats(asked.observations), array_of<int64_t>(asked.actions), floats(asked.rewards),
        floats(asked.next_observations), floats(asked.next_legal), floats(asked.values),
        floats(asked.next_values), floats(asked.next_target_values)));
    require(std::cmp_equal(result.size(), out.size()), "expected a target for each transition");
    std::ranges::copy(span_of(result), out.begin());
  };
}

template <class Number>
py::array_t<Number> rows_of(std::vector<Number>& numbers, size_t rows, const py::object& owner) {
  return py::array_t<Number>({rows, numbers.size() / rows}, numbers.data(), owner);
}

TimeStep time_step_of(py::handle observation, py::handle mask) {
  TimeStep time_step;
  flatten(observation, time_step.observation);
  read_mask(mask, time_step.legal);
  return time_step;
}

// Runs `work` without the GIL, unless the environment is Python's.
template <class Work>
auto with_env(Env& env, Work work) {
  std::optional<py::gil_scoped_release> released;
  if (dynamic_cast<PythonEnv*>(&env) == nullptr) released.emplace();
  return work();
}

void bind_functions(py::module_& module) {
  py::classh<ObservationEncoder>(module, "ObservationEncoder")
      .def_static("tiles", &make_tiles)
      .def_static("raw", &make_raw_inputs)
      .def_static("planes", &make_planes)
      .def_static("prototypes", &make_prototypes)
      .def("inputs", &ObservationEncoder::inputs)
      .def("active", &ObservationEncoder::active);
  py::classh<NormalizedInputs, ObservationEncoder>(module, "NormalizedInputs")
      .def(py::init<Dimensions, bool>())
      .def("learn",
           [](NormalizedInputs& inputs, const Array<float>& observations) {
             const size_t size = inputs.scaling.size() / 2;
             for (auto rest = span_of(observations); rest.size() >= size; rest = rest.subspan(size))
               inputs.note(rest.first(size));
             inputs.adapt();
           })
      // Writable views that keep it alive.
      .def("statistics",
           [](const py::object& owner) {
             return rows_of(owner.cast<NormalizedInputs&>().statistics,
                            NormalizedInputs::kStatistics, owner);
           })
      .def("scaling", [](const py::object& owner) {
        return rows_of(owner.cast<NormalizedInputs&>().scaling, 2, owner);
      });

  py::classh<RecordLayout>(module, "RecordLayout")
      .def(py::init<size_t, size_t, bool, bool>())
      .def("observation_floats", &RecordLayout::observation_floats)
      .def("floats", &RecordLayout::floats);

  py::classh<TaskFunction>(module, "TaskFunction")
      .def(py::init([](const Spaces& spaces, std::optional<py::function> transform,
                       const RecordLayout& layout, std::shared_ptr<ObservationEncoder> encoder,
                       std::shared_ptr<Model> model, size_t estimates, float initial) {
        TaskFunction function{spaces,           {},        layout, std::move(encoder),
                              std::move(model), estimates, initial};
        if (!transform) return function;
        const size_t encoded_size = layout.numbers;
        function.transform = [map = python_mapping(*transform, encoded_size), encoded_size](
                                 Observation observation, std::vector<float>& out) {
          out.resize(encoded_size);
          map(observation, out.data());
        };
        return function;
      }));

  py::classh<ActionPolicy>(module, "ActionPolicy")
      .def_static("of_values", [](const Policy& policy) { return ActionPolicy{policy, {}}; })
      .def_static("function",
                  [](py::function function, size_t actions) {
                    return ActionPolicy{{}, python_mapping(std::move(function), actions)};
                  })
      .def_static("table", [](const Spaces& spaces, const Array<float>& table) {
        std::shared_ptr<const ObservationEncoder> states =
            make_tiles(spaces.dimensions, std::vector<uint32_t>(spaces.dimensions.size(), 1), 1,
                       size_t{1} << 31);
        const size_t actions = spaces.actions;
        require(std::cmp_equal(table.size(), states->inputs() * actions),
                "the policy needs a row for each state");
        const auto rows =
            std::make_shared<const std::vector<float>>(table.data(), table.data() + table.size());
        return ActionPolicy{{}, [=](Observation observation, float* out) {
                              thread_local FeatureBatch state;
                              state.clear();
                              states->add(observation, state);
                              std::copy_n(&(*rows)[state.features[0].row * actions], actions, out);
                            }};
      });
}

void bind_methods(py::module_& module) {
  py::native_enum<Bootstrap>(module, "Bootstrap", "enum.Enum")
      .value("state", Bootstrap::state)
      .value("sampled", Bootstrap::sampled)
      .value("expected", Bootstrap::expected)
      .value("best", Bootstrap::best)
      .finalize();
  py::native_enum<Backup>(module, "Backup", "enum.Enum")
      .value("steps", Backup::steps)
      .value("every_visit", Backup::every_visit)
      .value("first_visit", Backup::first_visit)
      .value("accumulating", Backup::accumulating)
      .value("replacing", Backup::replacing)
      .value("true_online", Backup::true_online)
      .value("residual", Backup::residual)
      .value("gtd2", Backup::gtd2)
      .value("tdc", Backup::tdc)
      .value("differential", Backup::differential)
      .value("replay", Backup::replay)
      .value("dyna", Backup::dyna)
      .value("sweeping", Backup::sweeping)
      .finalize();
  py::native_enum<Importance>(module, "Importance", "enum.Enum")
      .value("per_decision", Importance::per_decision)
      .value("ordinary", Importance::ordinary)
      .value("weighted", Importance::weighted)
      .finalize();
  py::classh<PlanningPlan>(module, "PlanningPlan").def(py::init<uint64_t, float, float>());
  py::classh<ReplayPlan>(module, "ReplayPlan")
      .def(py::init<>())
      .def(py::init<size_t, size_t, uint64_t, uint64_t, uint64_t, uint64_t, float, float, float,
                    bool, bool>())
      .def("ask_for_targets", [](ReplayPlan& plan, py::function function) {
        plan.targets = python_targets(std::move(function));
      });
  py::classh<ControlMethod>(module, "ControlMethod")
      .def(py::init<Bootstrap, Backup, bool, size_t, Schedule, Schedule, float, float, uint64_t,
                    ActionPolicy, std::optional<ActionPolicy>, ReplayPlan, PlanningPlan, Importance,
                    Schedule, uint32_t>());
}

// One step of a vector of environments: each of `lanes` begins an episode, or with `results` (rows
// of reward, terminated and truncated) advances one. Their next actions are written to `actions`.
void step_lanes(Control& control, const Array<int64_t>& lanes, const Array<float>& observations,
                const std::optional<Array<uint8_t>>& masks,
                const std::optional<Array<double>>& results, py::array_t<int64_t>& actions) {
  const size_t size = control.spaces().dimensions.size();
  const size_t mask_size = masks ? control.spaces().actions : 0;
  require(std::cmp_equal(observations.size(), control.lanes() * size),
          "the observations do not fit their space");
  require(!masks || std::cmp_equal(masks->size(), control.lanes() * mask_size),
          "an action mask has the wrong length");
  TimeStep time_step;
  for (const int64_t lane : span_of(lanes)) {
    int64_t& action = actions.mutable_at(lane);
    require(std::cmp_less(lane, control.lanes()) && lane >= 0, "there is no such lane");
    time_step.observation.assign(observations.data() + lane * size,
                                 observations.data() + (lane + 1) * size);
    if (masks)
      time_step.legal.assign(masks->data() + lane * mask_size,
                             masks->data() + (lane + 1) * mask_size);
    if (results) {
      time_step.reward = results->at(0, lane);
      time_step.terminated = results->at(1, lane) != 0;
      time_step.truncated = results->at(2, lane) != 0;
    }
    action = results ? control.advance(lane, time_step) : control.begin(lane, time_step);
  }
}

void bind_runs(py::module_& module) {
  py::classh<Control>(module, "Control")
      .def(py::init([](std::shared_ptr<TaskFunction> function, ControlMethod method,
                       const std::optional<std::shared_ptr<Model>>& twin,
                       std::shared_ptr<TrainingState> training, const Limits& budget, size_t lanes,
                       size_t threads) {
        return std::make_unique<Control>(std::move(function), std::move(method),
                                         twin.value_or(nullptr), std::move(training), budget, lanes,
                                         threads);
      }))
      .def("run", [](Control& control, Env& env,
                     const Limits& pause) { with_env(env, [&] { control.run(env, pause); }); })
      .def("carry_on", &Control::carry_on)
      .def("step_lanes", &step_lanes)
      .def("settle", &Control::settle)
      .def("met_masks", &Control::met_masks)
      .def("has_reached", &Control::has_reached)
      .def("returns", [](const Control& control) { return array_of(control.returns()); });

  py::classh<TaskPlayer>(module, "TaskPlayer")
      .def(py::init<std::shared_ptr<TaskFunction>, std::optional<ActionPolicy>>())
      .def("act",
           [](TaskPlayer& player, const py::object& observation, const py::object& mask,
              uint64_t seed, uint64_t draw) {
             Rng rng(seed, Stream::play, draw);
             return player.act(time_step_of(observation, mask), rng);
           })
      .def("outputs",
           [](TaskPlayer& player, const py::object& observation) {
             return array_of<float>(player.look(time_step_of(observation, py::none())).outputs);
           })
      .def("inputs",
           [](TaskPlayer& player, const py::object& observation) {
             std::vector<float> inputs(player.function().encoder->inputs());
             for (const auto [row, value] :
                  player.look(time_step_of(observation, py::none())).features.item(0))
               inputs[row] += value;
             return array_of<float>(inputs);
           })
      .def("play",
           [](TaskPlayer& player, Env& env, uint64_t episodes, uint64_t most_steps, uint64_t seed) {
             std::vector<std::pair<double, uint64_t>> results;
             const auto play = [&] {
               while (results.size() < episodes) {
                 Rng rng(seed, Stream::play, results.size());
                 results.push_back(player.play_episode(env, most_steps, rng));
               }
             };
             return keeping_partial([&] { with_env(env, play); }, [&] { return results; });
           });
}

}  // namespace

void bind_control(py::module_& module) {
  bind_functions(module);
  bind_methods(module);
  bind_runs(module);
}

}  // namespace tdplay
