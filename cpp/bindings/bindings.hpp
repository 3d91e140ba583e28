// What the binding files share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

namespace tdplay {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

template <class T>
py::array_t<T> array_of(std::span<const T> items) {
  return py::array_t<T>(static_cast<py::ssize_t>(items.size()), items.data());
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
void bind_compiled_game(py::module_& module);
void bind_envs(py::module_& module);
void bind_control(py::module_& module);

}  // namespace tdplay
