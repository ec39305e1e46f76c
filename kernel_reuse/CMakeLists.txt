find_package(Boost REQUIRED CONFIG)
sf95c_library(kernel_reuse PUBLIC stream_xform PRIVATE kernel_sched Boost::headers)
