// generate-kernels SEED COUNT prints a CUDA program of COUNT random kernels, written with
// Harness.h. Each loop, function and access has a line of its own. A kernel depends only on its own
// seed, which is in its name, so that one can be looked at alone.
#include <fmt/format.h>

#include <array>
#include <random>
#include <string>
#include <vector>

namespace {

/// An expression of type int, from 0 to `most`.
struct Value {
  std::string text;
  int most;
};

struct Scope {
  std::vector<Value> counters; ///< Of the enclosing loops.
  int depth = 0;
  bool mayBreak = false, mayContinue = false, mayReturn = true;
  bool isUniform = false; ///< All threads of the block come here together.
};

class Generator {
public:
  explicit Generator(unsigned seed) : seed(seed), random(seed), layouts(seed) {}
  /// Prints the kernel's functions, and returns the statements that launch it.
  std::string kernel();

private:
  // The standard fixes what mt19937 gives, but not what its distributions make of it.
  int below(int bound) { return random() % bound; }
  bool oneIn(int odds) { return below(odds) == 0; }
  template <class T> T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class... Arguments>
  void line(const Scope &scope, fmt::format_string<Arguments...> format, Arguments &&...arguments) {
    fmt::print("{:{}}{}\n", "", 2 * scope.depth,
               fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  Value variable(const Scope &scope);
  Value affine(const Scope &scope);
  Value irregular(const Scope &scope, int bound);
  Value layOut(const Value &index);
  std::string condition(const Scope &scope);
  std::string tripCount(const Scope &scope);

  void access(const Scope &scope);
  void branch(const Scope &scope);
  void choice(const Scope &scope);
  void loop(const Scope &scope);
  void jump(const Scope &scope);
  void statement(const Scope &scope);
  void block(Scope scope);
  void function(const char *attribute, const std::string &name, const Scope &scope, int statements);

  unsigned seed;
  /// The second is apart so that a new layout leaves a seed's control flow as it is.
  std::mt19937 random, layouts;
  int sizeX = 0, sizeY = 0, sizeZ = 0;
  int budget = 0; ///< The statements that the function may still have.
  std::vector<std::string> callees;
};

constexpr int maxBlocks = 3, maxN = 11, maxDepth = 4;

Value Generator::variable(const Scope &scope) {
  if (!scope.counters.empty() && oneIn(2))
    return scope.counters[below(scope.counters.size())];
  int lastThread = sizeX * sizeY * sizeZ - 1;
  return pick<Value>({{"t", lastThread},
                      {"t", lastThread},
                      {"x", sizeX - 1},
                      {"x", sizeX - 1},
                      {"y", sizeY - 1},
                      {"b", maxBlocks},
                      {"n", maxN},
                      {"(t / 2)", lastThread / 2},
                      {"(t % 8)", 7},
                      {"(t / 32)", lastThread / 32},
                      {"(t ^ 1)", lastThread + 1}});
}

Value Generator::affine(const Scope &scope) {
  Value sum{"", pick({0, 0, 0, 1, 3, 8, 32})};
  sum.text = std::to_string(sum.most);
  for (int terms = 1 + below(3); terms; --terms) {
    Value term = variable(scope);
    if (oneIn(8))
      term.text = fmt::format("({} - {})", term.most, term.text);
    int constant = pick({1, 1, 1, 1, 2, 3, 4, 8, 17, 32, 33});
    Value factor = oneIn(8) ? Value{"n", maxN} : Value{std::to_string(constant), constant};
    sum = {fmt::format("{} + {} * {}", sum.text, term.text, factor.text),
           sum.most + term.most * factor.most};
  }
  return sum;
}

Value Generator::irregular(const Scope &scope, int bound) {
  std::string from = variable(scope).text;
  from = pick({fmt::format("in[{} & 255]", from), fmt::format("MIX(s + unsigned({}))", from),
               fmt::format("MIX(unsigned({}))", from)});
  return {fmt::format("int({} % {})", from, bound), bound - 1};
}

/// Now and then, the index as a row of per-thread columns, or one that swizzles the threads.
Value Generator::layOut(const Value &index) {
  const int row = std::array{32, 32, 33, 64}[layouts() % 4], step = 1 + layouts() % 3;
  switch (layouts() % 8) {
  case 0:
    return {fmt::format("({}) % 4 * {} + x * {}", index.text, row, step), 3 * row + sizeX * step};
  case 1:
    return {fmt::format("(x ^ {}) * {}", row == 32 ? "n" : "(b + 5 * y)", step), 1024 * step};
  default:
    return index;
  }
}

std::string Generator::condition(const Scope &scope) {
  if (oneIn(5)) {
    std::string left = condition(scope), right = condition(scope);
    return fmt::format("({} {} {})", left, pick({"&&", "||"}), right);
  }
  Value value = oneIn(3) ? irregular(scope, pick({2, 3, 8})) : variable(scope);
  const char *comparison = pick({"<", ">=", "!=", "=="});
  return fmt::format("{} {} {}", value.text, comparison, below(value.most + 1));
}

/// At most maxN.
std::string Generator::tripCount(const Scope &scope) {
  return pick<std::string>({std::to_string(below(9)), "n", "n", irregular(scope, 7).text,
                            fmt::format("int({} % 5)", variable(scope).text)});
}

void Generator::access(const Scope &scope) {
  const char *operation =
      pick({"LOAD", "LOAD", "LOAD", "LOAD", "STORE", "STORE", "STORE", "ATOMIC", "LOAD", "COPY"});
  int bytes = *operation == 'A' ? pick({4, 8}) : pick({1, 2, 4, 4, 4, 8, 16});
  std::string base = oneIn(10) ? fmt::format("{} ? shared : global", condition(scope))
                               : pick({"global", "shared"});
  int half = (base == "global" ? 1 << 20 : 16 << 10) / bytes / 2;
  Value index = layOut(oneIn(4) ? irregular(scope, pick({4, 40, half})) : affine(scope));
  if (index.most >= half)
    index.text = fmt::format("(({}) & {})", index.text, half - 1);
  // Neighbours are what the optimiser merges, and what the fast plan evaluates together.
  int step = pick({1, 1, 2, 5, 32});
  for (int count = pick({1, 1, 1, 2, 3, 4}), offset = 0; count; --count, offset += step)
    line(scope, "{}({}, {}, {} + {});", operation, bytes, base, index.text, offset);
}

void Generator::branch(const Scope &scope) {
  Scope inside = scope;
  inside.isUniform = false;
  line(scope, "if ({}) {{", condition(scope));
  block(inside);
  if (oneIn(2)) {
    line(scope, "}} else {{");
    block(inside);
  }
  line(scope, "}}");
}

void Generator::choice(const Scope &scope) {
  Scope inside = scope;
  inside.isUniform = false;
  inside.mayBreak = true;
  line(scope, "switch ({} % 5) {{", (oneIn(2) ? irregular(scope, 5) : variable(scope)).text);
  for (const char *label : {"case 0", "case 1: case 4", "case 2", "default"}) {
    line(scope, "{}:", label);
    block(inside);
    line(scope, "  {};", oneIn(4) ? "" : "break");
  }
  line(scope, "}}");
}

void Generator::loop(const Scope &scope) {
  std::string i = fmt::format("i{}", scope.depth), count = tripCount(scope);
  std::string head, advance, tail = "}";
  Scope inside = scope;
  inside.isUniform = scope.isUniform && oneIn(2);
  inside.mayBreak = inside.mayContinue = !inside.isUniform;
  int most = maxN + 1;
  switch (inside.isUniform ? -1 : below(12)) {
  case -1:
    head = fmt::format("for (int {0} = 0; {0} < n; ++{0})", i);
    break;
  case 0:
    head = fmt::format("for (int {0} = {1}; {0} > 0; --{0})", i, count);
    break;
  case 1:
    head = fmt::format("for (int {0} = t; {0} < n * 20; {0} += {1})", i, pick({32, 50, 64}));
    most = maxN * 20;
    break;
  case 2:
    head = fmt::format("for (int {0} = {1}; {0}; {0} /= 3)", i, irregular(scope, 200).text);
    most = 200;
    break;
  case 3:
    head = fmt::format("while ({0} < {1} && MIX(s + {0}) % 4)", i, maxN);
    advance = fmt::format("++{};", i);
    break;
  case 4:
    head = "do";
    advance = fmt::format("++{};", i);
    tail = fmt::format("}} while ({} < {});", i, count);
    break;
  case 5:
    head = fmt::format("for (unsigned {0} = 0; {0} != {1}; ++{0})", i, count);
    break;
  case 6:
    head = fmt::format("for (long {0} = x % 3; {0} <= {1}; ++{0})", i, count);
    break;
  case 7:
    head = fmt::format("for (int {0} = 0; {0} < n * 3 + t / 16; ++{0})", i);
    most = maxN * 4;
    break;
  default:
    head = fmt::format("for (int {0} = 0; {0} < {1}; {0} += {2})", i, count, pick({1, 1, 1, 2, 3}));
  }
  inside.counters.push_back({i, most});
  line(scope, "{{ int {} = 0; COUNT(entries); {} {} {{ COUNT(trips); {}", i,
       pick({"", "", "", "_Pragma(\"unroll 1\")", "_Pragma(\"unroll 2\")"}), head, advance);
  block(inside);
  line(scope, "{} }}", tail);
}

void Generator::jump(const Scope &scope) {
  std::vector<const char *> jumps;
  for (auto [isAllowed, text] : {std::pair(scope.mayBreak, "break"),
                                 {scope.mayBreak, "break"},
                                 {scope.mayContinue, "continue"},
                                 {scope.mayReturn, "RETURN"}})
    if (isAllowed)
      jumps.push_back(text);
  if (jumps.empty())
    return access(scope);
  line(scope, "if ({}) {{", condition(scope));
  if (oneIn(2))
    access(scope);
  line(scope, "  {};", jumps[below(jumps.size())]);
  line(scope, "}}");
}

void Generator::statement(const Scope &scope) {
  bool mayNest = --budget > 0 && scope.depth < maxDepth;
  int kind = below(21);
  if (kind < 3 && mayNest)
    branch(scope);
  else if (kind < 7 && mayNest)
    loop(scope);
  else if (kind == 7 && mayNest)
    choice(scope);
  else if (kind == 8 || kind == 9)
    jump(scope);
  else if ((kind == 10 || kind == 11) && !callees.empty())
    line(scope, "CALL({});", callees[below(callees.size())]);
  else if (kind == 12)
    line(scope, "s = s * 5 + {};", variable(scope).text);
  else if (kind == 20)
    line(scope, "LOCAL({});", variable(scope).text);
  else if (kind < 15 && scope.isUniform)
    line(scope, "BARRIER;");
  else
    access(scope);
}

void Generator::block(Scope scope) {
  ++scope.depth;
  for (int count = budget > 0 ? 1 + below(3) : 1; count; --count)
    statement(scope);
}

void Generator::function(const char *attribute, const std::string &name, const Scope &scope,
                         int statements) {
  line(scope, "static __host__ __device__ {} State {}(PARAMETERS) {{ COUNT(calls);", attribute,
       name);
  for (budget = statements; budget > 0;)
    block(scope);
  line(scope, "  RETURN;\n}}\n");
  callees.push_back(name);
}

std::string Generator::kernel() {
  std::tie(sizeX, sizeY, sizeZ) = pick<std::tuple<int, int, int>>({{32, 1, 1},
                                                                   {64, 1, 1},
                                                                   {96, 1, 1},
                                                                   {45, 1, 1},
                                                                   {7, 1, 1},
                                                                   {32, 3, 1},
                                                                   {16, 4, 1},
                                                                   {8, 5, 1},
                                                                   {5, 3, 3},
                                                                   {33, 2, 1}});
  for (int count = below(3); count; --count)
    function(pick({"__noinline__", "__noinline__", "__forceinline__", ""}),
             fmt::format("callee{}_{}", seed, count), {}, 3);
  // A thread that has returned may not be waited for.
  bool hasBarriers = oneIn(3);
  function("__forceinline__", fmt::format("body{}", seed),
           {.mayReturn = !hasBarriers, .isUniform = hasBarriers}, 10);
  line({}, "KERNEL(kernel{0}, body{0})\n", seed);
  std::string launches;
  for (int n : {below(4), 4 + below(maxN - 3)})
    launches +=
        fmt::format("  run({0}, kernel{0}, kernel{0}OnHost, {1}, dim3({2}, {3}, {4}), {5});\n",
                    seed, 1 + below(maxBlocks), sizeX, sizeY, sizeZ, n);
  return launches;
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    std::fputs("usage: generate-kernels SEED COUNT\n", stderr);
    return 2;
  }
  const unsigned first = std::strtoul(argv[1], nullptr, 10),
                 count = std::strtoul(argv[2], nullptr, 10);
  std::puts("#include \"test/property/Harness.h\"\n");
  std::string launches;
  for (unsigned seed = first; seed < first + count; ++seed)
    launches += Generator(seed).kernel();
  std::printf("int main() {\n%s  printCounts();\n}\n", launches.c_str());
}
