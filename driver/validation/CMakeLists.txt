sf95c_library(validation PUBLIC imagine_sim machine PRIVATE isa kernel_sched)
