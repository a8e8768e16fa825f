# The sort library, static and shared, and for the harness the same kernels on the emulator.
add_library(sb_headers INTERFACE)
target_include_directories(sb_headers INTERFACE include ${PROJECT_SOURCE_DIR})

file(GLOB kernels CONFIGURE_DEPENDS */*.cu)
list(FILTER kernels EXCLUDE REGEX "/reference/[^/]*$")
file(GLOB host_sorts CONFIGURE_DEPENDS cpu/*.c)
file(GLOB library_sources CONFIGURE_DEPENDS *.c)

add_library(sb_library STATIC ${library_sources})
target_include_directories(sb_library PRIVATE include ${PROJECT_SOURCE_DIR})
sortbench_sorts(sb_library HOST library ${host_sorts})
set_property(SOURCE library.c PROPERTY COMPILE_DEFINITIONS SB_VERSION="${PROJECT_VERSION}")
if(SORTBENCH_GPU)
  sortbench_sorts(sb_library ${SORTBENCH_GPU} library ${kernels})
  target_compile_definitions(sb_library PRIVATE SB_HAVE_${SORTBENCH_GPU})
  # The C++ library is named for the sake of callers that link as C.
  target_link_libraries(sb_library PRIVATE ${SORTBENCH_GPU_RUNTIME} stdc++)
endif()
sortbench_list(sb_library algos/sorts.h sb_algo sb_library_sorts ${library})

# The shared library is whatever the public calls draw in from the static one.
file(CONFIGURE OUTPUT shared.c CONTENT "#include <sortbench/sortbench.h>\n")
add_library(sb_shared SHARED ${CMAKE_CURRENT_BINARY_DIR}/shared.c)
target_link_libraries(sb_shared PRIVATE sb_library)
target_link_options(sb_shared PRIVATE
  LINKER:--undefined=sb_sort LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sb_shared PROPERTIES
  EXPORT_NAME sortbench VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(sb_library PROPERTIES EXPORT_NAME static)
add_library(sortbench::sortbench ALIAS sb_shared)
add_library(sortbench::static ALIAS sb_library)
foreach(target sb_library sb_shared)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME sortbench
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endforeach()

# <sortbench/device.cuh>, which links nothing.
add_library(sb_device_header INTERFACE)
add_library(sortbench::device ALIAS sb_device_header)
set_target_properties(sb_device_header PROPERTIES EXPORT_NAME device)
target_include_directories(sb_device_header
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(floor ${CMAKE_CURRENT_SOURCE_DIR}/reference/copy.cu)
add_subdirectory(reference)

file(GLOB emulator_sources CONFIGURE_DEPENDS simt/*.c simt/cuda/*.c)
add_library(sb_emulator STATIC ${emulator_sources})
target_link_libraries(sb_emulator PUBLIC sb_headers)
# With any sanitizer on, GCC has its own declarations of the hooks, with arguments that we ignore.
set_property(SOURCE simt/cuda/hooks.c PROPERTY COMPILE_OPTIONS -fno-builtin)
foreach(on EMU32 EMU64)
  add_library(sb_${on} STATIC)
  target_link_libraries(sb_${on} PUBLIC sb_emulator)
  # Emulated kernels spend their time switching fibers, so unrolling them only slows the build.
  target_compile_options(sb_${on} PRIVATE -O1)
  sortbench_sorts(sb_${on} ${on} sb_${on}_symbols ${kernels} ${floor})
endforeach()

add_library(sb_host_library STATIC EXCLUDE_FROM_ALL ${library_sources})
target_link_libraries(sb_host_library PUBLIC sb_headers)
sortbench_sorts(sb_host_library HOST host_library ${host_sorts})
sortbench_list(sb_host_library algos/sorts.h sb_algo sb_library_sorts ${host_library})

# Defines the library TARGET, which gives a program the sorts in the libraries that follow.
function(sorts_for_program target)
  add_library(${target} STATIC EXCLUDE_FROM_ALL)
  target_link_libraries(${target} PUBLIC ${ARGN})
  foreach(part IN LISTS ARGN)
    list(APPEND emulated ${${part}_symbols})
  endforeach()
  sortbench_list(${target} algos/sorts.h sb_algo sb_emulated_sorts ${emulated})
endfunction()

sorts_for_program(sb_all_sorts sb_references sb_EMU32 sb_EMU64 sb_library)
# For the launcher's first build, on a machine with a GPU and on one without.
sorts_for_program(sb_quick_gpu_sorts sb_quick_references sb_EMU32 sb_library)
sorts_for_program(sb_quick_emu_sorts sb_quick_references sb_EMU32 sb_EMU64 sb_host_library)
