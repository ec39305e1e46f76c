#include "sf95/lower/entities.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/aliasing.h"
#include "sf95/error.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/type_specs.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Storage;
using Kind = syntax::Expr::Kind;

constexpr std::size_t highest_rank = 7;

bool is_static(const Symbol& symbol) {
  const Unit& unit = *symbol.owner;
  return symbol.is_saved || symbol.initial != nullptr || unit.is("module") || unit.is("blockdata") ||
         (unit.saves_all && !symbol.is_dummy && !symbol.is_result);
}

/// An internal procedure reaches the variables of its host as globals. So that a recursive host still has its
/// own for each call, its globals only point at them, and are put back when the call ends.
class Entity {
 public:
  explicit Entity(Symbol& symbol)
      : symbol_(symbol),
        unit_(*symbol.owner),
        code_(unit_.code),
        is_shared_(unit_.shared_words.contains(symbol.name)),
        is_static_(is_static(symbol)) {}

  void complete() {
    code_.location = symbol_.location;
    if (symbol_.is_procedure()) {
      symbol_.presence = keep(parameter("number", ir::Type::i32));
      return;
    }
    find_type();
    find_form();
    check_attributes();
    if (symbol_.has_descriptor()) {
      make_holder();
    } else if (symbol_.is_dummy || (symbol_.is_result && has_assumed_length())) {
      make_dummy();
    } else {
      find_explicit_shape();
      find_length();
      symbol_.is_parameter ? make_constant() : symbol_.is_result ? make_result() : make_variable();
    }
  }

 private:
  [[noreturn]] void object(std::string_view complaint, std::string note = {}) const {
    fail(symbol_.location, fmt::format("'{}' {}", symbol_.name, complaint), std::move(note));
  }

  void find_type() {
    symbol_.type = type_of(symbol_);
    if (symbol_.type.is_text())
      length_ = symbol_.declared_length != nullptr ? symbol_.declared_length : &spec_of(symbol_)->length;
  }

  void find_form() {
    if (symbol_.declared_bounds == nullptr) return;
    const syntax::Exprs& bounds = *symbol_.declared_bounds;
    if (bounds.size() > highest_rank) object(fmt::format("has more than {} dimensions", highest_rank));
    if (symbol_.is_parameter && bounds.size() > 1 && upper_of(bounds.back()).kind == Kind::star)
      unsupported(symbol_.location, "implied shapes of several dimensions");
    const auto is_open = [](const syntax::Expr& each) {
      return each.kind == Kind::range && !each.operands[1];
    };
    symbol_.form = upper_of(bounds.back()).kind == Kind::star ? Form::assumed_size
                   : !is_open(bounds.back())                  ? Form::explicit_shape
                   : symbol_.has_descriptor()                 ? Form::deferred_shape
                                                              : Form::assumed_shape;
    for (const syntax::Expr& each : bounds) {
      const bool is_range = each.kind == Kind::range;
      if (is_open(each) != is_open(bounds.back()) || (is_range && each.operands[2]) ||
          (is_range && !is_open(each) && !each.operands[0]) ||
          (&each != &bounds.back() && upper_of(each).kind == Kind::star)) {
        fail(each.location, "these bounds fit no kind of array",
             "the kinds are a(n, 0:m), a(n, *) and a(:, :)");
      }
    }
  }

  static const syntax::Expr& upper_of(const syntax::Expr& bounds) {
    return bounds.kind == Kind::range ? bounds.operands[1] : bounds;
  }

  bool has_assumed_length() const { return length_ != nullptr && length_->kind == Kind::star; }

  void check_attributes() const {
    if (symbol_.has_descriptor() && has_assumed_length() && !symbol_.is_dummy)
      object("needs a length", "write LEN=: for one that ALLOCATE gives");
    if (!symbol_.has_descriptor() && length_ != nullptr && length_->kind == Kind::range)
      object("has a deferred length, so it must be ALLOCATABLE or a POINTER");
    if (symbol_.has_descriptor() && symbol_.form != Form::deferred_shape && symbol_.form != Form::scalar) {
      object(fmt::format("is {}, so its bounds must be colons",
                         symbol_.is_pointer ? "a pointer" : "allocatable"),
             "give the bounds in ALLOCATE");
    }
    if (symbol_.is_parameter && symbol_.initial == nullptr) object("is a PARAMETER, and has no value");
    if ((symbol_.is_dummy || symbol_.is_result || symbol_.is_allocatable) && symbol_.initial != nullptr) {
      object("cannot have an initial value", "it is an argument, a result or allocatable");
    }
    if (symbol_.is_dummy) return;
    if (symbol_.is_in || symbol_.is_out || symbol_.is_inout || symbol_.is_optional) {
      object("is not a dummy argument", "only those have INTENT or OPTIONAL; add it to the procedure's list");
    }
    if (symbol_.form == Form::assumed_size && symbol_.is_parameter) return;
    if (symbol_.form == Form::assumed_shape || symbol_.form == Form::assumed_size) {
      object("has no bounds, and is not a dummy argument", "give it bounds, or make it ALLOCATABLE");
    }
    if (has_assumed_length() && !symbol_.is_parameter && !symbol_.is_result)
      object("needs a length", "only a dummy or a constant can have *");
  }

