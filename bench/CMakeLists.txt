add_library(gpuinst-bench-results STATIC Results.cpp)
target_link_libraries(gpuinst-bench-results PUBLIC gpuinst-report Boost::headers)

add_executable(gpuinst-bench-table Table.cpp)
set_target_properties(gpuinst-bench-table PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                     ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gpuinst-bench-table PRIVATE gpuinst-bench-results)

add_executable(gpuinst-bench-sectors trace/Sectors.cpp)
target_link_libraries(gpuinst-bench-sectors PRIVATE gpuinst-bench-results gpuinst-trace)
add_executable(gpuinst-bench-usage trace/Usage.cpp)
set_target_properties(gpuinst-bench-sectors gpuinst-bench-usage
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
