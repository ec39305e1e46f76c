#pragma once

// Which variables of a whole program may share bytes, by unification of what addresses flow to (Steensgaard,
// "Points-to analysis in almost linear time", 1996).

#include <optional>
#include <vector>

#include "core/ir/program.h"

namespace sf95c::codegen {

class StorageClasses {
 public:
  explicit StorageClasses(const ir::Program& program);

  /// Equal for two variables that may share a byte, in whichever procedures they are used.
  int of(ir::VariableId variable) { return find(variable); }

  /// The class of the bytes that the value points to, if it can be an address.
  std::optional<int> pointed_to_by(const ir::Expr& value);

 private:
  int find(int node);
  int pointee_of(int node);
  void unite(std::optional<int> one, std::optional<int> other);
  void copy_into(ir::VariableId variable, const ir::Expr& value);
  void follow(const ir::Stmt& stmt);

  const ir::Program& program_;
  std::vector<int> parents_;  ///< The first nodes are the variables.
  std::vector<std::optional<int>> pointees_;
};

}  // namespace sf95c::codegen
