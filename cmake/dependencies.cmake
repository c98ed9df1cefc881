# The libraries that hotsym stands on. docs/architecture.md says what each is for.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(packaged REQUIRED IMPORTED_TARGET libelf libdw libisal libzstd liblzma yajl)
find_library(MD_LIBRARY libmd.a REQUIRED)
find_library(IBERTY_LIBRARY libiberty.a REQUIRED)

# LLVM's C++ interfaces change with each major version.
find_program(HOTSYM_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
execute_process(COMMAND ${HOTSYM_LLVM_CONFIG} --version --includedir --libdir OUTPUT_VARIABLE llvm ERROR_QUIET)
string(REPLACE "\n" ";" llvm "${llvm}")
list(POP_FRONT llvm llvm_version llvm_headers llvm_libraries)
set(LLVM_DEMANGLE_LIBRARY ${llvm_libraries}/libLLVMDemangle.a)
if(NOT llvm_version VERSION_GREATER_EQUAL 22 OR NOT EXISTS ${LLVM_DEMANGLE_LIBRARY})
  unset(HOTSYM_LLVM_CONFIG CACHE) # so that the next run looks again
  message(FATAL_ERROR "hotsym needs LLVM 22's libLLVMDemangle.a: install llvm-22-dev, or set HOTSYM_LLVM_CONFIG")
endif()

add_library(dependencies INTERFACE)
target_compile_options(dependencies INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-isystem${llvm_headers}>)
target_link_libraries(dependencies INTERFACE PkgConfig::packaged ${IBERTY_LIBRARY}
                      ${LLVM_DEMANGLE_LIBRARY} ${MD_LIBRARY} Threads::Threads m)
