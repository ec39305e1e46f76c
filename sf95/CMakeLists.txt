# Debian keeps the headers in a folder of their own, and so does conda-forge.
find_program(ANTLR antlr4 REQUIRED)
find_path(ANTLR_HEADERS antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_RUNTIME antlr4-runtime REQUIRED)

# Version 4.10 changed the form of generated parsers, and brought Version.h into the runtime.
execute_process(COMMAND ${ANTLR} OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[0-9]+\\.[0-9.]+" generator "${banner}")
if((generator VERSION_LESS 4.10 AND EXISTS ${ANTLR_HEADERS}/Version.h) OR
   (generator VERSION_GREATER_EQUAL 4.10 AND NOT EXISTS ${ANTLR_HEADERS}/Version.h))
  message(FATAL_ERROR "The ANTLR generator ${generator} (${ANTLR}) does not fit the runtime in ${ANTLR_HEADERS}: "
    "both must be older than 4.10, or neither. Use Debian 12's antlr4 and libantlr4-runtime-dev, or "
    "conda-forge's antlr and antlr-cpp-runtime.")
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/FortranLexer.cpp ${generated}/FortranLexer.h
         ${generated}/FortranParser.cpp ${generated}/FortranParser.h
  COMMAND ${ANTLR} -Dlanguage=Cpp -Werror -no-listener -package sf95c_grammar -o ${generated} Fortran.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/parser
  DEPENDS parser/Fortran.g4)

# What ANTLR 4.7 generates is not valid C++20.
add_library(sf95_grammar STATIC ${generated}/FortranLexer.cpp ${generated}/FortranParser.cpp)
set_target_properties(sf95_grammar PROPERTIES CXX_STANDARD 17)
target_compile_options(sf95_grammar PRIVATE -w -O1)
target_include_directories(sf95_grammar SYSTEM PUBLIC ${generated} ${ANTLR_HEADERS})
target_link_libraries(sf95_grammar PUBLIC ${ANTLR_RUNTIME})

sf95c_library(sf95 PUBLIC ir PRIVATE sf95_grammar)
sf95c_embed(sf95 library_texts.inc File NAME ${PROJECT_SOURCE_DIR}/mathlib/*.f95 ${PROJECT_SOURCE_DIR}/mathlib/*.inc)

# Many small closures, each run a few times: -O1 builds in half the time, and runs as fast.
target_compile_options(sf95 PRIVATE -O1)
