#include "arrays/Exports.h"

#include "arrays/Regions.h"
#include "report/Csv.h"
#include "report/Wording.h"

#include <fmt/compile.h>
#include <nlohmann/json.hpp>

#include <bit>

namespace gpuinst {
namespace {

using Json = nlohmann::ordered_json;

/// Hands each lane of the chosen launches to a format.
class Exporter : public trace::Listener {
public:
  Exporter(const Export &request, const Sink &sink) : request(request), sink(sink) {}

  std::vector<std::string> run() {
    const trace::Summary summary = trace::read(request.trace, *this);
    if (request.launch && !hasLaunch)
      throw std::runtime_error(fmt::format("{} has no launch {}: it has {}, counted from 0",
                                           request.trace, *request.launch, summary.launches));
    notes = summary.notes;
    finish();
    sink({text.data(), text.size()});
    return notes;
  }

protected:
  virtual void begin(const trace::Launch &) {}
  virtual void write(const trace::Access &access, unsigned thread, uint64_t address,
                     Region *region) = 0;
  virtual void finish() {}

  void append(const auto &format, const auto &...values) {
    fmt::format_to(fmt::appender(text), format, values...);
  }

  std::vector<std::string> notes;

private:
  bool isChosen(const trace::Launch &launch) const {
    return request.launch.value_or(launch.index) == launch.index;
  }

  void onLaunch(const trace::Launch &launch) override {
    hasLaunch |= isChosen(launch);
    if (isChosen(launch))
      begin(launch);
  }

  void onRun(const trace::Run &run) override {
    if (!run.members.empty() && isChosen(*run.members.front().first.launch))
      Listener::onRun(run);
  }

  void onAccess(const trace::Access &access) override {
    Span span{.end = 0};
    for (uint32_t left = access.lanes; left != 0; left &= left - 1) {
      const unsigned lane = std::countr_zero(left);
      const uint64_t address = access.addresses[lane];
      if (access.site->space == trace::Space::Global &&
          (address < span.begin || address >= span.end))
        span = regions.find(address, *access.launch);
      write(access, 32 * access.warp + lane, address, span.region);
    }
    if (text.size() >= 1 << 16) {
      sink({text.data(), text.size()});
      text.clear();
    }
  }

  void onAllocation(const trace::Allocation &allocation) override { regions.add(allocation); }
  void onFree(uint64_t id) override { regions.free(id); }

  const Export &request;
  const Sink &sink;
  Regions regions;
  fmt::memory_buffer text;
  bool hasLaunch = false;
};

/// Remembers the cell of the text that it was last given.
class Cell {
public:
  const std::string &of(const std::string &value, std::string (*shown)(std::string_view)) {
    if (value != text)
      cell = csvCell(shown(text = value));
    return cell;
  }

private:
  std::string text, cell;
};

class CsvExporter : public Exporter {
public:
  CsvExporter(const Export &request, const Sink &sink) : Exporter(request, sink) {
    append(FMT_COMPILE("launch,kernel,block,thread,time_ns,site,access,space,address,bytes,"
                       "allocation_id,allocation,offset,element,file,line\n"));
  }

private:
  void write(const trace::Access &access, unsigned thread, uint64_t address,
             Region *region) override {
    constexpr std::array directions = {"load", "store", "atomic"};
    const auto itself = [](std::string_view text) { return std::string(text); };
    const trace::Site &site = *access.site;
    append(FMT_COMPILE("{},{},{},{},{},{},{},{},{:#x},{},"), access.launch->index,
           kernel.of(access.launch->kernel, shortName), access.block, thread, access.time,
           site.index, directions[size_t(site.direction)],
           site.space == trace::Space::Shared ? "shared" : "global", address, site.width);
    if (region) {
      const trace::Allocation &allocation = region->allocation;
      append(FMT_COMPILE("{},{},{},"), allocation.id, name.of(allocation.name, itself),
             address - allocation.address);
      if (allocation.elementBytes != 0)
        append(FMT_COMPILE("{}"), (address - allocation.address) / allocation.elementBytes);
    }
    append(FMT_COMPILE("{},{},{}\n"), region ? "" : ",,,", file.of(site.source.file, itself),
           site.source.line);
  }

