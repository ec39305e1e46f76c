sf95c_library(isa PUBLIC machine)
