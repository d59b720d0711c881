# The loader is not part of the library: the plugin embeds it and links it into each CUDA file.
set(loader ${CMAKE_CURRENT_BINARY_DIR}/Loader.bc)
add_custom_command(
  OUTPUT ${loader}
  COMMAND ${GPUINST_CLANG} -std=c++20 -Os -fPIC -fno-exceptions -Wall -Wextra -emit-llvm -c
          -I ${PROJECT_SOURCE_DIR} -I ${GPUINST_GENERATED_DIR} -MD -MF ${loader}.d
          ${CMAKE_CURRENT_SOURCE_DIR}/loader/Loader.cpp -o ${loader}
  DEPENDS loader/Loader.cpp gpuinst-generated
  DEPFILE ${loader}.d
  VERBATIM)
add_custom_target(gpuinst-loader DEPENDS ${loader})
add_dependencies(gpuinst-plugin gpuinst-loader)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/pass/host/HostPass.cpp TARGET_DIRECTORY gpuinst-plugin
             APPEND PROPERTY COMPILE_DEFINITIONS GPUINST_LOADER_BITCODE="${loader}")

# Turns counters into a profile, and needs no GPU.
add_library(gpuinst-decoder STATIC Counts.cpp Footprint.cpp FrameTree.cpp Manifest.cpp
                                   Patterns.cpp ProfileBuilder.cpp Slices.cpp Timelines.cpp)
target_sources(gpuinst-decoder PRIVATE MapCells.cpp MapReader.cpp Streams.cpp)
target_link_libraries(gpuinst-decoder PUBLIC gpuinst-report gpuinst-schema gpuinst-trace)
target_include_directories(gpuinst-decoder SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

add_library(gpuinst-rt SHARED Channel.cpp Collector.cpp Context.cpp Driver.cpp EntryPoints.cpp
                              Instance.cpp LaunchWatch.cpp Ledger.cpp Session.cpp Settings.cpp
                              Stacks.cpp)
target_sources(gpuinst-rt PRIVATE Channels.cpp Drain.cpp EventMemory.cpp EventPipeline.cpp
                                  EventRings.cpp Rescue.cpp TraceFile.cpp TraceWriter.cpp)
target_sources(gpuinst-rt PRIVATE Allocations.cpp MapMemory.cpp)
target_link_libraries(gpuinst-rt PRIVATE gpuinst-arrays gpuinst-decoder gpuinst-backtrace fmt::fmt-header-only)
# The profile is written after static destructors have run.
target_compile_options(gpuinst-report PRIVATE -fno-c++-static-destructors)
# It stays loaded to write the profile after the last instrumented library has gone.
target_link_options(gpuinst-rt PRIVATE LINKER:-z,nodelete,-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
