// The profile's file, its findings and their wording.
#include "report/Comparisons.h"
#include "report/Derived.h"
#include "report/Files.h"
#include "report/Findings.h"
#include "report/Matching.h"
#include "report/ProfileJson.h"
#include "report/TextReport.h"
#include "report/Wording.h"
#include "tools/toolchain/Process.h"

#include <gmock/gmock.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

namespace gpuinst {
namespace {

Line line(unsigned number, std::initializer_list<std::pair<Metric, uint64_t>> figures) {
  Line result{{"a.cu", number, "k"}};
  for (const auto &[metric, value] : figures)
    result.figures[metric] = value;
  return result;
}

Line load(uint64_t requests, uint64_t sectors, uint64_t ideal) {
  return line(1, {{Metric::GlobalLoadRequests, requests},
                  {Metric::GlobalLoadSectors, sectors},
                  {Metric::GlobalLoadIdealSectors, ideal}});
}

Profile profileOf(std::vector<Line> lines) {
  return {.kernels = {{.name = "k()",
                       .policies = {Policy::Count, Policy::Memory},
                       .launches = 1,
                       .lines = std::move(lines)}}};
}

std::string advice(std::vector<Line> lines) {
  const Profile profile = profileOf(std::move(lines));
  std::string text;
  for (const Finding &finding : findings(profile, Sources(profile)))
    text += finding.problem + finding.remedy;
  return text;
}

class ProfileFile : public testing::Test {
protected:
  TemporaryDirectory folder;
  std::string path = folder.path() / "profile.json";
};

TEST_F(ProfileFile, KeepsEveryBitOfEveryMetric) {
  Profile profile = profileOf({line(1, {})});
  Figures &figures = profile.kernels[0].lines[0].figures;
  for (const MetricInfo &metric : metricTable)
    if (metric.scope == Scope::Line) {
      figures[metric.metric] = UINT64_MAX - unsigned(metric.metric);
      profile.kernels[0].policies.insert(metric.policy);
    }
  saveProfile(profile, path);
  EXPECT_EQ(loadProfile(path).kernels[0].lines[0].figures, figures);
}

TEST_F(ProfileFile, TellsZeroFromNotMeasured) {
  Profile profile = profileOf({line(1, {})});
  saveProfile(profile, path);
  EXPECT_THAT(readFile(path, 1), HasSubstr(R"("totals":{"global_load_requests":0,)"));
  profile.kernels[0].policies = {Policy::Count};
  saveProfile(profile, path);
  EXPECT_THAT(readFile(path, 1), HasSubstr(R"("totals":{"global_load_requests":null,)"));
}

TEST_F(ProfileFile, SurvivesNamesThatAreNotUtf8) {
  saveProfile({.program = "caf\xE9 \"x\"\n"}, path);
  EXPECT_EQ(loadProfile(path).program, "caf\uFFFD \"x\"\n");
}

TEST_F(ProfileFile, CutAtAnyByteIsCalledTruncated) {
  Profile profile = profileOf({load(10, 40, 40)});
  profile.program = "caf\u00E9 \U0001F600 \"\x01";
  profile.kernels[0].plain = {.occupancy = 1e-7};
  saveProfile(profile, path);
  const std::string whole = readFile(path, 1);
  for (size_t size = 1; size + 1 < whole.size(); ++size) {
    writeFile(path, whole.substr(0, size));
    EXPECT_THAT([&] { loadProfile(path); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("is truncated")))
        << size;
  }
}

TEST_F(ProfileFile, IsReplacedThroughALinkAndLeavesNothingElse) {
  const fs::path link = folder.path() / "link";
  fs::create_symlink("profile.json", link);
  writeFile(link, "old and longer");
  writeFile(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(readFile(path, 1), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST_F(ProfileFile, DoesNotReplaceAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  writeFile(path, "abc");
  std::array<char, 8> bytes{};
  EXPECT_EQ(read(reader, bytes.data(), bytes.size()), 3);
  close(reader);
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(ProfileFile, AComparisonWithNvccMovesTheBlame) {
  const NvccComparison comparison{{30, 64}, {28, 0}, {{{"other/a.cu", 1}, false, 2, 16}}};
  saveProfile({.kernels = {{.mangledName = "k__intern__1", .nvcc = comparison}}}, path);
  Profile profile = profileOf({load(10, 160, 20), line(2, {{Metric::LocalLoadRequests, 50}})});
  profile.kernels[0].mangledName = "k__intern__2";
  addComparisons(profile, folder.path());
  const std::string summary = renderSummary(profile);
  EXPECT_THAT(summary, HasSubstr("30 -> 28"));
  EXPECT_THAT(summary, HasSubstr("moves 16 bytes at a time here, where clang's moves 2."));
  EXPECT_THAT(summary, HasSubstr("has no stack frame"));

  saveProfile({.kernels = {{.mangledName = "k__intern__3", .nvcc = NvccComparison()}}},
              folder.path() / "namesake.json");
  addComparisons(profile, folder.path());
  EXPECT_THAT(renderSummary(profile), HasSubstr("No kernel that ran has a comparison"));
}

TEST(Findings, GoodAccessesHaveNone) {
  EXPECT_EQ(advice({load(10, 40, 40)}), "");
  EXPECT_EQ(advice({load(10, 10, 10)}), "");   // a broadcast
  EXPECT_EQ(advice({load(70, 300, 280)}), ""); // a stencil, with two of seven loads off by one
  EXPECT_THAT(renderSummary(profileOf({load(10, 40, 40)})), HasSubstr("No findings."));
}

TEST(Findings, NegligibleWasteHasNone) {
  EXPECT_EQ(advice({load(1, 32, 4), line(2, {{Metric::WarpInstructions, 100'000},
                                             {Metric::ThreadInstructions, 3'200'000}})}),
            "");
}

TEST(Findings, WasteSpreadOverManyLinesIsFound) {
  std::vector<Line> lines(100, load(1, 32, 4));
  for (unsigned index = 0; index < lines.size(); ++index)
    lines[index].position.line = index;
  EXPECT_THAT(advice(lines), HasSubstr("32 sectors per request"));
}

TEST(Findings, TheRemedyFitsTheExcess) {
  EXPECT_THAT(advice({load(10, 50, 40)}), HasSubstr("Align the base"));
  EXPECT_THAT(advice({load(10, 120, 40)}), HasSubstr("array of structs"));
  EXPECT_THAT(advice({load(10, 320, 80)}), HasSubstr("fastest-varying"));
}

TEST(Findings, IdleLanesAreShownWhereMostIdle) {
  const Profile profile =
      profileOf({line(1, {{Metric::WarpInstructions, 10}, {Metric::ThreadInstructions, 10}}),
                 line(2, {{Metric::WarpInstructions, 90}, {Metric::ThreadInstructions, 720}})});
  const std::string summary = renderSummary(profile);
  EXPECT_THAT(summary, HasSubstr("1. a.cu:2 "));
  EXPECT_THAT(summary, HasSubstr("runs with 8 of 32"));
}

TEST(Findings, NameTheKernelWhereNoLineIsTheUsers) {
  Profile profile = profileOf({load(10, 320, 40)});
  profile.files = {{.path = "a.cu", .isLibrary = true}};
  EXPECT_THAT(renderSummary(profile), HasSubstr("library code in k"));

  Line &wrapped = profile.kernels[0].lines[0];
  wrapped.inlinedAt = {wrapped.position};
  wrapped.position.file = "/include/__clang_cuda_intrinsics.h";
  profile.files.push_back({.path = wrapped.position.file, .isLibrary = true});
  EXPECT_THAT(renderSummary(profile), HasSubstr("1. a.cu:1 "));

  profile.kernels[0].lines.push_back(line(2, {{Metric::SharedWavefronts, 5000}}));
  EXPECT_THAT(renderSummary(profile), HasSubstr("No findings."));
}

TEST(Summary, StaysShortAndPlain) {
  Profile profile = profileOf({load(10, 320, 40)});
  profile.kernels[0].name = "k\x1b[2J\xC2\x9B";
  profile.kernels.resize(1000, profile.kernels[0]);
  const std::string summary = renderSummary(profile);
  EXPECT_LT(std::ranges::count(summary, '\n'), 60);
  EXPECT_THAT(summary, HasSubstr("990 more kernels"));
  EXPECT_THAT(summary, HasSubstr("k?[2J? #1"));
  EXPECT_THAT(summary, Not(HasSubstr("\x1b")));
}

TEST(Derived, OverloadsKeepTheirOwnLines) {
  Profile profile =
      profileOf({line(11, {{Metric::Branches, 1}}), line(21, {{Metric::Branches, 2}})});
  profile.kernels[0].functions = {{{"a.cu", 20, "k"}}, {{"a.cu", 10, "k"}}};
  const std::vector<Figures> sums = functionTotals(profile.kernels[0]);
  EXPECT_EQ(sums[0][Metric::Branches], 2U);
  EXPECT_EQ(sums[1][Metric::Branches], 1U);
}

TEST(Matching, FollowsLinesThatSwapPlaces) {
  std::vector<Line> before(2, load(1, 4, 4)), after = before;
  before[0].position.textChecksum = after[1].position.textChecksum = 7;
  before[1].position.textChecksum = after[0].position.textChecksum = 8;
  const std::vector<Match<Line>> matches = matchLines(before, after);
  ASSERT_EQ(matches.size(), 2U);
  EXPECT_EQ(matches[0].before, &before[1]);
  EXPECT_EQ(matches[1].before, &before[0]);
}

TEST(Wording, ShortensNames) {
  EXPECT_EQ(shortName("void scale<float, 4>(float*, void (*)(int))"), "scale<float, 4>");
  EXPECT_EQ(shortName("(anonymous namespace)::fill(int*)"), "fill");
  EXPECT_EQ(shortName("Functor::operator()(int) const"), "Functor::operator()");
  EXPECT_EQ(shortName("operator()"), "operator()");
  EXPECT_EQ(shortName("operator<(Key, Key)"), "operator<");
  EXPECT_EQ(shortName("void cub::CUB_300001_SM_900::detail::reduce::DeviceReduceKernel<cub::policy<"
                      "int, (bool)1>, int*>(int*)"),
            "cub::...::DeviceReduceKernel<...>");
}

TEST(Wording, RoundsWithoutMisleading) {
  EXPECT_EQ(abbreviated(99'999), "99999");
  EXPECT_EQ(abbreviated(999'999), "1M");
  EXPECT_EQ(abbreviated(UINT64_MAX), "18.4E");
  EXPECT_EQ(percent(0.999), ">99%");
  EXPECT_EQ(percent(0.001), "<1%");
}

} // namespace
} // namespace gpuinst
