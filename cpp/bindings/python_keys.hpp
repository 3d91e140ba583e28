// 64-bit keys for Python values. Python's own hashes will not do: those of -1 and -2 are equal, as
// are those of bitboards that differ by a multiple of 2^61 - 1.
#pragma once

#include <utility>

#include "bindings/bindings.hpp"
#include "support/random.hpp"

namespace tdplay {

// Unequal values share a key only by chance. Every call needs the GIL.
class PythonKeys {
 public:
  uint64_t of(py::handle value, int depth = 0) {
    PyObject* object = value.ptr();
    const auto compares_as = [&](const PyTypeObject& type) {
      return Py_TYPE(object)->tp_richcompare == type.tp_richcompare;
    };
    if (compares_as(PyLong_Type)) return of_integer(value);
    if (compares_as(PyTuple_Type) && depth < kDeepest) {
      uint64_t key = tagged(Kind::tuple, PyTuple_GET_SIZE(object));
      for (const py::handle item : py::reinterpret_borrow<py::tuple>(value))
        key = mix(key + of(item, depth + 1));
      return key;
    }
    if (compares_as(PyUnicode_Type)) return tagged(Kind::text, py::hash(value) + py::len(value));
    if (compares_as(PyBytes_Type)) return tagged(Kind::bytes, py::hash(value));
    if (PyFrozenSet_CheckExact(object) && depth < kDeepest) {
      uint64_t sum = 0;
      for (const py::handle item : value) sum += of(item, depth + 1);
      return tagged(Kind::set, sum);
    }
    if (value.is_none()) return tagged(Kind::none, 0);
    if (py::isinstance(value, numpy_integer_))
      return of_integer(py::int_(py::reinterpret_borrow<py::object>(value)));
    return tagged(Kind::other, number_of(value));
  }

 private:
  enum class Kind : uint8_t { integer = 1, long_integer, tuple, text, bytes, set, none, other };
  static constexpr int kDeepest = 32;
  static constexpr size_t kRemembered = size_t{1} << 16;

  static uint64_t tagged(Kind kind, uint64_t bits) {
    return mix(bits + mix(static_cast<uint64_t>(kind)));
  }

  static uint64_t of_integer(py::handle value) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (overflow == 0) return tagged(Kind::integer, number);
    const auto digits = py::reinterpret_steal<py::object>(PyNumber_ToBase(value.ptr(), 16));
    if (!digits) throw py::error_already_set();
    return tagged(Kind::long_integer, py::hash(digits));
  }

  // Only its own == can tell any other value apart, so these are numbered as they are met. One that
  // is long unseen gets a new number, which costs a search no more than a transposition.
  uint64_t number_of(py::handle value) {
    // Comparing runs Python code, during which another thread may replace these.
    const py::dict recent = recent_;
    const py::dict earlier = earlier_;
    py::object number = recent.attr("get")(value);
    if (number.is_none()) {
      number = earlier.attr("get")(value, numbered_++);
      recent[value] = number;
      if (recent_.size() >= kRemembered) earlier_ = std::exchange(recent_, py::dict());
    }
    return number.cast<uint64_t>();
  }

  py::object numpy_integer_ = py::module_::import("numpy").attr("integer");
  py::dict recent_;
  py::dict earlier_;
  uint64_t numbered_ = 0;
};

}  // namespace tdplay
