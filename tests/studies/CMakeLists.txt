sf95c_pytest(studies)

# Packaging links sf95c again if the checkout has changed since the build, so no other test may be running it.
set_tests_properties(studies.packages PROPERTIES RUN_SERIAL ON)
