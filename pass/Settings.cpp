#include "pass/Settings.h"

#include "pass/Compilation.h"

#include <gpuinst/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Catches every -gpuinst-… that is no option of ours, so that the error can list those that are.
cl::list<std::string> unknownOptions("gpuinst-", cl::AlwaysPrefix, cl::ReallyHidden);

/// Each occurrence of the option adds to those before it.
std::vector<std::string> probeLists = [] {
  probeOption.setCallback([](const std::string &list) { probeLists.push_back(list); });
  return std::vector<std::string>();
}();

Error unknown(const Twine &kind, StringRef given, ArrayRef<StringRef> valid) {
  const StringRef nearest = *min_element(valid, [&](StringRef a, StringRef b) {
    return given.edit_distance(a) < given.edit_distance(b);
  });
  return createStringError("unknown " + kind + " '" + given + "'; did you mean '" + nearest +
                           "'? Valid: " + join(valid, ", "));
}

Error readPolicies(Settings &settings) {
  SmallVector<StringRef> names;
  for (const PolicyInfo &policy : policyTable) {
    names.push_back(policy.name);
    if (policy.isDefault && policyOption.getNumOccurrences() == 0 && probeLists.empty() &&
        !onlyPrefetches())
      settings.policies |= 1U << static_cast<unsigned>(policy.policy);
  }
  if (policyOption.getNumOccurrences() == 0)
    return Error::success();
  for (StringRef name : split(policyOption, ',')) {
    const auto *found = find(names, name.trim());
    if (found == names.end())
      return unknown("policy", name, names);
    settings.policies |= 1U << (found - names.begin());
  }
  if (settings.has(Policy::Prefetch))
    settings.policies |= 1U << static_cast<unsigned>(Policy::Latency);
  return settings.policies ? Error::success() : unknown("policy", "", names);
}

Error readSelection(Settings &settings) {
  auto file = MemoryBuffer::getFile(selectOption);
  if (!file)
    return createFileError(selectOption, file.getError());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xef\xbb\xbf");

  // LLVM takes any kind and category, and stray spaces as part of a name, so that a slip would
  // select nothing in silence. It gets the entries tidied, on their own lines.
  const StringRef kinds[] = {"kernel", "fun", "src"}, categories[] = {"skip"};
  std::string tidied;
  bool isOurs = true;
  for (size_t number = 1; !text.empty(); ++number, tidied += '\n') {
    const StringRef line = text.take_front(text.find_first_of("\r\n"));
    text = text.substr(line.size() + 1 + text.substr(line.size()).starts_with("\r\n"));
    const StringRef entry =
        line.ltrim().starts_with("#") ? "" : line.split(" #").first.split("\t#").first.trim();
    const auto refuse = [&](Error cause) {
      return createFileError(selectOption, number, std::move(cause));
    };
    if (line.contains('\0'))
      return refuse(createStringError("it has a zero byte; save the file as UTF-8"));
    if (entry.starts_with("[")) {
      Expected<GlobPattern> section = GlobPattern::create(entry.drop_front().drop_back(), 1024);
      if (!section)
        return refuse(section.takeError());
      isOurs = section->match("gpuinst");
    }
    if (entry.empty() || entry.starts_with("[") || !isOurs) {
      tidied += line.starts_with("#!") ? line : "";
      continue;
    }
    const StringRef kind = entry.split(':').first.trim(),
                    name = entry.split(':').second.split('=').first.trim(),
                    category = entry.split('=').second.trim();
    if (!is_contained(kinds, kind))
      return refuse(unknown("entry", kind, kinds));
    if (category.empty())
      settings.narrowedKinds.push_back(kind.str());
    else if (!is_contained(categories, category))
      return refuse(unknown("category", category, categories));
    tidied += (kind + ":" + name + (category.empty() ? "" : "=") + category).str();
  }
  std::string problem;
  settings.selection = SpecialCaseList::create(MemoryBuffer::getMemBuffer(tidied).get(), problem);
  return settings.selection ? Error::success()
                            : createFileError(selectOption, createStringError(problem));
}

