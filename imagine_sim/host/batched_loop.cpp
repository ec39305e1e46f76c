#include "imagine_sim/host/batched_loop.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "core/isa/arithmetic.h"

namespace sf95c::sim {
namespace {

using isa::Bits;
using isa::Op;
using isa::Type;

/// Bounds the workspace, and the pairs of accesses to compare.
constexpr std::size_t longest_batched_body = 256;
constexpr std::int64_t longest_rest = 1 << 16;

using LaneOperands = std::array<const Bits*, 3>;
using LaneRoutine = void (*)(Bits* result, const LaneOperands& operands, std::int64_t lanes);

/// An operand may be the result of the lane before.
template <Op op, class T>
void compute_lanes(Bits* result, const LaneOperands& operands, std::int64_t lanes) {
  const auto [a, b, c] = operands;
#pragma GCC unroll 4
  for (std::int64_t lane = 0; lane < lanes; ++lane)
    result[lane] = isa::evaluate_as<T>(op, a[lane], b[lane], c[lane]);
}

/// By operation, and then by type from i32 on.
constexpr auto lane_routines = []<std::size_t... ops>(std::index_sequence<ops...>) {
  return std::array{
      std::array<LaneRoutine, 4>{compute_lanes<Op(ops), std::int32_t>, compute_lanes<Op(ops), std::int64_t>,
                                 compute_lanes<Op(ops), float>, compute_lanes<Op(ops), double>}...};
}
(std::make_index_sequence<static_cast<std::size_t>(last_common_op) + 1>());

bool is_compute(Opcode opcode) {
  return opcode == Opcode::rare_compute || opcode >= Opcode::first_compute;
}

bool is_load(Opcode opcode) {
  return opcode <= Opcode::load_f64;
}

bool is_store(Opcode opcode) {
  return !is_load(opcode) && opcode <= Opcode::store_f64;
}

/// How many of `a`, `b` and `c` it reads; none if it cannot be part of a batch.
int operands_in_batch(Opcode opcode) {
  if (is_compute(opcode) || opcode == Opcode::check_bounds) return 3;
  if (is_store(opcode)) return 2;
  return is_load(opcode) || opcode == Opcode::frame_address || opcode == Opcode::count_flops ? 1 : 0;
}

/// Calls `visit` with a value of the integer type that stands for `type` in memory.
template <class Visit>
void with_stored_type(Type type, Visit visit) {
  switch (type) {
    case Type::i8: return visit(std::int8_t{});
    case Type::i16: return visit(std::int16_t{});
    case Type::i32: return visit(std::int32_t{});
    case Type::f32: return visit(std::uint32_t{});
    default: return visit(std::int64_t{});
  }
}

}  // namespace

std::optional<BatchedLoop> BatchedLoop::of(std::span<const Step> body, isa::Operand counter,
                                           isa::Operand spare) {
  if (body.size() > longest_batched_body) return std::nullopt;
  BatchedLoop loop;
  std::map<isa::Operand, int> held;
  const auto value_in = [&](isa::Operand number) {
    const auto [found, is_new] =
        held.try_emplace(number, static_cast<int>(body.size() + loop.inputs_.size()));
    if (is_new) loop.inputs_.push_back({number, found->second});
    return found->second;
  };
  loop.absent_ = value_in(spare);
  for (Step step : body) {
    const int operands = operands_in_batch(step.opcode);
    if (operands == 0) return std::nullopt;
    step.a = value_in(step.a);
    step.b = value_in(operands > 1 ? step.b : spare);
    step.c = value_in(operands > 2 ? step.c : spare);
    const int number = static_cast<int>(loop.steps_.size());
    if (is_compute(step.opcode) || is_load(step.opcode) || step.opcode == Opcode::frame_address)
      held[step.result] = number;
    if (is_load(step.opcode) || is_store(step.opcode))
      loop.accesses_.push_back({number, isa::size_of(step.type), is_store(step.opcode)});
    loop.steps_.push_back(step);
  }
  for (Input& input : loop.inputs_)
    input.writer = held[input.number] == input.value ? -1 : held[input.number];
  for (Input& input : loop.inputs_) {
    if (!loop.classify(input) || (input.number == counter && !input.is_counter)) return std::nullopt;
  }
  loop.values_.resize(body.size() + loop.inputs_.size());
  return loop;
}

/// Returns whether it is an invariant, a counter or an accumulator.
bool BatchedLoop::classify(Input& input) const {
  if (input.writer < 0) return true;
  const Step& writer = steps_[input.writer];
  if (!is_compute(writer.opcode)) return false;
  const bool adds_invariant = writer.b >= std::ssize(steps_) && inputs_[writer.b - steps_.size()].writer < 0;
  input.is_counter = (writer.op == Op::add || writer.op == Op::subtract) && writer.a == input.value &&
                     adds_invariant && (writer.type == Type::i32 || writer.type == Type::i64);
  const auto reads_it = [&](const Step& step) {
    return step.a == input.value || step.b == input.value || step.c == input.value;
  };
  return input.is_counter || (reads_it(writer) && std::ranges::count_if(steps_, reads_it) == 1);
}

class BatchedLoop::Batch {
 public:
  Batch(BatchedLoop& loop, std::int64_t lanes, MainMemory& memory, Bits* workspace)
      : loop_(loop), values_(loop.values_), lanes_(lanes), memory_(memory), workspace_(workspace) {}

