# Adds the definition of harness/build.h to TARGET. It is a file of its own, so that a commit or an
# edit recompiles nothing else.
function(sortbench_build_info target)
  set(root ${PROJECT_SOURCE_DIR})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/sb_build.c)
  set(settings ${CMAKE_CURRENT_BINARY_DIR}/sb_build.cmake)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteBuildInfo.cmake)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    ${root}/algos/* ${root}/base/* ${root}/datasets/* ${root}/harness/* ${root}/scripts/cmake/*)
  list(FILTER sources INCLUDE REGEX "/[^./][^/]*\\.(c|h|cu|cuh|txt|cmake)$")
  file(GLOB commits ${root}/.git/logs/HEAD)

  file(CONFIGURE OUTPUT ${settings} @ONLY CONTENT [[
set(ROOT "@root@")
set(SOURCES "@sources@")
set(OUTPUT "@output@")
set(VERSION "@PROJECT_VERSION@")
set(COMPILER "@CMAKE_C_COMPILER_ID@ @CMAKE_C_COMPILER_VERSION@")
set(TOOLKIT "@SORTBENCH_TOOLKIT@")
set(OPTIONS [=[@CMAKE_BUILD_TYPE@ @CMAKE_C_FLAGS@ @CMAKE_CUDA_FLAGS@ @CMAKE_CUDA_ARCHITECTURES@
  @SORTBENCH_HIP_ARCHITECTURES@ @SORTBENCH_SANITIZE@ @SORTBENCH_REFERENCES@ @SORTBENCH_ALL_TYPES@
  @SORTBENCH_REFERENCE_KEYS@ @SORTBENCH_REFERENCE_VALUES@ @SORTBENCH_CUB_VERSION@]=])
]])
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSETTINGS=${settings} -P ${script}
    DEPENDS ${sources} ${commits} ${settings}
    COMMENT "Identifying the build" VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
