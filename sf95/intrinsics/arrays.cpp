// Functions that rearrange elements. Most give a new rule for the indices, and copy nothing.

#include <fmt/format.h>

#include <algorithm>

#include "sf95/error.h"
#include "sf95/intrinsics/table.h"
#include "sf95/lower/conformance.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;
using Element = std::function<Expr()>;

constexpr int highest_rank = 7;

Expr index_of(const Expr& integer) {
  return ir::convert(integer, ir::Type::i32);
}

Exprs without(Exprs list, int position) {
  list.erase(list.begin() + position);
  return list;
}

/// One of two elements; the other is not computed.
Expr choose(Code& code, const Type& type, const Expr& condition, const Element& yes, const Element& no) {
  Expr if_true;
  Expr if_false;
  if (!type.is_addressed() && code.block([&] { if_true = yes(); }).empty() &&
      code.block([&] { if_false = no(); }).empty()) {
    return ir::select(index_of(condition), if_true, if_false);
  }
  const Value result = new_temporary(code, type, {});
  code.when(
      condition, [&] { copy(code, result, scalar_value(type, yes())); },
      [&] { copy(code, result, scalar_value(type, no())); });
  return result.scalar();
}

Value merge(const Arguments& a) {
  Exprs extents = common_extents(a.code, a.values);
  std::vector<Value> x = a.values;
  if (!extents.empty()) {
    for (Value& operand : x) operand = hoisted(a.code, operand);
  }
  const auto at = [&code = a.code, x](const Exprs& indices) {
    return choose(
        code, x[0].type, x[2].at(indices), [&] { return x[0].at(indices); },
        [&] { return x[1].at(indices); });
  };
  return extents.empty() ? scalar_value(x[0].type, at({})) : Value{x[0].type, std::move(extents), at};
}

Value transpose(const Arguments& a) {
  if (a[0].rank() != 2)
    fail(a[0].location, fmt::format("TRANSPOSE takes a matrix, and this has rank {}", a[0].rank()));
  return {a[0].type, {a[0].extents[1], a[0].extents[0]}, [at = a[0].at](const Exprs& i) {
            return at({i[1], i[0]});
          }};
}

Value spread(const Arguments& a) {
  const int d = *a.dimension(1, a[0].rank() + 1);
  Exprs extents = a[0].extents;
  extents.insert(extents.begin() + d, a.code.remember(at_least_zero(index_of(a[2].scalar()))));
  return {a[0].type, extents,
          [d, at = hoisted(a.code, a[0]).at](const Exprs& i) { return at(without(i, d)); }};
}

/// The elements of a SHAPE or an ORDER.
Exprs short_list(Code& code, const Value& list) {
  const std::optional<std::int64_t> count = list.extents[0].integer();
  if (list.rank() != 1 || !count || *count < 1 || *count > highest_rank) {
    fail(list.location, fmt::format("this must be a vector of constant size, from 1 to {}", highest_rank));
  }
  Exprs elements;
  for (int i = 1; i <= *count; ++i) elements.push_back(code.remember(index_of(list.at({ir::integer(i)}))));
  return elements;
}

/// Puts a list with one element for each dimension in the order in which they are filled.
std::function<Exprs(const Exprs&)> filling_order(Code& code, const Value& order, std::size_t rank) {
  if (!order) return [](const Exprs& list) { return list; };
  Value sized = order;
  if (!sized.extents[0].is_constant()) sized.extents[0] = ir::integer(static_cast<std::int64_t>(rank));
  const Exprs given = short_list(code, sized);
  Exprs usual;
  while (usual.size() < rank) usual.push_back(ir::integer(std::ssize(usual) + 1));
  if (given.size() != rank ||
      (std::ranges::all_of(given, &Expr::is_constant) && !std::ranges::is_permutation(given, usual)))
    fail(order.location, fmt::format("ORDER must have each of 1 to {} once", rank));
  return [given, usual](const Exprs& list) {
    Exprs ordered(list.size(), list[0]);
    for (std::size_t i = 0; i < list.size(); ++i) {
      for (std::size_t d = 1; d < list.size(); ++d)
        ordered[i] = ir::select(ir::combine(Op::equal, given[i], usual[d]), list[d], ordered[i]);
    }
    return ordered;
  };
}

