#include "dc_matrix/access.h"

#include <algorithm>
#include <cmath>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;

/// Takes one subscript apart.
class SubscriptReader {
 public:
  SubscriptReader(Access& access, const Nest& nest, const ir::Changes& innermost)
      : access_(access), nest_(nest), innermost_(innermost), subscript_(access.rank()) {}

  /// Gives its offset.
  Expr read(const Expr& subscript) {
    if (add(subscript, wide(1))) return ir::tidy(offset_);
    access_.matrix.row(subscript_).setZero();
    std::erase_if(access_.symbolic, [&](const auto& each) { return each.subscript == subscript_; });
    return {};
  }

 private:
  std::optional<int> loop_of(const Expr& atom) const {
    for (int loop = static_cast<int>(nest_.size()) - 1; loop >= 0; --loop) {
      if (const auto* counted = nest_[loop]->as<ir::Do>(); counted != nullptr && counted->counter == atom)
        return loop;
    }
    return std::nullopt;
  }

  /// The innermost loop whose counter it reads, outside subscripts; -1 if there is none.
  int deepest_loop(const Expr& expr) const {
    int deepest = loop_of(expr).value_or(-1);
    for (const Expr& each : expr.is_read() ? std::vector<Expr>{} : expr.operands())
      deepest = std::max(deepest, deepest_loop(each));
    return deepest;
  }

  bool add(const Expr& expr, const Expr& scale) {
    const ir::Affine form = ir::affine_form(expr);
    offset_ = offset_ + scale * wide(form.constant);
    return std::ranges::all_of(form.terms, [&](const ir::Affine::Term& term) {
      return add_atom(term.atom, scale * wide(term.coefficient));
    });
  }

  bool add_atom(const Expr& atom, const Expr& scale) {
    if (const std::optional<int> loop = loop_of(atom)) {
      access_.matrix(subscript_, *loop) += scale.integer().value_or(0);
      if (!scale.is_constant()) access_.symbolic.push_back({subscript_, *loop, scale});
      return true;
    }
    if (atom.is(Op::to_i32) && atom.operation_type() == ir::Type::i64 && deepest_loop(atom) >= 0)
      return add(atom.operands()[0], scale);

    for (int side = 0; atom.is(Op::multiply) && side < 2; ++side) {
      const Expr& factor = atom.operands()[side];
      if (innermost_.is_invariant(factor) && deepest_loop(factor) < deepest_loop(atom))
        return add(atom.operands()[1 - side], scale * factor);
    }
    offset_ = offset_ + atom * scale;
    return innermost_.is_invariant(atom);
  }

  Access& access_;
  const Nest& nest_;
  const ir::Changes& innermost_;
  int subscript_;
  Expr offset_ = wide(0);
};

bool moves(const Access& access, int subscript, int loop) {
  return access.matrix(subscript, loop) != 0 || std::ranges::any_of(access.symbolic, [&](const auto& each) {
           return each.subscript == subscript && each.loop == loop;
         });
}

}  // namespace

bool walk_alike(const Access& a, const Access& b) {
  const auto same = [](const Access::Symbolic& x, const Access::Symbolic& y) {
    return x.subscript == y.subscript && x.loop == y.loop && x.coefficient == y.coefficient;
  };
  return a.array == b.array && a.rank() == b.rank() && a.loops() == b.loops() && a.matrix == b.matrix &&
         std::ranges::equal(a.symbolic, b.symbolic, same) && !a.is_indirect() && !b.is_indirect();
}

Expr Access::coefficient(int subscript, int loop) const {
  Expr sum = wide(matrix(subscript, loop));
  for (const Symbolic& each : symbolic) {
    if (each.subscript == subscript && each.loop == loop) sum = sum + each.coefficient;
  }
  return sum;
}

bool Access::is_indirect() const {
  return std::ranges::any_of(offsets, [](const Expr& each) { return !each; });
}

bool Access::moves_with(int loop) const {
  return loop >= 0 && (is_indirect() || subscript_of(loop) < rank());
}

int Access::movers_of(int subscript) const {
  int count = offsets[subscript] ? 0 : loops();
  for (int loop = 0; loop < loops(); ++loop) count += moves(*this, subscript, loop) ? 1 : 0;
  return count;
}

int Access::subscript_of(int loop) const {
  int subscript = 0;
  while (subscript < rank() && !moves(*this, subscript, loop)) ++subscript;
  return subscript;
}

bool Access::is_separable() const {
  for (int loop = 0; loop < loops(); ++loop) {
    for (int later = subscript_of(loop) + 1; later < rank(); ++later) {
      if (moves(*this, later, loop)) return false;
    }
  }
  for (int subscript = 0; subscript < rank(); ++subscript) {
    if (movers_of(subscript) > 1) return false;
  }
  return true;
}

