#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "core/isa/text.h"
#include "core/isa/verifier.h"
#include "tests/imagine_sim/host/rig/rig.h"

namespace sf95c::test {
namespace {

const char* const saxpy_output = "y(1) =  8.5, y(4000) = 17.5\n";

std::string contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(SOURCE_DIR "/" + path).rdbuf();
  return text.str();
}

std::string saxpy() {
  return contents("examples/saxpy.stream");
}

std::string everywhere(std::string text, char from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, 1, to);
  }
  return text;
}

/// "LINE:COLUMN: CAUSE\nREMEDY", or nothing if the text is read.
std::string mistake(const std::string& text) {
  try {
    isa::from_text(text, "test.stream");
    return "";
  } catch (const isa::TextError& error) {
    return std::to_string(error.line) + ":" + std::to_string(error.column) + ": " + error.what();
  }
}

void expect_round_trip(isa::Program program) {
  const std::string text = isa::to_text(program);
  for (isa::Kernel& kernel : program.kernels) {
    if (kernel.microcode)
      kernel = {.name = kernel.name, .place = kernel.place, .microcode = kernel.microcode};
  }
  const isa::Program again = isa::from_text(text, "again.stream");
  EXPECT_TRUE(again == program) << text;
  EXPECT_EQ(isa::to_text(again), text);
}

TEST(Example, RunsOnEveryPresetAndPassesTheChecker) {
  for (const std::string_view name : preset_names()) {
    const Ending ending = StreamRig{preset(name), {.check_streams = true}}.run(saxpy());
    EXPECT_EQ(ending.output + ending.fault, saxpy_output) << name;
    EXPECT_EQ(ending.outcome.statistics.clusters.flops, 2 * 4000) << name;
  }
}

TEST(Example, TakesTheSameCyclesOnceItIsScheduledAndSaved) {
  const StreamRig rig;
  const isa::Program program = rig.load(saxpy());
  const isa::Program saved = rig.load(isa::to_text(program));
  EXPECT_FALSE(saved.kernels.at(0).graph);
  EXPECT_TRUE(rig.run(saved).outcome.statistics == rig.run(program).outcome.statistics);

  Machine slower = rig.machine;
  slower.latency.multiply += 3;
  EXPECT_TRUE(isa::verify(saved, 0, rig.machine).empty());
  EXPECT_FALSE(isa::verify(saved, 0, slower).empty());
}

TEST(Manual, HasProgramsThatPrintWhatItSays) {
  const std::string page = contents("docs/stream-format.md");
  int programs = 0;
  for (std::size_t at = page.find("```\nstream 2"); at != std::string::npos;
       at = page.find("```\nstream 2", at)) {
    const std::string text = page.substr(at + 4, page.find("```", at + 4) - at - 4);
    const Ending ending = StreamRig{.settings = {.check_streams = true}}.run(text);
    EXPECT_SAYS(text, "# prints " + ending.output + ending.fault);
    EXPECT_NE(ending.output, "");
    at += text.size();
    ++programs;
  }
  EXPECT_GT(programs, 0);
}

TEST(RoundTrip, KeepsEveryConstruct) {
  const std::string text = contents("tests/core/isa/text/everything.stream");
  expect_round_trip(isa::from_text(text, "everything.stream"));
  StreamRig rig;
  rig.machine.srf.indexed = true;
  expect_round_trip(rig.load(text));
}

TEST(RoundTrip, KeepsNamesThatTheFormCannotSpell) {
  for (const char* name : {"", "r0", "nan", "none", "end", "named", "at", "9 a/\"b\"\n", "\xC3\xA9"}) {
    isa::Program program = isa::from_text(contents("tests/core/isa/text/everything.stream"), name);
    for (std::string& tag : program.tags) tag = name;
    for (isa::Data& data : program.data) data.name = name;
    for (isa::Procedure& procedure : program.procedures) procedure.name = name;
    for (isa::Kernel& kernel : program.kernels) {
      kernel.name = name;
      for (isa::KernelStream& stream : kernel.graph ? kernel.graph->streams : kernel.microcode->streams) {
        stream.name = name;
      }
    }
    expect_round_trip(program);
  }
}

TEST(Reader, TakesAFileAsItIsReallySaved) {
  const std::string clean = saxpy();
  for (const std::string& text :
       {everywhere(clean, '\n', "\r\n"), "\xEF\xBB\xBF" + clean, everywhere(clean, '\n', " \t\n\t"),
        replaced(clean, "sum = add.f32 product", "sum\t=\tadd.f32\tproduct"),
        replaced(clean, "by hand", "\xC3\xA0 la main"), clean.substr(0, clean.size() - 1)}) {
    EXPECT_TRUE(isa::from_text(text, "a") == isa::from_text(clean, "a"));
  }
  EXPECT_SAYS(mistake(everywhere(clean, '\n', "\r")), "end with a carriage return alone");
}

