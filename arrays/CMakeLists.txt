# Analyses and exports of memory traces, for the runtime and the command.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpuinst-arrays STATIC ${sources})
target_link_libraries(gpuinst-arrays PUBLIC gpuinst-report gpuinst-trace
                      PRIVATE nlohmann_json::nlohmann_json)
