// How reports write numbers, names and places for people.
#pragma once

#include "report/Profile.h"

namespace gpuinst {

/// 1234 as "1234", 1234567 as "1.23M".
std::string abbreviated(uint64_t count);
/// With one decimal, unless that is 0.
std::string decimal(double value);
/// With ">=" unless it is exact.
std::string atLeast(uint64_t count, bool exact);
/// Never rounds to 0% or 100% a share that is neither. An unknown one is "-".
std::string percent(std::optional<double> share);
/// With three digits, as "1.5 MiB".
std::string byteSize(uint64_t bytes);
/// "1 request", "2 requests".
std::string counted(uint64_t count, std::string_view noun);
/// "+12%", "same", "new" or "gone".
std::string growth(double before, double after);
/// "1 -> 2", or the one figure if it is the same.
std::string transition(uint64_t before, uint64_t after,
                       std::string (*shown)(uint64_t) = abbreviated);
/// With three digits, as "1.23 ms".
std::string duration(double nanoseconds);

/// A demangled name without its return type and parameters, and without long template arguments.
std::string shortName(std::string_view name);
/// Relative to the working directory if the file is below it.
std::string_view shownPath(std::string_view file);
/// "file:line".
std::string location(const Position &position);

} // namespace gpuinst
