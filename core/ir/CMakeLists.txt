find_package(Boost REQUIRED CONFIG)
sf95c_library(ir PUBLIC isa Boost::headers)
