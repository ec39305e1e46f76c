// Each test breaks a good schedule for the imagine preset in one way.

#include "core/isa/verifier.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>

#include "core/isa/text.h"
#include "core/machine/presets.h"

namespace sf95c::isa {
namespace {

constexpr std::string_view graph_text = R"(
kernel k(in x, in y, out z)
  permutation next rotate 1
  a = argument 0
  sum = constant.i32 0
  loop stream x across
    xi = read x
    yi = read y
    product = multiply.i32 a, xi
    difference = subtract.i32 product, yi
    write z, difference
    sum = add.i32 sum, yi
  end
  scratch_write 5, sum
  other = exchange sum, next
  result 1, other
end)";

// yi lives for two and a half intervals, so the loop has three copies.
constexpr std::string_view schedule_text = R"(
kernel k(in x, in y, out z) scheduled
  permutation next rotate 1
  word                                                             # 0
    comm0: argument 0 -> mul0.a[0]
  word
    comm0: constant 0 -> add1.a[0], comm0.a[0], sp0.b[0]
  word
  loop stream x across interval 2 stages 4
    word                                                           # 3
      in0: read x -> mul0.b[0]
      in1: read y -> add0.b[0], add1.b[0]
    word
      mul0: multiply.i32 r0, r0 -> add0.a[0]
      add1: add.i32 r0, r0 -> add1.a[0], comm0.a[0], sp0.b[0]
      add0: subtract.i32 r0, r1 -> z stage 2
    word                                                           # 5
      in0: read x -> mul0.b[0]
      in1: read y -> add0.b[1], add1.b[0]
    word
      mul0: multiply.i32 r0, r0 -> add0.a[0]
      add1: add.i32 r0, r0 -> add1.a[0], comm0.a[0], sp0.b[0]
      add0: subtract.i32 r0, r2 -> z stage 2
    word                                                           # 7
      in0: read x -> mul0.b[0]
      in1: read y -> add0.b[2], add1.b[0]
    word
      mul0: multiply.i32 r0, r0 -> add0.a[0]
      add1: add.i32 r0, r0 -> add1.a[0], comm0.a[0], sp0.b[0]
      add0: subtract.i32 r0, r0 -> z stage 2
  end
  word                                                             # 9
    sp0: scratch_write 5, r0
    comm0: exchange r0, next -> comm0.a[1]
  word
  word                                                             # 11
    comm0: result 1, r1
end)";

Program parse(std::string_view kernels) {
  return from_text(fmt::format("stream 1\n{}\nprocedure main\nreturn\nend\n", kernels), "test");
}

std::string listed(const std::vector<Objection>& objections) {
  std::string list;
  for (const Objection& objection : objections)
    list += fmt::format("word {}: {}\n", objection.word, objection.message);
  return list;
}

class Verifier : public testing::Test {
 protected:
  /// Replaces every occurrence in the schedule's text.
  void edit(std::string_view old, std::string_view replacement) {
    ASSERT_NE(text.find(old), std::string::npos) << old;
    for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + replacement.size())) {
      text.replace(at, old.size(), replacement);
    }
    code = parse(text).kernels[0].microcode.value();
  }

  /// Adds a field to the word that has this comment.
  void add(int word, std::string_view field) {
    edit(fmt::format("# {}\n", word), fmt::format("# {}\n{}\n", word, field));
  }

  std::string alone() const { return listed(verify(code, machine)); }
  std::string with_graph() const { return listed(verify(code, graph, machine)); }

  static void expect_among(const std::string& objections, std::string_view wanted) {
    EXPECT_TRUE(objections.find(wanted) != std::string::npos) << "wanted:\n"
                                                              << wanted << "\ngot:\n"
                                                              << objections;
  }

  // Each of these then restores the good schedule.
  void expect_alone(std::string_view wanted) {
    expect_among(alone(), wanted);
    SetUp();
  }
  void expect_with_graph(std::string_view wanted) {
    expect_among(with_graph(), wanted);
    SetUp();
  }
  void expect(std::string_view wanted) {
    expect_among(alone(), wanted);
    expect_with_graph(wanted);
  }

  void SetUp() override {
    machine = preset("imagine");
    text = schedule_text;
    code = parse(text).kernels[0].microcode.value();
  }

  const KernelGraph graph = parse(graph_text).kernels[0].graph.value();
  Machine machine;
  std::string text;
  Microcode code;
};

TEST_F(Verifier, PassesTheGoodSchedule) {
  EXPECT_EQ(alone(), "");
  EXPECT_EQ(with_graph(), "");
}

TEST_F(Verifier, Units) {
  machine.clusters.adders = 1;
  expect("word 4: add on add1: the machine has no unit add1");
  edit("multiply.i32", "add.i32");
  expect("word 4: add on mul0: the unit cannot do that for i32");
  edit("subtract.i32", "subtract.f64");
  expect("word 4: subtract on add0: the unit cannot do that for f64");
  add(0, "comm0: cluster_number");
  expect("word 0: comm0 starts two operations in one cycle");
  edit("read x -> mul0.b[0]", "read x -> mul0.b[0], z");
  expect("word 3: read on in0: an input stream feeds only LRFs");
  edit("result 1, r1", "result 1, r1 -> add0.a[0]");
  expect("word 11: result on comm0: it has no result to send");
}