  std::optional<std::int64_t> run(Registers registers, isa::Address frame) {
    if (!take_inputs(registers)) return std::nullopt;
    std::int64_t flops = 0;
    auto access = loop_.accesses_.begin();
    for (int number = 0; number < std::ssize(loop_.steps_); ++number) {
      const Step& step = loop_.steps_[number];
      if (is_compute(step.opcode)) {
        if (!compute(number)) return std::nullopt;
      } else if (step.opcode == Opcode::check_bounds) {
        if (range(step.b).second > range(step.a).first || range(step.a).second > range(step.c).first)
          return std::nullopt;
      } else if (step.opcode == Opcode::frame_address) {
        values_[number] = {frame + values_[step.a].first};
      } else if (step.opcode == Opcode::count_flops) {
        flops += total(step.a);
      } else {
        if (!locate(*access++)) return std::nullopt;
        if (is_load(step.opcode)) load(number);
      }
    }
    if (!accesses_keep_apart()) return std::nullopt;
    commit(registers);
    return flops;
  }

 private:
  /// Far from any overflow of 64 bits.
  static bool is_modest(std::int64_t number) { return number >> 48 == number >> 63; }
  static bool is_uniform(const Value& value) { return value.lanes == nullptr && value.stride == 0; }
  static Bits at(const Value& value, std::int64_t lane) {
    return value.lanes != nullptr ? value.lanes[lane] : value.first + value.stride * lane;
  }

  template <class Visit>
  static void for_each_lane(Value value, std::int64_t lanes, Visit visit) {
    if (value.lanes != nullptr) {
      for (std::int64_t lane = 0; lane < lanes; ++lane) visit(lane, value.lanes[lane]);
    } else {
#pragma GCC unroll 4
      for (std::int64_t lane = 0; lane < lanes; ++lane) visit(lane, value.first + value.stride * lane);
    }
  }

  /// The word before a value's place is free for an accumulator's start.
  Bits* place_of(int value) const {
    return workspace_ + value * (most_iterations + 1) + 1;
  }

  /// Each lane's bits, without changing how the value is held.
  const Bits* spread(int number) const {
    const Value& value = values_[number];
    if (value.lanes != nullptr) return value.lanes;
    Bits* const lanes = place_of(number);
    if (number != loop_.absent_)
      for_each_lane(value, lanes_, [lanes](std::int64_t lane, Bits bits) { lanes[lane] = bits; });
    return lanes;
  }

