#include "games/cells.hpp"

#include <cstdlib>
#include <numeric>
#include <utility>

#include "games/outcome.hpp"
#include "support/errors.hpp"

namespace tdplay {

std::pair<int, int> View::shape() const {
  std::pair size(0, 0);
  for (const auto [row, column] : coordinates)
    size = {std::max(size.first, row + 1), std::max(size.second, column + 1)};
  return size;
}

std::vector<Cell> grid_coordinates(int rows, int columns) {
  std::vector<Cell> cells(rows * columns);
  for (int index = 0; Cell& cell : cells) {
    cell = {index / columns, index % columns};
    ++index;
  }
  return cells;
}

View grid_view(std::string name, int lines, int line_length, int states,
               std::span<const int> flips) {
  const int cells = lines * line_length;
  View view{.name = std::move(name),
            .states = std::vector<int>(cells, states),
            .symmetries = {},
            .neighbours = std::vector<std::vector<int>>(cells),
            .coordinates = grid_coordinates(lines, line_length)};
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

View with_measures(View board, std::string name, std::span<const int> highest) {
  board.name = std::move(name);
  board.measures = highest.size();
  for (const int amount : highest) board.states.push_back(amount + 1);
  board.neighbours.resize(board.cells());
  board.symmetries.assign(1, std::vector<int>(board.cells()));
  std::iota(board.symmetries[0].begin(), board.symmetries[0].end(), 0);
  return board;
}

void check_view(const View& view) {
  constexpr size_t kMostCells = 4096;
  require(view.cells() > 0 && view.cells() <= kMostCells, "a game has between 1 and 4,096 cells");
  require(std::ranges::min(view.states) > 0 && std::ranges::max(view.states) <= 256,
          "a cell has between 1 and 256 states");
  require(view.sides >= 1 && view.sides <= kMostPlayers, "a game has between 1 and 8 players");
  require(view.measures <= view.cells(), "there are more measures than cells");
  require(view.coordinates.size() <= view.cells() - view.measures,
          "the board has more cells than those that are not measures");
  std::vector<int> identity(view.cells());
  std::iota(identity.begin(), identity.end(), 0);
  const auto has_every_cell = [&](std::vector<int> cells) {
    std::ranges::sort(cells);
    return cells == identity;
  };

  require(!view.symmetries.empty() && view.symmetries[0] == identity,
          "the first symmetry is the identity");
  for (const std::vector<int>& images : view.symmetries) {
    require(has_every_cell(images), "broken law: a symmetry lists every cell once");
    require(
        std::ranges::equal(images, view.states, {}, [&](int cell) { return view.states[cell]; }),
        "broken law: a symmetry maps each cell to one with as many states");
  }
  require(view.neighbours.size() == view.cells(), "every cell needs a list of neighbours");
  for (const std::vector<int>& around : view.neighbours) {
    for (const int cell : around)
      require(cell >= 0 && std::cmp_less(cell, view.cells()), "a neighbour is not a cell");
  }

  const auto& [stacks, resting, surface] = view.gravity;
  std::vector<int> stacked;
  for (const std::vector<int>& stack : stacks)
    stacked.insert(stacked.end(), stack.begin(), stack.end());
  require(stacks.empty() ? resting.empty() && surface < 0 : has_every_cell(stacked),
          "stacks hold every cell once");
  const int fewest = std::ranges::min(view.states);
  require(
      surface != 0 && surface < fewest &&
          std::ranges::all_of(
              resting, [&, surface = surface](
                           int state) { return state > 0 && state < fewest && state != surface; }),
      "the resting and surface states are different states above 0");
}

template <class Number>
void copy_checked_cells(const View& view, std::span<const Number> cells, uint8_t* out) {
  require(cells.size() == view.cells(), "broken law: every position has the same number of cells");
  const int* limits = view.states.data();
  int outside = 0;
  for (size_t cell = 0; cell < cells.size(); ++cell)
    outside |= (cells[cell] < 0 ? 1 : 0) | (cells[cell] >= limits[cell] ? 1 : 0);
  require(outside == 0, "broken law: each cell is in one of its states, from 0 to cell_states - 1");
  std::ranges::transform(cells, out, [](Number cell) { return static_cast<uint8_t>(cell); });
}
template void copy_checked_cells(const View&, std::span<const uint8_t>, uint8_t*);
template void copy_checked_cells(const View&, std::span<const int32_t>, uint8_t*);
template void copy_checked_cells(const View&, std::span<const int64_t>, uint8_t*);
template void copy_checked_cells(const View&, std::span<const double>, uint8_t*);

void check_records(const View& view, std::span<const uint8_t> records, size_t record_size) {
  require(records.size() % record_size == 0, "the records have the wrong size");
  for (size_t first = 0; first < records.size(); first += record_size) {
    for (size_t cell = 0; cell < view.observation_size(); ++cell) {
      const int states =
          cell < view.cells() ? view.states[cell] : (cell == view.cells() ? view.sides : 1);
      require(records[first + cell] < states, "a record holds an impossible position");
    }
  }
}

}  // namespace tdplay
