# The libraries that hotsym stands on. docs/architecture.md says what each is for.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(packaged REQUIRED IMPORTED_TARGET libelf libdw libisal libzstd liblzma yajl)
find_library(MD_LIBRARY libmd.a REQUIRED)
find_library(IBERTY_LIBRARY libiberty.a REQUIRED)

# Any LLVM from 14 on will do, but Debian 12's default one predates the names that Clang 18 and C++20 produce.
foreach(llvm_config ${HOTSYM_LLVM_CONFIG} llvm-config-19 llvm-config)
  execute_process(COMMAND ${llvm_config} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${llvm_config} --libdir OUTPUT_VARIABLE llvm_libraries OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(LLVM_DEMANGLE_LIBRARY ${llvm_libraries}/libLLVMDemangle.a)
  if(EXISTS ${LLVM_DEMANGLE_LIBRARY})
    break()
  endif()
endforeach()
if(NOT EXISTS ${LLVM_DEMANGLE_LIBRARY})
  message(FATAL_ERROR "libLLVMDemangle.a is missing: install llvm-19-dev, or set HOTSYM_LLVM_CONFIG to an llvm-config")
endif()

add_library(dependencies INTERFACE)
target_compile_options(dependencies INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-isystem${llvm_headers}>)
target_link_libraries(dependencies INTERFACE PkgConfig::packaged ${IBERTY_LIBRARY}
                      ${LLVM_DEMANGLE_LIBRARY} ${MD_LIBRARY} Threads::Threads m)
