# The broken sorts, as the plug-in libbroken.so beside the program.
add_library(broken MODULE plugin.c host.c host_topk.c)
set_target_properties(broken PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(broken PRIVATE sb_headers)
foreach(on EMU32 EMU64 ${SORTBENCH_GPU})
  sortbench_sorts(broken ${on} tables ${CMAKE_CURRENT_SOURCE_DIR}/broken.cu)
endforeach()
if(SORTBENCH_GPU)
  set_property(SOURCE plugin.c PROPERTY COMPILE_DEFINITIONS GPU_TABLE=sb_broken_on_${SORTBENCH_GPU})
  target_link_libraries(broken PRIVATE ${SORTBENCH_GPU_RUNTIME})
endif()

# They run on the program's own emulator, which the harness seeds and asks about faults.
target_link_options(sortbench PRIVATE LINKER:--export-dynamic-symbol=sb_emu_*)
