#include "stream_xform/rewrite/scratch_arrays.h"

#include <fmt/format.h>

#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/walk.h"

namespace sf95c::xform {
namespace {

ir::Expr as_subscript(const ir::Expr& value) {
  return ir::convert(ir::tidy(value), ir::Type::i32);
}

}  // namespace

ir::VariableId ScratchArrays::add(ir::Variable array, const Bounds& bounds) {
  ir::Builder code(program_, allocations_, location_);
  array.is_temporary = true;
  ir::Expr bytes = ir::wide(isa::size_of(array.type));
  bool is_fixed = true;
  for (const auto& [low, high] : bounds) {
    const ir::Dimension& own =
        array.dimensions.emplace_back(ir::Dimension{ir::tidy(low), ir::tidy(high), bytes});
    is_fixed = is_fixed && own.lower.is_constant() && own.upper.is_constant();
    const ir::Expr wanted = bytes * ir::tidy(ir::trip_count(low, high, ir::wide(1)));
    bytes = code.remember("bytes", ir::combine(ir::Op::min, wanted, ir::wide(program_.memory_bytes + 1)));
  }
  if (!is_fixed || bytes.integer() > program_.memory_bytes / plan::thresholds::frame_memory_parts) {
    array.storage = ir::Storage::view;
    array.base = addresses_.emplace_back(code.temporary("address", ir::Type::i64));
    code.add(ir::CallRoutine{isa::Routine::try_allocate, {bytes}, array.base});
  }
  return program_.add(std::move(array));
}

ir::Block ScratchArrays::around(ir::Block statements, ir::Block otherwise, ir::Expr condition) const {
  if (!may_lack_room() && condition.integer() == 1) return statements;
  ir::Block result;
  ir::Builder code(program_, result, location_);
  if (condition.is_constant() || !may_lack_room()) {
    result = allocations_;
  } else {  // the bounds may fault unless it holds
    for (const ir::Expr& address : addresses_) code.assign(address, ir::wide(0));
    code.add(ir::If{std::exchange(condition, ir::integer(1)), allocations_});
  }
  for (const ir::Expr& address : addresses_) condition = ir::both(condition, ir::is_not_zero(address));
  code.add(ir::If{.condition = condition,
                  .then_body = std::move(statements),
                  .else_body = std::move(otherwise),
                  .is_nearly_sure = true});
  for (const ir::Expr& address : addresses_) code.add(ir::CallRoutine{isa::Routine::release, {address}});
  return result;
}

ir::Stmt ScratchArrays::for_each_point(
    const Bounds& box, const std::function<ir::Assign(const std::vector<ir::Expr>&)>& assign) const {
  std::vector<ir::Expr> counters;
  for (std::size_t d = 1; d <= box.size(); ++d) {
    counters.push_back(program_.scalar(
        program_.add({.name = "point", .is_temporary = true, .meaning = fmt::format("dimension {}", d)})));
  }
  ir::Stmt nest{assign(counters), location_, true};
  for (std::size_t d = 0; d < box.size(); ++d)
    nest = {ir::Do{counters[d], as_subscript(box[d].low), as_subscript(box[d].high), ir::integer(1), {nest}},
            location_, true};
  return nest;
}

}  // namespace sf95c::xform
