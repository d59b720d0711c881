// Reads and writes whole files. Failures are std::runtime_errors that name the path and the cause.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace gpuinst {

std::string readFile(const std::string &path, size_t limitMiB);

std::string_view withoutByteOrderMark(std::string_view bytes);
/// Drops a byte-order mark, and ends lines as the compiler counts them: at CRLF, CR or LF.
std::string normalisedText(std::string_view bytes);

/// Replaces a regular file in one step, so that no reader sees half of it. Anything else, such as a
/// pipe or /dev/null, is written in place.
void writeFile(const std::string &path, std::string_view content);

/// The same, for content that `produce` hands over in pieces.
using Sink = std::function<void(std::string_view)>;
void writeFile(const std::string &path, const std::function<void(const Sink &)> &produce);

} // namespace gpuinst
