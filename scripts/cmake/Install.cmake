# What `cmake --install` puts in place, and the packages that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/scripts/packaging)
set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/sortbench)

set_target_properties(sortbench PROPERTIES EXPORT_NAME program)
install(TARGETS sortbench EXPORT sortbench)
install(TARGETS sb_shared sb_library sb_device_header EXPORT sortbench
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY algos/include/sortbench TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES ${packaging}/completion.bash RENAME sortbench
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

add_custom_command(OUTPUT sortbench.1
  COMMAND ${packaging}/man-page $<TARGET_FILE:sortbench> >sortbench.1
  DEPENDS sortbench ${packaging}/man-page)
add_custom_target(man_page ALL DEPENDS sortbench.1)
install(FILES ${PROJECT_BINARY_DIR}/sortbench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(EXPORT sortbench NAMESPACE sortbench:: FILE targets.cmake DESTINATION ${cmake_package})
configure_file(${packaging}/sortbench-config.cmake.in sortbench-config.cmake @ONLY)
write_basic_package_version_file(sortbench-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sortbench-config.cmake ${packaging}/SortbenchCheck.cmake
  ${PROJECT_BINARY_DIR}/sortbench-config-version.cmake DESTINATION ${cmake_package})

# The paths in sortbench.pc are relative to itself, so an unpacked tarball works anywhere.
file(RELATIVE_PATH headers_from_libraries
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(SORTBENCH_GPU STREQUAL CUDA)
  set(static_needs "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -lstdc++ -ldl -lrt -lpthread")
elseif(SORTBENCH_GPU STREQUAL HIP)
  set(static_needs "${SORTBENCH_HIP_LIBRARY} -lstdc++")
endif()
configure_file(${packaging}/sortbench.pc.in sortbench.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sortbench.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CPACK_PACKAGE_CONTACT)
  execute_process(COMMAND git --git-dir=.git log -1 "--format=%an <%ae>"
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    OUTPUT_VARIABLE CPACK_PACKAGE_CONTACT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR sortbench)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
include(CPack)
