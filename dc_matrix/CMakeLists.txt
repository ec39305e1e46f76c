# Not by pkg-config: conda-forge's isl.pc names a folder that does not exist.
find_path(ISL_HEADERS isl/ctx.h REQUIRED)
find_library(ISL isl REQUIRED)
sf95c_library(dc_matrix PUBLIC ir PRIVATE ${ISL})
target_include_directories(dc_matrix SYSTEM PRIVATE ${ISL_HEADERS})
