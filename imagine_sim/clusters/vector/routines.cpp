#include "imagine_sim/clusters/vector/routines.h"

#include <cstring>
#include <limits>
#include <type_traits>

#include "core/isa/arithmetic.h"

// Highway compiles this file once for each instruction set. These would add build time and little speed.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "imagine_sim/clusters/vector/routines.cpp"
#include <hwy/foreach_target.h>  // NOLINT(bugprone-suspicious-include)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sf95c::sim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using isa::Op;
using isa::Type;

template <class T>
using Tag = hn::CappedTag<T, vector_bytes / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;

template <class T>
HWY_INLINE Vector<T> load(const std::byte* bytes) {
  return hn::LoadU(Tag<T>(), reinterpret_cast<const T*>(bytes));
}

template <class T>
HWY_INLINE void store(Vector<T> value, std::byte* bytes) {
  hn::StoreU(value, Tag<T>(), reinterpret_cast<T*>(bytes));
}

template <class T>
HWY_INLINE std::size_t step() {
  return hn::Lanes(Tag<T>()) * sizeof(T);
}

/// An integer 1 or 0, in the bits of a T.
template <class T, class Mask>
HWY_INLINE Vector<T> truth(Mask mask) {
  const Tag<T> d;
  return hn::IfThenElseZero(mask, hn::BitCast(d, hn::Set(hn::RebindToUnsigned<Tag<T>>(), 1)));
}

/// Adding the power of two at which fractions end rounds to a whole number. This needs no rounding
/// instruction, and keeps the sign of zero on every processor.
template <Op op, class T>
HWY_INLINE Vector<T> apply_rounding(Vector<T> x) {
  const Tag<T> d;
  const Vector<T> sign = hn::Set(d, T{-0.0});
  const Vector<T> one = hn::Set(d, 1);
  const Vector<T> no_fractions = hn::Set(d, 1 / std::numeric_limits<T>::epsilon());
  const Vector<T> size = hn::AndNot(sign, x);
  const Vector<T> nearest = hn::Sub(hn::Add(size, no_fractions), no_fractions);
  Vector<T> whole = hn::Sub(nearest, hn::IfThenElseZero(hn::Lt(size, nearest), one));
  if constexpr (op != Op::truncate) {
    const auto grows = op == Op::round   ? hn::Le(hn::Set(d, 0.5), hn::Sub(size, whole))
                       : op == Op::floor ? hn::Lt(x, hn::Xor(whole, sign))
                                         : hn::Lt(whole, x);
    whole = hn::Add(whole, hn::IfThenElseZero(grows, one));
  }
  return hn::IfThenElse(hn::Lt(size, no_fractions), hn::Or(whole, hn::And(sign, x)), x);
}

template <Op op, class T>
HWY_INLINE Vector<T> apply_real(Vector<T> x, Vector<T> y) {
  const Tag<T> d;
  const Vector<T> sign = hn::Set(d, T{-0.0});
  if constexpr (op == Op::divide) return hn::Div(x, y);
  if constexpr (op == Op::sqrt) return hn::Sqrt(x);
  if constexpr (op == Op::negate) return hn::Xor(x, sign);
  if constexpr (op == Op::abs) return hn::AndNot(sign, x);
  if constexpr (op == Op::copy_sign) return hn::Or(hn::AndNot(sign, x), hn::And(sign, y));
  if constexpr (op == Op::min) return hn::IfThenElse(hn::AndNot(hn::Lt(y, x), hn::Eq(x, x)), x, y);
  if constexpr (op == Op::max) return hn::IfThenElse(hn::AndNot(hn::Lt(x, y), hn::Eq(x, x)), x, y);
  if constexpr (op == Op::less_equal) return truth<T>(hn::Le(x, y));
  if constexpr (op == Op::greater_equal) return truth<T>(hn::Le(y, x));
  if constexpr (op >= Op::truncate) return apply_rounding<op, T>(x);
  if constexpr (op == Op::to_i32) {
    // The only value at the limit that is in range converts to the same as those out of range.
    const Tag<std::int32_t> di;
    constexpr std::int32_t lowest = std::numeric_limits<std::int32_t>::min();
    const auto in_range = hn::Lt(hn::AndNot(sign, x), hn::Set(d, -static_cast<T>(lowest)));
    const Vector<T> whole = hn::BitCast(d, hn::ConvertTo(di, hn::IfThenElseZero(in_range, x)));
    return hn::IfThenElse(in_range, whole, hn::BitCast(d, hn::Set(di, lowest)));
  }
}