  bool is_in_main() const { return unit_.is("program") && unit_.block_depth == 0; }

  /// A bound or a length, as it is when the procedure starts.
  Expr specification(const syntax::Expr& expr) {
    const std::optional<Expr> known = try_fold_scalar(unit_, expr, Category::integer, "a bound or a length");
    if (known && ir::convert(*known, ir::Type::i32).integer() != known->integer()) {
      unsupported(expr.location, "bounds beyond 32 bits");
    }
    if (!known && (unit_.is("module") || is_in_main() || symbol_.is_saved || symbol_.initial != nullptr)) {
      fail(expr.location, fmt::format("the size of '{}' must be constant here", symbol_.name),
           "use a PARAMETER, or make it ALLOCATABLE");
    }
    return keep(ir::convert(known ? *known : evaluate(unit_, expr).scalar(), ir::Type::i32));
  }

  void find_explicit_shape() {
    if (symbol_.form == Form::scalar) return;
    for (const syntax::Expr& each : *symbol_.declared_bounds) {
      symbol_.shape.push_back({each.kind == Kind::range ? specification(each.operands[0]) : ir::integer(1),
                               upper_of(each).kind == Kind::star ? Expr{} : specification(upper_of(each))});
    }
  }

  void find_length() {
    if (!symbol_.type.is_text() || has_assumed_length() || length_->kind == Kind::range) return;
    symbol_.type.length = *length_ ? at_least_zero(specification(*length_)) : ir::integer(1);
  }

  /// A scalar that describes the symbol, and lasts as long.
  Expr descriptor_scalar(std::string_view part, ir::Type type) {
    Expr scalar = code_.temporary(fmt::format("{}.{}", symbol_.name, part), type);
    if (is_shared_ || is_static_) code_.program.variables[scalar.variable()].storage = Storage::global;
    if (is_shared_ && !is_static_ && unit_.heading.is_recursive) {
      const Expr before = code_.remember(scalar);
      at_exit([&] { code_.assign(scalar, before, Author::compiler); });
    }
    return scalar;
  }

  /// The value, safe from what the procedure assigns. An argument passed by value needs no copy, and the
  /// passes then see that a(n) and DO i = 1, n have the same n.
  Expr keep(const Expr& value) {
    bool is_steady = true;
    ir::for_each_node(value, [&](const Expr& node) {
      if (node.variable() == ir::no_variable) return;
      const auto is_given_with = [&](const Symbol* each) {
        return std::ranges::count(each->parameters, node) > 0;
      };
      is_steady = is_steady && !is_shared_ &&
                  (is_given_with(&symbol_) || std::ranges::any_of(unit_.dummies, is_given_with));
    });
    return is_steady ? value : kept_copy("bound", value);
  }

  Expr kept_copy(std::string_view part, const Expr& value) {
    if (value.is_constant()) return value;
    Expr scalar = descriptor_scalar(part, value.type());
    code_.assign(scalar, value, Author::compiler);
    return scalar;
  }

  Exprs kept_strides() {
    Exprs strides = packed_strides(symbol_.type, symbol_.shape);
    for (Expr& stride : strides) stride = kept_copy("stride", stride);
    return strides;
  }

  /// What is made last is undone first.
  void at_exit(const Code::Work& work) {
    const ir::Block undoing = code_.block(work);
    unit_.epilogue.insert(unit_.epilogue.begin(), undoing.begin(), undoing.end());
  }

  ir::Variable& add_variable(Storage storage, const Exprs& strides, const Expr& base = {}) {
    ir::Variable variable = describe(symbol_.name, symbol_.type, symbol_.shape, strides);
    variable.storage = storage;
    variable.base = base;
    variable.has_aliases = symbol_.is_target || symbol_.is_pointer;
    variable.location = symbol_.location;
    symbol_.variable = code_.program.add(std::move(variable));
    return code_.program.variables.back();
  }

  Expr parameter(std::string_view part, ir::Type type) {
    symbol_.parameters.push_back(code_.temporary(fmt::format("{}.{}", symbol_.name, part), type));
    return symbol_.parameters.back();
  }