  Cell kernel, name, file;
};

class CudaMavExporter : public Exporter {
public:
  CudaMavExporter(const Export &request, const Sink &sink) : Exporter(request, sink) {
    append(FMT_COMPILE("{}"), R"({"MemoryAccessLogs":[)");
  }

private:
  void begin(const trace::Launch &launch) override {
    if (!first)
      first = launch;
    hasOtherShapes |= launch.grid != first->grid || launch.block != first->block;
  }

  /// The viewer counts elements, so a wide access is one entry for each that it covers.
  void write(const trace::Access &access, unsigned thread, uint64_t address,
             Region *region) override {
    const trace::Site &site = *access.site;
    if (site.space == trace::Space::Shared)
      return;
    if (region && !region->entry) {
      region->entry = used.size();
      uint64_t &size = used.emplace_back(region->allocation).elementBytes;
      size = size != 0 ? size : site.width;
    }
    const uint64_t element =
        std::max<uint64_t>(1, region ? used[*region->entry].elementBytes : site.width);
    for (uint64_t offset = 0; offset < site.width; offset += element)
      for (const bool isRead : {true, false})
        if (site.direction != (isRead ? trace::Direction::Store : trace::Direction::Load))
          append(FMT_COMPILE("{}[\"{:#x}\",{},{},{}]"), entries++ == 0 ? "" : ",", address + offset,
                 access.block, thread, isRead);
  }

  void finish() override {
    Json regions = Json::array();
    std::map<uint64_t, uint64_t> ends;
    bool overlap = false;
    for (const trace::Allocation &each : used) {
      const uint64_t element = std::max<uint64_t>(1, each.elementBytes),
                     count = (each.bytes - 1) / element + 1;
      regions.push_back({{"StartAddress", fmt::format("{:#x}", each.address)},
                         {"EndAddress", fmt::format("{:#x}", each.address + count * element)},
                         {"NumberOfElements", count},
                         {"SizeOfSingleElement", element},
                         {"Name", each.name}});
      overlap |= !ends.emplace(each.address, each.address + each.bytes).second;
    }
    for (uint64_t last = 0; const auto &[begin, end] : ends)
      overlap |= begin < std::exchange(last, end);
    const auto extent = [](const std::array<unsigned, 3> &sizes) {
      return Json{{"x", sizes[0]}, {"y", sizes[1]}, {"z", sizes[2]}};
    };
    const trace::Launch shape = first.value_or(trace::Launch());
    const Json settings = {{"GridDimensions", extent(shape.grid)},
                           {"BlockDimensions", extent(shape.block)},
                           {"WarpSize", 32},
                           {"OriginalSize", entries},
                           {"CurrentSize", entries}};
    append(FMT_COMPILE("],\"MemoryRegions\":{},\"GlobalSettings\":{}}}\n"),
           regions.dump(-1, ' ', false, Json::error_handler_t::replace), settings.dump());
    if (hasOtherShapes)
      notes.emplace_back("The viewer gives every launch the first one's grid and block; choose one "
                         "with --launch.");
    if (overlap)
      notes.emplace_back("The viewer cannot tell apart allocations that share addresses; choose a "
                         "launch with --launch.");
  }

  std::optional<trace::Launch> first;
  std::vector<trace::Allocation> used;
  uint64_t entries = 0;
  bool hasOtherShapes = false;
};

} // namespace

std::vector<std::string> exportCsv(const Export &request, const Sink &sink) {
  return CsvExporter(request, sink).run();
}

std::vector<std::string> exportCudaMav(const Export &request, const Sink &sink) {
  return CudaMavExporter(request, sink).run();
}

} // namespace gpuinst
