#pragma once

#include "stream_xform/rewrite/probe.h"

namespace sf95c::xform {

/// A kernel makes one update of an array in each iteration. Where a loop only accumulates into an array, but
/// at several places, each further place gets a loop of its own, which computes again what it needs:
///
///     do e                               do e:  d = x(p(e)) - x(q(e)); f(p(e)) = f(p(e)) + d
///       d = x(p(e)) - x(q(e))            do e:  d = x(p(e)) - x(q(e)); f(q(e)) = f(q(e)) - d
///       f(p(e)) = f(p(e)) + d
///       f(q(e)) = f(q(e)) - d
///
/// That order could overflow a real sum where the source's does not. So the loops skip terms that are large
/// enough for that, and the host then adds those in order.
///
/// The source remains, for the host to run if it has few iterations.
void separate_updates(Probe& probe, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
