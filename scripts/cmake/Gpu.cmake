# Finds the GPU compiler. Sets SORTBENCH_GPU to CUDA, HIP or nothing, SORTBENCH_TOOLKIT to its name
# and version, and SORTBENCH_GPU_RUNTIME to what links its runtime.
set(SORTBENCH_GPU "")
set(SORTBENCH_TOOLKIT none)

# Sets OUT to the architectures of this machine's NVIDIA GPUs, or to 90 if it has none.
function(sortbench_present_architectures out)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE text RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${text}")
  if(failed OR NOT found)
    set(found 9.0)
  endif()
  list(REMOVE_DUPLICATES found)
  string(REPLACE . "" found "${found}")
  set(${out} ${found} PARENT_SCOPE)
endfunction()

if(SORTBENCH_HIP)
  set(SORTBENCH_HIP_ARCHITECTURES gfx90a gfx1030 CACHE STRING "The AMD GPUs to build for")
  find_program(SORTBENCH_HIPCC hipcc PATHS /opt/rocm/bin REQUIRED)
  find_library(SORTBENCH_HIP_LIBRARY amdhip64 PATHS /opt/rocm/lib REQUIRED)
  find_path(SORTBENCH_HIP_HEADERS hip/hip_version.h PATHS /opt/rocm/include REQUIRED)
  file(STRINGS ${SORTBENCH_HIP_HEADERS}/hip/hip_version.h version
    REGEX "^#define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
  string(REGEX MATCHALL "[0-9]+" version "${version}")
  list(JOIN version . version)

  include_directories(SYSTEM ${SORTBENCH_HIP_HEADERS})
  add_compile_definitions($<$<COMPILE_LANGUAGE:C>:__HIP_PLATFORM_AMD__>)
  set(SORTBENCH_GPU HIP)
  set(SORTBENCH_TOOLKIT "HIP ${version}")
  set(SORTBENCH_GPU_RUNTIME ${SORTBENCH_HIP_LIBRARY})
elseif(SORTBENCH_CUDA)
  if(NOT CMAKE_CUDA_COMPILER) # look again: it may have been installed since
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    if(NOT CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
      sortbench_present_architectures(present)
      set(CMAKE_CUDA_ARCHITECTURES ${present} CACHE STRING "CUDA architectures" FORCE)
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    if(CUDAToolkit_VERSION VERSION_LESS 12.0)
      message(FATAL_ERROR "sortbench needs CUDA 12.0 or later, and ${CMAKE_CUDA_COMPILER} is "
        "${CUDAToolkit_VERSION}. Name another nvcc in CUDACXX for a new build folder, or build "
        "without one by -DSORTBENCH_CUDA=OFF.")
    endif()
    set(SORTBENCH_GPU CUDA)
    set(SORTBENCH_TOOLKIT "CUDA ${CUDAToolkit_VERSION}")
    set(SORTBENCH_GPU_RUNTIME CUDA::cudart_static)
  endif()
endif()
