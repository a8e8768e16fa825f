# sortbench_add_check(NAME SOURCES file.cu... [LIBRARIES target...] [OPTIONS option...])
#
# Adds a CTest test that runs `sortbench check` on the sources, compiled as one file with the include
# folders and definitions that the libraries pass on. The project need not enable CUDA.
function(sortbench_add_check name)
  cmake_parse_arguments(PARSE_ARGV 1 check "" "" "SOURCES;LIBRARIES;OPTIONS")
  if(NOT check_SOURCES OR check_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: sortbench_add_check(NAME SOURCES ... [LIBRARIES ...] [OPTIONS ...])")
  endif()
  set(includes "")
  foreach(source IN LISTS check_SOURCES)
    get_filename_component(source ${source} ABSOLUTE)
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  set(plugin ${CMAKE_CURRENT_BINARY_DIR}/${name}.sortbench.cu)
  file(GENERATE OUTPUT ${plugin} CONTENT "${includes}")

  set(flags "")
  foreach(library IN LISTS check_LIBRARIES)
    set(folders "$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>")
    set(macros "$<TARGET_PROPERTY:${library},INTERFACE_COMPILE_DEFINITIONS>")
    list(APPEND flags "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
                      "$<$<BOOL:${macros}>:-D$<JOIN:${macros},$<SEMICOLON>-D>>")
  endforeach()
  # As one argument, so that its empty members vanish when it is expanded.
  add_test(NAME ${name} COMMAND_EXPAND_LISTS
    COMMAND sortbench::program "check;--plugin;${plugin};${flags}" ${check_OPTIONS})
endfunction()
