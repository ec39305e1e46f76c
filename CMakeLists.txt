cmake_minimum_required(VERSION 3.25)
project(sf95c VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include(cmake/library.cmake)
find_package(fmt REQUIRED)

enable_testing()

# Each uses only those before it.
foreach(folder machine isa ir kernel_sched stream_plan sf95 dc_matrix stream_xform kernel_reuse strip_mining codegen
               imagine_sim validation report driver tests)
  add_subdirectory(${folder})
endforeach()
