// The two sources of chunks: a file, and the runtime of this process.
#include "trace/Decoder.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <stdexcept>

namespace gpuinst::trace {
namespace {

void readChunks(std::FILE *file, Decoder &decoder) {
  auto fill = [&](void *to, size_t bytes) {
    const bool isWhole = std::fread(to, 1, bytes, file) == bytes;
    if (std::ferror(file))
      throw std::runtime_error(std::strerror(errno));
    return isWhole;
  };
  std::string start(magic.size() + 1, '\0');
  if (!fill(start.data(), start.size()) || !start.starts_with(magic))
    throw std::runtime_error("not a gpuinst trace");
  if (const uint8_t version = start.back(); version != formatVersion)
    throw std::runtime_error("a trace of version " + std::to_string(version) +
                             ", which needs a later gpuinst");

  std::string frame;
  for (ChunkHeader header; fill(&header, sizeof header) && header.kind != ChunkKind::Padding;) {
    if (header.bytes > 2 * mostChunkBytes)
      damaged();
    frame.resize(header.bytes);
    if (!fill(frame.data(), frame.size()))
      break;
    decoder.take(header.kind, unpackChunk(frame));
    if (header.kind == ChunkKind::End)
      return;
  }
  decoder.cutOff();
}

void takeChunk(void *reader, const char *chunk, size_t bytes) {
  Decoder &decoder = *static_cast<Decoder *>(reader);
  if (bytes == 0)
    decoder.catchUp();
  else
    decoder.take({chunk, bytes});
}

} // namespace

Summary read(const std::string &path, Listener &listener) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE *)> file(std::fopen(path.c_str(), "rbe"),
                                                              std::fclose);
  if (!file)
    throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  Decoder decoder(listener);
  try {
    readChunks(file.get(), decoder);
  } catch (const std::runtime_error &error) {
    throw std::runtime_error(path + ": " + error.what());
  }
  return decoder.summary();
}

bool listen(Listener &listener) {
  void *runtime = dlopen("libgpuinst-rt.so", RTLD_LAZY | RTLD_NOLOAD);
  if (!runtime)
    return false;
  auto *tap = reinterpret_cast<decltype(&gpuinstTap)>(dlsym(runtime, "gpuinstTap"));
  dlclose(runtime);
  auto decoder = std::make_unique<Decoder>(listener);
  // The runtime uses it until the process ends.
  return tap && tap(formatVersion, takeChunk, decoder.get()) && decoder.release();
}

} // namespace gpuinst::trace
