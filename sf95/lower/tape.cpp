#include "sf95/lower/tape.h"

#include <algorithm>

#include "core/ir/aliasing.h"
#include "sf95/lower/storage.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

bool may_share_storage(const ir::Program& program, const Symbol& a, const Symbol& b) {
  if (a.variable == ir::no_variable || b.variable == ir::no_variable) return false;
  const auto may_point = [&](const Symbol& each) {
    return each.type.is_derived() || program.variables[each.variable].has_aliases;
  };
  if (a.type.is_derived() || b.type.is_derived()) return may_point(a) && may_point(b);
  return &a != &b && ir::may_alias(program, a.variable, b.variable);
}

}  // namespace

bool may_read_unseen(Unit& unit, const syntax::Expr& expr, const Symbol& symbol) {
  if (expr.kind == Kind::name) {
    const Symbol* named = unit.find(expr);
    if (unit.world.globals.contains(expr.text) && (named == nullptr || named->form == Form::scalar))
      return true;
    if (named == nullptr) return false;
    return named->is_data() ? may_share_storage(unit.world.program, *named, symbol) : !named->is_intrinsic;
  }
  const bool is_operator = expr.kind == Kind::unary || expr.kind == Kind::binary;
  return (is_operator && unit.look_up({Kind::name, "operator(" + expr.text + ")"}) != nullptr) ||
         std::ranges::any_of(expr.operands,
                             [&](const syntax::Expr& each) { return may_read_unseen(unit, each, symbol); });
}

void Tape::record(Code& code, const Code::Work& walk) {
  position_ = code.temporary("position", ir::Type::i32);
  walk();
  values_ = new_temporary(code, {}, {position_});
  walk();
  is_recorded_ = true;
}

Value Tape::pass(Code& code, const Value& value) const {
  const ir::Expr start = code.remember(position_);
  code.assign(position_, position_ + size_of(value.extents));
  if (!values_) return value;
  const auto at = [start, values = values_, extents = value.extents](const Exprs& indices) {
    return values.at({start + offset_of(indices, extents) + ir::integer(1)});
  };
  Value kept{{value.type.category}, value.extents, at, value.location};
  if (!is_recorded_) copy(code, kept, value);
  return kept;
}

}  // namespace sf95c::sf95