Value reshape(const Arguments& a) {
  Code& code = a.code;
  Exprs extents = short_list(code, a[1]);
  for (Expr& extent : extents) extent = at_least_zero(extent);
  const auto in_order = filling_order(code, a[3], extents.size());
  const Value source = flattened(code, a[0]);
  const Value pad = a[2] ? flattened(code, a[2]) : Value{};
  const Expr count = source.extents[0];
  if (!pad && count.is_constant() && count.integer() < size_of(extents).integer()) {
    fail(a[0].location,
         fmt::format("this has {} elements, and the new shape needs {}", *count.integer(),
                     *size_of(extents).integer()),
         "the argument PAD fills the rest");
  }
  const auto at = [=, &code](const Exprs& indices) {
    const Expr offset = offset_of(in_order(indices), in_order(extents));
    const Element given = [&] { return source.at({offset + ir::integer(1)}); };
    if (!pad) return given();
    return choose(code, source.type, ir::combine(Op::less, offset, count), given, [&] {
      return pad.at({ir::combine(Op::remainder, offset - count, pad.extents[0]) + ir::integer(1)});
    });
  };
  return {source.type, extents, at};
}

/// A SHIFT or a BOUNDARY has one value for each vector along the dimension, or one for all.
Value for_each_vector(const Arguments& a, const Value& given, int d) {
  if (given.is_array() && given.rank() != a[0].rank() - 1) {
    fail(given.location, "this must be a scalar, or have one dimension less than the array");
  }
  common_extents(a.code, {{.extents = without(a[0].extents, d)}, given});
  return given.is_array() || given.type.is_addressed()
             ? given
             : scalar_value(given.type, a.code.remember(given.scalar()));
}

/// The test is one that the passes can settle for all but the elements that wrap round.
Value shift_by_constant(const Value& array, int d, const Expr& shift) {
  const auto at = [=](Exprs indices) {
    const Expr one = ir::integer(1);
    const Expr& count = array.extents[d];
    const Expr moved = indices[d] + shift;
    const Expr last = count.is(Op::max) && count.operands()[1].integer() == 0 ? count.operands()[0] : count;
    indices[d] = shift.integer() >= 0
                     ? ir::select(ir::combine(Op::greater, moved, last),
                                  ir::combine(Op::remainder, moved - one, count) + one, moved)
                     : ir::select(ir::combine(Op::less, moved, one),
                                  count - ir::combine(Op::remainder, ir::integer(0) - moved, count), moved);
    return array.at(indices);
  };
  return {array.type, array.extents, at};
}

Value circular_shift(const Arguments& a) {
  Code& code = a.code;
  const int d = a.dimension(2, a[0].rank()).value_or(0);
  const Expr count = a[0].extents[d];
  if (!a[1].is_array() && a[1].scalar().is_constant() && !count.is_constant())
    return shift_by_constant(a[0], d, index_of(a[1].scalar()));
  const Value shift = hoisted(
      code, elemental(code, {}, {for_each_vector(a, a[1], d)}, a.location, [=, &code](const Exprs& x) {
        return modulo(code, index_of(x[0]), ir::combine(Op::max, count, ir::integer(1)));
      }));
  const auto at = [=, array = a[0]](Exprs indices) {
    const Expr moved = indices[d] + shift.at(without(indices, d));
    indices[d] = ir::select(ir::combine(Op::greater, moved, count), moved - count, moved);
    return array.at(indices);
  };
  return {a[0].type, a[0].extents, at};
}

Value blank_or_zero(Code& code, const Type& type) {
  if (!type.is_text()) return scalar_value(type, ir::integer(0));
  Value blanks = new_temporary(code, type, {});
  copy(code, blanks, text_value(code, ""));
  return blanks;
}

