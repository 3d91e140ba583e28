#include "games/cells.hpp"

#include <cstdlib>
#include <numeric>
#include <utility>

#include "support/errors.hpp"

namespace tdplay {

View grid_view(std::string name, int lines, int line_length, int states,
               std::span<const int> flips) {
  const int cells = lines * line_length;
  View view{.name = std::move(name),
            .states = std::vector<int>(cells, states),
            .symmetries = {},
            .neighbours = std::vector<std::vector<int>>(cells)};
  for (const int flip : flips) {
    std::vector<int>& images = view.symmetries.emplace_back();
    for (int cell = 0; cell < cells; ++cell) {
      int line = cell / line_length;
      int place = cell % line_length;
      if ((flip & kReverseLines) != 0) line = lines - 1 - line;
      if ((flip & kReverseEachLine) != 0) place = line_length - 1 - place;
      if ((flip & kTranspose) != 0) std::swap(line, place);
      images.push_back(line * line_length + place);
    }
  }
  for (int cell = 0; cell < cells; ++cell) {
    for (int other = 0; other < cells; ++other) {
      if (other != cell && std::abs(cell / line_length - other / line_length) <= 1 &&
          std::abs(cell % line_length - other % line_length) <= 1) {
        view.neighbours[cell].push_back(other);
      }
    }
  }
  return view;
}

View with_more_cells(View board, std::string name, const std::vector<int>& states) {
  board.name = std::move(name);
  board.states.insert(board.states.end(), states.begin(), states.end());
  board.neighbours.resize(board.cells());
  board.symmetries.assign(1, std::vector<int>(board.cells()));
  std::iota(board.symmetries[0].begin(), board.symmetries[0].end(), 0);
  return board;
}

void check_records(const View& view, std::span<const uint8_t> records, size_t record_size) {
  require(records.size() % record_size == 0, "the records have the wrong size");
  for (size_t first = 0; first < records.size(); first += record_size) {
    for (size_t cell = 0; cell < view.observation_size(); ++cell) {
      const int states = cell < view.cells() ? view.states[cell] : (cell == view.cells() ? 2 : 1);
      require(records[first + cell] < states, "a record holds an impossible position");
    }
  }
}

}  // namespace tdplay
