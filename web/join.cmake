# cmake -DSCRIPT=NAME.js -DOUTPUT=FILE -P join.cmake: makes one file of a script in src.
#
# A script is joined with the modules that it imports, each once and before its first user. They then share one scope,
# so their top-level names must differ, and imports cannot rename.
cmake_minimum_required(VERSION 4.4)

function(append_file name)
  if(name IN_LIST seen)
    return()
  endif()
  list(APPEND seen ${name})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/src/${name} text)
  string(REGEX MATCHALL "from \"\\./[a-z_]+\\.js" imports "${text}")
  foreach(import ${imports})
    string(REPLACE "from \"./" "" import ${import})
    append_file(${import})
  endforeach()
  string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  set(joined "${joined}${text}" PARENT_SCOPE)
  set(seen ${seen} PARENT_SCOPE)
endfunction()

append_file(${SCRIPT})
file(WRITE ${OUTPUT} "${joined}")
