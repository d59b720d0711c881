// Writes and reads numbers, text, lists and records as bytes. A number is an unsigned LEB128.
#pragma once

#include "trace/Event.h"

#include <string>
#include <string_view>
#include <vector>

namespace gpuinst::trace {

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

/// A record has a function `fields(io, record)` that passes its members to `io`.
class ByteWriter {
public:
  explicit ByteWriter(std::string &bytes) : bytes(bytes) {}
  void operator()(const auto &...values) { (put(values), ...); }

private:
  template <Number T> void put(const T &number) {
    auto rest = uint64_t(number);
    for (; rest >= 0x80; rest >>= 7)
      bytes += char(rest | 0x80);
    bytes += char(rest);
  }
  void put(const std::string &text) {
    put(text.size());
    bytes += text;
  }
  template <class T> void put(const std::vector<T> &list) {
    put(list.size());
    for (const T &item : list)
      put(item);
  }
  template <class T> void put(const T &record) { fields(*this, const_cast<T &>(record)); }

  std::string &bytes;
};

class ByteReader {
public:
  explicit ByteReader(std::string_view bytes) : bytes(bytes) {}
  void operator()(auto &...values) { (get(values), ...); }
  bool isDone() const { return bytes.empty(); }

  uint64_t number() {
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const uint8_t byte = bytes.front();
      bytes.remove_prefix(1);
      result |= uint64_t(byte & 0x7f) << shift;
      if (byte < 0x80)
        return result;
    }
    damaged();
  }

  uint64_t numberUpTo(uint64_t most) {
    const uint64_t result = number();
    if (result > most)
      damaged();
    return result;
  }

private:
  /// Far more than the sites of an event, the calls that inline one, or an array's dimensions.
  static constexpr size_t longestList = 4096;

  template <Number T> void get(T &value) { value = T(number()); }
  void get(std::string &text) {
    const uint64_t size = number();
    if (size > bytes.size())
      damaged();
    text = bytes.substr(0, size);
    bytes.remove_prefix(size);
  }
  template <class T> void get(std::vector<T> &list) {
    for (size_t left = numberUpTo(longestList); left > 0; --left)
      get(list.emplace_back());
  }
  template <class T> void get(T &record) { fields(*this, record); }

  std::string_view bytes;
};

} // namespace gpuinst::trace