Access Access::transformed(const Coefficients& transform, const std::vector<Expr>& origin) const {
  Access result{array, matrix.lazyProduct(transform), offsets};
  for (int subscript = 0; subscript < rank(); ++subscript) {
    Expr& offset = result.offsets[subscript];
    for (int loop = 0; offset && loop < loops(); ++loop) {
      if (moves(*this, subscript, loop)) offset = offset + origin[loop] * coefficient(subscript, loop);
    }
    if (offset) offset = ir::tidy(offset);
  }
  for (const auto& [subscript, loop, factor] : symbolic) {
    for (int other = 0; other < transform.cols(); ++other) {
      if (transform(loop, other) != 0)
        result.symbolic.push_back({subscript, other, factor * wide(transform(loop, other))});
    }
  }
  return result;
}

Expr Access::element_at(const std::vector<Expr>& point, const ir::Program& program) const {
  std::vector<Expr> subscripts = offsets;
  for (int subscript = 0; subscript < rank(); ++subscript) {
    Expr& value = subscripts[subscript];
    for (int loop = 0; loop < std::ssize(point); ++loop)
      value = value + point[loop] * coefficient(subscript, loop);
    value = ir::tidy(value);
  }
  return ir::read(array, program.variables[array].type, std::move(subscripts));
}

Expr Access::stride(int loop, const ir::Program& program) const {
  Expr bytes = wide(0);
  const std::vector<ir::Dimension>& dimensions = program.variables[array].dimensions;
  for (int subscript = 0; loop >= 0 && subscript < std::ssize(dimensions); ++subscript)
    bytes = bytes + dimensions[subscript].stride * coefficient(subscript, loop);
  return bytes;
}

std::vector<Expr> Access::tests_of_bounds(const std::vector<Expr>& trips, const ir::Program& program) const {
  const ir::Variable& variable = program.variables[array];
  std::vector<Expr> tests = {ir::exists(variable, program)};
  for (const Symbolic& each : symbolic) tests.push_back(ir::is_safe(each.coefficient, program));
  for (int subscript = 0; subscript < rank(); ++subscript) {
    if (!offsets[subscript]) continue;
    tests.push_back(ir::is_safe(offsets[subscript], program));
    for (const Op side : {Op::min, Op::max}) {
      Expr extreme = offsets[subscript];
      for (int loop = 0; loop < loops(); ++loop) {
        const Expr pace = ir::combine(side, coefficient(subscript, loop), wide(0));
        extreme = extreme + (trips[loop] - wide(1)) * pace;
      }
      tests.push_back(ir::can_be_reached(ir::tidy(extreme), variable, subscript, program));
    }
  }
  return tests;
}

Access access_of(const Expr& element, const Nest& nest, const ir::Changes& innermost) {
  Access access{element.variable(), Coefficients::Zero(std::ssize(element.operands()), std::ssize(nest))};
  for (const Expr& subscript : element.operands())
    access.offsets.push_back(SubscriptReader(access, nest, innermost).read(subscript));
  return access;
}

std::optional<Vector> distance(const Access& base, const Access& other) {
  if (!walk_alike(base, other)) return std::nullopt;
  Vector result(base.loops());
  for (int subscript = 0; subscript < base.rank(); ++subscript) {
    const auto gap = ir::constant_difference(other.offsets[subscript], base.offsets[subscript]);
    if (gap == 0) continue;
    int loop = 0;
    while (loop < base.loops() && base.matrix(subscript, loop) == 0) ++loop;
    if (!gap || !base.is_separable() || !base.symbolic.empty() || loop == base.loops() ||
        *gap % base.matrix(subscript, loop) != 0)
      return std::nullopt;
    result[loop] = *gap / base.matrix(subscript, loop);
  }
  return result;
}

std::optional<Vector> flat_distance(const Access& base, const Access& other, const std::vector<int>& loops) {
  if (!walk_alike(base, other) || base.rank() > 1 || !base.symbolic.empty()) return std::nullopt;
  std::optional<std::int64_t> gap = ir::constant_difference(other.offsets[0], base.offsets[0]);
  Vector result(base.loops());
  for (const int loop : loops) {
    const std::int64_t step = base.matrix(0, loop);
    if (!gap || step == 0) continue;
    result[loop] = std::llround(static_cast<double>(*gap) / static_cast<double>(step));
    *gap -= result[loop] * step;
  }
  return gap == 0 ? std::optional(result) : std::nullopt;
}

Expr in_other_planes(const Access& a, const Access& b) {
  Expr differ = ir::integer(0);
  for (int subscript = 0; a.array == b.array && subscript < a.rank(); ++subscript) {
    if (a.movers_of(subscript) + b.movers_of(subscript) > 0) continue;
    Expr here = ir::is_not_zero(ir::tidy(a.offsets[subscript] - b.offsets[subscript]));
    if (here.integer() == 1) return here;
    differ = ir::apply(Op::logical_or, {differ, here});
  }
  return differ;
}

}  // namespace sf95c::dc
