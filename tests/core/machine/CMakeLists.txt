sf95c_test(machine machine)
target_compile_definitions(machine_test PRIVATE SF95C_MACHINES_PAGE="${PROJECT_SOURCE_DIR}/docs/machines.md")
