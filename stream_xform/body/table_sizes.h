#pragma once

#include <optional>

#include "core/ir/conditions.h"

namespace sf95c::xform {

/// Decides whether tables fit. A loop with one whose size only the run knows is planned twice: as if that
/// were too large, and as if it were not.
class TableSizes {
 public:
  explicit TableSizes(bool assumes_small) : assumes_small_(assumes_small) {}

  /// The words to set aside for so many elements, if they are no more than `most` and `also` holds.
  std::optional<std::int64_t> fit(const ir::Expr& elements, std::int64_t most,
                                  const ir::Expr& also = ir::integer(1)) {
    const ir::Expr fits =
        both(also, ir::combine(ir::Op::less_equal, elements, ir::integer(most, ir::Type::i64)));
    if (most <= 0 || elements.integer().value_or(1) <= 0 || elements.integer().value_or(0) > most ||
        fits.integer() == 0)
      return std::nullopt;
    if (!fits.is_constant()) {
      has_unknown_ = true;
      if (!assumes_small_) return std::nullopt;
      condition_ = both(condition_, fits);
    }
    return elements.integer().value_or(most);
  }

  bool has_unknown() const { return has_unknown_; }

  /// What it has assumed.
  const ir::Expr& condition() const { return condition_; }

 private:
  bool assumes_small_;
  bool has_unknown_ = false;
  ir::Expr condition_ = ir::integer(1);
};

}  // namespace sf95c::xform
