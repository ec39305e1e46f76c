# cmake --install, and the .deb of cpack. Presets, the library and the pages' scripts are inside the program.
include(GNUInstallDirs)

# The man page is --help, with the sections of a file of its own.
find_program(HELP2MAN help2man REQUIRED)
set(man_page ${PROJECT_BINARY_DIR}/sf95c.1)
install(CODE "
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND \"${HELP2MAN}\" --no-info --include \"${PROJECT_SOURCE_DIR}/docs/sf95c.h2m\" \"$<TARGET_FILE:sf95c>\"
    OUTPUT_FILE \"${man_page}\")" COMPONENT program)

set(SF95C_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package goes, below the prefix")
install(TARGETS sf95c COMPONENT program)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/sf95c USE_SOURCE_PERMISSIONS COMPONENT program
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program PATTERN *.h2m EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT program)
install(DIRECTORY python/sf95 DESTINATION ${SF95C_PYTHON_DIR} COMPONENT python PATTERN __pycache__ EXCLUDE)

# Libraries outside the system's folders, such as conda's, are still found after installing.
set_target_properties(sf95c PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sf95c authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fortran 95 compiler and simulator for stream processors")
set(CPACK_PACKAGE_DESCRIPTION
  "Compiles plain Fortran loops for processors in the style of Imagine, and\nsimulates them cycle by cycle. Includes the Python package sf95.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS cpp)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-pandas, python3-matplotlib, python3-distributed")
include(CPack)
