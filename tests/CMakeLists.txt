# Each unit/NAME.c is a cmocka program; each cli/NAME.sh drives the built program.
# A test that exits with 77 was skipped.
if(SORTBENCH_SANITIZE)
  set(prefix sanitized/)
endif()

file(GLOB units CONFIGURE_DEPENDS unit/*.c)
foreach(file IN LISTS units)
  cmake_path(GET file STEM name)
  add_executable(test_${name} ${file})
  target_link_libraries(test_${name} PRIVATE sb_harness sb_all_sorts cmocka)
  target_compile_definitions(test_${name} PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  add_test(NAME ${prefix}unit/${name} COMMAND test_${name})
  set_tests_properties(${prefix}unit/${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS cli/*.sh)
foreach(file IN LISTS scripts)
  cmake_path(GET file STEM name)
  add_test(NAME ${prefix}cli/${name} COMMAND bash ${file} $<TARGET_FILE:sortbench>)
  set_tests_properties(${prefix}cli/${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# The longest test starts first, so that it does not finish alone.
set_tests_properties(${prefix}cli/check_ours PROPERTIES COST 100)

# The public device header must compile for whichever GPU this build is for.
if(SORTBENCH_GPU)
  add_library(device_calls STATIC)
  set_target_properties(device_calls PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(device_calls PRIVATE sortbench::device)
  sortbench_gpu_sources(device_calls ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/cuda/device_calls.cu)
endif()

add_subdirectory(broken)
