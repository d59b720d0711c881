// The command line of gpuinst.
#include "report/Csv.h"
#include "report/TextPage.h"
#include "tools/gpuinst/Commands.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>
#include <unistd.h>

using namespace gpuinst;

namespace {

/// Takes out of `arguments` all that `command` does not define, for the compiler. CLI11 cannot pass
/// them through itself, since it would read -std=c++20 or -lm as a run of one-letter options.
Command takeCompilerArguments(const CLI::App &command, Command &arguments) {
  Command own{arguments.front()}, others;
  for (size_t index = 1; index < arguments.size(); ++index) {
    const std::string &argument = arguments[index];
    const size_t equals = argument.find('=');
    const bool isJoinedOutput =
        argument.starts_with("-o") && argument.size() > 2 && !argument.starts_with("-obj");
    const CLI::Option *option =
        command.get_option_no_throw(isJoinedOutput ? "-o" : argument.substr(0, equals));
    (option ? own : others).push_back(argument);
    if (option && option->get_items_expected_min() > 0 && !isJoinedOutput &&
        equals == std::string::npos && index + 1 < arguments.size())
      own.push_back(arguments[++index]);
  }
  arguments = own;
  return others;
}

/// The first choice is the default. They are listed in the description, which can be wrapped.
CLI::Option *addChoice(CLI::App &command, const char *name, std::string &value,
                       std::string_view purpose, const std::vector<std::string> &choices) {
  return command
      .add_option(name, value,
                  fmt::format("{}: {} (default), {}", purpose, choices.front(),
                              fmt::join(choices.begin() + 1, choices.end(), ", ")))
      ->check(CLI::IsMember(choices).description(""))
      ->type_name("NAME");
}

CLI::App *addCompiling(CLI::App &app, const char *name, const char *description,
                       BuildOptions &options) {
  CLI::App *command = app.add_subcommand(name, description);
  command->add_flag("--simulate", options.simulate, "Run the kernels on the CPU");
  command->add_option("--policy", options.policies, "What to measure (default: count,memory)")
      ->type_name("A,B");
  command->add_option("--probe", options.probes, "Attach a built-in probe, or a file of your own")
      ->type_name("NAME|FILE")
      ->allow_extra_args(false);
  command->parse_complete_callback([&options] {
    if (options.compilerArguments.empty())
      throw CLI::RequiredError("A source file");
  });
  return command;
}

CLI::App *addRun(CLI::App &app, RunOptions &options) {
  CLI::App *command =
      addCompiling(app, "run", "Compile a CUDA program, run it and report", options.build);
  command
      ->add_option("-o,--output", options.profile,
                   "The profile (default: gpuinst-<program>-<pid>.json)")
      ->type_name("FILE");
  command->add_flag("--compare-nvcc", options.compareWithNvcc,
                    "Mark the findings that nvcc's build would not have");
  command->footer("Other arguments go to clang++, and those after -- to the program:\n"
                  "  gpuinst run app.cu -DSIZE=64 -- input.dat\n"
                  "With no GPU, it simulates. The exit status is the program's own.");
  return command;
}

CLI::App *addBuild(CLI::App &app, BuildOptions &options) {
  CLI::App *command = addCompiling(app, "build", "Compile as `run` does, to run later", options);
  command->add_flag("--plain", options.plain, "Do not instrument")->excludes("--policy", "--probe");
  command->add_option("-o,--output", options.output, "The file to make")
      ->type_name("FILE")
      ->required();
  command->footer("Other arguments go to clang++:\n"
                  "  gpuinst build app.cu --cuda-gpu-arch=sm_90 -o app");
  return command;
}

CLI::App *addReport(CLI::App &app, ReportOptions &options) {
  CLI::App *command = app.add_subcommand("report", "Print a saved profile");
  command->add_option("profile", options.profile, "The profile")->type_name("FILE")->required();
  command->add_option("-o,--output", options.output, "Write to a file")->type_name("FILE");
  addChoice(*command, "--format", options.format, "Format",
            {"text", "html", "csv", "folded", "perfetto"});
  command->add_flag("--full", options.full, "Text: every kernel, line, function and loop");
  CLI::Option *by = addChoice(*command, "--by", options.rowKind, "CSV rows", csvRowKinds());
  const CLI::Option *columns =
      command->add_option("--columns", options.columns, "CSV: the columns (default: all)")
          ->type_name("A,B")
          ->delimiter(',')
          ->allow_extra_args(false);
  const CLI::Option *map = command->add_option("--map", options.map, "CSV: a probe's map")
                               ->type_name("PROBE|MAP")
                               ->excludes(by);
  const CLI::Option *weight =
      command
          ->add_option("--weight", options.weight,
                       "Folded: cycles (default), entries, or a metric of lines")
          ->type_name("NAME");
  command->parse_complete_callback([&options, by, columns, map, weight] {
    if (options.format != "folded" && *weight)
      throw CLI::ValidationError("--weight needs --format folded");
    if (options.format != "csv" && (*by || *columns))
      throw CLI::ValidationError("--by and --columns need --format csv");
    if (options.format != "csv" && *map)
      throw CLI::ValidationError("--map needs --format csv");
  });
  return command;
}

CLI::App *addTrace(CLI::App &app, TraceOptions &options) {
  CLI::App *command = app.add_subcommand("trace", "Summarise or export a memory trace");
  command->add_option("trace", options.trace, "The .trace file")->type_name("FILE")->required();
  command->add_option("-o,--output", options.output, "Write to a file")->type_name("FILE");
  addChoice(*command, "--format", options.format, "Format", {"text", "csv", "cuda-mav"});
  command->add_option("--launch", options.launch, "Export only this launch, counted from 0")
      ->check(CLI::NonNegativeNumber.description(""))
      ->type_name("N");
  command->parse_complete_callback([&options] {
    if (options.launch && options.format == "text")
      throw CLI::ValidationError("--launch needs --format csv or cuda-mav");
  });
  return command;
}

CLI::App *addWatch(CLI::App &app, WatchOptions &options) {
  CLI::App *command = app.add_subcommand("watch", "Show a running program's snapshots");
  command->add_option("profile", options.profile, "The profile")->type_name("FILE")->required();
  CLI::Option *program =
      command->add_option("program", options.program, "After --: an instrumented program to start");
  command->add_option("--interval", options.interval, "Between its snapshots (default: 1)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6))
      ->needs(program);
  command->footer(
      "  gpuinst watch live.json -- ./app input.dat\n"
      "With no program, it follows one that runs with GPUINST_INTERVAL until that ends.");
  return command;
}

CLI::App *addDiff(CLI::App &app, DiffOptions &options) {
  CLI::App *command = app.add_subcommand("diff", "Show what changed between two profiles");
  command->add_option("old", options.before, "The profile before")->type_name("FILE")->required();
  command->add_option("new", options.after, "The profile after")->type_name("FILE")->required();
  command
      ->add_option_function<std::string>(
          "--fail-above",
          [&options](const std::string &text) {
            char *end = nullptr;
            const double limit = std::strtod(text.c_str(), &end);
            if (end == text.c_str() || (*end != '\0' && std::string_view(end) != "%") ||
                !std::isfinite(limit) || limit < 0)
              throw CLI::ValidationError("--fail-above",
                                         text + " is not a percentage of 0 or more");
            options.failAbovePercent = limit;
          },
          "Exit with 1 if work or memory traffic grew by more")
      ->type_name("PERCENT");
  return command;
}

CLI::App *addMerge(CLI::App &app, MergeOptions &options) {
  CLI::App *command = app.add_subcommand("merge", "Sum the profiles of a job's ranks");
  command->add_option("profiles", options.inputs, "One for each rank")
      ->type_name("FILE")
      ->required();
  command->add_option("-o,--output", options.output, "The sum")->type_name("FILE")->required();
  return command;
}

/// CLI11 does not wrap its lines.
std::string wrapped(std::istream &help, const TextOptions &layout) {
  TextPage page(layout);
  for (std::string line; std::getline(help, line);)
    if (const size_t indent = line.find_first_not_of(' '); indent == std::string::npos)
      page.gap();
    else
      page.paragraph(std::string_view(line).substr(indent), Style::Plain, indent);
  return page.take();
}

int dispatch(Command arguments) {
  const TextOptions layout = TextOptions::forDescriptor(STDOUT_FILENO);
  CLI::App app("Finds the source lines of a CUDA program that waste memory traffic.", "gpuinst");
  app.set_version_flag("--version", "gpuinst " GPUINST_VERSION);
  app.require_subcommand(0, 1);
  if (layout.width < 80)
    app.get_formatter()->column_width(6);
  app.footer("Exit status: 0 done, 1 a gate failed, 2 bad usage or input.");

  RunOptions runOptions;
  BuildOptions buildOptions;
  ReportOptions reportOptions;
  TraceOptions traceOptions;
  WatchOptions watchOptions;
  DiffOptions diffOptions;
  MergeOptions mergeOptions;
  const CLI::App *run = addRun(app, runOptions), *build = addBuild(app, buildOptions),
                 *report = addReport(app, reportOptions), *diff = addDiff(app, diffOptions),
                 *merge = addMerge(app, mergeOptions), *trace = addTrace(app, traceOptions);
  const CLI::App *watch = addWatch(app, watchOptions);

  const std::string name = arguments.empty() ? "" : arguments.front();
  if (name == run->get_name()) {
    if (const auto mark = std::ranges::find(arguments, "--"); mark != arguments.end()) {
      runOptions.programArguments.assign(mark + 1, arguments.end());
      arguments.erase(mark, arguments.end());
    }
    runOptions.build.compilerArguments = takeCompilerArguments(*run, arguments);
  } else if (name == build->get_name()) {
    buildOptions.compilerArguments = takeCompilerArguments(*build, arguments);
  }

  try {
    app.parse(Command(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success &request) {
    std::stringstream help;
    app.exit(request, help);
    std::cout << wrapped(help, layout);
    return statusDone;
  } catch (const CLI::ParseError &error) {
    throw std::runtime_error(std::string(error.what()) + " (see --help)");
  }

  if (*run)
    return runProgram(runOptions);
  if (*build)
    return buildProgram(buildOptions);
  if (*report)
    return printReport(reportOptions);
  if (*trace)
    return printTrace(traceOptions);
  if (*watch)
    return watchProfile(watchOptions);
  if (*diff)
    return printDiff(diffOptions);
  if (*merge)
    return mergeProfiles(mergeOptions);
  std::cerr << app.help();
  return statusBadInput;
}

} // namespace

int main(int argc, char **argv) {
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const std::exception &error) {
    std::cerr << "gpuinst: " << printable(error.what()) << '\n';
    return statusBadInput;
  }
}
