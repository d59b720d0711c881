// Reads and writes whole files.
#include "report/Files.h"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

namespace fs = std::filesystem;

namespace gpuinst {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

std::error_code lastError() { return {errno, std::generic_category()}; }

void requireWritten(bool isWritten, const std::string &path) {
  if (!isWritten)
    throw std::system_error(lastError(), "cannot write " + path);
}

/// The file that writing to `path` would reach, which need not exist yet. It is empty for a link to
/// an open file, as /dev/stdout is, because replacing that file would cut off its other writers.
fs::path followLinks(fs::path path) {
  constexpr int mostLinks = 40;
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == mostLinks ||
        fs::canonical(path.parent_path(), error).string().starts_with("/proc/"))
      return {};
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

} // namespace

std::string readFile(const std::string &path, size_t limitMiB) {
  const auto requireWithinLimit = [&](uintmax_t size) {
    if (size > limitMiB << 20)
      throw std::runtime_error(
          fmt::format("cannot read {}: it is larger than the limit of {} MiB", path, limitMiB));
  };
  const File file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file)
    throw std::system_error(lastError(), "cannot read " + path);

  std::string content;
  std::error_code hasNoSize;
  if (const uintmax_t size = fs::file_size(path, hasNoSize); !hasNoSize) {
    requireWithinLimit(size);
    content.reserve(size + sizeof(uint32_t)); // A parser may pad it.
  }
  std::array<char, 1 << 14> block;
  while (!std::feof(file.get())) {
    const size_t size = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()))
      throw std::system_error(lastError(), "cannot read " + path);
    requireWithinLimit(content.size() + size);
    content.append(block.data(), size);
  }
  return content;
}

std::string_view withoutByteOrderMark(std::string_view bytes) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return bytes.substr(bytes.starts_with(mark) ? mark.size() : 0);
}

std::string normalisedText(std::string_view bytes) {
  bytes = withoutByteOrderMark(bytes);
  std::string text;
  for (size_t at = 0; at < bytes.size(); ++at)
    if (bytes.substr(at, 2) != "\r\n")
      text += bytes[at] == '\r' ? '\n' : bytes[at];
  return text;
}

void writeFile(const std::string &path, std::string_view content) {
  writeFile(path, [&](const Sink &sink) { sink(content); });
}

void writeFile(const std::string &path, const std::function<void(const Sink &)> &produce) {
  const fs::path target = followLinks(path);
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  const bool inPlace = target.empty() || (fs::exists(status) && !fs::is_regular_file(status));
  // Random, since processes on several machines may share the folder and a process id.
  const fs::path temporary =
      target.parent_path() / fmt::format(".gpuinst-{:08x}.tmp", std::random_device()());
  File file(inPlace ? std::fopen(path.c_str(), "ae") : std::fopen(temporary.c_str(), "wxe"),
            std::fclose);
  requireWritten(file != nullptr, path);
  try {
    produce([&](std::string_view piece) {
      requireWritten(std::fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size(), path);
    });
    requireWritten(std::fclose(file.release()) == 0 &&
                       (inPlace || std::rename(temporary.c_str(), target.c_str()) == 0),
                   path);
  } catch (...) {
    if (!inPlace)
      std::remove(temporary.c_str());
    throw;
  }
}

} // namespace gpuinst
