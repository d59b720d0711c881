// Reads the files that bench/run leaves for one benchmark. Each reader throws on a malformed file.
#pragma once

#include "report/Profile.h"

#include <map>

namespace gpuinst::bench {

struct Timing {
  std::string kernel;
  double milliseconds = 0;
  std::string checksum;
};
/// From a benchmark's "kernel median_ms checksum" lines.
std::vector<Timing> readTimings(const std::string &path);

/// Without namespaces and arguments, as a benchmark prints it.
std::string bareName(std::string_view kernel);

/// A figure that the hardware counts too.
struct Counter {
  Metric metric;
  std::string_view heading, ncuName;
};
inline constexpr std::array counters = {
    Counter{Metric::GlobalLoadRequests, "Load requests",
            "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    Counter{Metric::GlobalLoadSectors, "Load sectors",
            "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    Counter{Metric::GlobalStoreRequests, "Store requests",
            "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    Counter{Metric::GlobalStoreSectors, "Store sectors",
            "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    Counter{Metric::SharedWavefronts, "Wavefronts", "memory_l1_wavefronts_shared"}};

/// What the hardware counted in one launch of a kernel.
struct Counts {
  std::map<Metric, double> values;
  double globalTolerance = 0; ///< Above 0 where convergence, and so the count, varies between runs.
};
using CountsByKernel = std::map<std::string, Counts>;
CountsByKernel readRecordedCounts(const std::string &tsvPath);
CountsByKernel readNcuCounts(const std::string &csvPath);

} // namespace gpuinst::bench
