cmake_minimum_required(VERSION 3.25)
project(sf95c VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Unoptimised, the simulator is many times slower" FORCE)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Conda's compiler goes with conda's libraries. With any other, an active environment is ignored.
set(conda "$ENV{CONDA_PREFIX}")
cmake_path(IS_PREFIX conda ${CMAKE_CXX_COMPILER} has_compiler)
if(conda AND has_compiler)
  list(APPEND CMAKE_PREFIX_PATH ${conda})
endif()

include(cmake/library.cmake)
find_package(fmt REQUIRED)

enable_testing()

# Each uses only those before it.
foreach(folder core/machine core/isa core/ir backend/kernel_sched backend/plan backend/time_model backend/codegen sf95
               dc_matrix strip_mining stream_xform kernel_reuse imagine_sim driver/validation driver/report driver tests)
  add_subdirectory(${folder})
endforeach()

include(cmake/packages.cmake)
