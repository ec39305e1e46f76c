sf95c_library(validation PUBLIC imagine_sim machine PRIVATE isa kernel_sched)
sf95c_embed(validation examples.inc Example NAME ${PROJECT_SOURCE_DIR}/examples/fft.stream)
sf95c_embed(validation sram_table.inc Table NAME sram_table.csv)
