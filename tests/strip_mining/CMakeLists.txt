sf95c_test(strip_mining strip_mining driver)
