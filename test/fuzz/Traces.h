// Damages traces and reads them, for the fuzzer and for its seeded version in the unit tests.
#pragma once

#include "trace/Format.h"

#include <cstring>
#include <functional>
#include <stdexcept>
#include <sys/mman.h>
#include <unistd.h>

namespace gpuinst::trace {

inline Summary readBytes(std::string_view bytes, Listener &listener) {
  static const int file = memfd_create("trace", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0)
    std::abort();
  return read("/proc/self/fd/" + std::to_string(file), listener);
}

/// Aborts unless the reader keeps its promises or refuses the trace. Returns which.
inline bool readsWell(std::string_view bytes) {
  struct Checker : Listener {
    void onLaunch(const Launch &launch) override { require(launch.index == launches++); }
    void onRun(const Run &run) override {
      require(run.trips != 0 && !run.members.empty());
      if (run.trips < 4)
        Listener::onRun(run);
    }
    void onAccess(const Access &access) override {
      require(access.lanes != 0 && access.warp < 32 && access.site->width != 0 &&
              access.launch->index < launches);
    }
    static void require(bool holds) {
      if (!holds)
        std::abort();
    }
    uint64_t launches = 0;
  } checker;
  try {
    Checker::require(readBytes(bytes, checker).launches == checker.launches);
    return true;
  } catch (const std::runtime_error &) {
    return false;
  }
}

/// Changes what one chunk holds, since the checksum would catch any change to its frame. Where
/// there is no such chunk, it changes the file's own bytes.
inline std::string damage(std::string file, size_t chunk,
                          const std::function<void(std::string &)> &change) try {
  ChunkHeader header;
  for (size_t at = magic.size() + 1; at + sizeof header < file.size();
       at += sizeof header + header.bytes) {
    std::memcpy(&header, &file[at], sizeof header);
    if (chunk-- == 0) {
      std::string contents = unpackChunk(file.substr(at + sizeof header, header.bytes));
      change(contents);
      return file.replace(at, sizeof header + header.bytes, packChunk(header.kind, contents));
    }
  }
  damaged();
} catch (const std::runtime_error &) {
  change(file);
  return file;
}

} // namespace gpuinst::trace
