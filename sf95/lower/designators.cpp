#include "sf95/lower/designators.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/expressions.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using Kind = syntax::Expr::Kind;

constexpr const char* two_ranks = "only one part of this may be an array";

bool reads_an_element(const Expr& expr) {
  bool found = false;
  ir::for_each_node(expr, [&](const Expr& node) { found = found || node.is_element(); });
  return found;
}

/// What one subscript picks: `first` alone, the run from it by `step`, or the elements of `vector`.
struct Pick {
  Expr first;
  Expr step;
  Value vector;
};

/// What subscripts apply to: a whole array, or the array component of each of some records.
struct Array {
  std::string name;
  Type type;
  Shape shape;
  Exprs strides;
  Value records;  ///< Its extents and place are those that the result starts from.
  std::function<Expr(const Exprs& record, Exprs subscripts)> element;
};

Array whole_array(const ir::Program& program, std::string name, const Value& whole, ir::Location location) {
  return {std::move(name),
          whole.type,
          whole.place->shape,
          whole.place->strides,
          {.place = whole.place->part()},
          [&program, variable = whole.place->variable, type = whole.type, location](const Exprs&,
                                                                                    Exprs subscripts) {
            return access(program, variable, type, std::move(subscripts), location);
          }};
}

Array component_array(const ir::Program& program, Value records, const Component& component) {
  if (records.place) {
    const Place whole = *records.place;
    records.place = whole.part();
    records.place->strides = whole.strides;
    records.place->is_scattered = whole.is_scattered;
    records.place->is_component = true;
  }
  return {component.name,
          component.type,
          component.shape,
          packed_strides(component.type, component.shape),
          records,
          [&program, &component, at = records.at](const Exprs& record, const Exprs& subscripts) {
            return access_component(program, at(record), component, subscripts);
          }};
}

class Section {
 public:
  Section(Unit& unit, Array array, const syntax::Expr& reference, Subscripts mode)
      : unit_(unit), array_(std::move(array)), reference_(reference), mode_(mode) {}

  Value build() {
    const std::span<const syntax::Expr> subscripts = arguments_of(reference_);
    if (subscripts.size() != array_.shape.size()) {
      fail(reference_.location, fmt::format("'{}' has rank {}, so it takes that many subscripts, not {}",
                                            array_.name, array_.shape.size(), subscripts.size()));
    }
    const Exprs& strides = array_.strides;
    result_ = {.type = array_.type,
               .extents = array_.records.extents,
               .location = reference_.location,
               .place = array_.records.place.value_or(Place{})};
    std::vector<Pick> picks;
    for (std::size_t d = 0; d < subscripts.size(); ++d) {
      picks.push_back(subscripts[d].kind == Kind::range
                          ? pick_range(subscripts[d], array_.shape[d], strides[d])
                          : pick_values(subscripts[d]));
    }
    if (array_.records.is_array() && result_.rank() > array_.records.rank())
      fail(reference_.location, two_ranks);
    if (result_.is_array()) {
      for (Pick& pick : picks) pick.first = steady(pick.first);
    }
    if (!array_.records.place) result_.place.reset();
    result_.at = [element = array_.element, picks](const Exprs& indices) {
      Exprs chosen;
      auto index = indices.begin();
      for (const Pick& pick : picks) {
        chosen.push_back(pick.vector ? pick.vector.at({*index++})
                         : pick.step ? (*index++ - ir::integer(1)) * pick.step + pick.first
                                     : pick.first);
      }
      return element(indices, std::move(chosen));
    };
    return std::move(result_);
  }

 private:
  /// The loops over a section may store into an array that its bounds read.
  Expr steady(const Expr& value) {
    const bool may_change = value && (mode_ == Subscripts::frozen || reads_an_element(value));
    return may_change
               ? unit_.code.remember(value, reads_an_element(value) ? Author::source : Author::compiler)
               : value;
  }

  Pick pick_range(const syntax::Expr& range, const Bounds& bounds, const Expr& stride) {
    const auto part = [&](int i, const Expr& otherwise) {
      return range.operands[i] ? steady(evaluate_index(unit_, range.operands[i], "a subscript")) : otherwise;
    };
    const Expr first = part(0, bounds.lower);
    const Expr last = part(1, bounds.upper);
    const Expr step = part(2, ir::integer(1));
    if (!last)
      fail(range.location, fmt::format("'{}' is declared with *, so this range needs its end", array_.name));
    if (step.integer() == 0) fail(range.location, "the step of this range is zero");
    result_.extents.push_back(at_least_zero((last - first + step) / step));
    result_.place->strides.push_back(stride * step);
    return {first, step};
  }

  Pick pick_values(const syntax::Expr& subscript) {
    Value value = evaluate(unit_, subscript);
    if (value.type.is(Category::real)) value = converted(unit_.code, value, {});  // as old code has it
    if (value.rank() != 1 || !value.type.is(Category::integer)) {
      return {require_scalar(value, Category::integer, "a subscript")};
    }
    if (mentions(subscript, base_of(reference_).text)) value = materialised(unit_.code, value);
    result_.extents.push_back(value.extents[0]);
    result_.place->is_scattered = true;
    return {.vector = std::move(value)};
  }