Error readPrefetch(Settings &settings) {
  if (prefetchOption.getNumOccurrences() == 0)
    return Error::success();
  PrefetchRequest &request = settings.prefetch.emplace();
  StringRef text = prefetchOption;
  if (text.ends_with(".json") || (sys::fs::is_regular_file(text) && !isDigit(text.front()))) {
    request.profile = text;
    return Error::success();
  }
  const bool isBatch = text.consume_front("batch:");
  const unsigned unit = isBatch                    ? 0
                        : text.consume_back("MiB") ? 1 << 20
                        : text.consume_back("KiB") ? 1 << 10
                                                   : text.consume_back("B");
  unsigned count = 0;
  if (text.getAsInteger(10, count) || count == 0 ||
      count > (unit ? (1U << 30) / unit : mostPrefetchIterations))
    return createStringError(
        "-gpuinst-prefetch takes N or batch:N for 1 to " + Twine(mostPrefetchIterations) +
        " iterations, 1B to 1024MiB, or a profile's file; not '" + prefetchOption + "'");
  using enum Lead::Kind;
  request.lead = {isBatch ? Batch : unit ? Bytes : Iterations, count * std::max(unit, 1U)};
  return Error::success();
}

Error unknownProbe(StringRef name, StringRef directory) {
  std::vector<std::string> names;
  std::error_code error;
  for (sys::fs::directory_iterator file(directory, error), end; !error && file != end;
       file.increment(error))
    names.push_back(sys::path::stem(file->path()).str());
  sort(names);
  if (names.empty() || name.find_first_of("./") != StringRef::npos)
    return createStringError("the probe " + name + " is not a file");
  return unknown("probe", name, SmallVector<StringRef>(names.begin(), names.end()));
}

Error readProbes(Settings &settings) {
  for (const StringRef list : probeLists)
    for (const StringRef name : split(list, ',')) {
      const std::string directory = besidePlugin("gpuinst/include/gpuinst/probes");
      const std::string builtIn = directory + "/" + name.str() + ".cu";
      const std::string path = sys::fs::is_regular_file(builtIn) ? builtIn : name.str();
      if (!sys::fs::is_regular_file(path))
        return unknownProbe(name, directory);
      if (none_of(settings.probes, [&](StringRef old) { return sys::fs::equivalent(old, path); }))
        settings.probes.push_back(path);
    }
  return settings.probes.empty() && !probeLists.empty()
             ? createStringError("-gpuinst-probe takes a probe's name or file")
             : Error::success();
}

Error read(Settings &settings) {
  if (!unknownOptions.empty())
    return unknown("option", "gpuinst-" + StringRef(unknownOptions.front()).split('=').first.str(),
                   SmallVector<StringRef>(std::begin(optionFlags), std::end(optionFlags)));
  settings.isPlain = planOption == "plain";
  if (!planOption.empty() && !settings.isPlain && planOption != "fast")
    return unknown("plan", planOption, {"fast", "plain"});
  settings.tracesShared = traceOption == "all";
  if (!traceOption.empty() && !settings.tracesShared && traceOption != "global")
    return unknown("choice of spaces", traceOption, {"global", "all"});
  if (periodOption.getNumOccurrences() != 0 &&
      (StringRef(periodOption).getAsInteger(10, settings.samplePeriod) ||
       settings.samplePeriod == 0))
    return createStringError("-gpuinst-sample-period takes a whole number above 0, not '" +
                             periodOption + "'");
  if (Error error = readPolicies(settings))
    return error;
  if (Error error = readProbes(settings))
    return error;
  if (Error error = readPrefetch(settings))
    return error;
  return selectOption.empty() ? Error::success() : readSelection(settings);
}

} // namespace

bool onlyPrefetches() {
  return prefetchOption.getNumOccurrences() != 0 && policyOption.getNumOccurrences() == 0 &&
         probeLists.empty();
}

std::vector<std::string> chosenProbes() {
  Settings settings;
  return errorToBool(readProbes(settings)) ? std::vector<std::string>() : settings.probes;
}

bool isChosen(Policy policy) {
  Settings settings;
  consumeError(readPolicies(settings));
  return settings.has(policy);
}

std::optional<Settings> readSettings(LLVMContext &context) {
  Settings settings;
  if (Error error = read(settings)) {
    context.emitError("gpuinst: " + toString(std::move(error)));
    return std::nullopt;
  }
  return settings;
}

} // namespace gpuinst
