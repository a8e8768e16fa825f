# Compiles source files for where they run: the host, CUDA, HIP or the emulator.

# CMake 3.25's HIP language does not find Debian's ROCm, so hipcc runs as a custom command.
function(sortbench_hip_source target file)
  cmake_path(GET file STEM stem)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${stem}.o)
  get_property(definitions SOURCE ${file} PROPERTY COMPILE_DEFINITIONS)
  list(TRANSFORM definitions PREPEND -D)
  list(TRANSFORM SORTBENCH_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE architectures)
  set(inherited "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,INCLUDE,^SB_>")
  get_property(launcher TARGET ${target} PROPERTY HIP_COMPILER_LAUNCHER)
  add_custom_command(OUTPUT ${object}
    COMMAND ${launcher} ${SORTBENCH_HIPCC} -x hip -std=c++17 $<IF:$<CONFIG:Debug>,-O0,-O3> -fPIC
      ${architectures} ${definitions} "$<$<BOOL:${inherited}>:-D$<JOIN:${inherited},;-D>>"
      -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/algos/include
      -MD -MF ${object}.d -c ${file} -o ${object}
    DEPENDS ${file} DEPFILE ${object}.d
    COMMENT "Building HIP object ${stem}.o" COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${object})
endfunction()

# Adds the .cu files that follow to TARGET, for whichever GPU compiler was found.
function(sortbench_gpu_sources target)
  foreach(file IN LISTS ARGN)
    if(SORTBENCH_GPU STREQUAL HIP)
      sortbench_hip_source(${target} ${file})
    else()
      target_sources(${target} PRIVATE ${file})
    endif()
  endforeach()
endfunction()

# Compiles each of the files that follow, one sort apiece, for ON (HOST, CUDA, HIP, EMU32 or
# EMU64) as part of TARGET, and appends their descriptors' symbols to the variable SYMBOLS.
function(sortbench_sorts target on symbols)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM stem)
    list(APPEND ${symbols} sb_${stem}_on_${on})
    if(on MATCHES "^EMU")
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${on}/${stem}.cpp)
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${file}\"\n")
      set(file ${wrapper})
    endif()
    set_property(SOURCE ${file} APPEND PROPERTY COMPILE_DEFINITIONS SB_TARGET=${on} SB_FOR_${on})
    if(on STREQUAL SORTBENCH_GPU)
      sortbench_gpu_sources(${target} ${file})
    else()
      target_sources(${target} PRIVATE ${file})
    endif()
  endforeach()
  set(${symbols} ${${symbols}} PARENT_SCOPE)
endfunction()
