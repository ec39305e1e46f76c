#include "sf95/lower/storage.h"

#include <algorithm>
#include <cstring>

#include "sf95/lower/record.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

/// A larger temporary is allocated for its statement, so that a procedure's frame does not hold them all.
constexpr std::int64_t largest_in_frame = 1024;

/// A longer list is quicker to read from memory than to choose from.
constexpr std::size_t longest_choice = 8;

/// The read itself, or its value if that is known.
Expr fold_read(const ir::Program& program, const Expr& read) {
  const ir::Variable& variable = program.variables[read.variable()];
  if (!variable.is_constant) return read;
  std::int64_t offset = 0;
  for (std::size_t d = 0; d < variable.dimensions.size(); ++d) {
    const auto& [lower, upper, stride] = variable.dimensions[d];
    const std::optional<std::int64_t> index = read.operands()[d].integer();
    if (!index || index < lower.integer() || index > upper.integer()) return read;
    offset += (*index - *lower.integer()) * *stride.integer();
  }
  if (offset >= std::ssize(variable.initial)) return read;
  isa::Bits bits = 0;
  std::memcpy(&bits, &variable.initial[offset], isa::size_of(read.type()));
  return ir::constant(read.type(), bits);
}

void remember_shape(Code& code, Type& type, Shape& shape) {
  type.length = code.remember(type.length);
  for (Bounds& bounds : shape) bounds = {code.remember(bounds.lower), code.remember(bounds.upper)};
}

Value add_temporary(Code& code, const Type& type, const Shape& shape, const Expr& base) {
  Exprs strides = packed_strides(type, shape);
  for (Expr& stride : strides) stride = code.remember(stride);
  ir::Variable variable = describe("temporary", type, shape, strides);
  variable.storage = base ? ir::Storage::view : ir::Storage::local;
  variable.base = base;
  variable.is_temporary = true;
  variable.location = code.location;
  return whole_value(code.program, code.program.add(std::move(variable)), type, shape, code.location);
}

}  // namespace

Shape shape_from_one(const Exprs& extents) {
  Shape shape;
  for (const Expr& extent : extents) shape.push_back({ir::integer(1), extent});
  return shape;
}

Expr bytes_of(const Type& type, const Shape& shape) {
  Expr bytes = ir::convert(type.bytes(), ir::Type::f64);
  for (const Bounds& bounds : shape) bytes = bytes * bounds.extent();
  return ir::convert(ir::combine(Op::min, bytes, ir::real(0x1p52, ir::Type::f64)), ir::Type::i64);
}

Exprs packed_strides(const Type& type, const Shape& shape) {
  Exprs strides;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    strides.push_back(d == 0 ? type.bytes() : strides.back() * shape[d - 1].extent());
  }
  return strides;
}

ir::Variable describe(std::string name, const Type& type, const Shape& shape, const Exprs& strides) {
  ir::Variable variable{.name = std::move(name), .type = type.machine()};
  variable.has_parts = type.has_parts() && !type.is_text();
  variable.is_text = type.is_text();
  if (type.has_parts()) {
    const Expr unit = ir::integer(isa::size_of(variable.type), ir::Type::i64);
    variable.dimensions.push_back(
        {ir::integer(1), type.is_text() ? type.length : ir::convert(type.bytes() / unit, ir::Type::i32),
         unit});
  }
  for (std::size_t d = 0; d < shape.size(); ++d) {
    variable.dimensions.push_back({shape[d].lower, shape[d].upper, strides[d]});
  }
  return variable;
}

Expr skip_bytes(const ir::Program& program, const Expr& address, const Expr& bytes) {
  return skip_characters(address,
                         bytes / ir::integer(isa::size_of(program.variables[address.variable()].type)));
}

Expr element_at(const ir::Program& program, const Expr& address, const Type& type) {
  const auto part = [&](const Expr& at) {
    return fold_read(program, ir::read(at.variable(), type.machine(), at.operands(), at.location()));
  };
  if (type.is_addressed()) return address;
  return type.is_complex()
             ? ir::pair(part(address), part(skip_bytes(program, address, ir::integer(type.kind))))
             : part(address);
}

Expr access(const ir::Program& program, ir::VariableId variable, const Type& type, Exprs subscripts,
            ir::Location location) {
  if (type.has_parts()) subscripts.insert(subscripts.begin(), ir::integer(1));
  return element_at(
      program, ir::address_of(ir::read(variable, type.machine(), std::move(subscripts), location)), type);
}

Value whole_value(const ir::Program& program, ir::VariableId variable, const Type& type, const Shape& shape,
                  ir::Location location) {
  Value value{.type = type, .location = location};
  value.place = Place{.variable = variable, .shape = shape, .is_whole = true, .is_contiguous = true};
  for (std::size_t d = 0; d < shape.size(); ++d) {
    value.extents.push_back(shape[d].extent());
    value.place->strides.push_back(
        program.variables[variable].dimensions[d + (type.has_parts() ? 1 : 0)].stride);
  }
  value.at = [&program, variable, type, shape, location](const Exprs& indices) {
    Exprs subscripts;
    for (std::size_t d = 0; d < shape.size(); ++d)
      subscripts.push_back(indices[d] - ir::integer(1) + shape[d].lower);
    return access(program, variable, type, std::move(subscripts), location);
  };
  return value;
}

Expr address_of(const Value& place) {
  return place.type.is_addressed() ? place.first() : ir::address_of(place.first());
}

