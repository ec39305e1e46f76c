sf95c_test(kernel_reuse kernel_reuse driver)
sf95c_pytest(kernel_reuse)
