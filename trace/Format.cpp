#include "trace/Format.h"

#include <zstd.h>

#include <cstring>
#include <memory>
#include <stdexcept>

namespace gpuinst::trace {

void damaged() { throw std::runtime_error("the trace is damaged"); }

std::string packChunk(ChunkKind kind, std::string_view contents) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx *)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!zstd)
    throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  const size_t room = ZSTD_compressBound(contents.size());
  const auto chunk = std::make_unique_for_overwrite<char[]>(sizeof(ChunkHeader) + room);
  const size_t bytes = ZSTD_compress2(zstd.get(), &chunk[sizeof(ChunkHeader)], room,
                                      contents.data(), contents.size());
  if (ZSTD_isError(bytes))
    throw std::runtime_error(ZSTD_getErrorName(bytes));
  const ChunkHeader header{kind, uint32_t(bytes)};
  std::memcpy(chunk.get(), &header, sizeof header);
  return {chunk.get(), sizeof header + bytes};
}

std::string unpackChunk(std::string_view frame) {
  // The codes for an error and for an unknown size are over the limit too.
  const uint64_t bytes = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (bytes > mostChunkBytes)
    damaged();
  std::string contents(bytes, '\0');
  if (ZSTD_decompress(contents.data(), bytes, frame.data(), frame.size()) != bytes)
    damaged();
  return contents;
}

} // namespace gpuinst::trace
