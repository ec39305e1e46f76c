# Not by pkg-config: conda-forge's isl.pc names a folder that does not exist.
find_path(ISL_HEADERS isl/ctx.h REQUIRED)
find_library(ISL isl REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE GLOBAL)
sf95c_library(dc_matrix PUBLIC ir Eigen3::Eigen PRIVATE ${ISL})
target_include_directories(dc_matrix SYSTEM PRIVATE ${ISL_HEADERS})
