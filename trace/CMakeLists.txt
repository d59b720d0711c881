# Static, so that a program which reads its own trace needs no library of ours when it runs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpuinst-trace STATIC ${sources})
set_target_properties(gpuinst-trace PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(gpuinst-trace PUBLIC gpuinst-schema ${GPUINST_ZSTD})
