sf95c_library(time_model PUBLIC stream_plan)