TEST_F(Verifier, ADividerIsBusyForItsInterval) {
  const auto two_roots = [&](int distance) {
    code = parse("kernel k(in x) scheduled\nword\nin0: read x -> div0.a[0]\nword\ndiv0: sqrt.f32 r0\nend")
               .kernels[0]
               .microcode.value();
    code.words.resize(40);
    code.words[1 + distance] = code.words[1];
    return alone();
  };
  EXPECT_EQ(two_roots(12), "");
  EXPECT_EQ(two_roots(11),
            "word 12: sqrt on div0: it starts 11 cycles after word 1 started one, but a divider needs 12 "
            "(latency.divide_interval)\n");
}

TEST_F(Verifier, Buses) {
  add(9, "add1: add.i32 r0, r0\nword\nadd1: copy.i32 r0");
  expect(
      "word 10: copy on add1: its result needs the unit's bus in the same cycle as that of add on add1 in "
      "word 9");
  edit("add.i32 r0, r0 -> add1.a[0],", "add.i32 r0, r0 -> z, add1.a[0],");
  expect("its result needs the buffer of stream 'z' in the same cycle as that of add on add1");
}

TEST_F(Verifier, Ports) {
  edit("read x -> mul0.b[0]", "read x -> mul0.b[0], add1.b[1]");
  expect(
      "word 3: read on in1: its result needs the write port at input 1 of add1 in the same cycle as that of "
      "read on in0");
  edit("-> mul0.a[0]", "-> mul0.a[0], mul0.a[1]");
  expect("word 0: argument on comm0: it writes two registers at input 0 of mul0, which has one write port");
  edit("scratch_write 5, r0", "scratch_write 5[r0], r0\nsp0: scratch_read 5[r1]");
  expect("word 9: the scratchpad's read and write use two index registers, but the file has one read port");
}

TEST_F(Verifier, FindsAConflictThatOnlyOneTripCountHas) {
  const auto objections_for = [&](std::string_view trips) {
    code = parse(fmt::format(R"(kernel k(in x) scheduled
                                  word
                                    in0: read x -> mul0.a[0], mul0.b[0]
                                  word
                                    mul0: multiply.f32 r0, r0
                                  loop {} times
                                    word
                                  end
                                  word
                                    mul0: copy.f32 r0
                                  word
                                  word
                                end)",
                             trips))
               .kernels[0]
               .microcode.value();
    return alone();
  };
  const std::string conflict =
      "word 3: copy on mul0: its result needs the unit's bus in the same cycle as that of multiply on mul0 "
      "in word 1\n";
  EXPECT_EQ(objections_for("1"), "");
  EXPECT_EQ(objections_for("2"), conflict);
  EXPECT_EQ(objections_for("3"), "");
  EXPECT_EQ(objections_for("argument 0"), conflict);
}

TEST_F(Verifier, Capacities) {
  machine.clusters.lrf_words = 3;
  machine.microcontroller.store_instructions = 12;
  machine.microcontroller.registers = 2;
  machine.srf.cluster_buffers = 3;
  EXPECT_EQ(alone(), "");

  machine.clusters.lrf_words = 2;
  expect("word 7: read on in1: there is no register 2 at input 1 of add0, which holds 2 words");
  machine.microcontroller.store_instructions = 11;
  expect("the kernel has 12 words, but the control store holds 11 (microcontroller.store_instructions)");
  machine.microcontroller.registers = 1;
  expect("word 11: result on comm0: there is no microcontroller register 1");
  machine.srf.cluster_buffers = 2;
  expect("the kernel has 3 streams, but the clusters have 2 buffers (srf.cluster_buffers)");
  edit("-> mul0.a[0]", "-> mul0.a[0], mul0.addend[0]");
  expect("word 0: argument on comm0: the machine has no register file at the addend input of mul0");
  edit("rotate 1", "table 1, 0");
  expect("permutation 0 must list a source from 0 to 7 for each of the 8 clusters (clusters.count)");
}

TEST_F(Verifier, Latencies) {
  machine.latency.multiply = 5;
  expect_among(alone(),
               "word 8: register 0 at input 0 of add0 is read too early, while the result of word 4 is still "
               "in flight");
  expect_with_graph("word 8: with loops of 2 iterations, stream 'z' gets another value than in the graph");
  edit("comm0.a[1]\n  word\n", "comm0.a[1]\n");
  expect_among(alone(), "word 10: register 1 at input 0 of comm0 is read too early");
  expect_with_graph("result 1 gets another value than in the graph");
  add(11, "add0: add.i32 r0, r0");
  expect("word 11: add on add0: its result, of latency 2, may still be in flight when the kernel ends");
}

