sf95c_library(strip_mining PUBLIC time_model)
