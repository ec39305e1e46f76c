find_package(Boost REQUIRED CONFIG)
find_package(hwy CONFIG REQUIRED)
sf95c_library(imagine_sim PUBLIC isa machine PRIVATE Boost::headers hwy::hwy)

# Highway includes this source again for each instruction set.
set_source_files_properties(clusters/vector/routines.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
