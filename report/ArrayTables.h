// The parts of reports and diffs that show what a trace says about the program's arrays.
#pragma once

#include "report/Profile.h"
#include "report/TextPage.h"

namespace gpuinst {

/// Its name and, if it has one, its call site.
std::string titleOf(const Array &array);
/// As "float[64][32]".
std::string typeOf(const Array &array);

/// Shows at most `limit` arrays.
void describeArrays(const TraceAnalysis &analysis, size_t limit, Outline &page);

/// The arrays whose size, traffic or untouched bytes differ, matched by name.
std::vector<Row> arrayChangeTable(const TraceAnalysis &before, const TraceAnalysis &after);

} // namespace gpuinst
