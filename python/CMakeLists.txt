# The extension module: the sort library and the whole program. It is built into a copy of the
# package, so that PYTHONPATH=BUILD/python runs it without installing.
foreach(pair jansson.h:jansson csv.h:csv xxhash.h:xxhash Random123/philox.h:random123)
  string(REPLACE : ";" pair ${pair})
  list(POP_FRONT pair header package)
  find_path(SORTBENCH_HEADER_${package} ${header})
  if(NOT SORTBENCH_HEADER_${package})
    list(APPEND missing lib${package}-dev)
  endif()
endforeach()
if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "sortbench needs these packages, or your system's equivalents:\n"
    "  sudo apt-get install ${missing}")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(main ${PROJECT_SOURCE_DIR}/harness/cli/main.c)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS native/library.cpp native/program.cpp
  ${main})
set_property(SOURCE ${main} PROPERTY COMPILE_DEFINITIONS main=sb_main)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_native PRIVATE sb_harness sb_all_sorts)
target_link_options(_native PRIVATE LINKER:--undefined=__tsan_init
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)

set(package ${CMAKE_CURRENT_BINARY_DIR}/sortbench)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sortbench sortbench/*.py)
file(MAKE_DIRECTORY ${package})
foreach(name IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sortbench/${name} ${package}/${name} SYMBOLIC)
endforeach()

install(TARGETS _native DESTINATION sortbench COMPONENT python EXCLUDE_FROM_ALL)
