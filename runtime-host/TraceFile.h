// A trace on disk. It holds only whole chunks, and always has room for the one that ends it.
#pragma once

#include <cstdint>
#include <string>

namespace gpuinst {

class TraceFile {
public:
  /// Replaces what is at the path. A failure shows in `problem`.
  TraceFile(const std::string &path, uint64_t limit);

  /// After the first failure, all fail.
  bool append(std::string_view chunk);
  /// Ends the trace, until the next chunk takes this one's place.
  void end(std::string_view chunk, bool isFinal);

  uint64_t bytes() const { return size; }
  /// Why it takes no more, if so.
  const std::string &problem() const { return failure; }

private:
  bool write(std::string_view bytes, uint64_t offset);

  int descriptor;
  uint64_t limit, size = 0;
  std::string failure;
};

} // namespace gpuinst
