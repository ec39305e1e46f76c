sf95c_test(stream_plan stream_xform driver)
