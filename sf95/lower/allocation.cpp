#include "sf95/lower/allocation.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/actuals.h"
#include "sf95/lower/assignment.h"
#include "sf95/lower/expressions.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using Kind = syntax::Expr::Kind;

// What gfortran gives to STAT=.
constexpr int allocation_failed = 5014;
constexpr int was_not_allocated = 1;

class Allocator {
 public:
  Allocator(Unit& unit, const syntax::Allocation& statement)
      : unit_(unit), code_(unit.code), word_(statement.word) {
    for (const syntax::Expr& argument : statement.arguments) {
      if (argument.kind == Kind::keyword) read_option(argument);
    }
  }

  void lower(const syntax::Expr& object) {
    if (object.kind == Kind::range && object.operands[2]) {  // as CHARACTER(n) :: s looks
      read_type(object.operands[0]);
      lower(object.operands[2]);
      return;
    }
    const syntax::Expr& whole =
        word_ == "allocate" && object.kind == Kind::reference ? object.operands[0] : object;
    const Value holder = evaluate(unit_, whole);
    if (word_ == "nullify" ? !is_pointer(holder) : descriptor_of(holder) == nullptr) {
      fail(whole.location,
           word_ == "nullify" ? "this is not a pointer"
                              : "this is not the name of an allocatable array or a pointer",
           word_ == "nullify" ? "" : "declare one as in REAL, ALLOCATABLE :: a(:)");
    }
    require_definable(unit_, holder);
    if (word_ == "nullify") {
      nullify(code_, holder);
    } else if (word_ == "deallocate") {
      code_.when(
          has_target(holder), [&] { deallocate(code_, holder); },
          [&] { refuse(was_not_allocated, whole.text + " is not allocated"); }, Author::compiler);
    } else {
      allocate_object(holder, shape_of(holder, object), whole.text);
    }
  }

 private:
  void read_option(const syntax::Expr& option) {
    const Value value = evaluate(unit_, option.operands[0]);
    if (option.text == "source" || option.text == "mold") {
      model_ = value;
      copies_ = option.text == "source";
      return;
    }
    if (option.text != "stat" && option.text != "errmsg")
      fail(option.location, fmt::format("this statement has no {}=", option.text));
    require_definable(unit_, value);
    if (option.text == "errmsg") {
      require_scalar(value, Category::character, "ERRMSG=");
      message_ = value;
      return;
    }
    status_ = require_scalar(value, Category::integer, "STAT=");
    code_.assign(status_, ir::integer(0), Author::compiler);
  }

  /// Only a length can differ from what the objects' declarations say.
  void read_type(const syntax::Expr& type) {
    if (base_of(type).text != "character") return;
    const syntax::Expr* length = match_arguments(type, {"len", "kind"}).front();
    if (length != nullptr && length->kind == Kind::star) return;
    model_.type = text_type(length != nullptr
                                ? code_.remember(at_least_zero(evaluate_index(unit_, *length, "a length")))
                                : ir::integer(1));
  }

  void refuse(int code, const std::string& cause) {
    if (!status_) {
      fail_at_run_time(code_, cause);
      return;
    }
    code_.assign(status_, ir::integer(code), Author::compiler);
    if (message_) copy(code_, message_, text_value(code_, cause));
  }

  Shape shape_of(const Value& holder, const syntax::Expr& object) {
    const bool has_bounds = object.kind == Kind::reference;
    if (!has_bounds && model_ && model_.rank() == holder.rank())
      return model_.place && model_.place->is_whole ? model_.place->shape : shape_from_one(model_.extents);
    if ((has_bounds ? std::ssize(arguments_of(object)) : 0) != holder.rank())
      fail(object.location, fmt::format("this has rank {}, so it needs that many bounds", holder.rank()));
    const auto bound = [&](const syntax::Expr& expr, const syntax::Expr& pair) {
      if (!expr) fail(pair.location, "a bound is missing here", "write n, or first:last");
      return code_.remember(evaluate_index(unit_, expr, "a bound"), Author::source);
    };
    Shape shape;
    for (const syntax::Expr& each : has_bounds ? arguments_of(object) : std::span<const syntax::Expr>{}) {
      shape.push_back(each.kind == Kind::range
                          ? Bounds{bound(each.operands[0], each), bound(each.operands[1], each)}
                          : Bounds{ir::integer(1), bound(each, each)});
    }
    return shape;
  }

  void allocate_object(const Value& holder, const Shape& shape, const std::string& name) {
    Type type = holder.type;
    if (descriptor_of(holder)->has_deferred_length) {
      if (!model_.type.is_text())
        fail(holder.location, "this has a deferred length, so ALLOCATE must give one",
             "as in ALLOCATE (CHARACTER(n) :: s)");
      type.length = model_.type.length;
    }
    const auto take = [&](const Expr& base) {
      allocate(code_, holder, shape, type.length, base);
      if (copies_) assign(code_, holder, model_);
    };
    const Expr is_taken = is_pointer(holder) ? ir::integer(0) : has_target(holder);
    const auto refuse_again = [&] { refuse(allocation_failed, name + " is already allocated"); };
    if (!status_) {
      code_.when(is_taken, refuse_again, {}, Author::compiler);
      take({});
      return;
    }
    const auto try_allocating = [&] {
      const Expr base = code_.call(isa::Routine::try_allocate, {bytes_of(type, shape)}, ir::Type::i64);
      code_.when(
          ir::combine(ir::Op::equal, base, ir::integer(0)),
          [&] { refuse(allocation_failed, "memory is full"); }, [&] { take(base); }, Author::compiler);
    };
    code_.when(is_taken, refuse_again, try_allocating, Author::compiler);
  }

  Unit& unit_;
  Code& code_;
  const std::string& word_;
  Expr status_;  ///< Absent if a failure ends the run.
  Value message_;
  Value model_;
  bool copies_ = false;
};

}  // namespace

void lower_allocation(Unit& unit, const syntax::Allocation& statement) {
  Allocator allocator(unit, statement);
  for (const syntax::Expr& argument : statement.arguments) {
    if (argument.kind != Kind::keyword) allocator.lower(argument);
  }
}

}  // namespace sf95c::sf95
