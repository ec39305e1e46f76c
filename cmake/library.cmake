# What every target of ours is built with. Contraction would change the bits of simulated arithmetic.
add_library(sf95c_options INTERFACE)
target_include_directories(sf95c_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(sf95c_options INTERFACE
  -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# Most of a source's compile time goes on the headers, and on their templates. So the sources of one folder are
# compiled in batches, and a name in an anonymous namespace must be unique within its folder. A source with options of
# its own is compiled alone.
set(SF95C_BATCH 12 CACHE STRING "The most sources that are compiled together")
function(sf95c_batch target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(APPEND folders ${folder})
    list(APPEND in_${folder} ${source})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    list(LENGTH in_${folder} count)
    math(EXPR batches "(${count} + ${SF95C_BATCH} - 1) / ${SF95C_BATCH}")
    foreach(source IN LISTS in_${folder})
      list(FIND in_${folder} ${source} place)
      math(EXPR batch "${place} * ${batches} / ${count}")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
    endforeach()
  endforeach()
endfunction()

# Makes the library NAME from every source below the current folder, but for subfolders that are libraries themselves.
function(sf95c_library name)
  cmake_parse_arguments(PARSE_ARGV 1 uses "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  file(GLOB libraries */CMakeLists.txt)
  foreach(library IN LISTS libraries)
    cmake_path(GET library PARENT_PATH folder)
    file(GLOB_RECURSE theirs ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${theirs})
  endforeach()
  add_library(${name} STATIC ${sources})
  sf95c_batch(${name} ${sources})
  target_link_libraries(${name} PUBLIC sf95c_options ${uses_PUBLIC} PRIVATE fmt::fmt ${uses_PRIVATE})
endfunction()

# Makes the GoogleTest program NAME_test from the sources in the current folder, linked with ARGN.
function(sf95c_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  sf95c_batch(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE sf95c_options fmt::fmt GTest::gtest_main ${ARGN})
  target_compile_options(${name}_test PRIVATE -O0)  # tests compile several times faster
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

# Writes OUTPUT for the target to include: a row TYPE{"name", "text"} for each file that matches a pattern in ARGN.
# PART is NAME, or NAME_WLE to leave out the extension.
function(sf95c_embed target output type part)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(rows "")
  foreach(file IN LISTS files)
    get_filename_component(name ${file} ${part})
    file(READ ${file} text)
    string(APPEND rows "${type}{\"${name}\", R\"text(${text})text\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@rows@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
