find_package(spdlog REQUIRED)
sf95c_library(time_model PUBLIC stream_plan PRIVATE spdlog::spdlog)

# spdlog's templates are slow to optimise.
set_source_files_properties(search_log.cpp PROPERTIES COMPILE_OPTIONS -O0)
