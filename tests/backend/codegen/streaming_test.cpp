// What the passes achieve, seen by counting what the machine did.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>

#include "core/machine/presets.h"
#include "driver/pipeline.h"
#include "imagine_sim/run_error.h"
#include "imagine_sim/simulate.h"

namespace sf95c {
namespace {

class Streaming : public testing::Test {
 protected:
  isa::Program compile(const std::string& statements) const {
    ir::Diagnostics diagnostics;
    const std::string text = "real a(200000), b(200000), m(512,300)\n" + statements + "\nend\n";
    std::vector<ir::SourceFile> files = {{"test.f95", text}};
    return driver::compile(files, machine, options, diagnostics).program.value();
  }

  sim::Statistics run(const isa::Program& program, const std::string& input = "") const {
    std::istringstream in(input);
    std::ostringstream out;
    return sim::simulate(program, machine, {}, {in, out, out}).statistics;
  }

  /// Makes every kernel subtract where it should add reals.
  static isa::Program miscompiled(isa::Program program) {
    for (isa::Kernel& kernel : program.kernels) {
      for (isa::MicroWord& word : kernel.microcode.value().words) {
        for (isa::MicroOp& op : word.ops) {
          if (op.op == isa::Op::add && op.type == isa::Type::f32) op.op = isa::Op::subtract;
        }
      }
    }
    return program;
  }

  /// Gives every kernel another value for an integer constant.
  static isa::Program with_constant(isa::Program program, isa::Bits from, isa::Bits to) {
    for (isa::Kernel& kernel : program.kernels) {
      for (isa::MicroWord& word : kernel.microcode.value().words) {
        for (isa::MicroOp& op : word.ops) {
          if (op.action == isa::Action::constant && op.immediate == from) op.immediate = to;
        }
      }
    }
    return program;
  }

  std::string failure_of(const isa::Program& program) const {
    try {
      run(program);
    } catch (const sim::RunError& error) {
      return error.what();
    }
    return "none";
  }

