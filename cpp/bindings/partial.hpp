// Long calls that hand over what they had done when Ctrl-C came.
#pragma once

#include "bindings/bindings.hpp"

namespace tdplay {

// Returns result() after work(). A KeyboardInterrupt carries it instead, as its `partial`.
template <class Work, class Result>
auto keeping_partial(Work work, Result result) {
  try {
    work();
  } catch (const py::error_already_set& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) error.value().attr("partial") = result();
    throw;
  }
  return result();
}

}  // namespace tdplay
