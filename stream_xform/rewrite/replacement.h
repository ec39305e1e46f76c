#pragma once

#include <algorithm>
#include <iterator>
#include <optional>

#include "core/ir/walk.h"

namespace sf95c::xform {

struct Replacement {
  ir::Block block;
  std::size_t count = 1;  ///< Of the statements that it stands for.
};

/// A copy of the block with the replacements that `replace` gives, which is shown each statement with those
/// after it. It is asked about the statements inside the others, unless those have a fallback. The block
/// itself stays as it is, so what has been worked out about its statements still holds.
template <class Replace>
ir::Block with_replacements(ir::Statements block, const Replace& replace) {
  ir::Block result;
  while (!block.empty()) {
    const ir::Stmt& source = block.front();
    std::optional<Replacement> replacement = replace(block);
    block = block.subspan(replacement ? replacement->count : 1);
    if (replacement) {
      std::ranges::move(replacement->block, std::back_inserter(result));
      continue;
    }
    result.push_back(source);
    const auto* test = source.as<ir::If>();
    if (test != nullptr && test->is_fallback) continue;
    const auto inside = ir::blocks_of(source);
    for (std::size_t i = 0; i < (test != nullptr && test->is_nearly_sure ? 1 : inside.size()); ++i)
      *ir::blocks_of(result.back())[i] = with_replacements(*inside[i], replace);
  }
  return result;
}

}  // namespace sf95c::xform
