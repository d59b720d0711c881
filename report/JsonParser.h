// Parses a JSON file that may be large or malformed.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace gpuinst {

/// A node of a tree that is stored as a list, each node before its contents. Its texts are views of
/// the parsed one. A tree that allocates its nodes one by one takes three times as long to read.
struct JsonValue {
  enum class Container { List, Object };
  /// Only a negative number is an int64_t.
  std::variant<std::nullptr_t, bool, uint64_t, int64_t, double, std::string_view, Container> value;
  std::string_view key; ///< In an object.
  size_t nodes = 1;     ///< Itself and all inside it.

  struct Iterator {
    const JsonValue *at;
    const JsonValue &operator*() const { return *at; }
    void operator++() { at += at->nodes; }
    bool operator==(const Iterator &) const = default;
  };
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + nodes}; }

  template <typename T> const T *as() const { return std::get_if<T>(&value); }
  bool is(Container kind) const { return as<Container>() && *as<Container>() == kind; }
};

/// Overwrites `text`, and returns a tree whose root is first. Each object in the top-level list
/// `listKey` is offered to `take` as soon as it has been read, and is left out of the tree if
/// taken. Throws a std::runtime_error that gives `name` and the cause.
std::vector<JsonValue> parseJson(std::string &text, const std::string &name,
                                 std::string_view listKey = {},
                                 const std::function<bool(const JsonValue &)> &take = {});

} // namespace gpuinst
