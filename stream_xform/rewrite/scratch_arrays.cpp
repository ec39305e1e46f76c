#include "stream_xform/rewrite/scratch_arrays.h"

#include <fmt/format.h>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/walk.h"

namespace sf95c::xform::stencil {
namespace {

ir::Expr as_subscript(const ir::Expr& value) {
  return ir::convert(ir::tidy(value), ir::Type::i32);
}

}  // namespace

ir::VariableId ScratchArrays::add(ir::Variable array, const Bounds& bounds) {
  ir::Builder code(program_, allocations_, location_);
  array.storage = ir::Storage::view;
  array.is_temporary = true;
  array.base = addresses_.emplace_back(code.temporary("address", ir::Type::i64));
  ir::Expr bytes = wide(isa::size_of(array.type));
  for (const auto& [low, high] : bounds) {
    array.dimensions.push_back({as_subscript(low), as_subscript(high), bytes});
    bytes = code.remember("bytes", bytes * ir::tidy(ir::trip_count(low, high, wide(1))));
  }
  code.add(ir::CallRoutine{isa::Routine::try_allocate, {bytes}, array.base});
  return program_.add(std::move(array));
}

ir::Block ScratchArrays::around(ir::Block statements) const {
  ir::Block result = allocations_;
  ir::Builder code(program_, result, location_);
  ir::Expr has_room = ir::integer(1);
  for (const ir::Expr& address : addresses_) has_room = ir::both(has_room, ir::is_not_zero(address));
  code.add(ir::If{has_room, std::move(statements)});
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

}  // namespace sf95c::xform::stencil
