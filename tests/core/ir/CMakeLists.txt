sf95c_test(ir ir)
