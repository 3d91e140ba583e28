// Runs every test, or those whose names contain the argument.
#include <cstdio>
#include <string_view>

#include "check.hpp"

int main(int count, char** arguments) {
  const std::string_view wanted = count > 1 ? arguments[1] : "";
  int passed = 0;
  int failed = 0;
  for (const auto& [name, run] : tdplay::testing::tests) {
    if (std::string_view(name).find(wanted) == std::string_view::npos) continue;
    try {
      run();
      ++passed;
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", name, error.what());
      ++failed;
    }
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return passed > 0 && failed == 0 ? 0 : 1;
}
