#include "driver/cli/command.h"

#include <gtest/gtest.h>

#include "tests/driver/command_fixture.h"

namespace sf95c::driver {
namespace {

using testing::IsNotSubstring;
using testing::IsSubstring;

TEST_F(Command, RefusesWithAStatusAndAMessage) {
  folder.write("bad.f95", "x = (1 +\nend\n");
  folder.write("bad.stream", "stream 1\nnonsense\n");
  folder.write("bad.toml", "base = 'imagine'\nclock = 5\n");
  folder.write("stop.f95", "stop 7\nend\n");
  folder.write("endless.f95", "do\nend do\nend\n");
  const std::vector<std::tuple<const char*, int, const char*>> cases = {
      {"bad.f95", 1, "bad.f95:1:"},
      {"bad.stream --simulate", 1, "bad.stream:2:"},
      {"absent.f95", 1, "cannot read absent.f95: No such file"},
      {".", 1, "Is a directory"},
      {"scale.f95 -o absent/x.stream", 1, "cannot write absent/x.stream"},
      {"scale.f95 --machine bad.toml", 1, "bad.toml:2:1: error: a machine has no key 'clock'"},
      {"--print-machine --set srf.sise=1K", 1, "the nearest is srf.size"},
      {"scale.f95 --simulate --set memory.rows=1 --set memory.columns=16", 1, "raise memory.size"},
      {"", 2, "no input file"},
      {"scale.f95 --sweep srf.sise=1K", 2, "the nearest is srf.size"},
      {"scale.f95 --sweep srf.size=64K:16K:x2", 2, "cannot count through"},
      {"scale.f95 --sweep strip-size=0", 2, "a whole number from 1 up"},
      {"scale.f95 --sweep strip-size=8,,16", 2, "an empty value"},
      {"scale.f95 --sweep strip-size=8 --sweep strip-size=9", 2, "swept twice"},
      {"scale.f95 --strip-strategy best", 2, "long-stream or optimal"},
      {"bad.f95 --sweep strip-size=8", 1, "bad.f95:1:"},
      {"--simulate --print-machine", 2, "no input file"},
      {"scale.f95 --simulat", 2, "the nearest is --simulate"},
      {"scale.f95 bad.toml", 2, "write --machine bad.toml"},
      {"scale.f95 --set srf.size=8K memory.channels=2", 2, "--set memory.channels=2"},
      {"scale.f95 --emit asm", 2, "ir, dc, plan, kernels, schedule or stream"},
      {"scale.f95 --strip-size 0", 2, "from 1 up"},
      {"scale.f95 --set srf.size", 2, "KEY=VALUE"},
      {"scale.f95 --machine", 2, "--machine"},
      {"scale.f95 --json --simulate", 2, "--json must be followed by FILE"},
      {"scale.f95 --check", 2, "add --simulate"},
      {"scale.f95 --simulate --json - --emit ir", 2, "standard output to itself"},
      {"scale.f95 bad.stream", 2, "give it alone"},
      {"bad.stream --simulate --check", 2, "need the Fortran source"},
      {"bad.stream", 2, "would overwrite bad.stream"},
      {"scale.f95 -o ./scale.f95", 2, "would overwrite scale.f95"},
      {"scale.f95 --simulate -o x --json x", 2, "would overwrite x"},
      {"stop.f95 --simulate", 3, "STOP 7"},
      {"endless.f95 --simulate --max-cycles 1000", 3, "cycles"},
  };
  for (const auto& [line, status, message] : cases) {
    const Ending ending = sf95c(line);
    EXPECT_EQ(ending.status, status) << line;
    EXPECT_PRED_FORMAT2(IsSubstring, message, ending.error) << line;
  }
  EXPECT_EQ(folder.read("scale.f95"), scale);
}

TEST_F(Command, PrintsWhatIsAskedForAndWritesNoFile) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"--help", "Examples:"},
      {"--version", "sf95c "},
      {"--print-machine --machine imagine --machine ft64", "word_bits = 64"},
      {"--set srf.size=8K scale.f95 --set srf.size=16K --print-machine", "size = 16384"},
      {"scale.f95 --emit ir", "factor"},
      {"scale.f95 --emit dc", "a("},
      {"scale.f95 --emit kernels", "multiply.f32"},
      {"scale.f95 --emit schedule", "mul0"},
      {"scale.f95 --emit stream", "store_stream"},
      {"scale.f95 -o -", "store_stream"},
  };
  for (const auto& [line, text] : cases) {
    const Ending ending = sf95c(line);
    EXPECT_EQ(ending.status, 0) << line << ending.error;
    EXPECT_PRED_FORMAT2(IsSubstring, text, ending.output) << line;
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 1);
}

