find_package(Boost REQUIRED CONFIG GLOBAL)
sf95c_library(stream_plan PUBLIC ir isa machine Boost::headers)
