# Run at build time to write the definition that harness/build.h declares. SETTINGS is a file,
# written at configure time, that sets ROOT, SOURCES, OUTPUT, VERSION, COMPILER, TOOLKIT and OPTIONS.
include(${SETTINGS})

set(everything "${COMPILER} ${TOOLKIT} ${OPTIONS}")
foreach(file IN LISTS SOURCES)
  file(SHA256 ${file} hash)
  string(APPEND everything ${hash})
endforeach()
string(SHA256 identity "${everything}")
string(SUBSTRING ${identity} 0 16 identity)

execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
  WORKING_DIRECTORY ${ROOT} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()

file(WRITE ${OUTPUT} "#include \"harness/build.h\"
const sb_build_info sb_build = {
    \"${VERSION}\", \"${commit}\", \"${identity}\", \"${COMPILER}\", \"${TOOLKIT}\"};
")
