# The program. All of it but main() is a library, which the unit tests link too.
find_package(OpenMP REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/base/*.c ${PROJECT_SOURCE_DIR}/datasets/*.c *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main.c$")
add_library(sb_harness STATIC ${sources})
sortbench_build_info(sb_harness)
include(analysis/report/Templates.cmake)

if(SORTBENCH_GPU)
  file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS *.cu)
  sortbench_gpu_sources(sb_harness ${gpu_sources})
  target_compile_definitions(sb_harness PUBLIC SB_HAVE_${SORTBENCH_GPU})
  target_link_libraries(sb_harness PUBLIC ${SORTBENCH_GPU_RUNTIME})
endif()
if(SORTBENCH_GPU STREQUAL CUDA)
  find_file(SORTBENCH_NVTX nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
  target_compile_definitions(sb_harness PRIVATE $<$<BOOL:${SORTBENCH_NVTX}>:SB_HAVE_NVTX>)
endif()

# Static where the system has them, so that the program can be copied alone to a host that has
# only a driver. Those archives cannot go into a shared object, such as the Python module.
set(in_module $<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>)
foreach(name jansson csv xxhash gomp)
  find_library(SORTBENCH_LIB_${name} NAMES lib${name}.a ${name}
    HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  list(APPEND libraries $<IF:${in_module},${name},${SORTBENCH_LIB_${name}}>)
endforeach()
target_compile_options(sb_harness PUBLIC $<$<COMPILE_LANGUAGE:C>:-fopenmp>)
target_link_libraries(sb_harness PUBLIC sb_headers ${libraries} m ${CMAKE_DL_LIBS})

file(GLOB commands CONFIGURE_DEPENDS cli/commands/*.c)
list(TRANSFORM commands REPLACE ".*/([^/]*)\\.c$" "sb_\\1_command")
sortbench_list(sb_harness harness/cli/commands.h sb_command sb_commands ${commands})

add_executable(sortbench cli/main.c)
target_link_libraries(sortbench PRIVATE sb_harness sb_all_sorts)

# The same program with fewer sorts, for a command that need not wait for the others to compile.
foreach(on gpu emu)
  add_executable(sortbench-quick-${on} EXCLUDE_FROM_ALL cli/main.c)
  target_link_libraries(sortbench-quick-${on} PRIVATE sb_harness sb_quick_${on}_sorts)
  target_link_options(sortbench-quick-${on} PRIVATE $<TARGET_PROPERTY:sortbench,LINK_OPTIONS>)
endforeach()
set_target_properties(sortbench sortbench-quick-gpu sortbench-quick-emu PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(catalog/Compile.cmake)
