#include "games/grid.hpp"

#include "support/text.hpp"

namespace tdplay {

int Grid::checked(const char* name, int value, int least, int most) {
  if (value < least || value > most) {
    reject(std::string(name) + " must be from " + std::to_string(least) + " to " +
           std::to_string(most));
  }
  return value;
}

std::string Grid::name(Cell cell) {
  return static_cast<char>('a' + cell.column) + std::to_string(cell.row + 1);
}

Cell Grid::read(std::string_view text) const {
  const int column = text.empty() ? -1 : lower_case(text)[0] - 'a';
  const int number = text.empty() ? 0 : whole_number(text.substr(1)).value_or(0);
  if (column < 0 || column >= columns || number < 1 || number > rows)
    reject("the cells are a1 to " + name({rows - 1, columns - 1}));
  return {number - 1, column};
}

std::string Grid::print(const std::function<char(Cell)>& mark, int mover, bool numbered) const {
  const size_t width = numbered && columns > 9 ? 3 : 2;
  const auto padded = [](const std::string& text, size_t size) {
    return std::string(size - text.size(), ' ') + text;
  };
  std::string text = "  ";
  for (int column = 0; column < columns; ++column)
    text += padded(numbered ? std::to_string(column + 1) : name({0, column}).substr(0, 1), width);
  for (int line = 0; line < rows; ++line) {
    const int row = layout == Layout::bottom ? rows - 1 - line : line;
    text += '\n';
    text +=
        padded(numbered ? "" : std::to_string(row + 1), layout == Layout::slanted ? 2 + line : 2);
    for (int column = 0; column < columns; ++column) text += padded({mark({row, column})}, width);
  }
  return text + (mover == 0 ? "\nX to move" : "\nO to move");
}

int Grid::scan(std::string_view text, const std::function<void(Cell, char)>& visit) const {
  const std::string marks = board_marks(text);
  if (std::cmp_not_equal(marks.size(), size() + 1) || (marks.back() != 'X' && marks.back() != 'O'))
    reject("a board has " + std::to_string(size()) +
           " cells of . X or O, and then 'X to move' or 'O to move'");
  for (int at = 0; at < size(); ++at) {
    const int line = at / columns;
    visit({layout == Layout::bottom ? rows - 1 - line : line, at % columns}, marks[at]);
  }
  return marks.back() == 'X' ? 0 : 1;
}

}  // namespace tdplay