  /// The least and the greatest, as integers.
  std::pair<std::int64_t, std::int64_t> range(int number) const {
    const Value& value = values_[number];
    const auto integer = [&](std::int64_t lane) { return static_cast<std::int64_t>(at(value, lane)); };
    std::pair<std::int64_t, std::int64_t> result = std::minmax({integer(0), integer(lanes_ - 1)});
    for (std::int64_t lane = 0; value.lanes != nullptr && lane < lanes_; ++lane)
      result = {std::min(result.first, integer(lane)), std::max(result.second, integer(lane))};
    return result;
  }

  std::int64_t total(int number) const {
    const Value& value = values_[number];
    Bits sum = is_uniform(value) ? value.first * lanes_ : 0;
    for (std::int64_t lane = 0; !is_uniform(value) && lane < lanes_; ++lane) sum += at(value, lane);
    return static_cast<std::int64_t>(sum);
  }

  /// The line through the first two lanes of a linear operation, unless a later lane would wrap round.
  std::optional<Value> line_through(Bits first, Bits second, bool has_32_bits) const {
    const auto start = static_cast<std::int64_t>(first);
    const auto stride = static_cast<std::int64_t>(second - first);
    if (!is_modest(start) || !is_modest(stride)) return std::nullopt;
    const std::int64_t last = start + stride * lanes_;
    if (has_32_bits && !(std::in_range<std::int32_t>(start) && std::in_range<std::int32_t>(last)))
      return std::nullopt;
    return Value{first, stride};
  }

  bool take_inputs(Registers registers) {
    for (const Input& input : loop_.inputs_) {
      const Bits bits = registers[input.number];
      Value& value = values_[input.value] = {bits};
      if (input.writer < 0) continue;
      if (!input.is_counter) {
        value.lanes = place_of(input.writer) - 1;
        *value.lanes = bits;
        continue;
      }
      const Step& writer = loop_.steps_[input.writer];
      const Bits step = registers[loop_.inputs_[writer.b - loop_.steps_.size()].number];
      const std::optional<Value> line =
          line_through(bits, isa::evaluate(writer.op, writer.type, bits, step), writer.type == Type::i32);
      if (!line) return false;
      value = *line;
    }
    return true;
  }

  static bool is_linear(const Step& step, const Value& a, const Value& b) {
    if (step.type != Type::i32 && step.type != Type::i64) return false;
    if (step.op == Op::multiply || step.op == Op::multiply_add) return is_uniform(a) || is_uniform(b);
    return step.op == Op::add || step.op == Op::subtract || step.op == Op::negate || step.op == Op::copy ||
           step.op == Op::to_i32 || step.op == Op::to_i64;
  }

  bool compute(int number) {
    const Step& step = loop_.steps_[number];
    const Value &a = values_[step.a], &b = values_[step.b], &c = values_[step.c];
    if (may_divide_by_zero(step)) return false;
    const auto evaluate = [&](std::int64_t lane) {
      return isa::evaluate(step.op, step.type, at(a, lane), at(b, lane), at(c, lane));
    };
    if (is_uniform(a) && is_uniform(b) && is_uniform(c)) {
      values_[number] = {evaluate(0)};
      return true;
    }
    if (a.lanes == nullptr && b.lanes == nullptr && c.lanes == nullptr && is_linear(step, a, b)) {
      const bool has_32_bits = step.type == Type::i32 || step.op == Op::to_i32;
      if (const std::optional<Value> line = line_through(evaluate(0), evaluate(1), has_32_bits)) {
        values_[number] = *line;
        return true;
      }
    }
    Bits* const result = place_of(number);
    if (step.opcode == Opcode::rare_compute) {
      for (std::int64_t lane = 0; lane < lanes_; ++lane) result[lane] = evaluate(lane);
    } else {
      lane_routines[static_cast<int>(step.op)][static_cast<int>(step.type) - static_cast<int>(Type::i32)](
          result, {spread(step.a), spread(step.b), spread(step.c)}, lanes_);
    }
    values_[number] = {.lanes = result};
    return true;
  }

