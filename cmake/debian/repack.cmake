# CPack runs this on the finished package, to mend what it has no setting for. Its Installed-Size counts a symbolic link
# as the file behind it, and its scripts call ldconfig, which is a trigger's job.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

set(root ${CPACK_TOPLEVEL_DIRECTORY}/repacked)
execute_process(COMMAND dpkg-deb --raw-extract ${CPACK_PACKAGE_FILES} ${root} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${root}/DEBIAN/postinst ${root}/DEBIAN/postrm)
file(WRITE ${root}/DEBIAN/triggers "activate-noawait ldconfig\n")
file(WRITE ${root}/DEBIAN/shlibs "libhotsym ${CPACK_PACKAGE_VERSION_MAJOR} hotsym (>= ${CPACK_PACKAGE_VERSION})\n")

execute_process(COMMAND du -sk --apparent-size ${root}/usr OUTPUT_VARIABLE usage COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[0-9]+" kibibytes "${usage}")
file(READ ${root}/DEBIAN/control control)
string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${kibibytes}" control "${control}")
file(WRITE ${root}/DEBIAN/control "${control}")

execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY) # whatever the umask
execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip --build ${root} ${CPACK_PACKAGE_FILES} OUTPUT_QUIET
                COMMAND_ERROR_IS_FATAL ANY)
