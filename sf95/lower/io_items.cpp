#include "sf95/lower/io_items.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/conformance.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/loops.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using isa::Routine;

void transfer_scalar(Code& code, Direction direction, const Type& type, const Expr& element) {
  const auto category = static_cast<int>(type.category);
  const Expr size = type.is_text() ? type.length : ir::integer(type.kind);
  if (direction == Direction::write) {
    constexpr std::array routines = {Routine::write_integer, Routine::write_real, Routine::write_logical,
                                     Routine::write_text, Routine::write_complex};
    Exprs arguments = element.is_pair() ? element.operands() : Exprs{element};
    arguments.push_back(size);
    code.call(routines.at(category), std::move(arguments));
    return;
  }
  const Expr first = element.is_pair() ? element.operands()[0] : element;
  if (first.is_element()) code.remember(first);  // checks the subscripts, which an address does not
  constexpr std::array routines = {Routine::read_integer, Routine::read_real, Routine::read_logical,
                                   Routine::read_text, Routine::read_complex};
  code.call(routines.at(category), {type.is_text() ? first : ir::address_of(first), size});
}

/// With a name, it is an object of a namelist, and so are its components.
void transfer(Code& code, Direction direction, const Value& value, const std::string& name) {
  require_target(code, value);
  if (!name.empty()) {
    Exprs arguments = text_arguments(code, name);
    for (const Bounds& bounds : value.place ? value.place->shape : Shape{})
      arguments.insert(arguments.end(), {bounds.lower, bounds.upper});
    code.call(Routine::begin_object, std::move(arguments));
  }
  const auto transfer_element = [&](const Exprs& indices) {
    if (!value.type.is_derived()) return transfer_scalar(code, direction, value.type, value.at(indices));
    const Value record = scalar_value(value.type, value.at(indices));
    for (const Component& component : value.type.record->components) {
      if (component.has_descriptor())
        fail(code.location, fmt::format("{} has a pointer or allocatable component", value.type.name()),
             "list the components");
      transfer(code, direction, component_of(code, record, component), name.empty() ? "" : component.name);
    }
  };
  for_each_index(code, value.extents, transfer_element, Author::compiler);
  if (!name.empty()) code.call(Routine::end_object, {});
}

}  // namespace

Exprs text_arguments(Code& code, const std::string& text) {
  const Value value = text_value(code, text);
  return {value.scalar(), value.type.length};
}

void transfer_value(Code& code, Direction direction, const Value& value) {
  transfer(code, direction, value, "");
}

void for_each_item(Unit& unit, std::span<const syntax::Expr> items, bool may_fail,
                   const std::function<void(const Value&)>& visit) {
  Code& code = unit.code;
  std::optional<ir::LabelId> after;
  const std::function<void(std::span<const syntax::Expr>)> walk = [&](std::span<const syntax::Expr> list) {
    for (const syntax::Expr& item : list) {
      code.scope([&] {
        if (item.kind != syntax::Expr::Kind::implied_do) return visit(evaluate(unit, item));
        const auto trip = [&] {
          walk(items_of(item));
          if (!may_fail) return;
          if (!after) after = code.label_count++;
          const Expr status = code.call(Routine::io_status, {}, ir::Type::i32);
          code.when(
              ir::combine(ir::Op::not_equal, status, ir::integer(0)),
              [&] { code.add(ir::Jump{*after}, Author::compiler); }, {}, Author::compiler);
        };
        counted_loop(unit, {counter_of(item), item.operands[0], item.operands[1], item.operands[2]}, trip,
                     Author::compiler);
      });
    }
  };
  walk(items);
  if (after) code.add(ir::Label{*after}, Author::compiler);
}

void transfer_namelist(Unit& unit, Direction direction, const Symbol& group) {
  unit.code.call(Routine::begin_object, text_arguments(unit.code, group.name));
  for (const syntax::Expr& name : group.namelist) {
    const Symbol& member = group.owner->resolve(name);
    if (!member.is_data() || member.is_parameter) fail(name.location, "a namelist holds only variables");
    const Value value = value_of(unit, member, name.location);
    require_known_size(value);
    transfer(unit.code, direction, value, name.text);
  }
}

}  // namespace sf95c::sf95
