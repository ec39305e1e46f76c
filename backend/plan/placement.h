#pragma once

#include <map>

#include "core/ir/program.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

struct Placement {
  std::map<ir::VariableId, int> banks;  ///< The DRAM bank in which each large array of fixed size starts.
  bool pads_allocations = false;
};

/// Starts each one bank after the one before, so that arrays which are walked in step open their rows in
/// different banks. The padding is shorter than the array, and there is none once half of the memory
/// is taken.
Placement stagger_arrays(const ir::Program& program, const Machine& machine);

/// What to allocate instead of `bytes`, so that the next array on the heap starts one bank later. An array
/// of more than an eighth of the memory gets no padding.
ir::Expr padded_allocation(const ir::Expr& bytes, const Machine& machine);

/// Of a variable that owns its storage.
std::int64_t storage_bytes(const ir::Variable& variable);

}  // namespace sf95c::plan
