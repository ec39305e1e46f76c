#pragma once

// Pointers and allocatable variables. One that has no target has the base 0 and no elements, so any access
// to an element is out of bounds.

#include <string_view>

#include "sf95/lower/storage.h"

namespace sf95c::sf95 {

/// Gives the read of a part of a descriptor, which holds `unset` while there is no target.
using PartMaker = std::function<ir::Expr(std::string_view name, const ir::Expr& unset)>;

/// A text without a length has a deferred one. The parts come in one order for all alike descriptors.
Descriptor make_descriptor(Type type, int rank, bool is_pointer, const PartMaker& part);

/// One like it in new scalars, without a target. What is allocated to it lasts until the end of the block.
Value temporary_holder(Code& code, const Type& type, int rank, bool is_pointer);

/// The variable through which its target is seen.
ir::Variable view_for(std::string name, const Descriptor& descriptor);

/// All of its target, seen through that variable.
Value target_of(const ir::Program& program, ir::VariableId view, const Descriptor& descriptor,
                ir::Location location);

/// Null unless the value is a whole pointer or allocatable variable.
const Descriptor* descriptor_of(const Value& value);
bool is_pointer(const Value& value);
bool is_allocatable(const Value& value);

// Each `holder` below has a descriptor.

ir::Expr has_target(const Value& holder);
void nullify(Code& code, const Value& holder);

/// `target` is a place; `lower` replaces its lower bounds, if it is not empty.
void point_at(Code& code, const Value& holder, const Value& target, const Exprs& lower = {});

/// Takes the memory at `base`, or new memory. `length` counts only if the holder's is deferred.
void allocate(Code& code, const Value& holder, const Shape& shape, const ir::Expr& length,
              ir::Expr base = {});

/// Does nothing if there is no target.
void deallocate(Code& code, const Value& holder);

/// Allocates afresh, unless it has those extents and that length already.
void reallocate(Code& code, const Value& holder, Shape shape, const ir::Expr& length);

}  // namespace sf95c::sf95
