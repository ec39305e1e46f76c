find_package(Boost REQUIRED CONFIG)
sf95c_library(stream_xform PUBLIC time_model strip_mining dc_matrix PRIVATE kernel_sched Boost::headers)