template <Op op, class T>
HWY_INLINE Vector<T> apply_shift(Vector<T> x, Vector<T> y) {
  const Tag<T> d;
  const hn::RebindToUnsigned<Tag<T>> du;
  const Vector<T> last_bit = hn::Set(d, 8 * sizeof(T) - 1);
  const auto in_range = hn::Eq(hn::AndNot(last_bit, y), hn::Zero(d));
  const Vector<T> count = hn::IfThenElse(in_range, y, last_bit);
  if constexpr (op == Op::shift_right_signed) return hn::Shr(x, count);
  const auto bits = hn::BitCast(du, x);
  const auto by = hn::BitCast(du, count);
  return hn::IfThenElseZero(in_range,
                            hn::BitCast(d, op == Op::shift_left ? hn::Shl(bits, by) : hn::Shr(bits, by)));
}

template <Op op, class T>
HWY_INLINE Vector<T> apply_integer(Vector<T> x, Vector<T> y) {
  const Tag<T> d;
  if constexpr (op == Op::negate) return hn::Sub(hn::Zero(d), x);
  if constexpr (op == Op::abs) return hn::Max(x, hn::Sub(hn::Zero(d), x));
  if constexpr (op == Op::min) return hn::Min(x, y);
  if constexpr (op == Op::max) return hn::Max(x, y);
  if constexpr (op == Op::less_equal) return truth<T>(hn::Not(hn::Lt(y, x)));
  if constexpr (op == Op::greater_equal) return truth<T>(hn::Not(hn::Lt(x, y)));
  if constexpr (op == Op::bit_and) return hn::And(x, y);
  if constexpr (op == Op::bit_or) return hn::Or(x, y);
  if constexpr (op == Op::bit_xor) return hn::Xor(x, y);
  if constexpr (op == Op::bit_not) return hn::Not(x);
  if constexpr (op >= Op::shift_left && op <= Op::shift_right_signed) return apply_shift<op, T>(x, y);
  if constexpr (op == Op::to_f32) return hn::BitCast(d, hn::ConvertTo(Tag<float>(), x));
}

/// The result, in the bits of a T. A NaN may not be the canonical one yet.
template <Op op, class T>
HWY_INLINE Vector<T> apply(Vector<T> x, Vector<T> y) {
  if constexpr (op == Op::copy) {
    return x;
  } else if constexpr (op == Op::add) {
    return hn::Add(x, y);
  } else if constexpr (op == Op::subtract) {
    return hn::Sub(x, y);
  } else if constexpr (op == Op::multiply) {
    return hn::Mul(x, y);
  } else if constexpr (op == Op::equal || op == Op::not_equal) {
    return truth<T>(op == Op::equal ? hn::Eq(x, y) : hn::Not(hn::Eq(x, y)));
  } else if constexpr (op == Op::less || op == Op::greater) {
    return truth<T>(op == Op::less ? hn::Lt(x, y) : hn::Lt(y, x));
  } else if constexpr (std::is_floating_point_v<T>) {
    return apply_real<op, T>(x, y);
  } else {
    return apply_integer<op, T>(x, y);
  }
}

/// Stores a result in normal form. A 32-bit operation on 64-bit words has also run on their upper halves,
/// which are mended here.
template <Op op, class T, bool is_half_word>
HWY_INLINE void store_result(Vector<T> value, std::byte* bytes) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  if constexpr (is_real && (op <= Op::divide || (op >= Op::min && op <= Op::sqrt) || op >= Op::truncate)) {
    value =
        hn::IfThenElse(hn::Eq(value, value), value, hn::Set(Tag<T>(), std::numeric_limits<T>::quiet_NaN()));
  }
  if constexpr (is_half_word) {
    const Tag<std::int64_t> wide;
    const Vector<std::int64_t> words = hn::BitCast(wide, value);
    constexpr bool gives_integer = is_real ? op == Op::to_i32 : op != Op::to_f32;
    store<std::int64_t>(gives_integer
                            ? hn::ShiftRight<32>(hn::ShiftLeft<32>(words))
                            : hn::And(words, hn::Set(wide, std::numeric_limits<std::uint32_t>::max())),
                        bytes);
  } else {
    store<T>(value, bytes);
  }
}

