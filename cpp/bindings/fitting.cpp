// The bindings of recorded experience, batches of games, and supervised fitting.
#include "bindings/bindings.hpp"
#include "bindings/partial.hpp"
#include "erasure/any_game.hpp"
#include "learning/control.hpp"
#include "learning/supervised.hpp"

namespace tdplay {
namespace {

// A batch is not locked: Python keeps each to one thread.
void bind_game_batch(py::module_& module) {
  py::classh<AnyGameBatch>(module, "GameBatch")
      .def_static("of_positions",
                  [](const AnyGame& game, const std::vector<const AnyPosition*>& positions) {
                    return game.batch(positions);
                  })
      .def_static("of_scripts",
                  [](const AnyGame& game, const std::vector<const AnyPosition*>& starts,
                     const Array<Branch>& branches, const Array<uint64_t>& ends) {
                    return game.batch(starts, span_of(branches), span_of(ends));
                  })
      .def_static("of_match",
                  [](const AnyGame& game, const AnyPosition& start, size_t games, uint64_t seed,
                     int opening_moves) {
                    return game.batch(start, MatchSettings{.games = games,
                                                           .seed = seed,
                                                           .opening_moves = opening_moves,
                                                           .threads = 1});
                  })
      .def("size", &AnyGameBatch::size)
      .def("position", &AnyGameBatch::position)
      .def("deciders",
           [](const AnyGameBatch& games) {
             std::vector<int8_t> deciders(games.size());
             for (size_t index = 0; index < deciders.size(); ++index)
               deciders[index] = static_cast<int8_t>(games.decider(index));
             return taken(deciders);
           })
      .def("scores", [](const AnyGameBatch& games) { return array_of<float>(games.scores()); })
      .def("scripts",
           [](const AnyGameBatch& games) {
             Scripts scripts = games.scripts();
             return py::make_tuple(taken(scripts.branches), taken(scripts.ends));
           })
      .def("columns",
           [](AnyGameBatch& games, int view) {
             GameColumns out = games.columns(view);
             return py::make_tuple(taken(out.observations), taken(out.next_observations),
                                   taken(out.actions), taken(out.legal), taken(out.rewards),
                                   taken(out.terminated), taken(out.ends));
           })
      .def("expand",
           [](AnyGameBatch& games, const std::optional<Array<int64_t>>& which, int view,
              std::optional<const ValueFunction*> function) {
             Expansion out = games.expand(which ? std::optional(span_of(*which)) : std::nullopt,
                                          view, function.value_or(nullptr));
             return py::make_tuple(taken(out.observations), taken(out.signs), taken(out.outcomes),
                                   taken(out.values), taken(out.ends));
           })
      .def("play",
           [](AnyGameBatch& games, const Array<int64_t>& which, const Array<int64_t>& moves) {
             require(which.size() == moves.size(), "expected one move for each game");
             for (py::ssize_t index = 0; index < which.size(); ++index)
               games.play(which.data()[index], moves.data()[index]);
           })
      .def("play_for",
           [](AnyGameBatch& games, const Array<int64_t>& which, const PlayerSpec& player,
              uint64_t seed) { games.play_for(span_of(which), player, seed); });

  module.def("read_moves", [](const AnyPosition& start, const std::vector<std::string>& moves) {
    return array_of<Branch>(start.read_moves(moves));
  });
}

// Rows of observations with a way to encode them, and the model that they are for.
struct Rows {
  py::object data;
  size_t count;
  size_t inputs;
  Supervisor::AddRow add;
  std::shared_ptr<Model> model;
  std::optional<Head> head;

