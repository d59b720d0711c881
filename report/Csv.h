// A profile as a table of exact figures, for scripts and spreadsheets.
#pragma once

#include "report/Profile.h"

namespace gpuinst {

/// Text that stays text, and one cell, in a spreadsheet.
std::string csvCell(std::string value);

/// What a row can stand for: "line", "kernel" and so on.
std::vector<std::string> csvRowKinds();

/// One row for each thing of `rowKind`, with the named columns, or with all if none is named.
/// Throws a std::runtime_error that lists the valid columns if one is unknown.
std::string renderCsv(const Profile &profile, std::string_view rowKind,
                      const std::vector<std::string> &columns = {});

/// The same for the rows of the probe's map that findMap gives for `name`.
std::string renderMapCsv(const Profile &profile, const std::string &name,
                         const std::vector<std::string> &columns = {});

} // namespace gpuinst
