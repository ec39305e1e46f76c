#include <gtest/gtest.h>

#include <fmt/format.h>

#include "imagine_sim/host/allocator.h"
#include "tests/imagine_sim/host/rig/rig.h"

namespace sf95c::test {
namespace {

using isa::Op;
using isa::Type;

/// Code that prints the integer on a line of its own.
std::string print(const std::string& operand) {
  return fmt::format("\nbegin_write 6, \"(I0)\"\nwrite_integer {}, 8\nend_io\n", operand);
}

Ending run(const std::string& body, const std::string& declarations = "") {
  return StreamRig().run(program_of(body, declarations));
}

TEST(Interpreter, ComputesWhatTheInstructionSetDefines) {
  std::string body;
  std::string expected;
  for (int number = 0; number < isa::op_count; ++number) {
    for (const Type type : {Type::i8, Type::i16, Type::i32, Type::i64, Type::f32, Type::f64}) {
      const auto op = static_cast<Op>(number);
      if (!is_defined(op, type)) continue;
      std::array<isa::Bits, 3> operands = {};
      body += fmt::format("x = {}.{}", name_of(op), name_of(type));
      for (int index = 0; index < operand_count(op); ++index) {
        const Type wanted = operand_type(op, type, index);
        const int value = std::array{-101, 3, 7}.at(index);
        operands.at(index) = is_real(wanted) ? real_bits(wanted, value / 128.0) : isa::Bits(value);
        body += fmt::format("{} 0x{:x}", index == 0 ? "" : ",", operands.at(index));
      }
      body += print("x");
      const isa::Bits result = evaluate(op, type, operands[0], operands[1], operands[2]);
      expected += fmt::format("{}\n", static_cast<std::int64_t>(result));
    }
  }
  EXPECT_EQ(run(body).output, expected);
}

TEST(Interpreter, StoresLowBytesAndLoadsWithTheSign) {
  const std::string body = "store.i16 a+2, -2\nx = load.i8 a+3" + print("x") + "x = load.i32 a" + print("x") +
                           "x = load.i32 a+4" + print("x");
  const std::string data = "data a i32[2] = 5, 9\n";
  EXPECT_EQ(run(body, data).output, "-1\n-131067\n9\n");

  // While a transfer is unfinished, accesses take another path.
  const std::string transfer =
      "write_descriptor 0 start 0 length 999 tag t\nwrite_address_register 0 base b tag t\n"
      "load_stream 0 address 0 after t\n";
  EXPECT_EQ(run(transfer + body, data + "data b i32[999]").output, "-1\n-131067\n9\n");
}

TEST(Interpreter, GivesEachCallItsOwnRegistersAndFrame) {
  const std::string factorial = R"(
    procedure factorial(n) frame 8
      jump more if n
      return 1
    more:
      here = frame_address 0
      store.i64 here, n
      n = subtract.i64 n, 1
      rest = call factorial(n)
      n = load.i64 here
      n = multiply.i64 n, rest
      return n
    end)";
  EXPECT_EQ(run("x = call factorial(20)" + print("x"), factorial).output, "2432902008176640000\n");
}

TEST(Interpreter, HandlesTextAsFortranDoes) {
  const Ending ending = run("assign_text a, 6, \"abc\"\nx = trimmed_length a, 6" + print("x") +
                                "x = compare_text a, 6, \"abc\"" + print("x") +
                                "assign_text a+1, 5, a, 6\nx = compare_text \"aabb\", a, 6" + print("x"),
                            "data a = \"??????\"");
  EXPECT_EQ(ending.output, "3\n0\n-1\n");
}

TEST(Interpreter, StopsFromInsideACall) {
  const Ending ending = run("call quit()" + print("1"), "procedure quit\nstop_code 7\nend");
  EXPECT_EQ(ending.outcome.stop_code, 7);
  EXPECT_EQ(ending.output, "");
  EXPECT_EQ(ending.errors, "STOP 7\n");
}

TEST(Interpreter, ReportsEachFaultAtItsLine) {
  for (const auto& [line, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"x = divide.i32 1, zero", "integer division by zero"},
           {"x = remainder.i8 1, zero", "integer division by zero"},
           {"x = load.i32 zero", "the program reads 4 bytes at address 0, outside memory"},
           {"store.f64 -8, 1", "the program writes 8 bytes at address -8, outside memory"},
           {"check_bounds zero, 1, 9 array \"a\" dimension 2",
            "subscript 2 of a is out of bounds: it is 0, and the bounds are 1:9"},
           {"x = allocate 9000000000", "no memory is left for an allocation of 9000000000 bytes"},
           {"release 4096", "nothing is allocated at address 4096"},
           {"call large()", "no memory is left for the 9000000000 bytes of local data of large"},
           {"fail \"shapes differ\"", "shapes differ"},
           {"write_integer 1, 4", "no I/O statement is under way"},
           {"write_descriptor 999 start 0 length 1", "this machine has no stream descriptor 999"},
           {"write_address_register -1 base 64", "this machine has no address register -1"},
           {"write_argument 999, 1", "this machine has no microcontroller register 999"},
           {"run k()", "kernel k is not in the control store"},
           {"check_scalar 1.0, 1.5, 4, 0.25, \"s\"",
            "check failed: s is 1.5 as streams, but 1 on the host"}}) {
    const std::string others = "procedure large frame 9000000000\nreturn\nend\nkernel k()\nresult 0, 1\nend";
    EXPECT_SAYS(run("zero = copy.i32 0\n" + line, others).fault, "4: " + message);
  }
}

