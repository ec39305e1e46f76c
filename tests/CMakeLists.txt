option(BUILD_TESTING "Build the tests, which need GoogleTest, gfortran and Python" ON)
if(NOT BUILD_TESTING)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

# The first Python on the PATH is often not the one that the system's packages serve.
function(has_test_modules result python)
  execute_process(COMMAND ${python} -c "import distributed, matplotlib, pandas, pytest, selenium"
    RESULT_VARIABLE status ERROR_QUIET)
  if(status)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(PYTHON_WITH_MODULES python3 VALIDATOR has_test_modules)
if(NOT PYTHON_WITH_MODULES)
  message(FATAL_ERROR "The tests need a Python with distributed, matplotlib, pandas, pytest and selenium. "
    "Run scripts/install test, or build without them: -DBUILD_TESTING=OFF")
endif()

# Makes a test, as in NAME.sweeps, of each test_*.py in the current folder.
function(sf95c_pytest name)
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "${name}.\\1" test ${file})
    add_test(NAME ${test} COMMAND ${PYTHON_WITH_MODULES} -B -m pytest -q -p no:cacheprovider ${file})
    set_tests_properties(${test} PROPERTIES ENVIRONMENT "SF95C=$<TARGET_FILE:sf95c>")
  endforeach()
endfunction()

sf95c_pytest(layout)

# The folders here mirror those of the source; each is one test program.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_LIST_FILE})
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
