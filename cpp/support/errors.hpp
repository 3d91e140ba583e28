// Errors that reach the user.
#pragma once

#include <stdexcept>
#include <string>

namespace tdplay {

// Learning has produced a value that is not a number, or absurdly large.
struct Diverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn, gnu::noinline, gnu::cold]] inline void reject(const char* reason) {
  throw std::invalid_argument(reason);
}
[[noreturn, gnu::noinline, gnu::cold]] inline void reject(const std::string& reason) {
  throw std::invalid_argument(reason);
}

inline void require(bool condition, const char* reason) {
  if (!condition) reject(reason);
}

}  // namespace tdplay
