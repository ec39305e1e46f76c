#pragma once

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform {

/// One round of a scan, as a `Node` describes it. `restart` may be absent.
struct ScanRound {
  ir::Op op = ir::Op::copy;
  ir::Type type = ir::Type::i32;
  Value term = isa::no_value;
  Value restart = isa::no_value;
  /// What the scalar held before the round. It is assigned, and after a masked round only cluster 0 has it
  /// right.
  Value carry = isa::no_value;
};

/// Gives each cluster the scalar as the clusters below it leave it. The clusters are a hypercube: each keeps
/// the total of its subcube and of the part below it, and both grow by a butterfly for each dimension.
Value write_scan(KernelWriter& kernel, Steps& steps, const ScanRound& round);

/// The same with the source's roundings: the terms are broadcast one by one, and every cluster takes them
/// all.
Value write_ordered_scan(KernelWriter& kernel, Steps& steps, const ScanRound& round);

/// The same for a segmented real sum, in about half the operations: each cluster adds what ends 1, 2, 4, ...
/// clusters below it, until it meets a restart. The carry is lost after a masked round.
Value write_segmented_sum(KernelWriter& kernel, Steps& steps, const ScanRound& round);

/// The same where every iteration restarts, so that each cluster just gets its neighbour's term. The carry is
/// lost after a masked round.
Value write_shift(KernelWriter& kernel, Steps& steps, const ScanRound& round);

/// Other than zero in the upper cluster of each pair that is `distance` apart.
Value is_upper(KernelWriter& kernel, int distance);

}  // namespace sf95c::xform
