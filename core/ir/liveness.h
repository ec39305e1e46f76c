#pragma once

#include <map>
#include <vector>

#include "core/ir/program.h"

namespace sf95c::ir {

/// Which scalars may be read after each DO loop before they are assigned again.
class Liveness {
 public:
  explicit Liveness(const Program& program);

  bool is_live_after(const Stmt& loop, VariableId scalar) const;

 private:
  const Program& program_;
  std::map<const Stmt*, std::vector<VariableId>> after_;  ///< Sorted.
};

}  // namespace sf95c::ir
