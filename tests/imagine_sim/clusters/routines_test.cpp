// The vector routines against the scalar definitions, for each instruction set that this processor has.

#include "imagine_sim/clusters/vector/routines.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstring>
#include <functional>

#include "core/isa/datapath.h"
#include "core/machine/presets.h"
#include "tests/imagine_sim/clusters/rig.h"

namespace sf95c::sim::test {
namespace {

using isa::Bits;
using isa::Op;
using isa::Type;

constexpr std::size_t whole = ~std::size_t{0};

template <class T>
Words real_edges() {
  using Limits = std::numeric_limits<T>;
  const T below_half = std::nextafter(T{0.5}, T{0});
  Words words =
      words_of(std::vector<T>{0, Limits::denorm_min(), Limits::min(), below_half, 0.5, 1, 1.5, 2.5, T{1} / 3,
                              0x1p23 - 0.5, 0x1p23 + 1, 0x1p31 - 128, 0x1p31, 0x1p31 + 256, 0x1p52 + 1,
                              0x1p63, Limits::max(), Limits::infinity(), Limits::quiet_NaN()});
  words.push_back(isa::to_bits(Limits::infinity()) + 0x1234);  // a signalling NaN
  for (const Bits word : Words(words)) words.push_back(word | Bits{1} << (8 * sizeof(T) - 1));
  return words;
}

/// Those of a 32-bit type have rubbish in the upper half, which no operation may heed.
Words edges(Type type) {
  Words words =
      type == Type::f32 ? real_edges<float>()
      : type == Type::f64
          ? real_edges<double>()
          : words_of(std::vector<std::int64_t>{
                0,         1,         -1,        2,          -2,         7,           -7,
                31,        32,        33,        63,         64,         65,          256,
                0x1000001, INT32_MAX, INT32_MIN, -INT32_MAX, UINT32_MAX, 0x100000000, 0x20000020000001,
                INT64_MAX, INT64_MIN});
  for (Bits index = 0; index < words.size() && isa::size_of(type) == 4; ++index)
    words[index] ^= index % 3 * 0x7f900001 << 32;
  return words;
}

/// Three inputs and a result, which pair every edge value with every other.
class Workspace {
 public:
  Workspace(Op op, Type type, int word_bytes) : word_bytes_(word_bytes) {
    const Words a = edges(isa::operand_type(op, type, 0));
    const Words b = edges(isa::operand_type(op, type, 1));
    words = (a.size() * b.size() / 64 + 2) * 64;
    const std::size_t pitch = words * word_bytes + vector_bytes;
    bytes_.resize(4 * pitch);
    operands = {3 * pitch, {0, pitch, 2 * pitch}, {whole, whole, whole}, vector_bytes, op};
    for (std::size_t word = 0; word < words; ++word) {
      set(operands.inputs[0], word, a[word % a.size()]);
      set(operands.inputs[1], word, b[word / a.size() % b.size()]);
      set(operands.inputs[2], word, b[word * 7 % b.size()]);
    }
  }

  void run(Routine routine, std::size_t first_word) {
    routine(bytes_.data(), operands, first_word * word_bytes_, words * word_bytes_);
  }

  Bits input(int operand, std::size_t word) const { return get(operands.inputs[operand], word); }
  Bits result(std::size_t word) const { return get(operands.result, word); }
  void set_result(std::size_t word, Bits bits) { set(operands.result, word, bits); }
  Bits cut(Bits bits) const { return word_bytes_ == 4 ? bits & UINT32_MAX : bits; }

  Operands operands;
  std::size_t words = 0;

 private:
  Bits get(std::size_t buffer, std::size_t word) const {
    Bits bits = 0;
    std::memcpy(&bits, &bytes_[buffer + word * word_bytes_], word_bytes_);
    return bits;
  }
  void set(std::size_t buffer, std::size_t word, Bits bits) {
    std::memcpy(&bytes_[buffer + word * word_bytes_], &bits, word_bytes_);
  }

  int word_bytes_;
  std::vector<std::byte> bytes_;
};

/// Every operation that a cluster of either word size has, but multiply-add, which the dataflow splits in
/// two.
void for_each_operation(const std::function<void(Op, Type, int)>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const Machine& machine : {preset("imagine"), preset("ft64")}) {
      for (const Type type : {Type::i32, Type::i64, Type::f32, Type::f64}) {
        for (int number = 0; number < isa::op_count; ++number) {
          const auto op = static_cast<Op>(number);
          if (op == Op::multiply_add || !isa::clusters_can_compute(machine, op, type)) continue;
          SCOPED_TRACE(fmt::format("{}.{} on {} with {}", name_of(op), name_of(type), machine.name,
                                   hwy::TargetName(target)));
          check(op, type, machine.word_bytes());
        }
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Routines, EveryOperationGivesTheBitsOfItsDefinition) {
  int checked = 0;
  for_each_operation([&](Op op, Type type, int word_bytes) {
    Workspace space(op, type, word_bytes);
    space.run(compute_routine(op, type, word_bytes), 0);
    const Type as = op <= Op::select ? Type::i64 : type;  // copies and selects move whole words
    for (std::size_t word = 0; word < space.words; ++word) {
      const Bits a = space.input(0, word);
      const Bits b = space.input(1, word);
      ASSERT_EQ(space.result(word), space.cut(isa::evaluate(op, as, a, b, space.input(2, word))))
          << fmt::format("for {:#x}, {:#x}", a, b);
    }
    ++checked;
  });
  EXPECT_GT(checked, 150);
}

TEST(Routines, AScanEqualsItsOperationRowByRow) {
  int checked = 0;
  for_each_operation([&](Op op, Type type, int word_bytes) {
    for (const int carried : {0, 1}) {
      const Routine routine = scan_routine(op, type, carried, word_bytes);
      if (routine == nullptr) return;
      for (const std::size_t clusters : {1, 4, 64}) {
        Workspace space(op, type, word_bytes);
        space.operands.row_bytes = clusters * word_bytes;
        for (std::size_t word = 0; word < clusters; ++word) space.set_result(word, space.input(2, word));
        space.run(routine, clusters);
        for (std::size_t word = clusters; word < space.words; ++word) {
          std::array<Bits, 2> operands = {space.input(0, word), space.input(1, word)};
          operands[carried] = space.result(word - clusters);
          ASSERT_EQ(space.result(word), space.cut(isa::evaluate(op, type, operands[0], operands[1])))
              << "word " << word << " of rows of " << clusters;
        }
      }
      ++checked;
    }
  });
  EXPECT_GT(checked, 50);
}

}  // namespace
}  // namespace sf95c::sim::test
