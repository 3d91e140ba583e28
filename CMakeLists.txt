cmake_minimum_required(VERSION 3.22)
project(tdplay LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Keeps pybind11 from turning on link-time optimisation, which is slow and gains nothing here.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC
   AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(is_x86 ON)
  # Most machines that build tdplay for themselves cannot run v4, and need not wait for it.
  include(CheckCXXSourceRuns)
  if(NOT CMAKE_CROSSCOMPILING)
    check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx512f\"); }" has_avx512)
  endif()
  set(default_levels baseline v3)
  if(has_avx512 OR CMAKE_CROSSCOMPILING OR DEFINED ENV{CIBUILDWHEEL})
    list(APPEND default_levels v4)
  endif()
else()
  set(default_levels baseline)
endif()
set(TDPLAY_LEVELS "${default_levels}" CACHE STRING "Builds of the core, among baseline, v3 and v4")
set(TDPLAY_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(TDPLAY_TESTS "Build the C++ test program" OFF)

if(TDPLAY_SANITIZE)
  add_compile_options(-fsanitize=${TDPLAY_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TDPLAY_SANITIZE})
endif()

find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3.1 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

# Parsing pybind11, Eigen and the standard library takes half of most files' time, so a part
# compiles its files as one.
option(TDPLAY_UNITY "Compile related files as one" ON)

function(add_part target level)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TDPLAY_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${target} PUBLIC cpp)
  target_link_libraries(${target} PUBLIC Eigen3::Eigen Threads::Threads)
  # Eigen unrolls a whole register tile, and aligns its arrays alike at every level. From a limit of
  # 625 with AVX-512, it would unroll sums of unknown length too, and recurse for ever.
  target_compile_definitions(${target} PUBLIC EIGEN_UNROLLING_LIMIT=600 EIGEN_MAX_ALIGN_BYTES=64)
  if(NOT MSVC)
    target_compile_options(${target} PUBLIC -Wall -Wextra -fno-math-errno -ffp-contract=fast)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC then collects no garbage below a gigabyte, which saves a tenth of its time.
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=1000000)
  endif()
  if(level STREQUAL "baseline")
    # NumPy needs as much, and bitboards need its population count.
    target_compile_options(${target} PRIVATE $<$<BOOL:${is_x86}>:-march=x86-64-v2>)
    return()
  endif()
  string(REPLACE "v3" 256 bits ${level})
  string(REPLACE "v4" 512 bits ${bits})
  target_compile_options(${target} PRIVATE -march=x86-64-${level} -mprefer-vector-width=${bits})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    # GCC otherwise copies a vector in halves, and reading it back whole then stalls.
    target_compile_options(${target} PRIVATE -mmove-max=${bits} -mstore-max=${bits})
    # Its own AVX-512 headers set these off (GCC bug 105593).
    target_compile_options(${target} PRIVATE
      $<$<STREQUAL:${level},v4>:-Wno-uninitialized -Wno-maybe-uninitialized>)
  endif()
endfunction()

function(optimize target flag)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${flag}>)
  endif()
endfunction()

function(find_sources result)
  list(TRANSFORM ARGN PREPEND cpp/)
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  list(REMOVE_ITEM found ${claimed_sources})
  set(${result} ${found} PARENT_SCOPE)
  set(claimed_sources ${claimed_sources} ${found} PARENT_SCOPE)
endfunction()

# Each line takes the files that no earlier line has taken.
find_sources(own_module_sources bindings/cpu.cpp bindings/entry.cpp)
find_sources(network_sources models/*_workspace.cpp)
find_sources(vector_sources features/*.cpp models/linear.cpp games/cells.cpp games/playouts.cpp
  games/backgammon_turns.cpp games/backgammon_measures.cpp games/checkers_cells.cpp)
find_sources(binding_sources bindings/*.cpp)
find_sources(loop_sources erasure/*.cpp)
find_sources(common_sources games/*.cpp games/rules/*.cpp envs/*.cpp learning/*.cpp models/*.cpp
  support/*.cpp)

# Most of the code gains nothing from wider vectors, so it is compiled once for all levels. The
# slowest parts come first, so that the cores finish together.
add_part(bindings baseline ${binding_sources})
target_link_libraries(bindings PRIVATE pybind11::module)
add_part(loops baseline ${loop_sources})
# The bindings hold no inner loop, and the loops inline what they need, so more would only take longer.
optimize(bindings -O1)
optimize(loops -O2)
add_part(common baseline ${common_sources})

# Each level is a whole module, so that no newer instruction can leak into code that all share. Its
# own objects are linked first, so that their copies of inline functions win. Only the networks gain
# from AVX-512, so v4 takes the rest from v3.
foreach(level IN LISTS TDPLAY_LEVELS)
  string(REPLACE "v4" "v3" rest ${level})
  if(NOT TARGET vector_${rest})
    add_part(vector_${rest} ${rest} ${vector_sources})
  endif()
  add_part(network_${level} ${level} ${network_sources})

  pybind11_add_module(_core_${level} cpp/bindings/entry.cpp)
  target_link_libraries(_core_${level} PRIVATE
    network_${level} vector_${rest} common loops bindings)
  target_compile_definitions(_core_${level} PRIVATE TDPLAY_MODULE=_core_${level})
  install(TARGETS _core_${level} LIBRARY DESTINATION tdplay)
endforeach()

# With narrow vectors, more unrolling gains nothing.
if(is_x86 AND TARGET network_baseline)
  optimize(network_baseline -O2)
endif()

Python_add_library(_cpu MODULE WITH_SOABI cpp/bindings/cpu.cpp)
install(TARGETS _cpu LIBRARY DESTINATION tdplay)

if(TDPLAY_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(core_tests ${test_sources})
  target_link_libraries(core_tests PRIVATE network_baseline vector_baseline common)
  # One translation unit, so that Eigen is parsed and the loops are instantiated once.
  set_target_properties(core_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
