// Says which build of the core this processor can run. It is a module of its own, written against
// Python's C interface, because it must load anywhere and should compile in a moment.
#include <Python.h>

namespace {

bool has_x86_64_v3() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_cpu", nullptr, -1, nullptr, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__cpu() {
  PyObject* module = PyModule_Create(&definition);
  if (module != nullptr &&
      PyModule_AddObjectRef(module, "has_x86_64_v3", has_x86_64_v3() ? Py_True : Py_False) < 0) {
    Py_CLEAR(module);
  }
  return module;
}
