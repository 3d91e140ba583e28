// A test is a function that throws when it fails.
#pragma once

#include <cmath>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

namespace tdplay::testing {

struct Test {
  const char* name;
  void (*run)();
};
inline std::vector<Test> tests;

#define TEST(name)                                                                        \
  void name();                                                                            \
  [[maybe_unused]] const bool name##_is_listed = (tests.push_back({#name, &name}), true); \
  void name()

using Place = std::source_location;

inline void check(bool holds, const std::string& detail = "", Place place = Place::current()) {
  if (holds) return;
  throw std::logic_error(std::string(place.file_name()) + ":" + std::to_string(place.line()) + " " +
                         detail);
}

inline void check_near(const std::vector<float>& actual, const std::vector<float>& expected,
                       float tolerance = 1e-4F, Place place = Place::current()) {
  check(actual.size() == expected.size(), "the sizes differ", place);
  for (size_t index = 0; index < actual.size(); ++index) {
    check(std::abs(actual[index] - expected[index]) <= tolerance,
          std::to_string(actual[index]) + " is not " + std::to_string(expected[index]), place);
  }
}

template <class Call>
void check_throws(const std::string& words, Call call, Place place = Place::current()) {
  std::string message = "nothing was thrown";
  try {
    call();
  } catch (const std::exception& error) {
    message = error.what();
  }
  check(message.find(words) != std::string::npos, "expected '" + words + "': " + message, place);
}

}  // namespace tdplay::testing
