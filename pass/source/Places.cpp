#include "pass/source/Places.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gpuinst {
namespace {

const DILocation *ownLine(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->isDebugOrPseudoInst() || isa<PHINode>(instruction))
    return nullptr;
  const DILocation *location = instruction->getDebugLoc();
  return location && location->getLine() != 0 ? location : nullptr;
}

/// The first line that a short walk from the instruction finds.
template <class Step> const DILocation *walk(const Instruction &start, Step step) {
  constexpr size_t reach = 16;
  SmallVector<const Instruction *, reach> queue{&start};
  for (size_t next = 0; next < queue.size(); ++next)
    for (const Value *value : step(*queue[next])) {
      if (const DILocation *location = ownLine(value))
        return location;
      if (isa_and_present<Instruction>(value) && queue.size() < reach)
        queue.push_back(cast<Instruction>(value));
    }
  return nullptr;
}

SmallVector<const Value *, 2> neighbours(const Instruction &instruction) {
  SmallVector<const Value *, 2> found{instruction.getPrevNode(), instruction.getNextNode()};
  erase(found, nullptr);
  return found;
}

} // namespace

const DILocation *locate(const Instruction &instruction) {
  DISubprogram *subprogram = instruction.getFunction()->getSubprogram();
  if (!subprogram)
    return nullptr;
  // A hoisted value is most often used on the line that it came from.
  const DILocation *found = ownLine(&instruction);
  found = found ? found : walk(instruction, [](const Instruction &i) { return i.users(); });
  found =
      found ? found : walk(instruction, [](const Instruction &i) { return i.operand_values(); });
  found = found ? found : walk(instruction, neighbours);
  return found ? found
               : DILocation::get(instruction.getContext(), subprogram->getLine(), 0, subprogram);
}

bool isBuiltIn(const DILocation &location) {
  const StringRef file = sys::path::filename(location.getFilename());
  const bool isOfArchitecture =
      file.starts_with("sm_") && (file.ends_with("_atomic_functions.hpp") ||
                                  file.ends_with("_intrinsics.hpp") || file.ends_with("_rt.hpp"));
  return location.getInlinedAt() &&
         (file.starts_with("__clang_cuda") || isOfArchitecture ||
          file == "device_atomic_functions.hpp" || file == "vector_functions.hpp");
}

Places::Places(const Module &module, const CallPaths &paths)
    : paths(paths), mainFile(absolutePath({}, module.getSourceFileName())) {
  string("");
}

uint32_t Places::string(StringRef text) {
  const auto [entry, isNew] = stringIndex.try_emplace(text, strings.size());
  if (isNew)
    strings.append(text).push_back('\0');
  return entry->second;
}

uint32_t Places::file(const std::string &path) {
  const auto [entry, isNew] = fileIndex.try_emplace(path, files.size());
  if (isNew) {
    const auto contents = MemoryBuffer::getFile(path);
    files.push_back(
        {.path = string(path),
         .checksum = contents ? crc32(arrayRefFromStringRef((*contents)->getBuffer())) : 0,
         .isLibrary = libraries.contain(path)});
  }
  return entry->second;
}

PlaceRecord Places::record(const DILocation &location) {
  const auto [known, isNew] = knownFiles.try_emplace(location.getFile());
  if (isNew)
    known->second = file(absolutePath(*location.getFile()));
  return {.file = known->second,
          .line = location.getLine(),
          .function = string(location.getScope()->getSubprogram()->getName())};
}

Place Places::intern(const PlaceRecord &record) {
  const auto [entry, isNew] = placeIndex.try_emplace(
      StringRef(reinterpret_cast<const char *>(&record), sizeof record), places.size());
  if (isNew)
    places.push_back(record);
  return entry->second;
}

Place Places::line(const DILocation *location, const Function &in, StringRef note) {
  if (!location)
    return intern({.file = file(mainFile), .function = string(in.getName()), .note = string(note)});
  while (isBuiltIn(*location))
    location = location->getInlinedAt();
  if (const auto known = knownLines.find(location); note.empty() && known != knownLines.end())
    return known->second;
  PlaceRecord place = record(*location);
  if (location->getInlinedAt())
    place.caller = line(location->getInlinedAt(), in) + 1;
  else if (const auto call = paths.find(&in); call != paths.end())
    place.caller = line(call->second.location, *call->second.caller) + 1;
  place.note = string(note);
  return note.empty() ? knownLines[location] = intern(place) : intern(place);
}

Place Places::spot(const DILocation *location, const Function &in) {
  PlaceRecord place = places[line(location, in)];
  while (location && location->getInlinedAt() && libraries.contain(*location->getFile()))
    location = location->getInlinedAt();
  place.column = location ? location->getColumn() : 0;
  return intern(place);
}

Place Places::relate(Place place, Place other) {
  PlaceRecord tied = places[place];
  tied.related = other + 1;
  return intern(tied);
}

Place Places::subject(const DILocation &location) {
  PlaceRecord place = record(location);
  place.column = location.getColumn();
  return intern(place);
}

Place Places::annotated(Place place, StringRef note) {
  PlaceRecord copy = places[place];
  copy.note = string(note);
  return intern(copy);
}

Place Places::numbered(Place place, uint32_t number) {
  PlaceRecord copy = places[place];
  copy.column = number;
  return intern(copy);
}

Place Places::frame(uint32_t kind, const DILocation &location, std::optional<Place> parent,
                    StringRef name) {
  PlaceRecord place = record(location);
  place.column = kind == loopFrame ? location.getColumn() : 0;
  place.caller = parent ? *parent + 1 : 0;
  place.frame = kind;
  place.note = string(name);
  return intern(place);
}

Place Places::fixedTrips(Place loop, uint32_t trips) {
  return intern(
      {.file = places[loop].file, .column = trips, .caller = loop + 1, .frame = fixedTripsFrame});
}

} // namespace gpuinst
