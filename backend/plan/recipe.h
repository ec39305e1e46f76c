#pragma once

#include <vector>

#include "core/ir/expression.h"

namespace sf95c::plan {

/// An operation on earlier steps, a constant, or with neither the next argument.
struct RecipeStep {
  ir::Op op = ir::Op::copy;
  std::vector<int> operands;
  ir::Expr constant;
};

/// A function as a sequence of operations. The last gives its value.
using Recipe = std::vector<RecipeStep>;

/// Runs a recipe over values of any kind.
template <class T, class FromConstant, class Apply>
T follow(const Recipe& recipe, const std::vector<T>& arguments, FromConstant&& from_constant, Apply&& apply) {
  std::vector<T> values;
  auto argument = arguments.begin();
  for (const RecipeStep& step : recipe) {
    std::vector<T> operands;
    operands.reserve(step.operands.size());
    for (const int operand : step.operands) operands.push_back(values[operand]);
    values.push_back(step.constant      ? from_constant(step.constant)
                     : operands.empty() ? *argument++
                                        : apply(step.op, std::move(operands)));
  }
  return values.back();
}

/// A call of a library function in the source, and what the clusters compute in its place.
struct Approximation {
  ir::Expr call;
  Recipe recipe;
};

}  // namespace sf95c::plan
