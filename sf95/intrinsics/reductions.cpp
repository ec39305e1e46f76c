// Reductions and products. Each becomes the loops that a person would write, in the order of the elements, so
// the passes need know nothing of them.

#include <fmt/format.h>

#include <limits>

#include "sf95/error.h"
#include "sf95/intrinsics/table.h"
#include "sf95/lower/complex.h"
#include "sf95/lower/conformance.h"
#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

const Type truth{Category::logical};

Value filled(Code& code, const Type& type, const Exprs& extents, const Expr& initial) {
  Value result = new_temporary(code, type, extents);
  copy(code, result, scalar_value(type, initial));
  return result;
}

/// A pass over the arguments ARRAY, DIM and MASK; the last may be left out.
class Reduction {
 public:
  explicit Reduction(const Arguments& a)
      : code_(a.code),
        array_(a[0]),
        mask_(a.values.size() > 2 ? hoisted(a.code, a[2]) : Value{}),
        dimension_(a.dimension(1, a[0].rank())) {
    common_extents(a.code, {array_, mask_});
  }

  std::optional<int> dimension() const { return dimension_; }

  Value accumulator(const Type& type, const Expr& initial) const {
    return filled(code_, type, kept(array_.extents), initial);
  }

  /// Those of the indices that subscript an accumulator.
  Exprs kept(Exprs indices) const {
    if (!dimension_) return {};
    indices.erase(indices.begin() + *dimension_);
    return indices;
  }

  void for_each_chosen(const std::function<void(const Exprs& indices)>& body) const {
    for_each_index(code_, array_.extents, [&](const Exprs& indices) {
      code_.when(mask_ ? mask_.at(indices) : ir::integer(1), [&] { body(indices); });
    });
  }

  void accumulate(const Value& total, Op op, const Expr& operand, const Exprs& indices) const {
    const Expr place = total.at(kept(indices));
    code_.assign(place, operate(code_, op, place, as_element_of(total.type, operand)));
  }

  Value fold(const Type& type, Op op, const Expr& initial) const {
    Value total = accumulator(type, initial);
    for_each_chosen([&](const Exprs& indices) { accumulate(total, op, array_.at(indices), indices); });
    return total;
  }

  /// A NaN loses to any number, and no element at all gives `if_none`.
  Value real_extreme(Op op, const Expr& if_none) const {
    const Value best = accumulator(array_.type, ir::real(std::numeric_limits<double>::quiet_NaN()));
    const Expr count = dimension_ ? array_.extents[*dimension_] : size_of(array_.extents);
    const Value found =
        mask_ ? accumulator(truth, ir::integer(0))
              : scalar_value(truth, code_.remember(ir::combine(Op::greater, count, ir::integer(0))));
    for_each_chosen([&](const Exprs& indices) {
      accumulate(best, op, array_.at(indices), indices);
      if (mask_) accumulate(found, Op::bit_or, ir::integer(1), indices);
    });
    return elemental(code_, array_.type, {found, best}, array_.location,
                     [if_none](const Exprs& x) { return ir::select(x[0], x[1], if_none); });
  }

 private:
  Code& code_;
  Value array_;
  Value mask_;
  std::optional<int> dimension_;
};

auto total(Op op, int initial) {
  return [=](const Arguments& a) { return Reduction(a).fold(a[0].type, op, ir::integer(initial)); };
}

auto logical_total(Op op, int initial) {
  return [=](const Arguments& a) {
    return converted(a.code, Reduction(a).fold(truth, op, ir::integer(initial)), a[0].type);
  };
}

Value count(const Arguments& a) {
  return Reduction(a).fold(a.result(Category::integer), Op::add, ir::integer(0));
}

auto extreme(Op op) {
  return [op](const Arguments& a) {
    const Expr huge = largest_of(a[0].type);
    if (a[0].type.is(Category::real)) {
      return Reduction(a).real_extreme(op, op == Op::min ? huge : ir::apply(Op::negate, {huge}));
    }
    return Reduction(a).fold(a[0].type, op, op == Op::min ? huge : ir::apply(Op::bit_not, {huge}));
  };
}

