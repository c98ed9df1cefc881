# Joins the pages' scripts, which src/writers/assets.c embeds with their styles. Nothing here needs Node.js.
file(GLOB web_modules CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/src/*.js)
foreach(script main.js svg.js)
  set(joined ${PROJECT_BINARY_DIR}/web/joined_${script})
  add_custom_command(OUTPUT ${joined}
                     COMMAND ${CMAKE_COMMAND} -DSCRIPT=${script} -DOUTPUT=${joined}
                             -P ${CMAKE_CURRENT_LIST_DIR}/join.cmake
                     DEPENDS ${web_modules} ${CMAKE_CURRENT_LIST_DIR}/join.cmake
                     COMMENT "Joining web/src/${script}" VERBATIM)
  set_property(SOURCE src/writers/assets.c APPEND PROPERTY OBJECT_DEPENDS ${joined})
endforeach()
set_property(SOURCE src/writers/assets.c PROPERTY COMPILE_OPTIONS --embed-dir=${PROJECT_BINARY_DIR}/web
             --embed-dir=${CMAKE_CURRENT_LIST_DIR}/src)
