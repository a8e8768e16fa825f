cmake_minimum_required(VERSION 3.22)
project(sortbench VERSION 0.1.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)
include(Toolchain)
include(Gpu)
include(Lists)
include(BuildInfo)

add_subdirectory(algos)
add_subdirectory(harness)

enable_testing()
add_subdirectory(tests)
