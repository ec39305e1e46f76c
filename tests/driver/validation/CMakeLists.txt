sf95c_test(validation validation)
