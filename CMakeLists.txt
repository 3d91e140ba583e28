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
  set(default_levels baseline v3 v4)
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

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "cpp/bindings/|/mlp_workspace.cpp$")
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX "/(cpu|entry).cpp$")

# Parsing pybind11, Eigen and the standard library takes half of most files' time, so groups share it.
option(TDPLAY_UNITY "Compile related files as one" ON)
foreach(name IN ITEMS control envs fitting learning module)
  set_source_files_properties(cpp/bindings/${name}.cpp PROPERTIES UNITY_GROUP plain)
endforeach()
foreach(folder IN ITEMS features games learning models)
  file(GLOB members cpp/${folder}/*.cpp)
  set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${folder})
endforeach()

function(add_part name level)
  add_library(${name}_${level} OBJECT ${ARGN})
  set(target ${name}_${level})
  target_include_directories(${target} PUBLIC cpp)
  target_link_libraries(${target} PUBLIC Eigen3::Eigen Threads::Threads)
  # Eigen unrolls a whole register tile, and aligns its arrays alike at every level. From a limit of
  # 625 with AVX-512, it would unroll sums of unknown length too, and recurse for ever.
  target_compile_definitions(${target} PUBLIC EIGEN_UNROLLING_LIMIT=600 EIGEN_MAX_ALIGN_BYTES=64)
  if(NOT MSVC)
    target_compile_options(${target} PUBLIC -Wall -Wextra -fno-math-errno -ffp-contract=fast)
  endif()
  if(level STREQUAL "baseline")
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

# Each level is a whole module, so that no newer instruction can leak into code that both share.
# Only the MLP gains from AVX-512, so v4 takes the rest from v3 and adds little to the build time.
foreach(level IN LISTS TDPLAY_LEVELS)
  string(REPLACE "v4" "v3" rest ${level})
  if(NOT TARGET core_${rest})
    add_part(core ${rest} ${core_sources})
    add_part(bindings ${rest} ${binding_sources})
    target_link_libraries(bindings_${rest} PRIVATE pybind11::module)
    set_target_properties(core_${rest} bindings_${rest} PROPERTIES
      UNITY_BUILD ${TDPLAY_UNITY} UNITY_BUILD_MODE GROUP)
  endif()
  add_part(mlp ${level} cpp/models/mlp_workspace.cpp)

  pybind11_add_module(_core_${level} cpp/bindings/entry.cpp)
  target_link_libraries(_core_${level} PRIVATE mlp_${level} core_${rest} bindings_${rest})
  target_compile_definitions(_core_${level} PRIVATE TDPLAY_MODULE=_core_${level})
  install(TARGETS _core_${level} LIBRARY DESTINATION tdplay)
endforeach()

Python_add_library(_cpu MODULE WITH_SOABI cpp/bindings/cpu.cpp)
install(TARGETS _cpu LIBRARY DESTINATION tdplay)

if(TDPLAY_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(core_tests ${test_sources})
  target_link_libraries(core_tests PRIVATE core_baseline mlp_baseline)
  # One translation unit, so that Eigen is parsed and the loops are instantiated once.
  set_target_properties(core_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