TEST_F(Command, ShowsATileInTimeAsASchedule) {
  folder.write("steps.f95", R"(real a(512,512), b(512,512)
read *, a
do k = 1, 32
  b(2:511,2:511) = a(:510,2:511) + a(3:,2:511) + a(2:511,:510)
  a(2:511,2:511) = 0.25 * b(2:511,2:511)
end do
print *, a(50,50)
end
)");
  const std::string plan = sf95c("steps.f95 --emit plan").output;
  for (const char* text : {"strip step", "lags", "SRF ring"}) EXPECT_PRED_FORMAT2(IsSubstring, text, plan);
}

TEST_F(Command, LeavesStandardOutputToTheProgram) {
  const Ending loud = sf95c("scale.f95 --simulate -v --remarks --json result.json");
  EXPECT_EQ(loud.output, "  6001.0\n");
  for (const char* text : {"sf95c: compile", "sf95c: simulate", "scale.f95:4:3: remark", "Limited by"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, text, loud.error);
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "\"cycles\"", folder.read("result.json"));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "remark:", sf95c("scale.f95 --simulate").error);
  EXPECT_EQ(sf95c("scale.f95 --simulate -q").error, "");
}

TEST_F(Command, LogsTheSearchOnlyForTwoVs) {
  const Ending plain = sf95c("scale.f95 --emit stream -v");
  const Ending logged = sf95c("scale.f95 --emit stream -vv");
  EXPECT_EQ(logged.output, plain.output);
  for (const char* text : {"sf95c: scale.f95:4: strips of ", ", by the closed form: ", " cycles\n"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, text, logged.error);
    EXPECT_PRED_FORMAT2(IsNotSubstring, text, plain.error);
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "sf95c: compile", logged.error);
  EXPECT_EQ(sf95c("scale.f95 --emit stream -vv -q").error, "");
}

TEST_F(Command, ShowsAFailedRunAfterItsOutputAndKeepsTheOldResult) {
  folder.write("fails.f95", "print '(a)', 'so far'\nread *, x\n  k = 1 / int(x - 2)\nprint *, k\nend\n");
  folder.write("result.json", "old");
  const Ending ending = sf95c("fails.f95 --simulate --json result.json");
  EXPECT_EQ(ending.status, 3);
  EXPECT_EQ(ending.output, "so far\n");
  EXPECT_TRUE(ending.error.starts_with("fails.f95:3:")) << ending.error;
  EXPECT_PRED_FORMAT2(IsSubstring, "3 |   k = 1 / int(x - 2)", ending.error);
  EXPECT_EQ(folder.read("result.json"), "old");

  const Ending captured = sf95c("fails.f95 --simulate --json -");
  EXPECT_EQ(captured.output, "");
  EXPECT_EQ(captured.error, "so far\n" + ending.error);
}

TEST_F(Command, ChecksOnTheSameInputAtNoCostInCycles) {
  const Ending ending = sf95c("scale.f95 --simulate --check");
  EXPECT_EQ(ending.output, "  6001.0\n");
  EXPECT_PRED_FORMAT2(IsSubstring, "check passed: every streamed loop", ending.error);
  EXPECT_EQ(figures("scale.f95 --check"), figures("scale.f95"));
}

TEST_F(Command, ASavedProgramGivesTheSameResultAndCanBeEdited) {
  ASSERT_EQ(sf95c("scale.f95 --strip-size 512").status, 0);
  EXPECT_EQ(figures("scale.stream"), figures("scale.f95 --strip-size 512"));
  EXPECT_NE(figures("scale.stream"), figures("scale.stream --set memory.channels=1"));

  std::string text = folder.read("scale.stream");
  folder.write("edited.stream", text.replace(text.find("f8.1"), 4, "f9.2"));
  EXPECT_EQ(sf95c("edited.stream --simulate").output, "  6001.00\n");

  const Ending elsewhere = sf95c("scale.stream --simulate --set latency.multiply=9");
  EXPECT_EQ(elsewhere.status, 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "is not valid on imagine", elsewhere.error);
}