  bool may_divide_by_zero(const Step& step) const {
    if (!divides_by_zero(step.op, step.type, 0)) return false;
    if (step.b >= std::ssize(loop_.steps_) && values_[step.b].lanes != nullptr)
      return true;  // an accumulator
    for (std::int64_t lane = 0; lane < (is_uniform(values_[step.b]) ? 1 : lanes_); ++lane) {
      if (divides_by_zero(step.op, step.type, at(values_[step.b], lane))) return true;
    }
    return false;
  }

  /// Returns whether it stays in memory.
  bool locate(Access& access) const {
    const auto [low, high] = range(loop_.steps_[access.step].a);
    if (low < isa::first_address || high > memory_.size() - access.bytes) return false;
    access.low = low;
    access.high = high + access.bytes;
    return true;
  }

  void load(int number) {
    const Step& step = loop_.steps_[number];
    const Value address = values_[step.a];
    const std::byte* const memory = memory_.at(0);
    Bits* const result = place_of(number);
    const std::int64_t lanes = is_uniform(address) ? 1 : lanes_;
    with_stored_type(step.type, [&](auto stored) {
      for_each_lane(address, lanes, [=](std::int64_t lane, Bits bits) {
        decltype(stored) word = 0;
        std::memcpy(&word, memory + bits, sizeof word);
        result[lane] = static_cast<Bits>(static_cast<std::int64_t>(word));
      });
    });
    values_[number] = is_uniform(address) ? Value{*result} : Value{.lanes = result};
  }

  /// All loads come before all stores, and the stores go step by step. Returns whether that changes nothing.
  bool accesses_keep_apart() const {
    for (const Access& store : loop_.accesses_) {
      if (!store.is_store) continue;
      for (const Access& other : loop_.accesses_) {
        if (&other != &store && other.low < store.high && store.low < other.high && !keep_order(store, other))
          return false;
      }
    }
    return true;
  }

  bool keep_order(const Access& store, const Access& other) const {
    const Value& own = values_[loop_.steps_[store.step].a];
    const Value& its = values_[loop_.steps_[other.step].a];
    const std::int64_t stride = std::abs(own.stride);
    if (own.lanes != nullptr || its.lanes != nullptr || its.stride != own.stride ||
        other.bytes != store.bytes || stride < store.bytes)
      return false;
    const auto distance = static_cast<std::int64_t>(its.first - own.first);
    if (const std::int64_t phase = std::abs(distance % stride); phase != 0)
      return phase >= store.bytes && stride - phase >= store.bytes;
    if (distance == 0) return other.is_store || other.step < store.step;
    return !other.is_store && distance / own.stride > 0;
  }

  void commit(Registers registers) const {
    std::byte* const memory = memory_.at(0);
    for (const Access& access : loop_.accesses_) {
      if (!access.is_store) continue;
      const Step& step = loop_.steps_[access.step];
      const Bits* const words = spread(step.b);
      with_stored_type(step.type, [&](auto stored) {
        for_each_lane(values_[step.a], lanes_, [=](std::int64_t lane, Bits address) {
          const auto word = static_cast<decltype(stored)>(words[lane]);
          std::memcpy(memory + address, &word, sizeof word);
        });
      });
    }
    for (const Input& input : loop_.inputs_) {
      if (input.writer >= 0) registers[input.number] = at(values_[input.writer], lanes_ - 1);
    }
  }

  BatchedLoop& loop_;
  std::span<Value> values_;
  std::int64_t lanes_;
  MainMemory& memory_;
  Bits* workspace_;
};

std::optional<std::int64_t> BatchedLoop::run(std::int64_t iterations, Registers registers, isa::Address frame,
                                             MainMemory& memory, std::vector<Bits>& workspace) {
  workspace.resize(std::max(workspace.size(), values_.size() * (most_iterations + 1)));
  const std::optional<std::int64_t> flops =
      Batch(*this, iterations, memory, workspace.data()).run(registers, frame);
  rest_ = last_rest_ = flops ? 0 : std::min(2 * last_rest_ + iterations, longest_rest);
  return flops;
}

}  // namespace sf95c::sim
