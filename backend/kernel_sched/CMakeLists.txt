find_package(Boost REQUIRED CONFIG)
sf95c_library(kernel_sched PUBLIC isa machine PRIVATE Boost::headers)
