sf95c_test(time_model stream_xform driver)
