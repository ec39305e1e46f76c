#pragma once

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform {

/// The kernel of an update such as `h(k(i)) = h(k(i)) + w(i)`, for a strip of `length` iterations. It takes
/// the stream of a table into the scratchpads, applies the strip's updates, and writes the table out again.
///
/// With `private_tables`, each cluster accumulates its own iterations in a whole table, and a transposition
/// combines those at the end. Otherwise element e lies in cluster e mod count. The updates are broadcast one
/// by one, so they keep the source's order and can be any function. They can return the old values, as the
/// stream that the access loads. With `marked`, the table has an element for each iteration, and the marks
/// stand in for the indices.
KernelDraft build_update_kernel(const LoopBody& body, int access, bool returns_old_values,
                                const ir::Expr& length, const Machine& machine);

}  // namespace sf95c::xform