/// Where the first, or with BACK the last, of the elements that pass the test lies. That is the least of
/// their numbers, counted from that end, and so a reduction like any other.
Value locate(const Arguments& a, const Reduction& reduction,
             const std::function<Expr(const Exprs& indices)>& test) {
  Code& code = a.code;
  const std::optional<int> dimension = reduction.dimension();
  const Exprs extents = dimension ? Exprs{a[0].extents[*dimension]} : a[0].extents;
  const Expr none = largest_of({});
  const Expr goes_back = a[3] ? code.remember(ir::convert(a[3].scalar(), ir::Type::i32)) : ir::integer(0);
  const auto counted = [goes_back](const Expr& offset) {
    return ir::select(goes_back, ir::apply(Op::negate, {offset}), offset);
  };
  const Value least = reduction.accumulator({}, none);
  reduction.for_each_chosen([&](const Exprs& indices) {
    const Expr offset = offset_of(dimension ? Exprs{indices[*dimension]} : indices, extents);
    reduction.accumulate(least, Op::min, ir::select(test(indices), counted(offset), none), indices);
  });
  const Type type = a.result(Category::integer);
  const auto subscript = [=](const Expr& found, std::size_t d) {
    Expr rest = counted(found) /
                ir::combine(Op::max, size_of({extents.begin(), extents.begin() + d}), ir::integer(1));
    if (d + 1 < extents.size())
      rest = ir::combine(Op::remainder, rest, ir::combine(Op::max, extents[d], ir::integer(1)));
    return ir::select(ir::combine(Op::equal, found, none), ir::integer(0), rest + ir::integer(1));
  };
  if (dimension)
    return elemental(code, type, {least}, a.location, [=](const Exprs& x) { return subscript(x[0], 0); });
  Exprs list;
  for (std::size_t d = 0; d < extents.size(); ++d) list.push_back(subscript(least.scalar(), d));
  return list_value(code, type, list, a.location);
}

/// A NaN is chosen only if there is no number.
auto location_of_extreme(Op op) {
  return [op](const Arguments& a) {
    const Reduction reduction(a);
    const bool is_real = a[0].type.is(Category::real);
    const Value best = is_real
                           ? reduction.fold(a[0].type, op, ir::real(std::numeric_limits<double>::quiet_NaN()))
                           : extreme(op)(a);
    return locate(a, reduction, [&](const Exprs& indices) {
      const Expr top = best.at(reduction.kept(indices));
      const Expr is_best = ir::apply(Op::equal, {a[0].at(indices), top});
      return is_real ? ir::apply(Op::bit_or, {is_best, ir::apply(Op::not_equal, {top, top})}) : is_best;
    });
  };
}

Value location_of_value(const Arguments& given) {
  Arguments a = given;
  a.values.erase(a.values.begin() + 1);
  const Value is_it =
      compare(a.code, Op::equal, a[0],
              a[0].type.is_numeric() ? converted(a.code, given[1], common_type(a[0].type, given[1].type))
                                     : converted(a.code, given[1], a[0].type),
              a.location);
  return locate(a, Reduction(a), is_it.at);
}

Type product_type(const Arguments& a) {
  if (a[0].type.is_numeric() != a[1].type.is_numeric()) {
    fail(a[1].location, fmt::format("{} cannot be multiplied with {}", a[1].type.name(), a[0].type.name()));
  }
  const Expr& left = a[0].extents.back();
  const Expr& right = a[1].extents.front();
  if (left.is_constant() && right.is_constant() && left != right) {
    fail(a[1].location,
         fmt::format("this has {} elements in its first dimension, and the other has {} in its last",
                     *right.integer(), *left.integer()));
  }
  return common_type(a[0].type, a[1].type);
}

void add_product(Code& code, const Type& type, const Expr& total, const Expr& x, const Expr& y) {
  const Expr product = operate(code, type.is_numeric() ? Op::multiply : Op::bit_and, as_element_of(type, x),
                               as_element_of(type, y));
  code.assign(total, operate(code, type.is_numeric() ? Op::add : Op::bit_or, total, product));
}

