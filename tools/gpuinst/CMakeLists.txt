file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpuinst ${sources})
target_link_libraries(gpuinst PRIVATE gpuinst-arrays gpuinst-comparison gpuinst-page gpuinst-sim-build CLI11::CLI11)
# Parsing arguments needs no speed, and optimising CLI11 takes long.
set_source_files_properties(Main.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS GPUINST_VERSION="${PROJECT_VERSION}")
