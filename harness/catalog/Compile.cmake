# What `--plugin FILE.cu` needs of the program: a copy of the public headers, so that it works
# wherever it is put, and the emulator's entry points.
set(public ${PROJECT_SOURCE_DIR}/algos/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${public} ${public}/*.h ${public}/*.cuh)
set(table "#include \"harness/catalog/compile.h\"\nconst sb_header sb_public_headers[] = {\n")
foreach(header IN LISTS headers)
  file(READ ${public}/${header} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND table "{\"${header}\", \"${escaped}\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public}/${header})
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/public_headers.c CONTENT "@table@{0}};\n" @ONLY)
target_sources(sb_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/public_headers.c)

target_link_options(sortbench PRIVATE LINKER:--undefined=__tsan_init)
foreach(prefix sb_emu_ __tsan_ __wrap_)
  target_link_options(sortbench PRIVATE LINKER:--export-dynamic-symbol=${prefix}*)
endforeach()
