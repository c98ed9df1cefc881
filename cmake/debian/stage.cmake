# CPack runs this on the staged tree, to put things where Debian expects them.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(RENAME ${share}/doc/hotsym/LICENSE ${share}/doc/hotsym/copyright)
if(EXISTS ${share}/man)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  execute_process(COMMAND gzip -9nr ${share}/man COMMAND_ERROR_IS_FATAL ANY)
endif()

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC) # SOURCE_DATE_EPOCH sets it
file(WRITE ${share}/doc/hotsym/changelog "hotsym (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * CHANGELOG.md lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
execute_process(COMMAND gzip -9n ${share}/doc/hotsym/changelog COMMAND_ERROR_IS_FATAL ANY)

file(WRITE ${share}/lintian/overrides/hotsym "# One package holds the program, the library and its development files.
hotsym: link-to-shared-library-in-wrong-package
hotsym: package-name-doesnt-match-sonames
")
