#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Moves each test of shapes and allocation as early as it can go, so that it stands between no two loops and
/// inside none. It takes along the IFs and loops that decide whether it is reached, so only a run that would
/// have failed fails. Tests that turn out to repeat another, or never to fail, are dropped.
///
///   do j = 1, n                           do k = 1, n
///     if (use(j)) then                      if (use(k)) fail_if size(a,1) /= size(b)
///       fail_if size(a,1) /= size(b)      do j = 1, n
///       a(:,j) = b                          if (use(j)) a(:,j) = b
void raise_checks(ir::Program& program);

}  // namespace sf95c::xform
