# It has its own copy of the reader, with the sanitizers.
get_target_property(sources gpuinst-trace SOURCES)
add_executable(gpuinst-trace-fuzzer EXCLUDE_FROM_ALL TraceFuzzer.cpp ${sources})
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(gpuinst-trace-fuzzer PRIVATE ${sanitizers} -O1 -g)
target_link_libraries(gpuinst-trace-fuzzer PRIVATE ${sanitizers} gpuinst-schema ${GPUINST_ZSTD})
