# What is installed beside the program and the libraries.
if(NOT CMAKE_CROSSCOMPILING) # the program itself writes these
  set(manual ${PROJECT_BINARY_DIR}/manual)
  file(RELATIVE_PATH program_from_links ${CMAKE_INSTALL_FULL_LIBEXECDIR}/hotsym ${CMAKE_INSTALL_FULL_BINDIR}/hotsym)
  add_custom_command(OUTPUT ${manual}/hotsym.fish
                     COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:hotsym> -DOUTPUT=${manual}
                             -DLINK_TARGET=${program_from_links} -P ${CMAKE_CURRENT_LIST_DIR}/manual.cmake
                     DEPENDS hotsym ${CMAKE_CURRENT_LIST_DIR}/manual.cmake
                     COMMENT "Writing man pages and completions" VERBATIM)
  add_custom_target(hotsym-manual ALL DEPENDS ${manual}/hotsym.fish)
  install(DIRECTORY ${manual}/man1 TYPE MAN)
  install(DIRECTORY ${manual}/links/ DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/hotsym)
  install(FILES ${manual}/hotsym DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${manual}/_hotsym DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  install(FILES ${manual}/hotsym.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()

install(FILES README.md CHANGELOG.md LICENSE THIRD-PARTY.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/hotsym
        FILES_MATCHING REGEX "\\.(c|h|ld)$|/(Makefile|CMakeLists.txt)$" PATTERN build EXCLUDE)
