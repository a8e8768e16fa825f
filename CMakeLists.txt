cmake_minimum_required(VERSION 3.22)
project(sortbench VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Validator, benchmark and library for GPU sorts")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)
include(Toolchain)
include(Gpu)
include(Sources)
include(Lists)

add_subdirectory(algos)

# A project that includes this one gets only the library.
if(PROJECT_IS_TOP_LEVEL)
  include(BuildInfo)
  if(SORTBENCH_PYTHON)
    add_subdirectory(python)
  endif()
  add_subdirectory(harness)
  include(Install)

  # What the launcher builds: all that is installed, and no tests.
  add_custom_target(products)
  add_dependencies(products sortbench sb_shared man_page)

  enable_testing()
  add_subdirectory(tests)
endif()
