# The library that `hotsym record` preloads. It runs inside other programs' hooks, so it is never instrumented itself.
string(REGEX REPLACE "-finstrument-functions[^ ]*|-fsanitize=[^ ]*" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")
add_library(hotsym-recorder MODULE hooks.c jumps.c modules.c store.c)
target_link_libraries(hotsym-recorder PRIVATE warnings Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(hotsym-recorder PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_compile_options(hotsym-recorder PRIVATE -O2 -fno-strict-aliasing)
# Binding lazily would take a large stack in a hook.
target_link_options(hotsym-recorder PRIVATE LINKER:--build-id,-z,now,-z,relro,--as-needed)
set_target_properties(hotsym-recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
