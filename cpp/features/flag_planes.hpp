// Reads an observation whose planes are flags as cells: the squares, the level planes, and zeros.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tdplay {

struct FlagPlanes {
  static constexpr size_t kMostCells = 4096;
  static constexpr int kLevel = -1;  // marks a plane that is the same on every square

  // Throws unless an observation of so many numbers can be read.
  void check(size_t numbers) const;
  // Returns false if the observation does not have this form.
  bool read(const float* observation, int viewer, std::span<char, kMostCells> out) const;

  std::array<std::vector<int>, 2> states;        // for each viewer, of each plane
  std::array<std::vector<uint16_t>, 2> squares;  // for each viewer, of each cell
  size_t cells;
  bool is_full;  // whether every square is in some plane
};

}  // namespace tdplay
