cmake_minimum_required(VERSION 3.21)
project(orchestrate VERSION 0.1.0 LANGUAGES CXX)

option(ORCHESTRATE_TESTS "Build the unit tests, and treat warnings as errors" OFF)
# Most of a source's compile time goes on library templates that its neighbours need too.
option(CMAKE_UNITY_BUILD "Compile each folder's sources together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The tool looks for the scanner beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)
include(cmake/PythonPackages.cmake)
add_subdirectory(orchestrator)
if(ORCHESTRATE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
