#include "sf95/lower/constructors.h"

#include <fmt/format.h>

#include <algorithm>

#include "sf95/error.h"
#include "sf95/lower/actuals.h"
#include "sf95/lower/assignment.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/pointers.h"
#include "sf95/lower/type_specs.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using Kind = syntax::Expr::Kind;

/// The values that the index of an implied DO takes.
struct Run {
  Expr first;
  Expr step;
  Expr trips;

  Expr at(const Expr& counter) const { return (counter - ir::integer(1)) * step + first; }
};

/// An item whose value, or whose run, has been evaluated.
struct Item {
  const syntax::Expr* source = nullptr;
  Value value;  ///< Absent for an implied DO.
  Run run;
};

using Items = std::vector<Item>;

/// Counts the elements, and then stores them. Where each trip of an implied DO gives the same number, their
/// positions are affine in its counter, so that the loop can be streamed.
class Constructor {
 public:
  Constructor(Unit& unit, std::optional<Type> type)
      : unit_(unit), code_(unit.code), is_typed_(type), type_(std::move(type)) {}

  Value build(const syntax::Expr& constructor) {
    const Items items = prepare(constructor.operands);
    const Expr size = count(items);
    Value result = items.size() == 1 && !items[0].value ? without_storage(items[0]) : as_list(items);
    if (!result) {
      result_ = new_temporary(code_, *type_, {size});
      fill(items, ir::integer(0));
      result = result_;
    }
    result.location = constructor.location;
    return result;
  }

 private:
  Items prepare(std::span<const syntax::Expr> sources) {
    Items items;
    for (const syntax::Expr& source : sources) {
      if (source.kind != Kind::implied_do) {
        items.push_back({&source, is_typed_ ? converted(code_, evaluate(unit_, source), *type_)
                                            : evaluate(unit_, source)});
        continue;
      }
      const Symbol* index = unit_.find(counter_of(source));
      const ir::Type type = index != nullptr && index->type.kind == 8 ? ir::Type::i64 : ir::Type::i32;
      const auto part = [&](int i) {
        const Expr bound = require_scalar(evaluate(unit_, source.operands[i]), Category::integer, "a bound");
        return code_.reuse(ir::convert(bound, type));
      };
      const Expr first = part(0);
      const Expr last = part(1);
      const Expr step = source.operands[2] ? part(2) : ir::integer(1, type);
      if (step.integer() == 0) fail(source.location, "the step of this implied DO is zero");
      const Expr trips = ir::convert((last - first + step) / step, ir::Type::i32);
      items.push_back({&source, {}, {first, step, at_least_zero(trips)}});
    }
    return items;
  }

  void check_type(const Value& value) {
    if (!type_) type_ = value.type;
    if (!value.type.matches(*type_)) {
      fail(value.location,
           fmt::format("this is {}, and the first element is {}", value.type.name(), type_->name()),
           "the elements of a constructor have one type and kind");
    }
    if (!is_typed_ && type_->is_text() && type_->length.is_constant() && value.type.length.is_constant() &&
        type_->length != value.type.length) {
      fail(value.location, "this has another length than the first element",
           "pad them to one length with blanks");
    }
  }

  /// Runs `work` on the items of one trip.
  template <class Work>
  void in_trip(const Item& loop, const Expr& counter, Work&& work) {
    const Binding index(unit_, counter_of(*loop.source), loop.run.at(counter));
    work(prepare(items_of(*loop.source)));
  }

  /// All have the length of the first.
  void measure_texts(const Item& loop) {
    const Expr length = code_.variable("length", ir::integer(0));
    code_.when(ir::combine(ir::Op::greater, loop.run.trips, ir::integer(0)), [&] {
      type_.reset();
      trip_sizes_.clear();
      in_trip(loop, ir::integer(1), [&](const Items& items) { count(items); });
      code_.assign(length, type_->length, Author::compiler);
    });
    type_->length = length;
  }

  /// The elements that each trip gives; absent if that is not constant.
  Expr trip_size(const Item& loop) {
    if (const auto known = trip_sizes_.find(loop.source); known != trip_sizes_.end()) return known->second;
    const bool sets_type = !type_;
    Expr size;
    code_.block([&] {
      in_trip(loop, code_.temporary("k", ir::Type::i32), [&](const Items& items) { size = count(items); });
    });
    if (sets_type && type_->is_text() && !type_->length.is_constant()) measure_texts(loop);
    return trip_sizes_[loop.source] = size.is_constant() ? size : Expr{};
  }

