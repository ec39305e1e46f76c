sf95c_test(cost imagine_sim machine)
