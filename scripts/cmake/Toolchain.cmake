# Options, languages, warnings and sanitizers.
option(SORTBENCH_CUDA "Build the CUDA code when nvcc is present" ON)
option(SORTBENCH_HIP "Build for AMD GPUs with hipcc, in place of CUDA" OFF)
option(SORTBENCH_REFERENCES "Build the CUB and rocPRIM references" ON)
set(SORTBENCH_REFERENCE_KEYS "" CACHE STRING "The references' key types, in place of the usual")
set(SORTBENCH_REFERENCE_VALUES "" CACHE STRING "The references' value types, in place of the usual")
option(SORTBENCH_ALL_TYPES "Build the references for every key and value type (slow)" OFF)
set(SORTBENCH_CCCL "" CACHE PATH "Another CCCL than the CUDA Toolkit's, for the CUB references")
option(SORTBENCH_PYTHON "Build the Python package, as pip does" OFF)
option(SORTBENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SORTBENCH_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # which also spells out the standard, for clang-tidy
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion>"
  # Descriptors leave out the fields whose default they want.
  $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>
  # A seed must give the same keys on machines with and without fused multiply-add.
  $<$<COMPILE_LANGUAGE:C>:-ffp-contract=off>)
if(SORTBENCH_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(SORTBENCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O1;-g1;${sanitizers}>")
  add_link_options(${sanitizers})
endif()