  Expr count(const Items& items) {
    Expr size = ir::integer(0);
    for (const Item& item : items) {
      if (item.value) {
        check_type(item.value);
        size = size + size_of(item.value.extents);
      } else if (const Expr each = trip_size(item)) {
        size = size + item.run.trips * each;
      } else {
        size = code_.variable("size", size);
        code_.loop(item.run.trips, [&](const Expr& counter) {
          in_trip(item, counter, [&](const Items& inner) { code_.assign(size, size + count(inner)); });
        });
      }
    }
    return size;
  }

  /// `filled` elements come before the items. Gives the number that includes them.
  Expr fill(const Items& items, Expr filled) {
    for (const Item& item : items) {
      if (item.value) {
        const Exprs& extents = item.value.extents;
        const auto at = [&](const Exprs& i) {
          return result_.at({filled + offset_of(i, extents) + ir::integer(1)});
        };
        copy(code_, {result_.type, extents, at}, item.value);
        filled = filled + size_of(extents);
      } else if (const Expr each = trip_size(item)) {
        code_.loop(item.run.trips, [&](const Expr& counter) {
          in_trip(item, counter,
                  [&](const Items& inner) { fill(inner, filled + (counter - ir::integer(1)) * each); });
        });
        filled = filled + item.run.trips * each;
      } else {
        filled = code_.variable("filled", filled);
        code_.loop(item.run.trips, [&](const Expr& counter) {
          in_trip(item, counter, [&](const Items& inner) { code_.assign(filled, fill(inner, filled)); });
        });
      }
    }
    return filled;
  }

  /// (/ a, b, c /)
  Value as_list(const Items& items) {
    if (items.empty()) return {};
    Exprs elements;
    for (const Item& item : items) {
      if (!item.value || item.value.is_array() || type_->is_addressed()) return {};
      elements.push_back(item.value.scalar());
    }
    return list_value(code_, *type_, elements, {});
  }

  /// (/ (f(i), i = 1, n) /), where f(i) needs no statements.
  Value without_storage(const Item& loop) {
    const Expr counter = code_.temporary("k", ir::Type::i32);
    Items body;
    const bool is_plain =
        code_.block([&] { in_trip(loop, counter, [&](Items items) { body = std::move(items); }); }).empty();
    if (!is_plain || body.size() != 1 || !body[0].value || body[0].value.is_array() || type_->is_addressed())
      return {};
    return {*type_, {loop.run.trips}, [counter, element = body[0].value.scalar()](const Exprs& indices) {
              return ir::rewrite(element,
                                 [&](const Expr& node) { return node == counter ? indices[0] : node; });
            }};
  }

  Unit& unit_;
  Code& code_;
  bool is_typed_;
  std::optional<Type> type_;
  std::map<const syntax::Expr*, Expr> trip_sizes_;
  Value result_;
};

}  // namespace

Value construct_array(Unit& unit, const syntax::Expr& constructor) {
  if (constructor.kind == Kind::constructor) return Constructor(unit, {}).build(constructor);
  const syntax::Expr& length = constructor.operands[1];
  Type type = type_of(unit, {constructor.text, constructor.operands[0], length, constructor.location});
  if (type.is_text())
    type.length = length ? at_least_zero(evaluate_index(unit, length, "a length")) : ir::integer(1);
  return Constructor(unit, type).build(constructor.operands[2]);
}

Value construct_record(Unit& unit, const Type& type, const syntax::Expr& call) {
  const std::vector<Component>& components = type.record->components;
  std::vector<std::string> names;
  names.reserve(components.size());
  for (const Component& each : components) names.push_back(each.name);
  const std::vector<const syntax::Expr*> given = match_arguments(call, names);
  Value record = new_temporary(unit.code, type, {});
  record.location = call.location;
  if (std::ranges::count(given, nullptr) > 0) initialise(unit.code, record);
  for (std::size_t i = 0; i < components.size(); ++i) {
    const Component& component = components[i];
    if (given[i] == nullptr) {
      if (component.has_initial || (component.type.is_derived() && component.type.record->has_initial))
        continue;
      fail(call.location, fmt::format("this gives no value for '{}'", component.name));
    }
    const Value part = component_of(unit.code, record, component);
    if (component.is_pointer || is_null(unit, *given[i])) {
      assign_pointer(unit, part, *given[i]);
      continue;
    }
    const Value value = evaluate(unit, *given[i]);
    unit.code.when(
        component.is_allocatable && is_allocatable(value) ? has_target(value) : ir::integer(1),
        [&] { assign_whole(unit.code, part, value, false); }, {}, Author::compiler);
  }
  return record;
}

}  // namespace sf95c::sf95
