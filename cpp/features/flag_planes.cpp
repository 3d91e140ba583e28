#include "features/flag_planes.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/errors.hpp"

namespace tdplay {

void FlagPlanes::check(size_t numbers) const {
  const size_t count = squares[0].size();
  for (const size_t viewer : {0, 1}) {
    require(squares[viewer].size() == count && count > 0 &&
                count + std::ranges::count(states[viewer], kLevel) <= cells &&
                cells <= kMostCells && states[viewer].size() * count == numbers &&
                std::ranges::all_of(squares[viewer], [&](size_t each) { return each < count; }),
            "the planes do not fit the tensor");
  }
}

// It has no branch on a square, since that would often be mispredicted.
bool FlagPlanes::read(const float* observation, int viewer, std::span<char, kMostCells> out) const {
  const size_t count = squares[0].size();
  std::array<uint32_t, kMostCells> planes;  // how many have each square
  std::array<uint32_t, kMostCells> seen;
  std::fill_n(planes.begin(), count, 0);
  std::fill_n(seen.begin(), count, 0);
  std::fill_n(out.begin(), cells, 0);
  char* beside = out.data() + count;
  uint32_t misfits = 0;
  for (const int kind : states.at(viewer)) {
    const std::span numbers(std::exchange(observation, observation + count), count);
    if (kind == kLevel) {
      const float flag = numbers[0] == 1 ? 1 : 0;
      for (const float number : numbers) misfits |= number != flag ? 1 : 0;
      *beside++ = static_cast<char>(flag);
      continue;
    }
    for (size_t square = 0; square < count; ++square) {
      const uint32_t on = numbers[square] == 1 ? 1 : 0;
      misfits |= std::bit_cast<uint32_t>(numbers[square]) & (on - 1);
      planes[square] += on;
      seen[square] += on * kind;
    }
  }
  const uint32_t fewest = is_full ? 1 : 0;
  for (const uint32_t each : std::span(planes).first(count))
    misfits |= (each < fewest ? 1 : 0) | (each > 1 ? 1 : 0);
  for (char* cell = out.data(); const uint16_t square : squares.at(viewer))
    *cell++ = static_cast<char>(seen[square]);
  return misfits == 0;
}

}  // namespace tdplay
