#include "features/local_patterns.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "support/errors.hpp"

namespace tdplay {
namespace {

using Cells = std::vector<int>;
constexpr size_t kKinds = LocalPatterns::kKinds;

// A larger table would be seen too seldom to be learnt, and would not stay in the cache.
constexpr double kMostInLine = 20'000;
constexpr double kMostInTable = 1 << 18;

// The offsets of each kind's cells from its centre.
std::array<std::vector<Cell>, kKinds> shapes(size_t length, int states) {
  int half = static_cast<int>(length / 2);
  while (half > 0 && std::pow(states, 2 * half + 1) > (half > 1 ? kMostInLine : kMostInTable))
    --half;
  std::array<std::vector<Cell>, kKinds> kinds;
  for (size_t kind = 0; const Cell step : {Cell{0, 1}, Cell{1, 0}, Cell{1, 1}, Cell{1, -1}}) {
    for (int far = -half; far <= half; ++far)
      kinds[kind].push_back({far * step.row, far * step.column});
    ++kind;
  }
  // The block loses its corners, and then all but its centre.
  const int most_steps = std::pow(states, 9) <= kMostInTable   ? 2
                         : std::pow(states, 5) <= kMostInTable ? 1
                                                               : 0;
  for (const int row : {-1, 0, 1}) {
    for (const int column : {-1, 0, 1}) {
      if (std::abs(row) + std::abs(column) <= most_steps) kinds.back().push_back({row, column});
    }
  }
  return kinds;
}

struct Pattern {
  Cells cells;  // from the lowest digit
  int first_number;
};

int power(int base, size_t exponent) { return static_cast<int>(std::pow(base, exponent)); }

// Numbers that stand for images of one another, as a union-find forest.
class Classes {
 public:
  explicit Classes(size_t numbers) : parents_(numbers) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t lowest(uint32_t number) {
    while (parents_[number] != number) number = parents_[number] = parents_[parents_[number]];
    return number;
  }

  // `images` are the cells of `to`, in the order of the cells of `from` that they stand for.
  void join(const Pattern& from, const Pattern& to, const Cells& images, int states) {
    std::vector<int> recipe{from.first_number, to.first_number};
    for (const int image : images)
      recipe.push_back(power(states, std::ranges::find(to.cells, image) - to.cells.begin()));
    if (!joined_.insert(recipe).second) return;
    std::vector<int> numbers{to.first_number};
    for (const int digit : std::span(recipe).subspan(2)) {
      const size_t lower = numbers.size();
      for (size_t index = 0; index < lower * (states - 1); ++index)
        numbers.push_back(numbers[index] + digit);
    }
    for (uint32_t number = from.first_number; const int image : numbers) {
      const uint32_t one = lowest(number++);
      const uint32_t other = lowest(image);
      parents_[std::max(one, other)] = std::min(one, other);
    }
  }

 private:
  std::vector<uint32_t> parents_;
  std::set<std::vector<int>> joined_;
};

// A symmetry that does not take a pattern to another, such as a shift, ties nothing there.
void join_images(const std::vector<Pattern>& patterns, const Cells& symmetry, int states,
                 Classes& classes) {
  for (size_t index = 0; index < patterns.size(); ++index) {
    const size_t centre = symmetry[index / kKinds];
    if (centre >= patterns.size() / kKinds) continue;
    Cells images = patterns[index].cells;
    for (int& cell : images) cell = symmetry[cell];
    for (size_t turn = 0; turn < kKinds; ++turn) {
      const Pattern& other = patterns[centre * kKinds + (index + turn) % kKinds];
      if (!std::ranges::is_permutation(images, other.cells)) continue;
      classes.join(patterns[index], other, images, states);
      break;
    }
  }
}

std::vector<LocalPatterns::Input> meanings(const View& view, const CellInputTable& table,
                                           size_t count, size_t sides) {
  std::vector<LocalPatterns::Input> inputs(count * sides);
  for (uint32_t cell = 0; cell < table.size(); ++cell) {
    for (int state = 0; const auto& active : table[cell]) {
      int unexplained = state++;
      for (const auto& [row, value] : active) {
        require(row < count && (value == 1 || cell >= view.coordinates.size()),
                "a pattern network needs one-hot or unary inputs");
        // Only the last input of a state is new.
        const int rise = row == active.back().first ? unexplained : inputs[row].rise;
        unexplained -= rise;
        for (size_t side = 0; side < sides; ++side)
          inputs[side * count + row] = {cell, static_cast<int16_t>(rise),
                                        static_cast<uint16_t>(side)};
      }
    }
  }
  return inputs;
}

}  // namespace

LocalPatterns::LocalPatterns(const View& view, const CellInputTable& table, size_t inputs,
                             bool per_side, size_t length)
    : sides(per_side ? view.sides : 1),
      inputs(meanings(view, table, inputs, sides)),
      on_empty_board(view.coordinates.size()),
      reach(cells()) {
  require(cells() > 0, "a pattern network needs a board");
  const int states = *std::max_element(view.states.begin(), view.states.begin() + cells());
  std::map<Cell, int> cell_at;
  for (int cell = 0; const Cell place : view.coordinates) cell_at[place] = cell++;

  const auto kinds = shapes(length, states);
  std::vector<Pattern> patterns;
  std::map<std::pair<size_t, uint32_t>, int> tables;  // by kind, and which cells are on the board
  int numbers = 0;
  for (uint32_t centre = 0; centre < cells(); ++centre) {
    const Cell middle = view.coordinates[centre];
    for (size_t kind = 0; kind < kKinds; ++kind) {
      Cells members;
      uint32_t on_board = 0;
      for (const Cell offset : kinds[kind]) {
        const auto found = cell_at.find({middle.row + offset.row, middle.column + offset.column});
        on_board = 2 * on_board + (found != cell_at.end() ? 1 : 0);
        if (found == cell_at.end()) continue;
        Reach& member = reach[found->second];
        if (member.cells.empty() || member.cells.back() != centre) {
          member.cells.push_back(centre);
          member.digits.emplace_back();
        }
        member.digits.back().of_kind[kind] = power(states, members.size());
        members.push_back(found->second);
      }
      const auto [shared, is_new] = tables.insert({{kind, on_board}, numbers});
      if (is_new) numbers += power(states, members.size());
      on_empty_board[centre].of_kind[kind] = shared->second;
      patterns.push_back({std::move(members), shared->second});
    }
  }

  Classes classes(numbers);
  for (size_t index = 1; index < view.symmetries.size(); ++index)
    join_images(patterns, view.symmetries[index], states, classes);
  row_of_number.resize(numbers);
  for (uint32_t number = 0; number < row_of_number.size(); ++number) {
    const uint32_t lowest = classes.lowest(number);
    row_of_number[number] = lowest == number ? rows++ : row_of_number[lowest];
  }
}

}  // namespace tdplay
