#pragma once

// Values in memory. The variable of a text, a complex number or a record has an extra first dimension for its
// parts.

#include <string>

#include "sf95/lower/value.h"

namespace sf95c::sf95 {

Shape shape_from_one(const Exprs& extents);

/// The bytes that a whole array takes, as an i64 that does not overflow.
ir::Expr bytes_of(const Type& type, const Shape& shape);

/// The strides of a contiguous array.
Exprs packed_strides(const Type& type, const Shape& shape);

/// An IR variable of that type and shape; the caller chooses its storage.
ir::Variable describe(std::string name, const Type& type, const Shape& shape, const Exprs& strides);

/// An element, as `Value::at` gives it, from the address of its first part.
ir::Expr element_at(const ir::Program& program, const ir::Expr& address, const Type& type);

/// The address so many bytes on, within one element.
ir::Expr skip_bytes(const ir::Program& program, const ir::Expr& address, const ir::Expr& bytes);

/// The element with those subscripts.
ir::Expr access(const ir::Program& program, ir::VariableId variable, const Type& type, Exprs subscripts,
                ir::Location location);

Value whole_value(const ir::Program& program, ir::VariableId variable, const Type& type, const Shape& shape,
                  ir::Location location);

/// The i64 address of a place's first element.
ir::Expr address_of(const Value& place);

/// Contiguous storage that lasts until the end of the block. It has no room unless `is_needed` holds.
/// Allocatable components start unallocated, and are freed with it.
Value new_array(Code& code, Type type, Shape shape, const ir::Expr& is_needed = ir::integer(1));
Value new_temporary(Code& code, const Type& type, const Exprs& extents);

/// The bytes from that address, seen as a contiguous array.
Value view_of(Code& code, const ir::Expr& address, Type type, Shape shape);

/// A constant in memory.
Value constant_value(Code& code, std::string name, const Type& type, const Shape& shape, std::string bytes);

/// An array of rank 1. A short one takes no memory, and gives the very expression for a constant index.
Value list_value(Code& code, const Type& type, const Exprs& elements, ir::Location location);

/// Whether it is a constant, or a pair of them.
bool is_known(const ir::Expr& element);

/// The bytes of a constant, as they lie in memory.
std::string bytes_of(const ir::Expr& constant);

/// `source` has the target's type, and is a scalar or has its shape.
void store_element(Code& code, const Value& target, const Value& source, const Exprs& indices);

/// Assigns element by element, so the two must not overlap.
void copy(Code& code, const Value& target, const Value& source);

/// The value, computed now into a temporary.
Value materialised(Code& code, const Value& value);

/// The elements in Fortran's order, as an array of rank 1.
Value flattened(Code& code, const Value& value);

// Character values

Value text_value(Code& code, const std::string& text, ir::Location location = {});

/// Ends the run with a message, at the statement's line.
void fail_at_run_time(Code& code, const std::string& message);

/// The address `count` characters on from the address of a character.
ir::Expr skip_characters(const ir::Expr& address, const ir::Expr& count);

/// The read of character `position`, counted from 1 at that address.
ir::Expr character_at(const ir::Program& program, const ir::Expr& address, const ir::Expr& position);

}  // namespace sf95c::sf95