TEST(Interpreter, PlacesAFaultInTheSourceThatTheCodeCameFrom) {
  const Ending ending = run("line f:10" + print("1") + "call p(0)",
                            "source f\nprocedure p(n)\nline f:77\nn = divide.i32 1, n\nreturn\nend");
  EXPECT_EQ(ending.output, "1\n");
  EXPECT_SAYS(ending.fault, "77: integer division by zero");
}

TEST(Interpreter, ReachesTheLastByteOfMemoryAndNoFurther) {
  const std::int64_t end = StreamRig().machine.memory_bytes();
  EXPECT_EQ(run(fmt::format("store.i8 {0}, 5\nx = load.i8 {0}", end - 1) + print("x")).output, "5\n");
  EXPECT_SAYS(run(fmt::format("x = load.i16 {}", end - 1)).fault, "outside memory");
  EXPECT_SAYS(run("", fmt::format("data huge i8[{}]", end)).fault, "the largest item is huge");
}

TEST(Interpreter, EndsWhatWouldNotEnd) {
  EXPECT_SAYS(run("call p()", "procedure p registers 999\ncall p()\nreturn\nend").fault,
              "7: the recursion does not end");
  const StreamRig rig = {.settings = {.max_cycles = 10'000}};
  EXPECT_SAYS(rig.run(program_of("again: jump again !operation")).fault, "3: the program has not ended");
  EXPECT_SAYS(rig.run(program_of("again: jump again")).fault, "3: a loop that costs no cycles");
}

TEST(ResultCheck, UndoesTheHostsWorkAndNamesTheElementThatDiffers) {
  const std::string host = "check_element a+4, 2, \"a\", 2, -1\nstore.i32 a+4, 8\ncheck_rewind\n";
  const std::string data = "data a i32[2] = 1, 2";
  const Ending same = run(host + "x = load.i32 a+4" + print("x") + "store.i32 a+4, 8\ncheck_compare", data);
  EXPECT_EQ(same.output + same.fault, "2\n");
  EXPECT_SAYS(run(host + "store.i32 a+4, 9\ncheck_compare", data).fault,
              "a(2,-1) is 9 as streams, but 8 on the host");
  EXPECT_EQ(run("check_scalar 1.0, 1.5, 4, 0.5, \"s\"").fault, "");
}

TEST(Allocator, JoinsFreeBlocksAndKeepsClearOfFrames) {
  sim::Allocator allocator(64, 1088);
  EXPECT_EQ(allocator.push_frame(512), 576);
  for (const int address : {64, 192, 320, 448}) EXPECT_EQ(allocator.allocate(120), address);
  EXPECT_FALSE(allocator.allocate(0));
  EXPECT_FALSE(allocator.push_frame(1));
  for (const int address : {64, 320, 192}) EXPECT_EQ(allocator.release(address), 128);
  EXPECT_FALSE(allocator.release(192));
  EXPECT_EQ(allocator.allocate(384), 64);
  allocator.pop_frame(512);
  EXPECT_EQ(allocator.allocate(512), 576);
}

}  // namespace
}  // namespace sf95c::test