  Unit& unit_;
  Array array_;
  const syntax::Expr& reference_;
  Subscripts mode_;
  Value result_;
};

const Component& component_named(const Value& record, const syntax::Expr& expr) {
  if (!record.type.is_derived() && (expr.text == "kind" || expr.text == "len"))
    unsupported(expr.location, "%KIND and %LEN", "use the function of that name");
  if (!record.type.is_derived())
    fail(expr.location, fmt::format("this is {}, which has no components", record.type.name()),
         "declare it as TYPE(...)");
  const std::vector<Component>& components = record.type.record->components;
  const auto found = std::ranges::find(components, expr.text, &Component::name);
  if (found == components.end())
    fail(expr.location, fmt::format("{} has no component '{}'", record.type.name(), expr.text));
  if (found->has_descriptor() && record.is_array())
    fail(expr.location, fmt::format("each element has its own '{}', so they make no array", expr.text),
         "take one element at a time");
  return *found;
}

Value select_component(Code& code, Value record, const syntax::Expr& expr) {
  record.location = expr.location;
  if (record.type.is_complex() && (expr.text == "re" || expr.text == "im")) {
    record.type.category = Category::real;
    record.at = [at = record.at, part = expr.text == "im"](const Exprs& indices) {
      return at(indices).operands()[part ? 1 : 0];
    };
    if (record.place) record.place->is_whole = record.place->is_contiguous = false;
    return record;
  }
  const Component& component = component_named(record, expr);
  if (record.is_array() && !component.shape.empty()) fail(expr.location, two_ranks);
  return component_of(code, record, component);
}

}  // namespace

bool is_designator(const Symbol* symbol, const syntax::Expr& expr) {
  if (symbol == nullptr || !symbol->is_data()) return false;
  if (expr.kind == Kind::name || symbol->form != Form::scalar) return true;
  if (expr.kind == Kind::component || expr.operands[0].kind != Kind::name)
    return is_designator(symbol, expr.operands[0]);
  return symbol->type.is_text() && expr.operands.size() == 2 && expr.operands[1].kind == Kind::range;
}

Value designate(Unit& unit, const Symbol& symbol, const syntax::Expr& expr, Subscripts mode) {
  if (expr.kind == Kind::name) return value_of(unit, symbol, expr.location);
  const syntax::Expr& before = expr.operands[0];
  if (expr.kind == Kind::component)
    return select_component(unit.code, designate(unit, symbol, before, mode), expr);
  const ir::Program& program = unit.world.program;
  Value whole;
  if (before.kind == Kind::component) {
    const Value records = designate(unit, symbol, before.operands[0], mode);
    const Component& component = component_named(records, before);
    if (!component.shape.empty() && !component.has_descriptor())
      return Section(unit, component_array(program, records, component), expr, mode).build();
    whole = select_component(unit.code, records, before);
  } else {
    whole = designate(unit, symbol, before, mode);
  }
  if (!whole.is_array() || !whole.place || !whole.place->is_whole) return substring(unit, whole, expr, mode);
  return Section(unit, whole_array(program, before.text, whole, expr.location), expr, mode).build();
}

Value substring(Unit& unit, const Value& text, const syntax::Expr& reference, Subscripts mode) {
  const std::span<const syntax::Expr> arguments = arguments_of(reference);
  if (!text.type.is_text() || arguments.size() != 1 || arguments[0].kind != Kind::range ||
      arguments[0].operands[2]) {
    fail(reference.location, "this is not a substring", "only a character value takes (first:last)");
  }
  const auto part = [&](int i, const Expr& otherwise) {
    const syntax::Expr& bound = arguments[0].operands[i];
    return bound ? unit.code.remember(evaluate_index(unit, bound, "a position"), Author::source) : otherwise;
  };
  const Expr first = part(0, ir::integer(1));
  Expr last = part(1, text.type.length);
  if (mode == Subscripts::cut) last = ir::combine(ir::Op::min, last, text.type.length);
  const Expr is_outside = ir::combine(ir::Op::logical_or, ir::combine(ir::Op::less, first, ir::integer(1)),
                                      ir::combine(ir::Op::greater, last, text.type.length));
  const auto stop = [&] { fail_at_run_time(unit.code, "this substring is outside its string"); };
  unit.code.when(ir::combine(ir::Op::logical_and, ir::combine(ir::Op::less_equal, first, last), is_outside),
                 stop, {}, Author::compiler);

  Value result = text;
  result.location = reference.location;
  result.type.length = at_least_zero(last - first + ir::integer(1));
  result.at = [at = text.at, first](const Exprs& indices) {
    return skip_characters(at(indices), first - ir::integer(1));
  };
  if (result.place) result.place->is_whole = result.place->is_contiguous = false;
  return result;
}

}  // namespace sf95c::sf95
