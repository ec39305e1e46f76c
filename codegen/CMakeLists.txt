sf95c_library(code_generation PUBLIC stream_plan)  # CMake keeps the name codegen for itself
