# A project that uses the sort library: the installed one, or with -DSORTBENCH_URL=... its source.
cmake_minimum_required(VERSION 3.22)
project(sort_clients LANGUAGES C CXX)

if(SORTBENCH_URL)
  include(FetchContent)
  FetchContent_Declare(sortbench GIT_REPOSITORY ${SORTBENCH_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(sortbench)
else()
  find_package(sortbench 0.1 REQUIRED)
endif()

add_executable(sort_on_host sort_on_host.c)
target_link_libraries(sort_on_host PRIVATE sortbench::sortbench)

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_executable(sort_on_gpu sort_on_gpu.c)
  target_link_libraries(sort_on_gpu PRIVATE sortbench::static CUDA::cudart_static)
endif()
