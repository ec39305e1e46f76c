find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
sf95c_library(driver
  PUBLIC imagine_sim ir isa machine report stream_xform strip_mining
  PRIVATE sf95 dc_matrix kernel_reuse code_generation kernel_sched validation CLI11::CLI11 spdlog::spdlog Threads::Threads)

# These run once, and their libraries' templates are slow to optimise.
set_source_files_properties(options.cpp log.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(sf95c cli/main.cpp)
target_link_libraries(sf95c PRIVATE driver)

# The compiler makes many small objects, and takes a fifth less time with this allocator. Sanitizers bring their own.
find_package(mimalloc CONFIG QUIET)
if(mimalloc_FOUND AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
  target_compile_definitions(sf95c PRIVATE SF95C_USES_MIMALLOC)
  target_link_libraries(sf95c PRIVATE mimalloc)
endif()
set_target_properties(sf95c PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
