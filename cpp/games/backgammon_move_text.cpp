// Backgammon turns as players write them, such as "bar/20 13/7*/5 8/5(2) 6/off".
#include <algorithm>

#include "games/backgammon.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tdplay {
namespace {

using namespace backgammon;

// One checker's way: where it starts, where it hits, and where it ends.
struct Stop {
  int point;
  bool hit;
  auto operator<=>(const Stop&) const = default;
};
using Route = std::vector<Stop>;

std::string route_name(const Route& route) {
  std::vector<std::string> stops;
  for (const auto [point, hit] : route) {
    const std::string name =
        point == kBar ? "bar" : (point == kOff ? "off" : std::to_string(point));
    stops.push_back(hit ? name + '*' : name);
  }
  return join(stops, "/");
}

std::string turn_name(Turn turn, Side other) {
  std::vector<Route> routes;
  turn.for_each_step([&](int from, int to) {
    const bool hit = to != kOff && std::exchange(other[kBar - to], 0) > 0;
    auto route = std::ranges::find(routes, from, [](const Route& way) { return way.back().point; });
    if (route == routes.end()) {
      route = routes.insert(route, {{from, false}});
    } else if (!route->back().hit) {
      route->pop_back();
    }
    route->push_back({to, hit});
  });
  std::ranges::sort(routes, std::greater());

  std::vector<std::string> parts;
  for (size_t first = 0, last = 0; first < routes.size(); first = last) {
    const auto same_way = [&](const Route& route) {
      return std::ranges::equal(route, routes[first], {}, &Stop::point, &Stop::point);
    };
    while (last < routes.size() && same_way(routes[last])) ++last;
    parts.push_back(route_name(routes[first]) +
                    (last - first > 1 ? '(' + std::to_string(last - first) + ')' : ""));
  }
  return parts.empty() ? "pass" : join(parts, " ");
}

int read_point(std::string_view text) {
  if (text == "bar" || text == "b") return kBar;
  if (text == "off" || text == "o") return kOff;
  const int point = whole_number(text).value_or(-1);
  if (point < kOff || point > kBar)
    reject(in_quotes(text) + " is not a point: they are 1 to 24, bar and off");
  return point;
}

// What a written turn does: where the mover's checkers end, and the points that they stop on.
struct Written {
  std::array<int, 32> own{};
  uint32_t stops = 0;

  void add(const std::vector<int>& route) {
    --own[route.front()];
    ++own[route.back()];
    for (const int point : std::span(route).subspan(1)) stops |= 1U << point;
  }
};

// As GNU Backgammon, eXtreme Gammon and players write a turn with no move.
bool is_pass(std::string_view move) {
  constexpr std::array<std::string_view, 9> kPasses{"pass",   "cannotmove", "cantmove",
                                                    "nomove", "nomoves",    "nolegalmove",
                                                    "noplay", "dance",      "fan"};
  std::string word = lower_case(move);
  std::erase_if(word, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return std::ranges::count(kPasses, word) > 0;
}

// Match files put the roll first, as in "31: 8/5 6/5", and nothing after it for a pass.
std::string_view without_roll(std::string_view move, int high, int low) {
  const std::optional<int> roll = whole_number(move.substr(0, 2));
  if (!roll || move.find(':') != 2) return move;
  if (*roll != 10 * high + low && *roll != 10 * low + high)
    reject("the roll is " + std::to_string(high) + '-' + std::to_string(low));
  return move.size() == 3 ? "pass" : move.substr(3);
}

Written read_turn(std::string_view move, const Side& own) {
  constexpr const char* kForm =
      "a turn is written as in 8/5 6/5, bar/20, 13/7*, 8/5(2), 6/off or pass";
  Written written;
  std::ranges::copy(own, written.own.begin());
  std::string text;
  for (const char letter : lower_case(move)) {
    if (letter != '*') text += letter == '(' ? " (" : std::string(1, letter);
  }
  if (is_pass(move)) return written;
  require(!text.empty(), kForm);
  std::vector<int> route;
  for (const std::string_view part : split(text, " ,\t")) {
    if (part.starts_with('(')) {
      const int times = whole_number(part.substr(1, part.size() - 2)).value_or(0);
      require(!route.empty() && part.ends_with(')') && times >= 1 && times <= 4, kForm);
      for (int again = 1; again < times; ++again) written.add(route);
      route.clear();
    } else {
      route.clear();
      for (const std::string_view point : split(part, "/-")) route.push_back(read_point(point));
      require(route.size() >= 2, kForm);
      require(std::ranges::adjacent_find(route, std::less_equal()) == route.end(),
              "checkers move from higher points to lower ones, as the side on roll counts them");
      written.add(route);
    }
  }
  return written;
}

}  // namespace

std::string Backgammon::move_name(const State& parent, const State& child) {
  for (const Turn turn : turns_of(parent)) {
    State next;
    finish_turn(parent, turn, next);
    if (next == child) return turn_name(turn, parent.other);
  }
  return "";
}

std::vector<std::string> Backgammon::move_names(const State& state) {
  std::vector<std::string> names;
  for (const Turn turn : turns_of(state)) names.push_back(turn_name(turn, state.other));
  return names;
}

// A checker hits wherever it is written to stop. It hits on an unwritten point only if it must.
Backgammon::State Backgammon::play(const State& state, std::string_view move) {
  const Written written = read_turn(without_roll(move, state.high_die, state.low_die), state.own);
  const auto blots = [](const Side& side) {
    return from_across(points_with(side, 1) & ~points_with(side, 2) & 0x1fffffe);
  };
  const uint32_t written_hits = written.stops & blots(state.other);
  std::vector<std::string> names;
  State found{};
  for (const Turn turn : turns_of(state)) {
    State next;
    finish_turn(state, turn, next);
    const uint32_t hits = blots(state.other) ^ blots(next.own);
    if (!std::ranges::equal(next.other, written.own) || (hits & written_hits) != written_hits)
      continue;
    if (hits == written_hits) return next;
    names.push_back(turn_name(turn, state.other));
    found = next;
  }
  if (names.size() == 1) return found;
  if (!names.empty()) reject("it could be " + join(names, " or "));

  constexpr size_t kShown = 8;
  names = move_names(state);
  const bool more = names.size() > kShown;
  names.resize(std::min(names.size(), kShown));
  reject("with " + std::to_string(state.high_die) + '-' + std::to_string(state.low_die) +
         " the legal moves " + (more ? "include " : "are ") + join(names, ", "));
}

}  // namespace tdplay
