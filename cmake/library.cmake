# libhotsym, shared and static. Both hold the demanglers, and show only the names of hotsym.h.
add_library(hotsym-shared SHARED)
target_link_libraries(hotsym-shared PRIVATE core)
target_link_options(hotsym-shared PRIVATE LINKER:-z,now,--version-script=${CMAKE_CURRENT_LIST_DIR}/hotsym.version)
set_target_properties(hotsym-shared PROPERTIES OUTPUT_NAME hotsym VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/hotsym.version)

# An archive shows every name that its members share, so they become one member first.
add_custom_command(OUTPUT hotsym.o
                   COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -fuse-ld=bfd -Wl,--force-group-allocation -o hotsym.o
                           $<TARGET_OBJECTS:core> ${IBERTY_LIBRARY} ${LLVM_DEMANGLE_LIBRARY} ${MD_LIBRARY}
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=hotsym_* hotsym.o
                   DEPENDS core $<TARGET_OBJECTS:core> COMMAND_EXPAND_LISTS VERBATIM)
add_library(hotsym-static STATIC ${PROJECT_BINARY_DIR}/hotsym.o)
set_target_properties(hotsym-static PROPERTIES OUTPUT_NAME hotsym LINKER_LANGUAGE C)
install(TARGETS hotsym-shared hotsym-static)
install(FILES include/hotsym.h TYPE INCLUDE)

# Both kinds of package file find the tree from their own place, so it may be moved.
set(static_needs ${packaged_LIBRARIES} stdc++ m pthread)
list(JOIN static_needs " -l" static_flags)
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hotsym.pc.in hotsym.pc @ONLY)
configure_file(cmake/hotsym-config.cmake.in package/hotsym-config.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(package/hotsym-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hotsym.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/hotsym)
