# Run at build time to write sb_reference_sorts and sb_absent_sorts. Those of SYMBOLS that ARCHIVES
# define are present, and the others join ABSENT for REASON. The file SETTINGS sets all but ARCHIVES.
include(${SETTINGS})

execute_process(COMMAND ${NM} --defined-only --extern-only ${ARCHIVES}
  OUTPUT_VARIABLE defined ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
foreach(symbol IN LISTS SYMBOLS)
  if(defined MATCHES " ${symbol}\n")
    string(APPEND declarations "extern const sb_algo ${symbol};\n")
    string(APPEND present "&${symbol}, ")
  else()
    string(REGEX REPLACE "^sb_(.*)_on_.*" "\\1" stem ${symbol})
    string(REPLACE _ - name ${stem})
    string(APPEND ABSENT "    {\"${name}\", \"${REASON}\"},\n")
  endif()
endforeach()

file(WRITE ${OUTPUT} "#include \"algos/reference/absent.h\"
#include \"algos/sorts.h\"
${declarations}const sb_algo *const sb_reference_sorts[] = {${present}0};
const sb_absent_sort sb_absent_sorts[] = {\n${ABSENT}    {0}};
")
