// Names the module. It stands alone so that every build shares the one object of bindings.
#include <Python.h>

#define TDPLAY_JOIN(first, second) first##second
#define TDPLAY_INIT(name) TDPLAY_JOIN(PyInit_, name)

PyMODINIT_FUNC PyInit_bindings();
PyMODINIT_FUNC TDPLAY_INIT(TDPLAY_MODULE)() { return PyInit_bindings(); }
