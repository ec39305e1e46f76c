#include "sf95/lower/data.h"

#include <fmt/format.h>

#include <utility>

#include "sf95/error.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/type_specs.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

void mark_object(Unit& unit, const syntax::Expr& object) {
  if (object.kind == Kind::implied_do) {
    for (const syntax::Expr& item : items_of(object)) mark_object(unit, item);
    return;
  }
  if (base_of(object).kind != Kind::name) fail(object.location, "DATA gives values to variables only");
  Symbol& symbol = unit.own_symbol(base_of(object));
  if (symbol.is_dummy || symbol.is_result || symbol.is_allocatable || !symbol.is_data()) {
    fail(object.location, fmt::format("'{}' cannot have an initial value", symbol.name),
         "it is an argument, a result, a procedure or allocatable");
  }
  symbol.is_saved = true;
}

/// Deals the values of one set to its objects.
class Dealer {
 public:
  Dealer(Unit& unit, const syntax::Data::Set& set) : unit_(unit), values_(set.values) {}

  void fill(const syntax::Expr& object) {
    if (object.kind != Kind::implied_do) {
      fill(evaluate(unit_, object));
      return;
    }
    const std::int64_t last = fold_integer(unit_, object.operands[1]);
    const std::int64_t step = object.operands[2] ? fold_integer(unit_, object.operands[2]) : 1;
    if (step == 0) fail(object.location, "the step of this implied DO is zero");
    for (std::int64_t i = fold_integer(unit_, object.operands[0]); step > 0 ? i <= last : i >= last;
         i += step) {
      const Binding index(unit_, counter_of(object), ir::integer(i));
      for (const syntax::Expr& item : items_of(object)) fill(item);
    }
  }

  void finish() {
    if (has_value()) fail(values_[next_ - 1].constant.location, "there are more values here than variables");
  }

 private:
  bool has_value() {
    while (repeats_ == 0 && next_ < values_.size()) {
      const syntax::Expr& repeat = values_[next_++].repeat;
      repeats_ = repeat ? fold_integer(unit_, repeat) : 1;
      if (repeats_ < 0) fail(repeat.location, "a repeat count cannot be negative");
    }
    return repeats_ > 0;
  }

  static std::int64_t known(const ir::Expr& expr, const Value& object) {
    if (!expr.is_constant()) fail(object.location, "the subscripts in DATA must be constant");
    return *expr.integer();
  }

  void fill(const Value& object) {
    require_definable(unit_, object);
    if (is_pointer(object) && has_value() && is_null(unit_, values_[next_ - 1].constant)) {
      --repeats_;
      return;
    }
    known(object.type.bytes(), object);
    std::size_t folded = 0;
    std::string bytes;
    for (std::int64_t i = 0; i < known(size_of(object.extents), object); ++i) {
      if (!has_value()) fail(object.location, "the values run out before this has all of its own");
      --repeats_;
      if (std::exchange(folded, next_) != next_) bytes = bytes_for(values_[next_ - 1].constant, object.type);
      Exprs indices;
      for (std::int64_t rest = i; const ir::Expr& extent : object.extents) {
        indices.push_back(ir::integer(rest % *extent.integer() + 1));
        rest /= *extent.integer();
      }
      store(object, object.at(indices), bytes);
    }
  }

  /// Old code puts characters and bit patterns into numbers.
  std::string bytes_for(const syntax::Expr& constant, const Type& type) {
    const bool is_pattern = constant.kind == Kind::boz && !type.is(Category::integer);
    if (!is_pattern && (constant.kind != Kind::text || type.is_addressed()))
      return fold_as(unit_, constant, {type});
    std::string bytes = fold(unit_, constant).bytes;
    bytes.resize(type.bytes().bits(), is_pattern ? '\0' : ' ');
    return bytes;
  }

  void store(const Value& object, const ir::Expr& element, const std::string& bytes) {
    const ir::Expr address = object.type.is_addressed() ? element : ir::address_of(element);
    const std::size_t offset = constant_offset(unit_.world.program, address, object.location);
    ir::Variable& variable = unit_.world.program.variables[address.variable()];
    if (variable.initial.size() < offset + bytes.size()) variable.initial.resize(offset + bytes.size());
    variable.initial.replace(offset, bytes.size(), bytes);
  }

  Unit& unit_;
  const std::vector<syntax::Data::Value>& values_;
  std::size_t next_ = 0;
  std::int64_t repeats_ = 0;  ///< Left of the value before `next_`.
};

}  // namespace

std::int64_t constant_offset(const ir::Program& program, const ir::Expr& address, ir::Location location) {
  if (address.kind() != ir::Expr::Kind::address ||
      program.variables[address.variable()].storage == ir::Storage::view)
    fail(location, "this has no fixed place in memory");
  const ir::Variable& variable = program.variables[address.variable()];
  std::int64_t offset = 0;
  for (std::size_t d = 0; d < variable.dimensions.size(); ++d) {
    const auto& [lower, upper, stride] = variable.dimensions[d];
    const std::optional<std::int64_t> index = address.operands()[d].integer();
    if (!index) fail(location, "the subscripts here must be constant");
    if (index < lower.integer() || index > upper.integer())
      fail(location, fmt::format("the subscript {} is outside the bounds of '{}'", *index, variable.name));
    offset += (*index - *lower.integer()) * *stride.integer();
  }
  return offset;
}

void mark_saved(Unit& unit, const syntax::Data& data) {
  for (const syntax::Data::Set& set : data.sets) {
    for (const syntax::Expr& object : set.objects) mark_object(unit, object);
  }
}

void initialise(Unit& unit, const syntax::Data& data) {
  for (const syntax::Data::Set& set : data.sets) {
    attempt(unit.world.diagnostics, [&] {
      Dealer dealer(unit, set);
      for (const syntax::Expr& object : set.objects) dealer.fill(object);
      dealer.finish();
    });
  }
}

}  // namespace sf95c::sf95
