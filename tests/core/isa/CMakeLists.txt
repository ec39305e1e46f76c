sf95c_test(isa isa)
