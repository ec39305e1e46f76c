find_package(Boost REQUIRED CONFIG)
sf95c_library(stream_xform PUBLIC stream_plan dc_matrix PRIVATE kernel_sched Boost::headers)
