// The cells of a state whose observation a library writes into an array.
#include "bindings/bindings.hpp"
#include "features/flag_planes.hpp"

namespace tdplay {
namespace {

struct PlaneReader {
  py::object operator()(py::handle state, int viewer) const {
    observe(state, viewer);
    std::array<char, FlagPlanes::kMostCells> cells;
    if (!planes.read(tensor.data(), viewer, cells)) return otherwise(state, viewer);
    return py::bytes(cells.data(), planes.cells);
  }

  py::function observe;  // fills the tensor
  Array<float> tensor;
  FlagPlanes planes;
  py::function otherwise;
};

}  // namespace

void bind_plane_reader(py::module_& module) {
  module.def(
      "plane_reader",
      [](py::function observe, const Array<float>& tensor, std::array<std::vector<int>, 2> states,
         std::array<std::vector<uint16_t>, 2> squares, size_t cells, bool is_full,
         py::function otherwise) -> py::function {
        const FlagPlanes planes{std::move(states), std::move(squares), cells, is_full};
        planes.check(tensor.size());
        return py::cpp_function(
            PlaneReader{std::move(observe), tensor, planes, std::move(otherwise)});
      });
}

}  // namespace tdplay
