// The fast engine runs the host's loops in batches. The reference engine, which does not, must agree with it.

#include <gtest/gtest.h>

#include <fmt/format.h>

#include <random>

#include "tests/imagine_sim/host/rig/rig.h"

namespace sf95c::test {
namespace {

/// A counted loop over one array. Its accesses may overlap in any way, its counters may wrap round, and it
/// may fail in any iteration.
class RandomLoop {
 public:
  explicit RandomLoop(int seed) : random_(seed) {}

  std::string text() {
    std::string body = R"(i = copy.i32 0
left = copy.i64 4096
fill:
  x = multiply.i32 i, 1103515245
  at = multiply_add.i64 i, 4, a
  store.i32 at, x
  i = add.i32 i, 1
  left = subtract.i64 left, 1
  jump fill if left
)";
    body += fmt::format("i = copy.i32 0\nj = copy.i32 {}\nx = copy.i32 7\ny = copy.i32 9\ns = copy.i32 1\n",
                        pick({5, -200, 2147483500}));
    body += fmt::format("left = copy.i64 {}\nhead:\n", pick({20, 26, 100, 300, 600}));
    body += "x = copy.i32 j\ny = copy.i32 i\n";
    for (int step = pick({1, 2, 3, 6}); step > 0; --step) body += statement();
    body += fmt::format("i = add.i32 i, 1\nj = {}.i32 j, {}\n", pick({"add", "subtract"}), pick({1, 3}));
    body += R"(left = subtract.i64 left, 1
jump head if left
at = copy.i64 a
hash = copy.i64 0
total:
  word = load.i32 at
  hash = multiply_add.i64 hash, 31, word
  at = add.i64 at, 4
  more = less.i64 at, a+16384
  jump total if more
)";
    for (const char* name : {"hash", "i", "j", "x", "y", "s"})
      body += fmt::format("begin_write 6, \"(I0)\"\nwrite_integer {}, 8\nend_io\n", name);
    return program_of(body, "data a i32[4096]\n");
  }

 private:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string address() {
    if (pick({0, 0, 0, 0, 1}) == 1) return "at = bit_and.i32 x, 63\nat = multiply_add.i64 at, 8, a+8192\n";
    return fmt::format("at = multiply_add.i64 i, {}, a+{}\n", pick({4, 4, 4, 4, 8, 8, -4, 0}),
                       8192 + pick({0, 0, 0, 4, -4, 8, 2, -4096}));
  }

  std::string statement() {
    const char* const value = pick({"x", "y"});
    const char* const type = pick({"i32", "i32", "i32", "i64", "i16", "f32"});
    switch (random_() % 10) {
      case 0:
      case 1: return fmt::format("{}{} = load.{} at\n", address(), value, type);
      case 2:
      case 3:
      case 4: return fmt::format("{}store.{} at, {}\n", address(), type, value);
      case 5: return fmt::format("s = {}.i32 s, {}\n", pick({"add", "bit_xor", "max"}), value);
      case 6: return fmt::format("check_bounds i, 0, {} array \"a\" dimension 1\n", pick({90, 1000, 1000}));
      case 7:
        return fmt::format("{} = {} {}\n", value,
                           pick({"to_i64.i32", "to_i32.i64", "negate.i32", "to_i16.i32"}), pick({"x", "j"}));
      default:
        return fmt::format("{} = {}.{} {}, {}\n", value,
                           pick({"add", "subtract", "multiply", "multiply", "divide"}), pick({"i32", "i64"}),
                           pick({"x", "y", "j"}), pick({"x", "j", "3", "40000000", "s"}));
    }
  }

  std::mt19937 random_;
};

TEST(BatchedLoop, GivesWhatTheStepsGiveOneByOne) {
  int faults = 0;
  constexpr int count = 1500;
  for (int seed = 0; seed < count; ++seed) {
    const std::string text = RandomLoop(seed).text();
    SCOPED_TRACE(text);
    StreamRig rig;
    const isa::Program program = rig.load(text);
    const Ending batched = rig.run(program);
    rig.settings.engine = sim::Engine::reference;
    rig.machine.host.cycles_per_access = rig.machine.host.cycles_per_operation = 0;  // it ticks every cycle
    const Ending plain = rig.run(program);
    ASSERT_EQ(batched.output, plain.output);
    ASSERT_EQ(batched.fault, plain.fault);
    ASSERT_TRUE(batched.outcome.statistics.host == plain.outcome.statistics.host);
    faults += plain.fault.empty() ? 0 : 1;
  }
  EXPECT_GT(faults, count / 50);
  EXPECT_LT(faults, count / 2);
}

}  // namespace
}  // namespace sf95c::test
