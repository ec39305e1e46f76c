sf95c_test(stream_text stream_rig)
target_compile_definitions(stream_text_test PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
