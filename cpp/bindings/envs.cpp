// The bindings of environments, planning and bandits.
#include "bindings/python_env.hpp"
#include "envs/mdp.hpp"
#include "learning/bandit_learner.hpp"

namespace tdplay {
namespace {

// The transitions come sorted by state and action, and `ends` says where each pair's stop.
Mdp make_mdp(size_t actions, const Array<size_t>& ends, const Array<double>& probabilities,
             const Array<double>& rewards, const Array<uint32_t>& next,
             const Array<int32_t>& carries, const Array<double>& start) {
  Mdp mdp{
      static_cast<size_t>(start.size()), actions, {ends.data(), ends.data() + ends.size()}, {}, {}};
  const py::ssize_t count = next.size();
  require(mdp.states > 0 && actions > 0 && mdp.ends.size() == mdp.states * actions + 1 &&
              std::ranges::is_sorted(mdp.ends) && std::cmp_equal(mdp.ends.back(), count) &&
              probabilities.size() == count && rewards.size() == count && carries.size() == count,
          "the arrays of the MDP do not fit together");
  for (py::ssize_t index = 0; index < count; ++index) {
    require(next.data()[index] < mdp.states, "a transition leads to a state that does not exist");
    mdp.transitions.push_back({probabilities.data()[index], rewards.data()[index],
                               next.data()[index], carries.data()[index]});
  }
  std::partial_sum(start.data(), start.data() + start.size(),
                   std::back_inserter(mdp.cumulative_start));
  return mdp;
}

py::array_t<double> back_up(const Mdp& mdp, const Array<double>& values, double discount) {
  require(std::cmp_equal(values.size(), mdp.states), "expected one value for each state");
  py::array_t<double> action_values({mdp.states, mdp.actions});
  mdp.back_up(span_of(values), discount, action_values.mutable_data());
  return action_values;
}

auto to_python(const TimeStep& time_step) {
  return py::make_tuple(array_of<float>(time_step.observation), time_step.reward,
                        time_step.terminated, time_step.truncated, time_step.legal);
}

void bind_tasks(py::module_& module) {
  py::classh<Dimension>(module, "Dimension")
      .def(py::init<double, double, bool>())
      .def_readonly("low", &Dimension::low)
      .def_readonly("high", &Dimension::high)
      .def_readonly("discrete", &Dimension::discrete);
  py::classh<Spaces>(module, "Spaces")
      .def(py::init<std::vector<Dimension>, uint32_t>())
      .def_readonly("dimensions", &Spaces::dimensions)
      .def_readonly("actions", &Spaces::actions);
  py::classh<Mdp>(module, "Mdp").def(py::init(&make_mdp)).def("back_up", &back_up);
  py::classh<BanditSpec>(module, "BanditSpec")
      .def(py::init<size_t, std::vector<double>, bool, double, double>());

  py::classh<Env>(module, "Env")
      .def_static("python",
                  [](py::function reset, py::function step, int64_t first_action,
                     bool masked) -> std::unique_ptr<Env> {
                    return std::make_unique<PythonEnv>(std::move(reset), std::move(step),
                                                       first_action, masked);
                  });
  py::classh<BuiltInEnv, Env>(module, "BuiltInEnv")
      .def_static("cart_pole", &make_cart_pole)
      .def_static("mountain_car", &make_mountain_car)
      .def_static("acrobot", &make_acrobot)
      .def_static("mdp",
                  [](std::shared_ptr<Mdp> mdp, uint64_t time_limit) -> std::unique_ptr<BuiltInEnv> {
                    return make_mdp_env(std::move(mdp), time_limit);
                  })
      .def_static("bandit",
                  [](const BanditSpec& spec, uint64_t seed) -> std::unique_ptr<BuiltInEnv> {
                    return std::make_unique<BanditEnv>(spec, Rng(seed, Stream::openings));
                  })
      .def_readonly("spaces", &BuiltInEnv::spaces)
      .def("reset",
           [](BuiltInEnv& env, uint64_t seed, const std::optional<std::vector<double>>& state) {
             TimeStep time_step;
             Rng rng(seed, Stream::play);
             state ? env.reset_to(*state, time_step) : env.reset(rng, time_step);
             return to_python(time_step);
           })
      .def("step", [](BuiltInEnv& env, uint32_t action, uint64_t seed) {
        require(action < env.spaces.actions, "there is no such action");
        TimeStep time_step;
        time_step.observation.resize(env.spaces.dimensions.size());
        Rng rng(seed, Stream::play);
        env.step(action, rng, time_step);
        return to_python(time_step);
      });
}

Clock after_pulls(uint64_t pulls) {
  return {static_cast<double>(pulls), static_cast<double>(pulls), 0};
}

void bind_bandits(py::module_& module) {
  py::classh<BanditMethod>(module, "BanditMethod").def(py::init<Policy, Schedule, float, float>());
  py::classh<BanditLearner>(module, "BanditLearner")
      .def(py::init<size_t, BanditMethod>())
      .def("select",
           [](BanditLearner& learner, uint64_t pulls, uint64_t seed, uint64_t draw) {
             Rng rng(seed, Stream::training, draw);
             return learner.select(after_pulls(pulls), rng);
           })
      .def("update",
           [](BanditLearner& learner, size_t arm, float reward, uint64_t pulls) {
             require(arm < learner.values().size(), "there is no such arm");
             require(std::isfinite(reward), "a reward is NaN or infinite");
             learner.update(arm, reward, after_pulls(pulls));
           })
      .def("values", [](const BanditLearner& learner) { return array_of(learner.values()); })
      .def("pulls", [](const BanditLearner& learner) { return array_of(learner.pulls()); })
      .def("restore",
           [](BanditLearner& learner, const Array<float>& values, const Array<uint64_t>& pulls) {
             learner.restore(span_of(values), span_of(pulls));
           });

  module.def("run_bandits", [](const BanditSpec& spec, const BanditMethod& method, uint64_t runs,
                               size_t steps, uint64_t seed) {
    std::vector<BanditTotals> totals(steps);
    {
      const py::gil_scoped_release released;
      run_bandits(spec, method, runs, seed, totals);
    }
    return py::array_t<double>({steps, size_t{3}}, reinterpret_cast<const double*>(totals.data()));
  });
}

}  // namespace

void bind_envs(py::module_& module) {
  bind_tasks(module);
  bind_bandits(module);
}

}  // namespace tdplay