TEST_F(Verifier, AStatedLatencyMustBeTheMachines) {
  edit("-> add0.a[0]", "-> add0.a[0] latency 4");
  EXPECT_EQ(alone(), "");
  machine.latency.multiply = 2;
  expect("word 4: multiply on mul0: it was scheduled for a latency of 4, but this machine takes 2");
}

TEST_F(Verifier, Lifetimes) {
  edit("subtract.i32 r0,", "subtract.i32 r7,");
  expect_alone("word 4: subtract on add0: it reads register 7 at input 0 of add0, which nothing has written");
  edit("constant 0 -> add1.a[0], comm0.a[0]", "constant 0 -> add1.a[0]");
  expect_among(alone(),
               "word 9: exchange on comm0: it reads register 0 at input 0 of comm0, which nothing has "
               "written, for some trip counts");
  expect_with_graph("result 1 gets another value than in the graph");
  edit("constant 0 ->", "constant 0 -> mul0.a[0],");
  expect_among(alone(),
               "word 0: argument on comm0: its result in register 0 at input 0 of mul0 is overwritten by "
               "word 1 before anything reads it");
  expect_with_graph("stream 'z' gets another value than in the graph");
}

TEST_F(Verifier, KernelsOfOneProgramMayPassValuesInRegisters) {
  constexpr std::string_view taker = "kernel take(out y) scheduled\nword\nadd0: copy.i32 r4 -> y\nend\n";
  constexpr std::string_view giver = "kernel give(in x) scheduled\nword\nin0: read x -> add0.a[4]\nend\n";
  expect_among(listed(verify(parse(taker), 0, machine)), "which nothing has written");
  EXPECT_EQ(listed(verify(parse(fmt::format("{}{}", taker, giver)), 0, machine)), "");
}

TEST_F(Verifier, WrongDataflowShowsOnlyAgainstTheGraph) {
  const auto expect_wrong = [&](std::string_view old, std::string_view replacement, std::string_view wanted) {
    edit(old, replacement);
    EXPECT_EQ(alone(), "") << replacement;
    expect_with_graph(wanted);
  };
  expect_wrong("subtract.i32", "add.i32",
               "word 8: with loops of 2 iterations, stream 'z' gets another value");
  expect_wrong("multiply.i32", "multiply.f32",
               "word 4: with loops of 2 iterations, stream 'z' gets another value");
  expect_wrong("argument 0", "argument 2",
               "word 0: with loops of 2 iterations, stream 'z' gets another value");
  expect_wrong("constant 0", "constant 1", "result 1 gets another value");
  expect_wrong("rotate 1", "rotate 2", "word 9: with loops of 2 iterations, result 1 gets another value");
  expect_wrong("result 1", "result 2", "word 11: with loops of 2 iterations, the graph has no result 2");
  expect_wrong("scratch_write 5", "scratch_write 6",
               "the scratchpad ends with other words than in the graph");
  expect_wrong("-> z stage", "stage", "stream 'z' gets 0 rounds, but 2 in the graph");
  expect_wrong("x across", "x times", "in a cluster that a loop has masked");
  expect_wrong("loop stream x", "loop stream y", "stream 'z'");
  expect_wrong("out z", "out z, out w", "the kernel's streams are not those of its graph");
}

TEST_F(Verifier, AFaultInALaterCopyOfALoopShows) {
  edit("subtract.i32 r0, r2", "subtract.i32 r0, r1");
  expect_with_graph("word 6: with loops of 3 iterations, stream 'z' gets another value");
}

TEST_F(Verifier, Loops) {
  edit("subtract.i32 r0, r2", "add.i32 r0, r2");
  expect("word 6: the copies of a loop may differ only in register numbers, but this is unlike word 4");
  code.loops[0].stages = 2;
  expect("word 4: subtract on add0: it is in stage 2, but the last stage here is 1");
  code.loops[0].interval = 4;
  expect("word 3: the loop's 6 words are not a whole number of intervals of 4");
  code.loops[0].end = 13;
  expect("a loop from word 3 to 13 is empty or outside the kernel");
  code.loops.push_back({.begin = 8, .end = 10, .interval = 2});
  expect("word 8: the loops must nest");
  code.loops.push_back({.begin = 4, .end = 5, .interval = 1});
  expect("word 3: a loop with inner loops must have one stage");
  code.loops[0].trips.value = 3;
  expect("word 3: the loop's trip count: the kernel has no stream 3");
}

TEST_F(Verifier, FieldsThatNameNothing) {
  code.words[4].ops[0].registers[1] = no_register;
  expect("word 4: multiply on mul0: operand 1 has no register");
  code.words[0].ops[0].registers[0] = 0;
  expect("word 0: argument on comm0: it has no operand 0");
  code.words[0].ops[0].output_stream = 1;
  expect("word 0: argument on comm0: the kernel has no output stream 1");
  code.words[3].ops[0].unit.index = 2;
  expect("word 3: read on in2: the kernel has no input stream 2");
  code.permutations.clear();
  expect("word 9: exchange on comm0: the kernel has no permutation 0");
}

}  // namespace
}  // namespace sf95c::isa
