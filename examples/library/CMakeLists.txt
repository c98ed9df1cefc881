# cmake -B build -DCMAKE_PREFIX_PATH=WHERE_HOTSYM_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 4.4)
project(hotsym_examples C)
find_package(hotsym 1.0 REQUIRED)

add_executable(resolve resolve.c)
target_link_libraries(resolve PRIVATE hotsym::hotsym)

add_executable(hottest hottest.c)
target_link_libraries(hottest PRIVATE hotsym::static)

add_executable(backtrace backtrace.c)
target_link_libraries(backtrace PRIVATE hotsym::hotsym ${CMAKE_DL_LIBS})
