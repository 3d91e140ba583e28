// What the binding files share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <span>
#include <vector>

#include "features/batch.hpp"

namespace tdplay {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

// Nothing if the value is not such an array. NumPy runs signal handlers while it reads a list, and
// pybind11's own conversion would discard their KeyboardInterrupt along with any other error.
template <class T>
std::optional<Array<T>> as_array(py::handle value) {
  try {
    return Array<T>(py::reinterpret_borrow<py::object>(value));
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_Exception)) throw;
    return std::nullopt;
  }
}

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

template <class T>
py::array_t<T> array_of(std::span<const T> items) {
  return py::array_t<T>(static_cast<py::ssize_t>(items.size()), items.data());
}

template <class T>
py::array_t<T> taken(std::vector<T>& items) {
  auto* owned = new std::vector<T>(std::move(items));
  const py::capsule owner(owned, [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return py::array_t<T>(std::ssize(*owned), owned->data(), owner);
}

// Lists `count` items, each written by add(index, batch), in compressed sparse rows.
template <class Add>
auto sparse_rows(size_t count, Add add) {
  std::vector<float> values;
  std::vector<uint32_t> columns;
  std::vector<int64_t> ends{0};
  FeatureBatch batch;
  for (size_t index = 0; index < count; ++index) {
    batch.clear_without_base();
    add(index, batch);
    for (const Feature feature : batch.item(0)) {
      values.push_back(feature.value);
      columns.push_back(feature.row);
    }
    ends.push_back(std::ssize(values));
  }
  return py::make_tuple(taken(values), taken(columns), taken(ends));
}

// Something that holds Python objects, which C++ may copy and drop without the GIL.
template <class T>
std::shared_ptr<T> share(T held) {
  return {new T(std::move(held)), [](const T* shared) {
            const py::gil_scoped_acquire gil;
            delete shared;
          }};
}

void bind_games(py::module_& module);
void bind_learning(py::module_& module);
void bind_fitting(py::module_& module);
void bind_python_game(py::module_& module);
void bind_plane_reader(py::module_& module);
void bind_compiled_game(py::module_& module);
void bind_envs(py::module_& module);
void bind_control(py::module_& module);

}  // namespace tdplay

template <class T>
struct pybind11::detail::pyobject_caster<tdplay::Array<T>> {
  PYBIND11_TYPE_CASTER(tdplay::Array<T>, handle_type_name<tdplay::Array<T>>::name);

  bool load(handle source, bool convert) {
    if (!convert && !tdplay::Array<T>::check_(source)) return false;
    std::optional<tdplay::Array<T>> array = tdplay::as_array<T>(source);
    if (array) value = std::move(*array);
    return array.has_value();
  }
};
