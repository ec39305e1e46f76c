sf95c_test(kernel_reuse kernel_reuse driver)
