#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

bool is_stop(const ir::Stmt& stmt);

/// Whether it would only compute, without the branches that stop the program.
bool is_plain_but_for_stops(const ir::Stmt& loop);

/// Moves the branches that stop the program out of a nest of independent iterations, which then only notes
/// the first that it would have taken. Nothing is printed in between, so the rest of the nest is never seen.
///
///     do j = 1, m                        first = none
///       do i = 1, n                      do j = 1, m
///         if (d(i,j) == 0) stop 'zero'     code = 0
///         ...                              do i = 1, n
///                                            if (d(i,j) == 0 .and. code == 0) code = 1
///                                            ...
///                                          if (code /= 0) first = min(first, key of j and code)
///                                        if (first /= none) stop 'zero'
///
/// The rest must not fault either, so the source runs instead unless all its subscripts are within bounds.
void defer_stops(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
