# How our own code is compiled. The recorder, which runs inside other programs, takes only `warnings`.
set(least_GNU 16)
set(least_Clang 22)
foreach(compiler CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
  if(NOT ${compiler}_VERSION VERSION_GREATER_EQUAL "${least_${${compiler}_ID}}")
    message(FATAL_ERROR "hotsym needs GCC ${least_GNU} or Clang ${least_Clang}, but ${${compiler}} is version "
                        "${${compiler}_VERSION}; set CC and CXX, and configure a new build folder")
  endif()
endforeach()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON) # which also spells the standard out, for clang-tidy
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla
                       -Wno-missing-field-initializers)

add_library(flags INTERFACE)
target_link_libraries(flags INTERFACE warnings)
# Sums of figures from a file may wrap; the loader refuses a profile in which they did.
target_compile_options(flags INTERFACE -fwrapv -ffunction-sections -fdata-sections -fstack-protector-strong
                       -fno-math-errno)
target_link_options(flags INTERFACE -static-libstdc++ -static-libgcc LINKER:--build-id,--gc-sections,--as-needed,-z,relro)
if(HOTSYM_SANITIZE)
  target_compile_options(flags INTERFACE -fsanitize=${HOTSYM_SANITIZE} -fno-sanitize-recover=all -g1)
  target_link_options(flags INTERFACE -fsanitize=${HOTSYM_SANITIZE})
endif()
if(HOTSYM_FUZZ)
  target_compile_options(flags INTERFACE -fsanitize=fuzzer-no-link)
endif()
