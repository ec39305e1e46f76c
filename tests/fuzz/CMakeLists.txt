# The `fuzz` preset links these with libFuzzer. Any other build only compiles them, so that they stay in step.
option(SF95C_FUZZ "Link the fuzzers, which needs clang" OFF)

function(sf95c_fuzzer name)
  if(SF95C_FUZZ)
    add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cpp)
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE sf95c_options fmt::fmt ${ARGN})
endfunction()

sf95c_fuzzer(prescanner ir)
if(SF95C_FUZZ)  # not all of the front end, since clang refuses a header of ANTLR's runtime
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sf95/source/*.cpp)
  target_sources(prescanner_fuzzer PRIVATE ${sources} ${PROJECT_SOURCE_DIR}/sf95/error.cpp)
endif()
sf95c_fuzzer(format imagine_sim)
sf95c_fuzzer(stream isa)