  Supervisor supervisor() const { return {*model, head, add, count}; }
};

Rows game_rows(const ValueFunction& function, const Array<uint8_t>& observations) {
  const size_t size = function.observation_size;
  check_records(function.game->views[function.view], span_of(observations), size);
  const std::shared_ptr<Encoder> encoder = function.encoder->copy();
  const auto add = [encoder, size, data = observations.data()](size_t row, bool learning,
                                                               FeatureBatch& out) {
    learning ? encoder->admit(data + row * size, out) : encoder->add(data + row * size, out);
  };
  return {observations, observations.size() / size, encoder->inputs(), add, function.model,
          function.head};
}

Rows task_rows(const std::shared_ptr<TaskFunction>& function, const Array<float>& observations) {
  const size_t size = function->spaces.dimensions.size();
  require(observations.size() % size == 0 &&
              std::ranges::all_of(span_of(observations),
                                  [](float value) { return std::isfinite(value); }),
          "the observations do not fit their space, or are not finite");
  const auto add = [function, size, data = observations.data(), transformed = std::vector<float>()](
                       size_t row, bool, FeatureBatch& out) mutable {
    const Observation observation(data + row * size, size);
    if (function->transform) function->transform(observation, transformed);
    function->encoder->add(function->transform ? transformed : observation, out);
  };
  return {
      observations, observations.size() / size, function->encoder->inputs(), add, function->model,
      std::nullopt};
}

py::array_t<float> dense_inputs(const Rows& rows) {
  py::array_t<float> inputs({rows.count, rows.inputs});
  float* out = inputs.mutable_data();
  FeatureBatch batch;
  for (size_t row = 0; row < rows.count; ++row, out += rows.inputs) {
    batch.clear_without_base();
    rows.add(row, false, batch);
    std::fill_n(out, rows.inputs, 0.0F);
    for (const Feature feature : batch.item(0)) out[feature.row] += feature.value;
  }
  return inputs;
}

auto sparse_inputs(const Rows& rows) {
  return sparse_rows(rows.count, [&](size_t row, FeatureBatch& out) { rows.add(row, false, out); });
}

void bind_rows(py::module_& module) {
  py::classh<Rows>(module, "Rows")
      .def_static("of_game", &game_rows)
      .def_static("of_task", &task_rows)
      .def("dense_inputs", &dense_inputs)
      .def("sparse_inputs", &sparse_inputs)
      .def("predict",
           [](const Rows& rows) {
             Supervisor supervisor = rows.supervisor();
             py::array_t<float> values({rows.count, supervisor.values_per_row()});
             float* out = values.mutable_data();
             {
               const py::gil_scoped_release released;
               supervisor.predict(out);
             }
             return values;
           })
      .def("fit_values",
           [](const Rows& rows, const Array<float>& targets, const Array<uint32_t>& actions,
              float step, uint64_t seed) {
             const py::gil_scoped_release released;
             Rng rng(seed, Stream::shuffling);
             return rows.supervisor().fit_values(span_of(targets), span_of(actions), step, rng);
           })
      .def("fit_choices",
           [](const Rows& rows, const Array<uint64_t>& ends, const Array<int8_t>& signs,
              const Array<uint32_t>& chosen, float step, uint64_t seed) {
             const py::gil_scoped_release released;
             Rng rng(seed, Stream::shuffling);
             return rows.supervisor().fit_choices(span_of(ends), span_of(signs), span_of(chosen),
                                                  step, rng);
           });
}

// Plays `steps` steps, of which the share `epsilon` are uniformly random. The last is cut short.
auto record_task(TaskPlayer& player, Env& env, size_t steps, float epsilon, uint64_t seed) {
  const Spaces& spaces = player.function().spaces;
  const size_t axes = spaces.dimensions.size();
  std::array<std::vector<float>, 2> observations;
  std::array<std::vector<uint8_t>, 2> masks;
  for (const size_t when : {0, 1}) {
    observations[when].resize(steps * axes);
    masks[when].resize(steps * spaces.actions, 1);
  }
  std::vector<uint32_t> actions(steps);
  std::vector<float> rewards(steps);
  std::vector<uint8_t> terminated(steps);
  std::vector<uint8_t> truncated(steps);
  Rng rng(seed, Stream::play);
  TimeStep time_step;
  const auto note = [&](size_t step, size_t when) {
    check_time_step(spaces, time_step);
    std::ranges::copy(time_step.observation, observations[when].data() + step * axes);
    std::ranges::copy(time_step.legal, masks[when].data() + step * spaces.actions);
  };
  size_t step = 0;
  const auto play = [&] {
    for (; step < steps; ++step) {
      if (step % 64 == 0) poll_interrupt();
      if (step == 0 || time_step.terminated || time_step.truncated) env.reset(rng, time_step);
      note(step, 0);
      actions[step] = rng.uniform() < epsilon ? player.act_at_random(time_step, rng)
                                              : player.act(time_step, rng);
      env.step(actions[step], rng, time_step);
      note(step, 1);
      rewards[step] = static_cast<float>(time_step.reward);
      terminated[step] = time_step.terminated ? 1 : 0;
      truncated[step] = time_step.truncated ? 1 : 0;
    }
  };
  return keeping_partial(play, [&] {
    if (step > 0 && terminated[step - 1] == 0) truncated[step - 1] = 1;
    const auto played = [&](auto& column) {
      column.resize(column.size() / std::max<size_t>(steps, 1) * step);
      return taken(column);
    };
    return py::make_tuple(played(observations[0]), played(actions), played(rewards),
                          played(observations[1]), played(terminated), played(truncated),
                          played(masks[0]), played(masks[1]));
  });
}

}  // namespace

void bind_fitting(py::module_& module) {
  bind_game_batch(module);
  bind_rows(module);
  module.def("record_task", &record_task);
}

}  // namespace tdplay