  void make_dummy() {
    if (symbol_.is_passed_by_value()) {
      make_variable();
      const Expr own = code_.program.scalar(symbol_.variable);
      symbol_.parameters = {is_shared_ ? parameter("value", own.type()) : own};
      if (is_shared_) code_.assign(own, symbol_.parameters[0], Author::compiler);
      return;
    }
    symbol_.presence = keep(parameter("address", ir::Type::i64));
    if (symbol_.type.is_text()) symbol_.type.length = keep(parameter("length", ir::Type::i32));
    find_length();
    if (symbol_.form == Form::assumed_shape) {
      Exprs strides;
      for (const syntax::Expr& each : *symbol_.declared_bounds) {
        const Expr lower = each.operands[0] ? specification(each.operands[0]) : ir::integer(1);
        symbol_.shape.push_back({lower, keep(parameter("extent", ir::Type::i32)) - ir::integer(1) + lower});
        strides.push_back(keep(parameter("stride", ir::Type::i64)));
      }
      add_variable(Storage::view, strides, symbol_.presence);
      if (symbol_.is_out && symbol_.type.is_derived()) reset_if_present();
      return;
    }
    find_explicit_shape();
    ir::Variable& variable = add_variable(Storage::view, kept_strides(), symbol_.presence);
    // Old code writes x(1) for x(*).
    if (symbol_.form == Form::explicit_shape && symbol_.shape.back().upper.integer() == 1) {
      variable.dimensions.back().upper = {};
    }
    if (symbol_.is_out && symbol_.type.is_derived() && symbol_.form != Form::assumed_size) reset_if_present();
  }

  Value whole() const { return value_of(unit_, symbol_, symbol_.location); }

  void reset_if_present() {
    const auto reset = [&] {
      if (symbol_.is_allocatable) {
        deallocate(code_, whole());
        return;
      }
      free_components(code_, whole());
      initialise(code_, whole());
    };
    const Expr is_there = ir::combine(ir::Op::not_equal, symbol_.presence, ir::integer(0));
    code_.when(symbol_.is_optional || symbol_.is_foreign ? is_there : ir::integer(1), reset, {},
               Author::compiler);
  }

  /// A dummy or a result shares the descriptor that its caller has.
  Expr holder_part(std::string_view part, const Expr& unset) {
    if (symbol_.is_dummy || symbol_.is_result) {
      const Expr address = keep(parameter(part, ir::Type::i64));
      if (!symbol_.presence) symbol_.presence = address;
      return view_of(code_, address, {Category::integer, isa::size_of(unset.type())}, {}).scalar();
    }
    Expr scalar = descriptor_scalar(part, unset.type());
    if (is_static_) {
      code_.program.variables[scalar.variable()].initial = bytes_of(unset);
    } else {
      code_.assign(scalar, unset, Author::compiler);
    }
    return scalar;
  }

  void make_holder() {
    if (symbol_.initial != nullptr && !is_null(unit_, *symbol_.initial))
      unsupported(symbol_.initial->location, "an initial target other than NULL()");
    find_length();
    if (has_assumed_length()) symbol_.type.length = keep(parameter("length", ir::Type::i32));
    if (symbol_.is_result && symbol_.type.length) unit_.returned_length = published(symbol_.type.length);
    const int rank = symbol_.form == Form::scalar ? 0 : static_cast<int>(symbol_.declared_bounds->size());
    const Descriptor& descriptor = symbol_.descriptor.emplace(
        make_descriptor(symbol_.type, rank, symbol_.is_pointer,
                        [&](std::string_view part, const Expr& unset) { return holder_part(part, unset); }));
    symbol_.type = descriptor.type;
    symbol_.shape = descriptor.shape;
    add_variable(Storage::view, descriptor.strides, descriptor.base);
    if (!symbol_.is_allocatable) return;
    if (symbol_.is_out) reset_if_present();
    if (symbol_.is_dummy || symbol_.is_result || is_static_ || is_in_main()) return;
    at_exit([&] {
      if (owns_memory(symbol_.type))
        code_.when(
            has_target(whole()), [&] { free_components(code_, whole()); }, {}, Author::compiler);
      code_.call(isa::Routine::release, {descriptor.base});
    });
  }

  bool has_constant_size() const {
    return symbol_.type.bytes().is_constant() && std::ranges::all_of(symbol_.shape, [](const Bounds& each) {
             return each.lower.is_constant() && each.upper.is_constant();
           });
  }

  bool is_in_memory() const { return symbol_.form != Form::scalar || symbol_.type.has_parts(); }

  void make_storage() {
    if (!has_constant_size()) {
      const Expr bytes = bytes_of(symbol_.type, symbol_.shape);
      const Expr base = kept_copy("address", code_.call(isa::Routine::allocate, {bytes}, ir::Type::i64));
      add_variable(Storage::view, kept_strides(), base);
      if (!symbol_.is_result) at_exit([&] { code_.call(isa::Routine::release, {base}); });
      return;
    }
    const bool is_global =
        is_static_ || (is_shared_ && !unit_.heading.is_recursive) || (unit_.is("program") && is_in_memory());
    add_variable(is_global ? Storage::global : Storage::local, kept_strides());
    if (is_shared_ && !is_global)
      add_variable(Storage::view, kept_strides(), kept_copy("address", address_of(whole())));
  }

