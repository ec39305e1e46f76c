#pragma once

#include <algorithm>
#include <iterator>
#include <optional>

#include "core/ir/walk.h"

namespace sf95c::xform {

/// A copy of the block, with the statements that `replace` gives in place of those for which it gives any. It
/// is asked about the statements inside the others, unless those have a fallback. The block itself stays as
/// it is, so what has been worked out about its statements still holds.
template <class Replace>
ir::Block with_replacements(const ir::Block& block, const Replace& replace) {
  ir::Block result;
  for (const ir::Stmt& source : block) {
    if (std::optional<ir::Block> replacement = replace(source)) {
      std::ranges::move(*replacement, std::back_inserter(result));
      continue;
    }
    result.push_back(source);
    if (source.as<ir::If>() != nullptr && source.as<ir::If>()->is_fallback) continue;
    const auto inside = ir::blocks_of(source);
    for (std::size_t i = 0; i < inside.size(); ++i)
      *ir::blocks_of(result.back())[i] = with_replacements(*inside[i], replace);
  }
  return result;
}

}  // namespace sf95c::xform
