// Places in the source.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace gpuinst {

struct Position {
  std::string file;
  unsigned line = 0;
  std::string function;
  /// CRC-32 of the line's text, by which a diff follows it through edits. saveProfile fills it in
  /// where it can, so it is no part of a position's identity.
  uint32_t textChecksum = 0;

  auto operator<=>(const Position &other) const {
    return std::tie(file, line, function) <=> std::tie(other.file, other.line, other.function);
  }
  bool operator==(const Position &other) const { return std::is_eq(*this <=> other); }
};

/// An operation or loop, told from the others of its line.
struct Spot {
  Position position;
  std::vector<Position> inlinedAt;
  unsigned column = 0;
  auto operator<=>(const Spot &) const = default;
};

} // namespace gpuinst