Value new_array(Code& code, Type type, Shape shape, const Expr& is_needed) {
  remember_shape(code, type, shape);
  const Expr bytes = bytes_of(type, shape);
  const bool is_constant = bytes.is_constant() && std::ranges::all_of(shape, [](const Bounds& each) {
                             return each.lower.is_constant() && each.upper.is_constant();
                           });
  Expr base;
  if (!is_constant || bytes.integer() > largest_in_frame) {
    base = code.call(isa::Routine::allocate, {ir::select(is_needed, bytes, ir::integer(0, ir::Type::i64))},
                     ir::Type::i64);
    code.release_at_end_of_block(base);
  }
  Value array = add_temporary(code, type, shape, base);
  if (owns_memory(type)) {
    code.when(
        is_needed, [&] { initialise(code, array); }, {}, Author::compiler);
    code.at_end_of_block([&code, array, is_needed] {
      code.when(
          is_needed, [&] { free_components(code, array); }, {}, Author::compiler);
    });
  }
  return array;
}

Value new_temporary(Code& code, const Type& type, const Exprs& extents) {
  return new_array(code, type, shape_from_one(extents));
}

Value view_of(Code& code, const Expr& address, Type type, Shape shape) {
  remember_shape(code, type, shape);
  return add_temporary(code, type, shape, address);
}

Value constant_value(Code& code, std::string name, const Type& type, const Shape& shape, std::string bytes) {
  ir::Variable variable = describe(std::move(name), type, shape, packed_strides(type, shape));
  variable.storage = ir::Storage::global;
  variable.initial = std::move(bytes);
  variable.is_constant = true;
  variable.location = code.location;
  return whole_value(code.program, code.program.add(std::move(variable)), type, shape, code.location);
}

Value list_value(Code& code, const Type& type, const Exprs& elements, ir::Location location) {
  const Exprs extents = {ir::integer(std::ssize(elements))};
  Value list;
  if (std::ranges::all_of(elements, is_known)) {
    std::string bytes;
    for (const Expr& element : elements) bytes += bytes_of(as_element_of(type, element));
    list = constant_value(code, "constant", type, shape_from_one(extents), std::move(bytes));
  } else if (elements.size() > longest_choice) {
    list = new_temporary(code, type, extents);
    for (int i = 0; i < std::ssize(elements); ++i) code.assign(list.at({ir::integer(i + 1)}), elements[i]);
  } else {
    Exprs kept;
    for (const Expr& element : elements) kept.push_back(code.reuse(as_element_of(type, element)));
    list = {type, extents, [kept](const Exprs& indices) {
              Expr chosen = kept.back();
              for (auto i = std::ssize(kept) - 1; i > 0; --i) {
                chosen = ir::select(ir::combine(Op::equal, indices[0], ir::integer(i)), kept[i - 1], chosen);
              }
              return chosen;
            }};
  }
  list.location = location;
  return list;
}

bool is_known(const Expr& element) {
  return element.is_pair() ? std::ranges::all_of(element.operands(), &Expr::is_constant)
                           : element.is_constant();
}

std::string bytes_of(const Expr& constant) {
  if (constant.is_pair()) return bytes_of(constant.operands()[0]) + bytes_of(constant.operands()[1]);
  const isa::Bits bits = constant.bits();
  return {reinterpret_cast<const char*>(&bits), static_cast<std::size_t>(isa::size_of(constant.type()))};
}

void store_element(Code& code, const Value& target, const Value& source, const Exprs& indices) {
  const Expr from = source.at(indices);
  const Expr to = target.at(indices);
  if (target.type.is_text()) {
    code.call(isa::Routine::assign_text, {to, target.type.length, from, source.type.length});
  } else if (target.type.is_derived()) {
    copy_record(code, scalar_value(target.type, to), scalar_value(target.type, from));
  } else {
    code.assign(to, from);
  }
}

void copy(Code& code, const Value& target, const Value& source) {
  for_each_index(code, target.extents,
                 [&](const Exprs& indices) { store_element(code, target, source, indices); });
}

Value materialised(Code& code, const Value& value) {
  Value result = new_temporary(code, value.type, value.extents);
  copy(code, result, value);
  result.location = value.location;
  return result;
}

Value flattened(Code& code, const Value& value) {
  if (value.rank() == 1) return value;
  Value flat = new_temporary(code, value.type, {size_of(value.extents)});
  const auto at = [&](const Exprs& indices) {
    return flat.at({offset_of(indices, value.extents) + ir::integer(1)});
  };
  copy(code, {flat.type, value.extents, at}, value);
  return flat;
}

Value text_value(Code& code, const std::string& text, ir::Location location) {
  const Value stored = constant_value(code, "text", text_type(ir::integer(std::ssize(text))), {}, text);
  return scalar_value(stored.type, stored.scalar(), location);
}

void fail_at_run_time(Code& code, const std::string& message) {
  const Value text = text_value(code, message);
  code.call(isa::Routine::fail, {text.scalar(), text.type.length});
}

Expr skip_characters(const Expr& address, const Expr& count) {
  Exprs subscripts = address.operands();
  subscripts[0] = subscripts[0] + count;
  return address.with_operands(std::move(subscripts));
}

Expr character_at(const ir::Program& program, const Expr& address, const Expr& position) {
  const Expr moved = skip_characters(address, position - ir::integer(1));
  return fold_read(program, ir::read(moved.variable(), ir::Type::i8, moved.operands(), moved.location()));
}

}  // namespace sf95c::sf95
