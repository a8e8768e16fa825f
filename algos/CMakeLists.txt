add_library(sb_headers INTERFACE)
target_include_directories(sb_headers INTERFACE include ${PROJECT_SOURCE_DIR})

file(GLOB kernels CONFIGURE_DEPENDS */*.cu)
list(FILTER kernels EXCLUDE REGEX "/reference/[^/]*$")
file(GLOB floor CONFIGURE_DEPENDS reference/copy.cu)
file(GLOB host_sorts CONFIGURE_DEPENDS cpu/*.c)
file(GLOB library_sources CONFIGURE_DEPENDS *.c)
file(GLOB emulator_sources CONFIGURE_DEPENDS simt/*.c)

add_library(sb_library STATIC ${library_sources})
add_library(sb_emulated STATIC ${emulator_sources})

sortbench_sorts(sb_library HOST library ${host_sorts})
sortbench_sorts(sb_emulated EMU32 emulated ${kernels} ${floor})
sortbench_sorts(sb_emulated EMU64 emulated ${kernels} ${floor})
if(SORTBENCH_GPU)
  sortbench_sorts(sb_library ${SORTBENCH_GPU} library ${kernels})
  target_link_libraries(sb_library PUBLIC ${SORTBENCH_GPU_RUNTIME})
endif()

sortbench_list(sb_library algos/sorts.h sb_algo sb_library_sorts ${library})
sortbench_list(sb_emulated algos/sorts.h sb_algo sb_emulated_sorts ${emulated})
foreach(target sb_library sb_emulated)
  target_link_libraries(${target} PUBLIC sb_headers)
endforeach()

add_subdirectory(reference)
