// The page's data from policy `trace`: the arrays, their maps, and the working set.
#include "report/ArrayTables.h"
#include "report/LoadTables.h"
#include "report/Wording.h"
#include "report/page/Data.h"

#include <fmt/format.h>

namespace gpuinst {

static void to_json(Json &json, const Ramp &ramp) { json = {ramp.length, ramp.first, ramp.last}; }

static void to_json(Json &json, const HeatMap &map) {
  json = {{"bytes", map.bytes},
          {"history", map.history},
          {"witnesses", Json::array({Json::array({map.first.origins, map.first.threads}),
                                     Json::array({map.last.origins, map.last.threads})})}};
}

Json traceData(const Profile &profile, Sources &sources) {
  if (!profile.trace)
    return {};
  const TraceAnalysis &analysis = *profile.trace;
  Blocks blocks;
  describeArrays(analysis, SIZE_MAX, blocks);

  Json arrays = Json::array(), origins = Json::array(), launches = Json::array();
  for (const Array &array : analysis.arrays)
    if (array.reads || array.writes)
      arrays.push_back(
          {{"title", titleOf(array)},
           {"name", array.name},
           {"facts", fmt::format("{} of {} memory{}", byteSize(array.bytes), array.kind,
                                 typeOf(array) == "-" ? "" : ", " + typeOf(array))},
           {"allocations", array.allocations},
           {"bytes", array.bytes},
           {"elementBytes", array.elementBytes},
           {"shape", array.shape},
           {"cellBytes", array.cellBytes},
           {"bandBytes", array.bandBytes},
           {"requestPeriod", array.requestPeriod},
           {"reads", orNull(array.reads)},
           {"writes", orNull(array.writes)},
           {"reuse", array.reuse}});
  for (const Origin &origin : analysis.origins) {
    const Position &position = shownPosition(origin.spot, sources);
    origins.push_back({{"kernel", shortName(origin.kernel)},
                       {"place", location(position)},
                       {"text", sources.text(position)},
                       {"grid", origin.grid},
                       {"block", origin.block}});
  }
  for (const LaunchMark &launch : analysis.launches)
    launches.push_back({{"kernel", shortName(launch.kernel)}, {"slice", launch.slice}});
  return {{"blocks", std::move(blocks.list)},
          {"arrays", std::move(arrays)},
          {"origins", std::move(origins)},
          {"launches", std::move(launches)},
          {"workingSets", analysis.workingSets},
          {"sliceTime", orNull(analysis.sliceTime)},
          {"bands", addressBands},
          {"linePeriod", analysis.linePeriod},
          {"isMerged", profile.ranks > 1}};
}

} // namespace gpuinst
