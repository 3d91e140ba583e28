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
  set(default_levels baseline v3)
else()
  set(default_levels baseline)
endif()
set(TDPLAY_LEVELS "${default_levels}" CACHE STRING "Builds of the core: baseline, v3 or both")
set(TDPLAY_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(TDPLAY_TESTS "Build the C++ test program" OFF)

if(TDPLAY_SANITIZE)
  add_compile_options(-fsanitize=${TDPLAY_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TDPLAY_SANITIZE})
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "cpp/bindings/")
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX "/cpu.cpp$")

option(TDPLAY_UNITY "Compile the plain binding files as one" ON)
foreach(name IN ITEMS control envs fitting learning module)
  set_source_files_properties(cpp/bindings/${name}.cpp PROPERTIES UNITY_GROUP plain)
endforeach()

# Each level is a whole module, so that no newer instruction can leak into code that both share.
foreach(level IN LISTS TDPLAY_LEVELS)
  add_library(core_${level} OBJECT ${core_sources})
  target_include_directories(core_${level} PUBLIC cpp)
  target_link_libraries(core_${level} PUBLIC Eigen3::Eigen Threads::Threads)
  # Lets Eigen unroll a whole register tile.
  target_compile_definitions(core_${level} PUBLIC EIGEN_UNROLLING_LIMIT=1000)
  if(NOT MSVC)
    target_compile_options(core_${level} PUBLIC -Wall -Wextra -fno-math-errno -ffp-contract=fast)
  endif()
  if(level STREQUAL "v3")
    target_compile_options(core_${level} PUBLIC -march=x86-64-v3)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
      # GCC otherwise copies a vector in halves, and reading it back whole then stalls.
      target_compile_options(core_${level} PUBLIC -mmove-max=256 -mstore-max=256)
    endif()
  endif()

  pybind11_add_module(_core_${level} ${binding_sources})
  target_link_libraries(_core_${level} PRIVATE core_${level})
  target_compile_definitions(_core_${level} PRIVATE TDPLAY_MODULE=_core_${level})
  # Parsing pybind11 and Eigen takes half of a binding file's time, so those that only bind share it.
  set_target_properties(_core_${level} PROPERTIES UNITY_BUILD ${TDPLAY_UNITY} UNITY_BUILD_MODE GROUP)
  install(TARGETS _core_${level} LIBRARY DESTINATION tdplay)
endforeach()

Python_add_library(_cpu MODULE WITH_SOABI cpp/bindings/cpu.cpp)
install(TARGETS _cpu LIBRARY DESTINATION tdplay)

if(TDPLAY_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  list(GET TDPLAY_LEVELS 0 tested_level)
  add_executable(core_tests ${test_sources})
  target_link_libraries(core_tests PRIVATE core_${tested_level})
  # One translation unit, so that Eigen is parsed and the loops are instantiated once.
  set_target_properties(core_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
