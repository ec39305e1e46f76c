#include "sf95/lower/descriptor.h"

#include <fmt/format.h>

#include "sf95/lower/record.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

/// All values are taken before any part is set, since they may be the holder's own.
void set_parts(Code& code, const Descriptor& holder, const Expr& base, const Shape& shape,
               const Exprs& strides, const Expr& length) {
  Exprs values = {base};
  for (const Bounds& bounds : shape) values.insert(values.end(), {bounds.lower, bounds.upper});
  values.insert(values.end(), strides.begin() + (holder.is_pointer || strides.empty() ? 0 : 1),
                strides.end());
  if (holder.has_deferred_length) values.push_back(length);
  for (Expr& value : values) value = holder.is_pointer ? code.remember(value) : value;
  for (std::size_t i = 0; i < values.size(); ++i) code.assign(holder.parts[i], values[i], Author::compiler);
}

}  // namespace

Descriptor make_descriptor(Type type, int rank, bool is_pointer, const PartMaker& part) {
  Descriptor result{.is_pointer = is_pointer, .has_deferred_length = type.is_text() && !type.length};
  const auto add = [&](std::string_view name, const Expr& unset) {
    result.unset.push_back(unset);
    return result.parts.emplace_back(part(name, unset));
  };
  const Expr zero = ir::integer(0, ir::Type::i64);
  result.base = add("address", zero);
  for (int d = 0; d < rank; ++d) {
    const Expr lower = add("lower", ir::integer(1));
    result.shape.push_back({lower, add("upper", ir::integer(0))});
  }
  for (int d = is_pointer ? 0 : 1; d < rank; ++d)
    result.strides.push_back(add("stride", d == 0 && !type.is_text() ? type.bytes() : zero));
  if (result.has_deferred_length) type.length = add("length", ir::integer(0));
  if (!is_pointer && rank > 0) result.strides.insert(result.strides.begin(), type.bytes());
  result.type = std::move(type);
  return result;
}

Value temporary_holder(Code& code, const Type& type, int rank, bool is_pointer) {
  const Descriptor descriptor =
      make_descriptor(type, rank, is_pointer, [&](std::string_view name, const Expr& unset) {
        return code.variable(fmt::format("temporary.{}", name), unset);
      });
  ir::Variable view = view_for("temporary", descriptor);
  view.is_temporary = true;
  view.location = code.location;
  Value holder = target_of(code.program, code.program.add(std::move(view)), descriptor, code.location);
  if (!is_pointer) code.at_end_of_block([&code, holder] { deallocate(code, holder); });
  return holder;
}

ir::Variable view_for(std::string name, const Descriptor& descriptor) {
  ir::Variable view = describe(std::move(name), descriptor.type, descriptor.shape, descriptor.strides);
  view.storage = ir::Storage::view;
  view.base = descriptor.base;
  view.has_aliases = descriptor.is_pointer;
  return view;
}

Value target_of(const ir::Program& program, ir::VariableId view, const Descriptor& descriptor,
                ir::Location location) {
  Value value = whole_value(program, view, descriptor.type, descriptor.shape, location);
  value.place->descriptor = descriptor;
  value.place->is_contiguous = !descriptor.is_pointer;
  value.place->is_behind_pointer = descriptor.is_pointer;
  return value;
}

const Descriptor* descriptor_of(const Value& value) {
  return value.place && value.place->is_whole && value.place->descriptor ? &*value.place->descriptor
                                                                         : nullptr;
}

bool is_pointer(const Value& value) {
  return descriptor_of(value) != nullptr && descriptor_of(value)->is_pointer;
}

bool is_allocatable(const Value& value) {
  return descriptor_of(value) != nullptr && !is_pointer(value);
}

Expr has_target(const Value& holder) {
  return ir::combine(Op::not_equal, descriptor_of(holder)->base, ir::integer(0));
}

void nullify(Code& code, const Value& holder) {
  const Descriptor& descriptor = *descriptor_of(holder);
  for (std::size_t i = 0; i < descriptor.parts.size(); ++i)
    code.assign(descriptor.parts[i], descriptor.unset[i], Author::compiler);
}

void point_at(Code& code, const Value& holder, const Value& target, const Exprs& lower) {
  Shape shape = target.place->is_whole ? target.place->shape : shape_from_one(target.extents);
  for (std::size_t d = 0; d < lower.size(); ++d)
    shape[d] = {lower[d], lower[d] + target.extents[d] - ir::integer(1)};
  const Descriptor* other = descriptor_of(target);
  set_parts(code, *descriptor_of(holder), other != nullptr ? other->base : address_of(target), shape,
            target.place->strides, target.type.length);
}

void allocate(Code& code, const Value& holder, const Shape& shape, const Expr& length, Expr base) {
  const Descriptor& descriptor = *descriptor_of(holder);
  Type type = descriptor.type;
  if (descriptor.has_deferred_length) type.length = length;
  if (!base) base = code.call(isa::Routine::allocate, {bytes_of(type, shape)}, ir::Type::i64);
  set_parts(code, descriptor, base, shape, packed_strides(type, shape), type.length);
  initialise(code, holder);
}

void deallocate(Code& code, const Value& holder) {
  if (owns_memory(holder.type))
    code.when(
        has_target(holder), [&] { free_components(code, holder); }, {}, Author::compiler);
  code.call(isa::Routine::release, {descriptor_of(holder)->base});
  nullify(code, holder);
}

void reallocate(Code& code, const Value& holder, Shape shape, const Expr& length) {
  Expr differs = ir::logical_not(has_target(holder));
  const auto compare = [&](const Expr& a, const Expr& b) {
    differs = ir::combine(Op::logical_or, differs, ir::combine(Op::not_equal, a, b));
  };
  for (std::size_t d = 0; d < shape.size(); ++d) {
    shape[d] = {code.remember(shape[d].lower), code.remember(shape[d].upper)};
    compare(holder.extents[d], shape[d].extent());
  }
  if (descriptor_of(holder)->has_deferred_length) compare(holder.type.length, length);
  const auto afresh = [&] {
    deallocate(code, holder);
    allocate(code, holder, shape, length);
  };
  code.when(differs, afresh, {}, Author::compiler);
}

}  // namespace sf95c::sf95
