// The source positions that a module's figures belong to.
#pragma once

#include "pass/source/CallPaths.h"
#include "pass/source/Files.h"

#include <gpuinst/Records.h>
#include <llvm/ADT/StringMap.h>

namespace gpuinst {

using Place = unsigned;

/// The instruction's location or, where optimisation has taken its line, the best stand-in. Null
/// only in a function without debug information.
const llvm::DILocation *locate(const llvm::Instruction &instruction);

/// Whether the location is inside one of the headers that implement threadIdx, atomicAdd, __ldg and
/// their kin. Such code belongs to the line that uses it.
bool isBuiltIn(const llvm::DILocation &location);

/// Builds the manifest's tables of places, files and strings, without repeats.
class Places {
public:
  explicit Places(const llvm::Module &module, const CallPaths &paths = CallPaths());

  /// The location's line, with the calls that lead to it. `note` names an unmeasured operation.
  Place line(const llvm::DILocation *location, const llvm::Function &in, llvm::StringRef note = {});
  /// As `line`, but apart from the other operations of the line. In a library the column is that of
  /// the user's call.
  Place spot(const llvm::DILocation *location, const llvm::Function &in);
  /// The same place, tied to another.
  Place relate(Place place, Place other);
  /// A function or loop, wherever it was inlined.
  Place subject(const llvm::DILocation &location);
  /// The same place with another note.
  Place annotated(Place place, llvm::StringRef note);
  /// The same place with a number of the caller's for its column.
  Place numbered(Place place, uint32_t number);
  /// A node of a tree of frames. `kind` is functionFrame or one of its kin.
  Place frame(uint32_t kind, const llvm::DILocation &location, std::optional<Place> parent,
              llvm::StringRef name = {});
  Place fixedTrips(Place loop, uint32_t trips);
  uint32_t string(llvm::StringRef text);

  std::vector<PlaceRecord> places;
  std::vector<FileRecord> files;
  std::string strings;

private:
  PlaceRecord record(const llvm::DILocation &location);
  Place intern(const PlaceRecord &record);
  uint32_t file(const std::string &path);

  CallPaths paths;
  std::string mainFile;
  Libraries libraries;
  llvm::StringMap<uint32_t> stringIndex, fileIndex, placeIndex;
  llvm::DenseMap<const llvm::DIFile *, uint32_t> knownFiles;
  llvm::DenseMap<const llvm::DILocation *, Place> knownLines;
};

} // namespace gpuinst
