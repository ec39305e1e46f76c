// Clocks, random numbers and the program's arguments. What can be written in Fortran is in built_in.cpp,
// which reaches the run-time library by the names that start with sf95c$.

#include <algorithm>
#include <cmath>
#include <limits>

#include "sf95/intrinsics/table.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;
using isa::Routine;

constexpr auto i64 = ir::Type::i64;

/// A global of the compiler's own.
ir::VariableId kept(ir::Program& program, const std::string& name, const Expr& initial) {
  const auto found = std::ranges::find(program.variables, name, &ir::Variable::name);
  if (found != program.variables.end()) return static_cast<ir::VariableId>(found - program.variables.begin());
  return program.add(
      {.name = name, .type = initial.type(), .storage = ir::Storage::global, .initial = bytes_of(initial)});
}

Expr seconds(const Arguments& a) {
  return a.code.call(a.world.options.clocks_wait ? Routine::read_clock : Routine::glance_at_clock, {},
                     ir::Type::f64);
}

void if_present(const Arguments& a, std::size_t position, const Code::Work& work) {
  if (!a[position]) return;
  const Expr is_there = presence_of(a[position]);
  a.code.when(is_there ? is_there : ir::integer(1), work);
}

void answer(const Arguments& a, std::size_t position, const Expr& value) {
  if_present(a, position, [&] { a.code.assign(a[position].scalar(), value); });
}

Value cpu_time(const Arguments& a) {
  answer(a, 0, seconds(a));
  return {};
}

/// gfortran counts milliseconds in a default integer, which is too coarse for a simulated run. A program that
/// asks for the rate can have microseconds.
Value system_clock(const Arguments& a) {
  ir::Program& program = a.code.program;
  const bool is_wide =
      std::ranges::all_of(a.values, [](const Value& each) { return !each || each.type.kind == 8; });
  const ir::VariableId narrow_rate = kept(program, "clock.rate", ir::integer(1000));
  if (a[1] && !is_wide) program.variables[narrow_rate].initial = bytes_of(ir::integer(1'000'000));
  const Expr rate = is_wide ? ir::integer(1'000'000'000) : program.scalar(narrow_rate);
  const Expr most = largest_of({Category::integer, is_wide ? 8 : 4});
  if (a[0]) answer(a, 0, ir::combine(Op::bit_and, ir::convert(seconds(a) * rate, i64), most));
  answer(a, 1, rate);
  answer(a, 2, most);
  return {};
}

// The generator is xoshiro256** (Blackman and Vigna), seeded as gfortran seeds it, so that a program that
// puts a seed gets gfortran's numbers.

constexpr std::array<isa::Bits, 4> seed_masks = {0xbd0c5b6e50c2df49, 0xd46061cd46e1df38, 0xbb4f4d4ed6103544,
                                                 0x114a583d0756ad39};
constexpr int seed_size = 2 * seed_masks.size();

Exprs random_state(ir::Program& program) {
  Exprs state;
  for (const isa::Bits mask : seed_masks)
    state.push_back(
        program.scalar(kept(program, "random." + std::to_string(state.size()), ir::constant(i64, mask))));
  return state;
}

Expr shift(Op op, const Expr& value, int count) {
  return ir::apply(op, {value, ir::integer(count)});
}

Expr rotate(Code& code, const Expr& value, int count) {
  const Expr bits = code.reuse(value);
  return ir::combine(Op::bit_or, shift(Op::shift_left, bits, count),
                     shift(Op::shift_right, bits, 64 - count));
}

Value random_number(const Arguments& a) {
  Code& code = a.code;
  const Exprs s = random_state(code.program);
  const int digits =
      a[0].type.kind == 4 ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
  const ir::Type type = a[0].type.machine();
  for_each_index(code, a[0].extents, [&](const Exprs& indices) {
    const Expr bits = rotate(code, s[1] * ir::integer(5), 7) * ir::integer(9);
    code.assign(a[0].at(indices), ir::convert(shift(Op::shift_right, bits, 64 - digits), type) *
                                      ir::real(std::ldexp(1, -digits), type));
    const Expr carried = code.remember(shift(Op::shift_left, s[1], 17), Author::source);
    for (const auto& [to, from] : {std::pair{2, 0}, {3, 1}, {1, 2}, {0, 3}})
      code.assign(s[to], ir::combine(Op::bit_xor, s[to], s[from]));
    code.assign(s[2], ir::combine(Op::bit_xor, s[2], carried));
    code.assign(s[3], rotate(code, s[3], 45));
  });
  return {};
}

Value random_seed(const Arguments& a) {
  Code& code = a.code;
  const Exprs state = random_state(code.program);
  answer(a, 0, ir::integer(seed_size));
  for (int word = 0; word < std::ssize(state); ++word) {
    const Expr mask = ir::constant(i64, seed_masks[word]);
    const auto half = [&](const Value& seed, int high) {
      return seed.at({ir::integer(seed_size - 2 * word - high)});
    };
    if_present(a, 1, [&] {
      const Expr low = ir::combine(Op::bit_and, half(a[1], 0), ir::integer(0xffffffff, i64));
      const Expr bits =
          ir::combine(Op::bit_or, shift(Op::shift_left, ir::convert(half(a[1], 1), i64), 32), low);
      code.assign(state[word], ir::combine(Op::bit_xor, bits, mask));
    });
    if_present(a, 2, [&] {
      for (const int high : {0, 1})
        code.assign(half(a[2], high),
                    shift(Op::shift_right, ir::combine(Op::bit_xor, state[word], mask), 32 * high));
    });
  }
  return {};
}

Value program_argument(const Arguments& a) {
  return a.integer(a.code.call(Routine::program_argument, {a[0].scalar(), a[1].scalar(), a[1].type.length},
                               ir::Type::i32));
}

Value exit_run(const Arguments& a) {
  a.code.call(Routine::exit, {a[0] ? a[0].scalar() : ir::integer(0)});
  return {};
}

}  // namespace

Intrinsics system_intrinsics() {
  return {
      {"sf95c$argument", "number:i! value:c!>", program_argument},
      {"sf95c$seconds", "",
       [](const Arguments& a) {
         return scalar_value({Category::real, 8}, seconds(a));
       }},
  };
}

Intrinsics system_subroutines() {
  return {
      {"cpu_time", "time:r!>", cpu_time},
      {"exit", "status:i!?", exit_run},
      {"random_number", "harvest:r>", random_number},
      {"random_seed", "size:i!>? put:i#? get:i#>?", random_seed},
      {"system_clock", "count:i!>? count_rate:ir!>? count_max:i!>?", system_clock},
  };
}

}  // namespace sf95c::sf95