TEST_F(Command, ReportsAnOutputThatCannotBeWritten) {
  std::istringstream input;
  std::ostream broken(nullptr);
  std::ostringstream error;
  EXPECT_EQ(run_command({"--print-machine"}, {input, broken, error}), 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "cannot write to standard output", error.str());
}

TEST_F(Command, OwnsUpToASurprise) {
  struct Surprising : std::streambuf {
    int_type overflow(int_type) override { throw std::logic_error("a broken invariant"); }
  } buffer;
  std::ostream output(&buffer);
  output.exceptions(std::ios::badbit);
  std::istringstream input;
  std::ostringstream error;
  EXPECT_EQ(run_command({"--print-machine", "--set", "name=my machine"}, {input, output, error}), 4);
  EXPECT_PRED_FORMAT2(IsSubstring, "internal error: a broken invariant", error.str());
  EXPECT_PRED_FORMAT2(IsSubstring, "sf95c --print-machine --set 'name=my machine'", error.str());
}

TEST_F(Command, ASweepHasARowForEachCombinationWhateverTheThreads) {
  const std::string line = "scale.f95 --sweep srf.size=16KiB:32KiB:x2 --sweep strip-size=64:192:64";
  const Ending table = sf95c(line + " -j 1");
  EXPECT_EQ(table.status, 0) << table.error;
  EXPECT_EQ(table.output, sf95c(line + " -j 4").output);
  EXPECT_EQ(std::ranges::count(table.output, '\n'), 7);
  const std::string csv = sf95c(line + " --csv -").output;
  EXPECT_TRUE(csv.starts_with("srf.size,strip-size,status,message,")) << csv;
  EXPECT_PRED_FORMAT2(IsSubstring, ",predicted_cycles,", csv);
  EXPECT_PRED_FORMAT2(IsSubstring, "\n32768,192,ok,", csv);
}

TEST_F(Command, EachPointOfASweepIsARunOfItsOwnWithAllOfTheInput) {
  const std::string alone = sf95c("scale.f95 --simulate --json - --set clusters.count=2").output;
  const std::size_t at = alone.find("\"cycles\"");
  const std::string swept = sf95c("scale.f95 --sweep clusters.count=4,2 --json -").output;
  EXPECT_PRED_FORMAT2(IsSubstring, alone.substr(at, alone.find('\n', at) - at), swept);
  EXPECT_NE(swept.find("6001.0"), swept.rfind("6001.0"));
}

TEST_F(Command, APointThatCannotRunIsARowThatSaysWhy) {
  const Ending impossible = sf95c("scale.f95 --sweep clusters.count=3,4 --sweep name==1+1 --csv -");
  EXPECT_EQ(impossible.status, 0);
  EXPECT_PRED_FORMAT2(IsSubstring, "\n3,'=1+1,infeasible,", impossible.output);
  EXPECT_PRED_FORMAT2(IsSubstring, "\n4,'=1+1,ok,", impossible.output);
  folder.write("wide.f95",
               "real a(900,40)\na(:,1) = a(:,2) + a(:,3) + a(:,4) + a(:,15) + a(:,26) + a(:,27) + a(:,38) + "
               "a(:,39) * a(:,9)\nend\n");
  EXPECT_PRED_FORMAT2(IsSubstring,
                      "infeasible: wide.f95:2:1: warning: this loop stays on the host; the SRF cannot hold",
                      sf95c("wide.f95 --set srf.block_words=128 --sweep srf.size=4K,64K").output);
  const Ending stopped = sf95c("scale.f95 --sweep strip-size=8 --max-cycles 100");
  EXPECT_EQ(stopped.status, 3);
  EXPECT_PRED_FORMAT2(IsSubstring, "failed: ", stopped.output);
}

}  // namespace
}  // namespace sf95c::driver
