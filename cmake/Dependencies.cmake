# Finds the toolchain and libraries that gpuinst is built from.

find_program(GPUINST_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${GPUINST_LLVM_CONFIG} --prefix OUTPUT_VARIABLE GPUINST_LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(GPUINST_LLVM_BIN ${GPUINST_LLVM_PREFIX}/bin)
set(GPUINST_CLANG ${GPUINST_LLVM_BIN}/clang++)

add_library(gpuinst-llvm-headers INTERFACE)
target_include_directories(gpuinst-llvm-headers SYSTEM INTERFACE ${GPUINST_LLVM_PREFIX}/include)
add_library(gpuinst-llvm INTERFACE)
target_link_libraries(gpuinst-llvm INTERFACE gpuinst-llvm-headers
                                             ${GPUINST_LLVM_PREFIX}/lib/libLLVM.so)

find_package(CUDAToolkit 13 REQUIRED)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH GPUINST_CUDA_ROOT)

# libbacktrace comes with GCC's libraries. Its folder also has GCC's intrinsics, so it is searched last.
find_path(GPUINST_BACKTRACE_INCLUDE backtrace.h REQUIRED
          HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES include)
add_library(gpuinst-backtrace INTERFACE)
target_compile_options(gpuinst-backtrace INTERFACE -idirafter${GPUINST_BACKTRACE_INCLUDE})
target_link_libraries(gpuinst-backtrace INTERFACE backtrace)

find_package(fmt REQUIRED)
find_library(GPUINST_ZSTD zstd REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(RapidJSON 1.1 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
find_package(CLI11 2.1 REQUIRED)
find_package(GTest 1.12 REQUIRED)
