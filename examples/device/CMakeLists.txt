# A project that sorts inside its own kernels, with the installed header.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to build for")
project(device_sorts LANGUAGES CXX CUDA)
set(CMAKE_CUDA_STANDARD 17)
find_package(sortbench 0.1 REQUIRED)

add_executable(nearest nearest.cu)
target_link_libraries(nearest PRIVATE sortbench::device)

# CUB takes minutes to compile, so this is built only by name.
add_executable(against_cub EXCLUDE_FROM_ALL against_cub.cu)
target_link_libraries(against_cub PRIVATE sortbench::device)
