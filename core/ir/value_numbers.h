#pragma once

#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/ir/expression.h"

namespace sf95c::ir {

/// Numbers expressions, so that two have the same number if they have the same form. A tree that is shared is
/// visited once.
class ValueNumbers {
 public:
  int of(const Expr& expr) {
    if (const auto found = seen_.find(expr.identity()); found != seen_.end()) return found->second.second;
    std::vector<Bits> form = {static_cast<Bits>(expr.kind()), static_cast<Bits>(expr.type()),
                              static_cast<Bits>(expr.op()), expr.bits(), static_cast<Bits>(expr.variable())};
    for (const Expr& operand : expr.operands()) form.push_back(of(operand));
    const int number = forms_.try_emplace(std::move(form), static_cast<int>(forms_.size())).first->second;
    seen_.try_emplace(expr.identity(), expr, number);
    return number;
  }

 private:
  std::unordered_map<const void*, std::pair<Expr, int>> seen_;  ///< The tree is kept, and so its identity.
  std::map<std::vector<Bits>, int> forms_;
};

}  // namespace sf95c::ir
