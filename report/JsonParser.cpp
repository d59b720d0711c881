// Builds the tree from RapidJSON's events, whose scanner is several times as fast as that of the
// library that writes our JSON.
#include "report/JsonParser.h"

#include "report/Files.h"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <charconv>
#include <utility>

namespace gpuinst {
namespace {

using enum JsonValue::Container;

constexpr size_t depthLimit = 64;

// NOLINTBEGIN(readability-identifier-naming,*-shadowing-base-method)
class Builder : public rapidjson::BaseReaderHandler<> {
public:
  Builder(std::string_view listKey, const std::function<bool(const JsonValue &)> &take)
      : listKey(listKey), take(take) {}

  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }
  bool String(const char *text, size_t size, bool) { return add(std::string_view(text, size)); }
  bool StartObject() { return start(Object); }
  bool StartArray() { return start(List); }

  bool RawNumber(const char *text, size_t size, bool) {
    const auto isWhole = [&](auto number) {
      const auto [end, error] = std::from_chars(text, text + size, number);
      return error == std::errc() && end == text + size && add(number);
    };
    return isWhole(uint64_t()) || isWhole(int64_t()) || isWhole(double());
  }

  bool Key(const char *text, size_t size, bool) {
    key = {text, size};
    if (open.size() == 1 && take && key == listKey && std::exchange(hasList, true))
      problem = fmt::format("has the key {} twice", key);
    return problem.empty();
  }

  bool EndObject(size_t size) {
    const size_t index = open.back();
    EndArray(size);
    if (open.size() == 2 && take && tree[open[1]].key == listKey && tree[open[1]].is(List) &&
        take(tree[index]))
      tree.resize(index);
    return true;
  }

  bool EndArray(size_t) {
    tree[open.back()].nodes = tree.size() - open.back();
    open.pop_back();
    return true;
  }

  std::vector<JsonValue> tree;
  std::string problem; ///< Or else the text is not JSON.

private:
  bool add(auto value) {
    tree.push_back({value, std::exchange(key, {})});
    return true;
  }

  bool start(JsonValue::Container kind) {
    open.push_back(tree.size());
    if (open.size() > depthLimit)
      problem = fmt::format("is nested deeper than the limit of {} levels", depthLimit);
    return add(kind) && problem.empty();
  }

  std::string_view listKey, key;
  const std::function<bool(const JsonValue &)> &take;
  std::vector<size_t> open;
  bool hasList = false;
};
// NOLINTEND(readability-identifier-naming,*-shadowing-base-method)

} // namespace

std::vector<JsonValue> parseJson(std::string &text, const std::string &name,
                                 std::string_view listKey,
                                 const std::function<bool(const JsonValue &)> &take) {
  using namespace rapidjson;
  const size_t size = text.size(), start = size - withoutByteOrderMark(text).size();
  // The scanner reads all the bytes of a character before it looks at them.
  text.append(3, '\0');
  Builder builder(listKey, take);
  InsituStringStream stream(&text[start]);
  const ParseResult result =
      Reader().Parse<kParseInsituFlag | kParseValidateEncodingFlag | kParseNumbersAsStringsFlag>(
          stream, builder);
  // The scanner takes a zero byte for the end.
  const size_t reached = start + stream.Tell();
  if (result && reached == size)
    return std::move(builder.tree);
  if (!builder.problem.empty())
    throw std::runtime_error(name + " " + builder.problem);
  if (reached >= size)
    throw std::runtime_error(name + (size == 0 ? " is empty" : " is truncated"));
  throw std::runtime_error(
      fmt::format("{} is not a gpuinst profile: invalid JSON at byte {}. {}", name, reached + 1,
                  result ? "It has a zero byte." : GetParseError_En(result.Code())));
}

} // namespace gpuinst