TEST(Reader, RefusesANewerVersionBeforeAnythingElse) {
  EXPECT_EQ(mistake("stream 3 \x01 of another kind\n"),
            "1:8: this file is of version 3, and this sf95c reads up to version 2\n"
            "use a later sf95c, or compile the source again with this one");
  EXPECT_SAYS(mistake(""), "1:1: this is not a stream program");
  EXPECT_SAYS(mistake("program p\nend\n"), "starts with the line 'stream 2'");
}

TEST(Reader, GivesPlaceCauseAndRemedyOfAMistake) {
  struct Case {
    std::string from, to, cause, remedy;
  };
  for (const Case& each : std::initializer_list<Case>{
           {"4000*3.0", "4001*3.0", "8:20: the values take more than", "declare more elements"},
           {"x f32", "x f16", "8:8: 'f16' is not a type", "f32 and f64"},
           {"data y", "data x", "9:6: there is already a data item called x", "another name"},
           {"read y", "read z", "15:15: z is an output stream", "declare it as 'in z'"},
           {"a, xi", "a, x", "16:31: x is read before it is assigned", "NAME = read x"},
           {"add.f32", "add", "17:11: add needs a type", "add.f32"},
           {"add.f32", "bit_or.f32", "17:11: there is no bit_or of an f32", "i32"},
           {"add.f32", "ad.f32", "17:11: a kernel has no operation 'ad'", "did you mean 'add'?"},
           {"  end\nend", "end", "11:1: this kernel has no end", "'end'"},
           {"  return\nend", "  return\nkernel k()\nend", "22:1: this procedure has no end", "'end'"},
           {"saxpy start", "saxby start", "23:18: there is no kernel called saxby", "saxpy"},
           {"length 512 tag", "tag", "23:35: expected 'length', but found 'tag'",
            "load_microcode KERNEL start"},
           {"left, 512", "left, 5.5", "30:26: '5.5' is not an i32", "an integer is written as"},
           {"left, 512", "left, 9999999999", "30:26: 9999999999 is out of the range", "wider type"},
           {"left, 512", "lefft, 512", "30:20: lefft is neither data nor a register", "spelling"},
           {"left, 512", "left,", "31:10: expected the end of the line", "line 30 ends with a comma"},
           {"x_strip = ", "x = ", "32:3: x is the address of data", "store.TYPE"},
           {"side, y_side, y_side)", "side, y_side)", "49:7: saxpy has 3 streams, but 2",
            "one descriptor for each"},
           {"after computed", "after computd", "50:61: no instruction carries the tag computd",
            "add 'tag computd'"},
           {"store_stream", "store_streem", "50:3: the host has no instruction",
            "did you mean 'store_stream'?"},
           {"jump next_strip", "jump next", "55:8: there is no label called next", "next_strip"},
           {"F5.1)\"", "F5.1)", "59:18: this string has no closing quote", "same line"},
           {"first, 4", "first,\xC2\xA0 4", "60:20: the byte 0xc2 cannot stand here", "plain ASCII"},
           {"  return\n", "", "63:1: control runs off the end of main", "'return'"},
           {"procedure main", "procedure start", "the program has no main procedure", "main NAME"}}) {
    const std::string message = mistake(replaced(saxpy(), each.from, each.to));
    EXPECT_SAYS(message, each.cause);
    EXPECT_SAYS(message.substr(message.find('\n') + 1), each.remedy);
  }
}

TEST(Reader, EndsInAMessageWhereverTheFileIsCutOff) {
  const std::string text = contents("tests/core/isa/text/everything.stream");
  for (std::size_t length = 0; length + 1 < text.size(); ++length) {
    ASSERT_NE(mistake(text.substr(0, length)), "") << length;
  }
}

TEST(PlainKernels, SpillOnlyAboveTheScratchpadThatAnyKernelUses) {
  const Machine machine = preset("imagine");
  const auto in_use = [&](const std::string& kernels) {
    return scratchpad_in_use(isa::from_text(program_of("", kernels), "a"), machine);
  };
  EXPECT_EQ(in_use(""), 0);
  EXPECT_EQ(
      in_use("kernel a()\nloop 2 times\nscratch_write 9, 1\nend\nend\nkernel b()\nv = scratch_read 3\nend"),
      10);
  EXPECT_EQ(in_use("kernel a() scheduled\nword\nsp0: scratch_read 4\nend"), 5);
  EXPECT_EQ(in_use("kernel a()\ni = argument 0\nv = scratch_read 3[i]\nend"),
            machine.clusters.scratchpad_words);
}

}  // namespace
}  // namespace sf95c::test
