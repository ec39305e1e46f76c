find_package(Boost REQUIRED CONFIG)
sf95c_library(kernel_sched PUBLIC isa machine PRIVATE Boost::headers)
target_compile_options(kernel_sched PRIVATE -ftree-vectorize)  # -O2 alone leaves out loops of unknown length
