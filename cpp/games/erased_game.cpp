#include "games/erased_game.hpp"

#include <cstring>
#include <map>

namespace tdplay {
namespace {

std::map<std::string_view, GameFactory>& factories() {
  static std::map<std::string_view, GameFactory> by_name;
  return by_name;
}

}  // namespace

void register_game(std::string_view name, GameFactory factory) noexcept {
  factories()[name] = factory;
}

GameFactory registered_game(std::string_view name) {
  const auto found = factories().find(name);
  if (found == factories().end()) reject("there is no game " + in_quotes(name));
  return found->second;
}

uint64_t ErasedGame::key(const State& state) const {
  uint64_t key = 0;
  for (size_t first = 0; first < state_bytes_; first += sizeof key) {
    uint64_t word = 0;
    std::memcpy(&word, &state.bytes[first], sizeof word);
    // No word waits for the one before.
    key += mix(word + (first + 1) * 0x9e3779b97f4a7c15);
  }
  return key;
}

ErasedState ErasedGame::random_successor(const State& state, Rng& rng,
                                         Scratch<State>& scratch) const {
  list_successors(*this, state, scratch);
  return scratch[rng.below(scratch.size())];
}

ErasedState ErasedGame::sample_chance(const State& state, Rng& rng) const {
  Scratch<Chance<State>> list;
  chances(state, list);
  return pick_chance(list, rng);
}

bool ErasedGame::wins_at_once(const State& state, Scratch<State>& scratch) const {
  return some_move_wins(*this, state, scratch);
}

std::optional<Rollout> ErasedGame::rollout(const State& /*state*/, uint32_t /*moves*/,
                                           Rng& /*rng*/) const {
  return std::nullopt;
}

std::string_view ErasedGame::first_move(const State& /*state*/, std::string_view text) const {
  return text.substr(0, info_.spaced_moves ? text.find(' ') : 1);
}

// A list of moves has spaces between them, so a name that has any is quoted.
std::string ErasedGame::in_list(std::string_view name) {
  if (!name.empty() && name.find_first_of(kSpaces) == name.npos) return std::string(name);
  return escaped(name);
}

CellChange* ErasedGame::changes(const State& /*parent*/, const State& /*child*/, int /*view*/,
                                CellChange* /*out*/) const {
  throw std::logic_error("this game does not list its changes");
}

}  // namespace tdplay
