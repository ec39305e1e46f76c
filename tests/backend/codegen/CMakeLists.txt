sf95c_test(codegen driver imagine_sim)
