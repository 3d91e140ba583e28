// A Gymnasium environment behind our interface. Its caller holds the GIL.
#pragma once

#include "bindings/bindings.hpp"
#include "envs/env.hpp"
#include "support/errors.hpp"

namespace tdplay {

template <class Number, class Out>
bool append_if_array_of(py::handle value, std::vector<Out>& out) {
  using Exact = py::array_t<Number, py::array::c_style>;
  if (!Exact::check_(value)) return false;
  const auto array = py::reinterpret_borrow<Exact>(value);
  out.insert(out.end(), array.data(), array.data() + array.size());
  return true;
}

inline float number_of(py::handle value) {
  const double number = PyFloat_AsDouble(value.ptr());
  if (number != -1 || PyErr_Occurred() == nullptr) return static_cast<float>(number);
  PyErr_Clear();
  reject("an observation holds a number that does not fit a float");
}

// Appends a number, an array, or a tuple of such, or a dictionary of them in the order of its keys.
// The usual kinds are read in place.
inline void flatten(py::handle value, std::vector<float>& out, int depth = 0) {
  if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr())) {
    out.push_back(number_of(value));
  } else if (PyTuple_Check(value.ptr()) || PyList_Check(value.ptr())) {
    require(depth < 32, "an observation is nested too deeply");
    for (const py::handle item : value) flatten(item, out, depth + 1);
  } else if (PyDict_Check(value.ptr())) {
    require(depth < 32, "an observation is nested too deeply");
    const py::list keys(py::reinterpret_borrow<py::object>(value));
    if (PyList_Sort(keys.ptr()) != 0) throw py::error_already_set();
    for (const py::handle key : keys) flatten(py::object(value[key]), out, depth + 1);
  } else if (!append_if_array_of<float>(value, out) && !append_if_array_of<double>(value, out) &&
             !append_if_array_of<bool>(value, out) && !append_if_array_of<uint8_t>(value, out)) {
    if (PyIndex_Check(value.ptr()) != 0 && !py::isinstance<py::array>(value))
      return out.push_back(number_of(value));
    const auto array = value.is_none() ? std::nullopt : as_array<float>(value);
    if (!array)
      reject("an observation must be made of numbers, not " + py::repr(value).cast<std::string>());
    append_if_array_of<float>(*array, out);
  }
}

inline void read_mask(py::handle mask, std::vector<uint8_t>& legal) {
  legal.clear();
  if (mask.is_none()) return;
  if (!append_if_array_of<int8_t>(mask, legal)) {
    const auto flags = as_array<bool>(mask);
    if (!flags) reject("an action mask must be an array of 0 and 1");
    append_if_array_of<bool>(*flags, legal);
  }
  require(!legal.empty(), "an action mask has the wrong length");
}

class PythonEnv final : public Env {
 public:
  // `reset` takes no argument. With `masked_observations`, they are dictionaries that hold the
  // observation proper and its mask; otherwise any mask is in the info.
  PythonEnv(py::function reset, py::function step, int64_t first_action, bool masked_observations)
      : reset_(std::move(reset)),
        step_(std::move(step)),
        first_action_(first_action),
        masked_observations_(masked_observations) {}

  void reset(Rng& /*rng*/, TimeStep& time_step) override {
    const py::tuple result = expect_tuple(reset_(), 2, "reset must return (observation, info)");
    read(result[0], result[1], time_step);
    time_step.reward = 0;
    time_step.terminated = time_step.truncated = false;
  }

  void step(uint32_t action, Rng& /*rng*/, TimeStep& time_step) override {
    const py::tuple result =
        expect_tuple(step_(first_action_ + action), 5,
                     "step must return (observation, reward, terminated, truncated, info)");
    read(result[0], result[4], time_step);
    time_step.reward = PyFloat_AsDouble(result[1].ptr());
    if (PyErr_Occurred() != nullptr) {
      PyErr_Clear();
      reject("a reward must be one number, not " + py::repr(result[1]).cast<std::string>());
    }
    time_step.terminated = py::bool_(result[2]);
    time_step.truncated = py::bool_(result[3]);
  }

 private:
  static py::tuple expect_tuple(const py::object& result, size_t size, const char* form) {
    require(py::isinstance<py::tuple>(result) && py::len(result) == size, form);
    return py::reinterpret_borrow<py::tuple>(result);
  }

  void read(const py::object& observation, const py::object& info, TimeStep& time_step) const {
    time_step.observation.clear();
    flatten(masked_observations_ ? observation["observation"] : observation, time_step.observation);
    const py::object& holder = masked_observations_ ? observation : info;
    PyObject* mask =
        PyDict_Check(holder.ptr()) ? PyDict_GetItem(holder.ptr(), mask_key_.ptr()) : nullptr;
    read_mask(mask != nullptr ? mask : Py_None, time_step.legal);
  }

  py::function reset_;
  py::function step_;
  int64_t first_action_;
  bool masked_observations_;
  py::str mask_key_{"action_mask"};
};

}  // namespace tdplay
