// Writes a trace out for other tools, a thread's access at a time.
#pragma once

#include "report/Files.h"

#include <optional>
#include <vector>

namespace gpuinst {

struct Export {
  std::string trace;
  std::optional<uint64_t> launch; ///< The only one to write, by its index.
};

// Each returns what its reader should be told, and throws std::runtime_error as trace::read does.
std::vector<std::string> exportCsv(const Export &request, const Sink &sink);
/// The JSON of the GPU-memory-access-visualization viewer.
std::vector<std::string> exportCudaMav(const Export &request, const Sink &sink);

} // namespace gpuinst