  void give_defaults() {
    const Record& record = *symbol_.type.record;
    if (!is_static_ || !has_constant_size()) {
      initialise(code_, whole());
      if (!symbol_.is_result && !is_in_main()) at_exit([&] { free_components(code_, whole()); });
    } else if (record.has_initial) {
      std::string& bytes = code_.program.variables[symbol_.variable].initial;
      for (std::int64_t at = 0; at < bytes_of(symbol_.type, symbol_.shape).integer(); at += record.bytes)
        ir::overlay(bytes, at, record.initial);
    }
  }

  void make_result() {
    if (is_in_memory() && has_constant_size()) {
      add_variable(Storage::view, kept_strides(), keep(parameter("address", ir::Type::i64)));
      initialise(code_, whole());
      return;
    }
    make_variable();
    if (is_in_memory()) publish_result();
  }

  void make_variable() {
    make_storage();
    if (symbol_.initial == nullptr) {
      if (symbol_.type.is_derived()) give_defaults();
      return;
    }
    symbol_.progress = Progress::done;  // the value may ask about it, as in x = huge(x)
    std::string bytes = fold_as(unit_, *symbol_.initial, value_of(unit_, symbol_, symbol_.location));
    bytes.erase(bytes.find_last_not_of('\0') + 1);
    code_.program.variables[symbol_.variable].initial = std::move(bytes);
  }

  void make_constant() {
    if (symbol_.form == Form::scalar) unit_.world.parameters.apply_to(symbol_);
    if (symbol_.form == Form::assumed_size) {
      const Exprs extents = fold(unit_, *symbol_.initial).extents;
      if (extents.size() != 1) fail(symbol_.initial->location, "this must be a vector");
      symbol_.shape[0].upper = symbol_.shape[0].lower + extents[0] - ir::integer(1);
      symbol_.form = Form::explicit_shape;
    }
    if (has_assumed_length()) symbol_.type.length = fold(unit_, *symbol_.initial).type.length;
    if (symbol_.type.is_text() && !symbol_.type.length)
      fail(symbol_.initial->location, "this must be CHARACTER");
    make_variable();
    ir::Variable& variable = code_.program.variables[symbol_.variable];
    variable.initial.resize(bytes_of(symbol_.type, symbol_.shape).bits());
    variable.is_constant = true;
    if (!is_in_memory()) symbol_.value = value_of(unit_, symbol_, {}).scalar();
  }

  /// The caller reads it straight after the call, so recursion does not disturb it.
  Expr published(const Expr& size) {
    if (size.is_constant()) return size;
    Expr global = code_.temporary(symbol_.name + ".size", ir::Type::i32);
    code_.program.variables[global.variable()].storage = Storage::global;
    at_exit([&] { code_.assign(global, size, Author::compiler); });
    return global;
  }

  void publish_result() {
    const Value result = value_of(unit_, symbol_, {});
    if (result.type.is_text()) unit_.returned.push_back(published(result.type.length));
    for (const Expr& extent : result.extents) unit_.returned.push_back(published(extent));
  }

  Symbol& symbol_;
  Unit& unit_;
  Code& code_;
  bool is_shared_;
  bool is_static_;
  const syntax::Expr* length_ = nullptr;
};

}  // namespace

void complete(Symbol& symbol) {
  if (symbol.progress == Progress::done) return;
  if (symbol.progress == Progress::failed) throw AlreadyReported();
  if (symbol.progress == Progress::under_way) {
    fail(symbol.location, fmt::format("the declaration of '{}' depends on itself", symbol.name));
  }
  Unit& unit = *symbol.owner;
  symbol.progress = Progress::under_way;
  const bool is_good = attempt(unit.world.diagnostics, [&] {
    if (symbol.definition != nullptr) define_record(symbol);
    if (symbol.is_pointer && symbol.is_procedure()) unsupported(symbol.location, "procedure pointers");
    if (!symbol.is_data() && !symbol.is_dummy) return;
    if (unit.primary != nullptr && unit.block_depth == 0 && is_static(symbol)) {
      symbol = unit.primary->resolve({Kind::name, symbol.name, {}, symbol.location});
      symbol.owner = &unit;
      return;
    }
    for (ir::Stmt& stmt : unit.code.block([&] { Entity(symbol).complete(); }))
      unit.prologue.push_back(std::move(stmt));
  });
  symbol.progress = is_good ? Progress::done : Progress::failed;
  if (!is_good) throw AlreadyReported();
}

}  // namespace sf95c::sf95
