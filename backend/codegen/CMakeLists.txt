sf95c_library(code_generation PUBLIC time_model)  # CMake keeps the name codegen for itself
