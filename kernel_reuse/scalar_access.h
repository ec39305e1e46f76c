#pragma once

// A scalar statement that touches a few elements of an array, as a boundary condition does, needs only their
// rows or blocks of an image stored, and those that it writes loaded again.

#include "kernel_reuse/image.h"

namespace sf95c::reuse {

struct Patch {
  ir::Expr first_row;
  ir::Expr rows;
  ir::Expr is_inside;  ///< The image holds it.
  bool is_written = false;
};

/// For what the statement itself touches. Nothing if the host cannot tell that just before it.
std::optional<std::vector<Patch>> patches_for(const ir::Stmt& stmt, const Image& image,
                                              const xform::Context& context);

/// Whether the patches of these statements take less time than to store and fill the whole image once.
bool do_patches_pay(ir::Statements statements, const Image& image, std::int64_t words,
                    const xform::Context& context);

}  // namespace sf95c::reuse