  Machine machine = preset("imagine");
  driver::CompileOptions options{.direct = true};
};

TEST_F(Streaming, EachDistinctReferenceMovesOnce) {
  const isa::Program program =
      compile("do i = 2, 1001; b(i) = a(i-1) + a(i) * a(i) + a(1+i) - a(i+1); end do");
  const auto microcode =
      std::ssize(program.kernels.at(0).microcode->words) * machine.microcontroller.instruction_words;
  EXPECT_EQ(run(program).memory_words - microcode, 4 * 1000);
}

TEST_F(Streaming, AnElementThatBothBranchesWriteIsNotLoaded) {
  const auto streams = [&](const char* otherwise) {
    const std::string loop =
        fmt::format("do i = 1, 99; if (a(i) > 0) then; b(i) = 1; {} end if; end do", otherwise);
    return compile(loop).kernels.at(0).microcode->streams.size();
  };
  EXPECT_EQ(streams("else; b(i) = 2;"), 2U);
  EXPECT_EQ(streams(""), 3U);
}

TEST_F(Streaming, StripsFillTheSrfAndHideTheirTransfers) {
  // In place and in a time loop: only the first strip of a step has to wait for the step before.
  const isa::Program program = compile("do k = 1, 3; a = 1 / (1 + 1 / (1 + a)); end do");
  const isa::StripLoop& strips = program.regions.at(0).strip_loops.at(0);
  EXPECT_EQ(strips.limited_by, "srf_capacity");
  EXPECT_GT(strips.words, 0.95 * machine.srf_words());
  // Now and then, as the host's timing falls, a second strip of a step waits too.
  const sim::Activity time = run(program).total;
  EXPECT_LT(time[sim::Cause::memory_wait], time.memory_busy / 6);
}

TEST_F(Streaming, TransfersStayHiddenWhenRegistersAreShort) {
  const std::string loop =
      "do i = 1, 190000; b(i) = 1 / (b(i) + 1 / (a(i) + 1 / (a(i+9) + 1 / a(i+99)))); end do";
  machine.srf.descriptors = 5;
  for (const int registers : {2, 3, 4, 5}) {
    machine.memory.address_registers = registers;
    const sim::Activity time = run(compile(loop)).total;
    EXPECT_LT(time[sim::Cause::memory_wait], time.memory_busy / 10) << registers;
  }
}

TEST_F(Streaming, RegistersThatKeepTheirValuesAreNotWrittenAgain) {
  const auto instructions = [&](int columns) {
    return run(compile(fmt::format("do j = 1, {}; a(1:512) = a(1:512) + m(:,j); end do", columns)))
        .stream_instructions;
  };
  // Two loads, a kernel, a store, and the address of the column.
  EXPECT_EQ(instructions(200) - instructions(100), 100 * 5);
}

TEST_F(Streaming, ShortRunsStayOnTheHostUnlessDirect) {
  const std::string source = "read *, n\ndo i = 1, n; a(i) = b(i) + 1; end do";
  EXPECT_GT(run(compile(source), "3").srf_words, 0);
  options.direct = false;
  EXPECT_EQ(run(compile(source), "3").srf_words, 0);
  EXPECT_GT(run(compile(source), "3000").srf_words, 0);
}

TEST_F(Streaming, TheHostIsChargedForTheSourcesOperationsAndAccesses) {
  // Two accesses, a multiply, an add and the loop's step; the subscript is part of the access.
  const sim::Statistics result = run(compile("do i = 2, 101; a(i) = 2 * a(i-1) + 1; end do"));
  EXPECT_EQ(result.total.cycles(),
            100 * (2 * machine.host.cycles_per_access + 3 * machine.host.cycles_per_operation));
  EXPECT_EQ(result.host.flops, 200);
}

TEST_F(Streaming, CheckNamesTheFirstWrongElement) {
  options.check = true;
  const isa::Program program =
      compile("m = 1\nm(1:16,2) = 0\ndo i = 1, 512; m(i,3) = m(i,2) + m(i,2); end do");
  EXPECT_EQ(failure_of(program), "none");
  EXPECT_NE(failure_of(miscompiled(program)).find("m(17,3)"), std::string::npos);
}

TEST_F(Streaming, CheckAllowsReorderingButNotAWrongSum) {
  options.check = true;
  const isa::Program program = compile("do i = 1, 3000; total = total + 1.0 / i; end do\nprint *, total");
  EXPECT_EQ(failure_of(program), "none");
  EXPECT_NE(failure_of(miscompiled(program)).find("total"), std::string::npos);
}

TEST_F(Streaming, CheckSeesOneLostTermOfALongSum) {
  // No key is 777777, and one is 99999.
  const auto expect_seen = [&](const std::string& statement, const std::string& name) {
    const isa::Program program = compile(R"(real x(262144), grid(512,512), bins(0:3)
integer key(262144), keys(512,512)
do i = 1, 262144; key(i) = i; x(i) = 0.1 + 0.001 * iand(i, 3); end do
keys = reshape(key, shape(keys)); grid = 0.1; total = 0; bins = 0
)" + statement + "\nprint *, total, bins");
    EXPECT_EQ(failure_of(program), "none") << statement;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "check failed: " + name,
                        failure_of(with_constant(program, 777777, 99999)));
  };
  const auto loop = [](const std::string& update) {
    return "do i = 1, 262144\nif (key(i) /= 777777) " + update + " + x(i)\nend do";
  };
  options = {.check = true};
  expect_seen(loop("total = total"), "total");
  expect_seen(loop("bins(2) = bins(2) - 0.2 * x(i)"), "bins(2)");
  expect_seen(loop("bins(iand(key(i), 3)) = bins(iand(key(i), 3))"), "the total of bins");
  expect_seen("total = sum(grid, mask=keys /= 777777)", "the reduction");
}

}  // namespace
}  // namespace sf95c