/// One input, copied out of `Operands` so that stores cannot be thought to change it.
class Input {
 public:
  Input(const std::byte* workspace, const Operands& operands, int index)
      : bytes_(workspace + operands.inputs[index]), wrap_(operands.wraps[index]) {}
  const std::byte* at(std::size_t byte) const { return bytes_ + (byte & wrap_); }

 private:
  const std::byte* bytes_;
  std::size_t wrap_;
};

template <Op op, class T, bool is_half_word>
void map(std::byte* workspace, const Operands& operands, std::size_t begin, std::size_t end) {
  const Input x(workspace, operands, 0);
  const Input y(workspace, operands, isa::operand_count(op) - 1);
  std::byte* const result = workspace + operands.result;
  for (std::size_t at = begin; at < end; at += step<T>()) {
    store_result<op, T, is_half_word>(apply<op, T>(load<T>(x.at(at)), load<T>(y.at(at))), result + at);
  }
}

/// Where a vector is wider than a row, what it spills into the next row is overwritten in its turn.
template <Op op, class T, bool is_half_word, int carried>
void scan(std::byte* workspace, const Operands& operands, std::size_t begin, std::size_t end) {
  const Input other(workspace, operands, 1 - carried);
  std::byte* const result = workspace + operands.result;
  const std::size_t row = operands.row_bytes;
  for (std::size_t column = 0; column < row; column += step<T>()) {
    Vector<T> total = load<T>(result + begin - row + column);
    for (std::size_t at = begin + column; at < end; at += row) {
      const Vector<T> next = load<T>(other.at(at));
      total = carried == 0 ? apply<op, T>(total, next) : apply<op, T>(next, total);
      store_result<op, T, is_half_word>(total, result + at);
    }
  }
}

template <class Word>
void select(std::byte* workspace, const Operands& operands, std::size_t begin, std::size_t end) {
  const Input condition(workspace, operands, 0);
  const Input if_true(workspace, operands, 1);
  const Input if_false(workspace, operands, 2);
  std::byte* const result = workspace + operands.result;
  const Tag<Word> d;
  const Vector<Word> low_bits = hn::Set(d, std::numeric_limits<std::uint32_t>::max());
  for (std::size_t at = begin; at < end; at += step<Word>()) {
    const auto is_false = hn::Eq(hn::And(load<Word>(condition.at(at)), low_bits), hn::Zero(d));
    store<Word>(hn::IfThenElse(is_false, load<Word>(if_false.at(at)), load<Word>(if_true.at(at))),
                result + at);
  }
}

/// For the operations that have no vector form here.
template <class T, class Word>
void each_word(std::byte* workspace, const Operands& operands, std::size_t begin, std::size_t end) {
  const Input x(workspace, operands, 0);
  const Op op = operands.op;
  const Input y(workspace, operands, isa::operand_count(op) - 1);
  std::byte* const results = workspace + operands.result;
  for (std::size_t at = begin; at < end; at += sizeof(Word)) {
    Word a = 0;
    Word b = 0;
    std::memcpy(&a, x.at(at), sizeof a);
    std::memcpy(&b, y.at(at), sizeof b);
    const auto result = static_cast<Word>(isa::evaluate_as<T>(op, a, b, 0));
    std::memcpy(results + at, &result, sizeof result);
  }
}

void exchange(std::byte* workspace, const Operands& operands, std::size_t begin, std::size_t end) {
  using Lane = std::int32_t;
  const Tag<Lane> d;
  const Input offered(workspace, operands, 0);
  std::byte* const result = workspace + operands.result;
  const std::size_t row = operands.row_bytes;
  if (row <= step<Lane>()) {
    const auto sources = hn::SetTableIndices(d, operands.sources);
    for (std::size_t at = begin; at < end; at += step<Lane>()) {
      store<Lane>(hn::TableLookupLanes(load<Lane>(offered.at(at)), sources), result + at);
    }
    return;
  }
  for (std::size_t column = 0; column < row; column += step<Lane>()) {
    const Vector<Lane> sources = hn::LoadU(d, operands.sources + column / sizeof(Lane));
    for (std::size_t at = begin; at < end; at += row) {
      store<Lane>(hn::GatherIndex(d, reinterpret_cast<const Lane*>(offered.at(at)), sources),
                  result + at + column);
    }
  }
}

template <class T, bool is_half_word, Op... ops>
Routine map_among(Op op) {
  Routine found = nullptr;
  ((found = op == ops ? &map<ops, T, is_half_word> : found), ...);
  return found;
}

