#pragma once

// A scalar statement that touches a few elements of an array, as a boundary condition does, needs only their
// rows or blocks of an image stored, and those that it writes loaded again.

#include "kernel_reuse/image.h"

namespace sf95c::reuse {

struct TouchedRows {
  ir::Expr first_row;
  ir::Expr rows;
  ir::Expr is_inside;  ///< The image holds it.
  bool is_written = false;
};

/// For what the statement itself touches. Nothing if the host cannot tell that just before it.
std::optional<std::vector<TouchedRows>> rows_touched_by(const ir::Stmt& stmt, const Image& image,
                                                        const xform::Context& context);

/// Whether storing and loading the rows that these statements touch takes less time than doing so once for
/// the whole image.
bool is_write_back_of_rows_cheaper(ir::Statements statements, const Image& image, std::int64_t words,
                                   const xform::Context& context);

}  // namespace sf95c::reuse
