#include "runtime-host/TraceFile.h"

#include "trace/Format.h"

#include <fmt/format.h>

#include <cerrno>
#include <fcntl.h>
#include <sys/resource.h>
#include <system_error>
#include <unistd.h>

namespace gpuinst {
namespace {

constexpr char padding[2048] = {};

std::string lastError() {
  return fmt::format("its file could not be written ({})", std::generic_category().message(errno));
}

} // namespace

TraceFile::TraceFile(const std::string &path, uint64_t limit)
    : descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666)),
      limit(limit) {
  if (descriptor < 0)
    failure = lastError();
  // A write past this would end the program with a signal.
  if (rlimit allowed; getrlimit(RLIMIT_FSIZE, &allowed) == 0)
    this->limit = std::min<uint64_t>(limit, allowed.rlim_cur);
  append(std::string(trace::magic) + char(trace::formatVersion));
}

bool TraceFile::write(std::string_view bytes, uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor, bytes.data(), bytes.size(), off_t(offset));
    if (written < 0 && errno != EINTR)
      return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
    offset += std::max<ssize_t>(written, 0);
  }
  return true;
}

bool TraceFile::append(std::string_view chunk) {
  if (!failure.empty())
    return false;
  if (size + chunk.size() + sizeof padding > limit) {
    failure = fmt::format("its file reached the limit of {} bytes (GPUINST_TRACE_LIMIT)", limit);
    return false;
  }
  if (write(chunk, size) && write({padding, sizeof padding}, size + chunk.size())) {
    size += chunk.size();
    return true;
  }
  failure = lastError();
  write({padding, sizeof padding}, size);
  std::ignore = ftruncate(descriptor, off_t(size + sizeof padding));
  return false;
}

void TraceFile::end(std::string_view chunk, bool isFinal) {
  if (size == 0 || size + chunk.size() > limit)
    return;
  if (!write(chunk, size) && failure.empty())
    failure = lastError();
  if (isFinal) {
    size += chunk.size();
    std::ignore = ftruncate(descriptor, off_t(size));
    // Some file systems report a full disk only now.
    if (close(descriptor) != 0 && failure.empty())
      failure = lastError();
  }
}

} // namespace gpuinst