/// As gfortran's: the sum of squares is kept relative to the largest element so far, or to 1.
Value norm(const Arguments& a) {
  Code& code = a.code;
  const Reduction reduction(a);
  const Type& type = a[0].type;
  const Value scales = reduction.accumulator(type, ir::real(1));
  const Value sums = reduction.accumulator(type, ir::real(0));
  reduction.for_each_chosen([&](const Exprs& indices) {
    const Expr size = code.reuse(ir::apply(Op::abs, {a[0].at(indices)}));
    const Expr scale = scales.at(reduction.kept(indices));
    const Expr sum = sums.at(reduction.kept(indices));
    const auto rescale = [&] {
      const Expr ratio = code.reuse(scale / size);
      code.assign(scale, size);
      code.assign(sum, ratio * ratio * sum + number_like(sum, 1));
    };
    code.when(ir::apply(Op::greater, {size, scale}), rescale, [&] {
      const Expr ratio = code.reuse(size / scale);
      code.assign(sum, sum + ratio * ratio);
    });
  });
  return elemental(code, type, {scales, sums}, a.location,
                   [](const Exprs& x) { return x[0] * ir::apply(Op::sqrt, {x[1]}); });
}

Value dot_product(const Arguments& a) {
  for (const Value& vector : a.values) {
    if (vector.rank() != 1)
      fail(vector.location, fmt::format("DOT_PRODUCT takes vectors, and this has rank {}", vector.rank()));
  }
  const Type type = product_type(a);
  common_extents(a.code, a.values);
  Value sum = filled(a.code, type, {}, ir::integer(0));
  a.code.loop(a[0].extents[0], [&](const Expr& k) {
    add_product(a.code, type, sum.scalar(), conjugate(a[0].at({k})), a[1].at({k}));
  });
  return sum;
}

Value matrix_product(const Arguments& a) {
  if (std::max(a[0].rank(), a[1].rank()) != 2)
    fail(a.location, "MATMUL takes two matrices, or a matrix and a vector");
  Code& code = a.code;
  const Type type = product_type(a);
  for (const Value& factor : a.values) require_target(code, factor);
  require_same_extent(code, a[0], a[0].rank() - 1, a[1], 0);
  const Value left = a[0].place ? a[0] : materialised(code, a[0]);
  const Value right = a[1].place ? a[1] : materialised(code, a[1]);

  // The loops are over (i, k, j), less what a vector lacks.
  Exprs extents = left.extents;
  extents.insert(extents.end(), right.extents.begin() + 1, right.extents.end());
  const auto without_k = [k = left.rank() - 1](Exprs all) {
    all.erase(all.begin() + k);
    return all;
  };
  Value result = filled(code, type, without_k(extents), ir::integer(0));
  for_each_index(code, extents, [&](const Exprs& all) {
    const auto after_k = all.begin() + left.rank();
    add_product(code, type, result.at(without_k(all)), left.at({all.begin(), after_k}),
                right.at({after_k - 1, all.end()}));
  });
  return result;
}

}  // namespace

Intrinsics reduction_intrinsics() {
  constexpr std::string_view numbers = "array:ir# dim:i!? mask:l?";
  constexpr std::string_view search = "array:ir# dim:i!? mask:l? kind back:l!?";
  return {
      {"all", "mask:l# dim:i!?", logical_total(Op::bit_and, 1)},
      {"any", "mask:l# dim:i!?", logical_total(Op::bit_or, 0)},
      {"count", "mask:l# dim:i!? kind", count},
      {"dot_product", "vector_a:irlz# vector_b:irlz#", dot_product},
      {"findloc", "array:irlcz# value:irlcz! dim:i!? mask:l? kind back:l!?", location_of_value},
      {"matmul", "matrix_a:irlz# matrix_b:irlz#", matrix_product},
      {"maxloc", search, location_of_extreme(Op::max)},
      {"maxval", numbers, extreme(Op::max)},
      {"minloc", search, location_of_extreme(Op::min)},
      {"minval", numbers, extreme(Op::min)},
      {"norm2", "x:r# dim:i!?", norm},
      {"product", "array:irz# dim:i!? mask:l?", total(Op::multiply, 1)},
      {"sum", "array:irz# dim:i!? mask:l?", total(Op::add, 0)},
  };
}

}  // namespace sf95c::sf95
