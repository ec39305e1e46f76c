#pragma once

#include <map>
#include <set>
#include <vector>

#include "backend/plan/placement.h"
#include "core/ir/program.h"
#include "core/isa/program.h"

namespace sf95c::codegen {

/// Decides which variables live in memory, and lays out the global ones in the order of their first use.
class DataLayout {
 public:
  DataLayout(const ir::Program& program, std::vector<isa::Data>& data, const Machine& machine,
             plan::Placement placement);

  /// A local scalar does, unless its address is taken.
  bool lives_in_register(ir::VariableId id) const;

  isa::Address address_of_global(ir::VariableId id);

  ir::Expr bytes_to_allocate(const ir::Expr& bytes) const;

 private:
  isa::Address add(isa::Data data);
  isa::Address address_of_block(int block);
  void start_in(int bank);

  const ir::Program& program_;
  const Machine& machine_;
  plan::Placement placement_;
  std::vector<isa::Data>& data_;
  std::set<ir::VariableId> addressed_;
  std::map<ir::VariableId, isa::Address> addresses_;
  std::map<int, isa::Address> blocks_;
  isa::Address end_ = isa::first_address;
};

}  // namespace sf95c::codegen
