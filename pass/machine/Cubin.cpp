#include "pass/machine/Cubin.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELFObjectFile.h>

#include <map>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr unsigned instructionBytes = 16;

/// NVIDIA does not publish the encoding. These fields agree with nvdisasm from sm_75 to sm_121: the
/// opcode in bits 0 to 8, the predicate in 12 to 15, and the size in 73 to 75.
std::optional<MachineAccess> decode(const char *instruction) {
  const uint64_t low = support::endian::read64le(instruction);
  const unsigned size = support::endian::read64le(instruction + 8) >> 9 & 7;
  const unsigned width = size < 4 ? 1 + size / 2 : 1 << (size - 2);
  constexpr unsigned never = 0xf;
  if ((low >> 12 & 0xf) == never)
    return std::nullopt;
  switch (low & 0x1ff) {
  case 0x181:
    return MachineAccess{Space::Global, Direction::Load, width};
  case 0x183:
    return MachineAccess{Space::Local, Direction::Load, width};
  case 0x184:
    return MachineAccess{Space::Shared, Direction::Load, width};
  case 0x186:
    return MachineAccess{Space::Global, Direction::Store, width};
  case 0x187:
    return MachineAccess{Space::Local, Direction::Store, width};
  case 0x188:
    return MachineAccess{Space::Shared, Direction::Store, width};
  default:
    return std::nullopt;
  }
}

/// The code that each sequence of the line table describes: a sequence opens with a relocation.
Expected<SmallVector<StringRef>> codeOfSequences(const object::ObjectFile &file) {
  std::map<uint64_t, StringRef> byOffset;
  for (const object::SectionRef &section : file.sections()) {
    const StringRef name = expectedToOptional(section.getName()).value_or("");
    if (name != ".rel.debug_line" && name != ".rela.debug_line")
      continue;
    for (const object::RelocationRef &relocation : section.relocations()) {
      auto target = relocation.getSymbol()->getSection();
      if (!target)
        return target.takeError();
      if (Error error = (*target)->getContents().moveInto(byOffset[relocation.getOffset()]))
        return error;
    }
  }
  return SmallVector<StringRef>(make_second_range(byOffset));
}

} // namespace

Expected<DenseMap<unsigned, SmallVector<MachineAccess, 1>>>
readAccessesByLine(MemoryBufferRef cubin) {
  auto file = object::ObjectFile::createELFObjectFile(cubin);
  if (!file)
    return file.takeError();
  auto sequences = codeOfSequences(**file);
  if (!sequences)
    return sequences.takeError();

  const auto dwarf = DWARFContext::create(**file, DWARFContext::ProcessDebugRelocations::Ignore);
  DWARFDataExtractor data(dwarf->getDWARFObj().getLineSection().Data, true, 8);
  DenseMap<unsigned, SmallVector<MachineAccess, 1>> all, inSequence;
  size_t sequence = 0;
  for (uint64_t offset = 0; data.isValidOffset(offset);) {
    DWARFDebugLine::LineTable table;
    if (Error error = table.parse(data, &offset, *dwarf, nullptr, consumeError))
      return error;
    for (const auto [index, row] : enumerate(table.Rows)) {
      if (row.EndSequence) {
        all.insert_range(inSequence);
        inSequence.clear();
        ++sequence;
        continue;
      }
      if (sequence >= sequences->size() || index + 1 == table.Rows.size())
        return createStringError("its line table does not match its code");
      const StringRef code =
          (*sequences)[sequence].slice(row.Address.Address, table.Rows[index + 1].Address.Address);
      for (size_t at = 0; at + instructionBytes <= code.size(); at += instructionBytes)
        if (const std::optional<MachineAccess> access = decode(code.data() + at))
          inSequence[row.Line].push_back(*access);
    }
  }
  return all;
}

Expected<StringMap<unsigned>> readRegisterCounts(MemoryBufferRef cubin) {
  auto file = object::ELF64LEObjectFile::create(cubin);
  if (!file)
    return file.takeError();
  const std::vector<object::SymbolRef> symbols(file->symbol_begin(), file->symbol_end());
  StringMap<unsigned> counts;
  for (const object::SectionRef &section : file->sections()) {
    if (expectedToOptional(section.getName()) != ".nv.info")
      continue;
    // An attribute is a format, a kind and two more bytes, which may give the size of its data.
    constexpr char sizedFormat = 4, registersKind = 0x2f;
    for (StringRef rest = expectedToOptional(section.getContents()).value_or("");
         rest.size() >= 12;) {
      using namespace support::endian;
      const uint32_t symbol = read32le(rest.data() + 4) - 1; // The first is the null symbol.
      if (rest[0] == sizedFormat && rest[1] == registersKind && symbol < symbols.size())
        counts[expectedToOptional(symbols[symbol].getName()).value_or("")] =
            read32le(rest.data() + 8);
      rest = rest.substr(4 + (rest[0] == sizedFormat ? read16le(rest.data() + 2) : 0));
    }
  }
  return counts;
}

} // namespace gpuinst
