sf95c_test(stream_program driver code_generation sf95)
