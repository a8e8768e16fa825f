# Languages, warnings, sanitizers and the GPU compiler.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(SORTBENCH_CUDA "Build the CUDA code when nvcc is present" ON)
option(SORTBENCH_REFERENCES "Build the CUB and rocPRIM references" ON)
option(SORTBENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion;-Werror>"
  # Descriptors leave out the fields whose default they want.
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>")
if(SORTBENCH_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O1;-g1;-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
endif()

set(SORTBENCH_GPU "")
set(SORTBENCH_TOOLKIT none)
if(SORTBENCH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 90)
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    set(SORTBENCH_GPU CUDA)
    set(SORTBENCH_TOOLKIT "CUDA ${CUDAToolkit_VERSION}")
  endif()
endif()
