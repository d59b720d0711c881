target_compile_definitions(trace-tests PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
