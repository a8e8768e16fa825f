# The extension modules: _native has the sort library, and _program, which only the command loads,
# the whole program. They are built into a copy of the package, so that PYTHONPATH=BUILD/python
# runs it without installing.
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

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS native/library.cpp)
target_link_libraries(_native PRIVATE sb_harness sb_library) # of the first, only the names
target_compile_options(nanobind-static PRIVATE -w)

# The emulator's thread-local variables need a fixed place, of which the loader has about 1 KiB
# for a library that comes late. So they are kept apart from those of the module and the CUDA runtime.
file(CONFIGURE OUTPUT emulator.c CONTENT "#include \"algos/simt/emulator.h\"\n")
add_library(sortbench_emulator SHARED ${CMAKE_CURRENT_BINARY_DIR}/emulator.c)
target_link_libraries(sortbench_emulator PRIVATE
  -Wl,--whole-archive sb_emulator -Wl,--no-whole-archive)

set(main ${PROJECT_SOURCE_DIR}/harness/cli/main.c)
nanobind_add_module(_program NOMINSIZE NB_SUPPRESS_WARNINGS native/program.cpp ${main})
set_property(SOURCE ${main} PROPERTY COMPILE_DEFINITIONS main=sb_main)
target_link_libraries(_program PRIVATE sortbench_emulator sb_harness sb_all_sorts)

# PyTorch and CuPy bring a CUDA runtime and a CUB of their own, which must not mix with ours.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
target_link_options(_program PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-as-needed)

set(package ${CMAKE_CURRENT_BINARY_DIR}/sortbench)
set(binaries _native _program sortbench_emulator)
set_target_properties(${binaries} PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
add_custom_target(python_package DEPENDS ${binaries})
install(TARGETS ${binaries} DESTINATION sortbench COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sortbench sortbench/*.py)
file(MAKE_DIRECTORY ${package})
foreach(name IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sortbench/${name} ${package}/${name} SYMBOLIC)
endforeach()
