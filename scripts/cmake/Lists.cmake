# Adds to TARGET a generated C file that defines the null-terminated array NAME of pointers to
# the symbols that follow. With these lists, a new sort or command touches only its own file.
function(sortbench_list target header type name)
  set(text "#include \"${header}\"\n")
  set(members "")
  foreach(symbol IN LISTS ARGN)
    string(APPEND text "extern const ${type} ${symbol};\n")
    string(APPEND members "&${symbol}, ")
  endforeach()
  string(APPEND text "const ${type} *const ${name}[] = {${members}0};\n")
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}.${name}.c)
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}")
  target_sources(${target} PRIVATE ${output})
endfunction()
