find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(GFORTRAN gfortran REQUIRED)

# Each program is one test, named as in programs.streams.saxpy. check_program.py says what is checked.
file(GLOB programs CONFIGURE_DEPENDS */*.f95 */*.f */*.F90 ${PROJECT_SOURCE_DIR}/examples/*.f95)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  cmake_path(GET program PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  add_test(NAME programs.${folder}.${name}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_program.py ${program}
            --sf95c $<TARGET_FILE:sf95c> --gfortran ${GFORTRAN})
endforeach()

add_test(NAME programs.random
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/random_programs.py
          -8 19 1001 1012 100001 100012 200001 200001 --all-fire
          --sf95c $<TARGET_FILE:sf95c> --gfortran ${GFORTRAN})

set_tests_properties(programs.random PROPERTIES COST 1000)  # the longest, so it starts first

add_test(NAME programs.campaign
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/campaign.py 0 120 --jobs 1 --compare-flops
          --sf95c $<TARGET_FILE:sf95c> --gfortran ${GFORTRAN})

add_test(NAME programs.harness COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_program_test.py)
set_tests_properties(programs.harness PROPERTIES ENVIRONMENT "SF95C=$<TARGET_FILE:sf95c>;GFORTRAN=${GFORTRAN}")

sf95c_pytest(programs)
