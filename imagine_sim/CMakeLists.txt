find_package(Boost REQUIRED CONFIG)
find_package(hwy CONFIG REQUIRED)
sf95c_library(imagine_sim PUBLIC isa machine PRIVATE Boost::headers hwy::hwy)