Value end_off_shift(const Arguments& a) {
  Code& code = a.code;
  const int d = a.dimension(3, a[0].rank()).value_or(0);
  const Value shift = for_each_vector(a, a[1], d);
  if (!a[2] && a[0].type.is_derived()) fail(a.location, "EOSHIFT needs a BOUNDARY for a derived type");
  const Value boundary = a[2] ? for_each_vector(a, a[2], d) : blank_or_zero(code, a[0].type);
  const auto at = [=, &code, array = a[0]](Exprs indices) {
    const Exprs others = without(indices, d);
    indices[d] = indices[d] + index_of(shift.at(others));
    const Expr is_inside =
        ir::apply(Op::logical_and, {ir::combine(Op::greater, indices[d], ir::integer(0)),
                                    ir::combine(Op::less_equal, indices[d], array.extents[d])});
    return choose(
        code, array.type, is_inside, [&] { return array.at(indices); }, [&] { return boundary.at(others); });
  };
  return {a[0].type, a[0].extents, at};
}

void require_vector(const Value& value) {
  if (value && value.rank() != 1)
    fail(value.location, fmt::format("this must be a vector, and has rank {}", value.rank()));
}

/// Calls `body` for each true element of the mask, with how many there have been. Gives their number.
Expr for_each_true(Code& code, const Value& mask, const Exprs& extents,
                   const std::function<void(const Exprs& indices, const Expr& count)>& body) {
  Expr count = code.variable("count", ir::integer(0), Author::source);
  for_each_index(code, extents, [&](const Exprs& indices) {
    code.when(mask.at(indices), [&] {
      code.assign(count, count + ir::integer(1));
      body(indices, count);
    });
  });
  return count;
}

Value pack(const Arguments& a) {
  Code& code = a.code;
  require_vector(a[2]);
  const Exprs extents = common_extents(a.code, {a[0], a[1]});
  const Value result = a[2] ? materialised(code, a[2]) : new_temporary(code, a[0].type, {size_of(extents)});
  const Expr count = for_each_true(code, a[1], extents, [&](const Exprs& indices, const Expr& position) {
    copy(code, element_of(result, {position}), element_of(a[0], indices));
  });
  return a[2] ? result : Value{result.type, {count}, result.at};
}

Value unpack(const Arguments& a) {
  Code& code = a.code;
  require_vector(a[0]);
  Value result = new_temporary(code, a[0].type, common_extents(a.code, {a[1], a[2]}));
  copy(code, result, a[2]);
  for_each_true(code, a[1], result.extents, [&](const Exprs& indices, const Expr& position) {
    copy(code, element_of(result, indices), element_of(a[0], {position}));
  });
  return result;
}

Value transfer(const Arguments& a) {
  Code& code = a.code;
  const Type& type = a[1].type;
  const bool gives_array = a[1].is_array() || a[2];
  if (!gives_array && !a[0].is_array() && !type.has_parts() && !a[0].type.has_parts() &&
      type.kind == a[0].type.kind) {
    return scalar_value(type, type.machine() == a[0].type.machine()
                                  ? a[0].scalar()
                                  : ir::apply(Op::reinterpret, {a[0].scalar()}));
  }
  const Value source = materialised(code, a[0]);
  const Expr given = source.type.bytes() * size_of(source.extents);
  Exprs extents;
  if (a[2]) {
    extents = {at_least_zero(index_of(a[2].scalar()))};
  } else if (gives_array) {
    extents = {index_of((given + type.bytes() - ir::integer(1)) /
                        ir::combine(Op::max, type.bytes(), ir::integer(1)))};
  }
  Value result = new_temporary(code, type, extents);
  code.call(isa::Routine::assign_text, {address_of(result), index_of(type.bytes() * size_of(result.extents)),
                                        address_of(source), index_of(given)});
  return result;
}

}  // namespace

Intrinsics array_intrinsics() {
  return {
      {"cshift", "array:# shift:i dim:i!?", circular_shift},
      {"eoshift", "array:# shift:i boundary:=? dim:i!?", end_off_shift},
      {"merge", "tsource: fsource:= mask:l", merge},
      {"pack", "array:# mask:l vector:=#?", pack},
      {"reshape", "source:# shape:i# pad:=#? order:i#?", reshape},
      {"spread", "source: dim:i! ncopies:i!", spread},
      {"transfer", "source: mold: size:i!?", transfer},
      {"transpose", "matrix:#", transpose},
      {"unpack", "vector:# mask:l# field:=", unpack},
  };
}

}  // namespace sf95c::sf95