template <class T, bool is_half_word, int carried, Op... ops>
Routine scan_among(Op op) {
  Routine found = nullptr;
  ((found = op == ops ? &scan<ops, T, is_half_word, carried> : found), ...);
  return found;
}

template <class T, bool is_half_word>
Routine map_for(Op op) {
  using enum Op;
  if (const Routine found = map_among<T, is_half_word, add, subtract, negate, abs, min, max, equal, not_equal,
                                      less, less_equal, greater, greater_equal>(op)) {
    return found;
  }
  if constexpr (std::is_same_v<T, float>) {
    return map_among<T, is_half_word, multiply, divide, sqrt, copy_sign, to_i32, truncate, floor, ceiling,
                     round>(op);
  } else if constexpr (std::is_same_v<T, double>) {
    return map_among<T, is_half_word, multiply, divide, sqrt, copy_sign, truncate, floor, ceiling, round>(op);
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return map_among<T, is_half_word, multiply, bit_and, bit_or, bit_xor, bit_not, shift_left, shift_right,
                     shift_right_signed, to_f32>(op);
  } else {
    return map_among<T, is_half_word, bit_and, bit_or, bit_xor, bit_not>(op);
  }
}

template <class T, bool is_half_word>
Routine scan_for(Op op, int carried) {
  using enum Op;
  if constexpr (std::is_floating_point_v<T>) {
    return carried == 0 ? scan_among<T, is_half_word, 0, add, subtract, multiply, min, max>(op)
                        : scan_among<T, is_half_word, 1, add, multiply, min, max>(op);
  } else {
    return carried == 0 ? scan_among<T, is_half_word, 0, add, subtract, min, max, bit_and, bit_or>(op)
                        : scan_among<T, is_half_word, 1, add, min, max, bit_and, bit_or>(op);
  }
}

constexpr int not_carried = -1;

template <class T, bool is_half_word>
Routine routine_for(Op op, int carried) {
  op = op == Op::logical_and ? Op::bit_and : op == Op::logical_or ? Op::bit_or : op;
  return carried == not_carried ? map_for<T, is_half_word>(op) : scan_for<T, is_half_word>(op, carried);
}

Routine vector_routine(Op op, Type type, int carried, int word_bytes) {
  if (type == Type::f64) return routine_for<double, false>(op, carried);
  if (type == Type::i64) return routine_for<std::int64_t, false>(op, carried);
  const bool is_real = type == Type::f32;
  if (word_bytes == 4)
    return (is_real ? routine_for<float, false> : routine_for<std::int32_t, false>)(op, carried);
#if HWY_TARGET == HWY_SCALAR
  return nullptr;  // its vectors cannot hold the two halves of a word
#else
  return (is_real ? routine_for<float, true> : routine_for<std::int32_t, true>)(op, carried);
#endif
}

}  // namespace

Routine find_compute(Op op, Type type, int word_bytes) {
  if (op == Op::select) return word_bytes == 4 ? select<std::uint32_t> : select<std::uint64_t>;
  if (op == Op::copy) return map<Op::copy, std::int32_t, false>;
  if (const Routine found = vector_routine(op, type, not_carried, word_bytes)) return found;
  if (word_bytes == 4)
    return is_real(type) ? each_word<float, std::uint32_t> : each_word<std::int32_t, std::uint32_t>;
  if (size_of(type) == 4)
    return is_real(type) ? each_word<float, isa::Bits> : each_word<std::int32_t, isa::Bits>;
  return is_real(type) ? each_word<double, isa::Bits> : each_word<std::int64_t, isa::Bits>;
}

Routine find_scan(Op op, Type type, int carried, int word_bytes) {
  return vector_routine(op, type, carried, word_bytes);
}

Routine find_exchange() {
  return exchange;
}

}  // namespace sf95c::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sf95c::sim {

HWY_EXPORT(find_compute);
HWY_EXPORT(find_scan);
HWY_EXPORT(find_exchange);

Routine compute_routine(isa::Op op, isa::Type type, int word_bytes) {
  return HWY_DYNAMIC_DISPATCH(find_compute)(op, type, word_bytes);
}

Routine scan_routine(isa::Op op, isa::Type type, int carried, int word_bytes) {
  return HWY_DYNAMIC_DISPATCH(find_scan)(op, type, carried, word_bytes);
}

Routine exchange_routine() {
  return HWY_DYNAMIC_DISPATCH(find_exchange)();
}

}  // namespace sf95c::sim
#endif
