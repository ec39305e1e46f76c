#pragma once

// Kernels and machines to schedule.

#include "core/machine/machine.h"
#include "tests/backend/kernel_sched/builder.h"

namespace sf95c::sched::test {

isa::KernelGraph saxpy();
isa::KernelGraph copy_streams(int count);

/// Accumulates in each cluster, and combines the sums of 8 clusters by a butterfly.
isa::KernelGraph dot_product();

/// The largest element and its index, by an index counter and selects.
isa::KernelGraph arg_max();

isa::KernelGraph quotient();

/// Each output is a weighted sum of the last `taps` inputs.
isa::KernelGraph filter(int taps);

/// Five points, with the neighbours in one direction carried and in the other exchanged.
isa::KernelGraph stencil();

/// A `rows` by `columns` tile of sums, from one operand in the scratchpad and one broadcast. The inner loop
/// is unrolled `depth` times.
isa::KernelGraph matrix_tile(int rows, int columns, int depth);

/// Adds each input to a scratchpad word, chosen by the data or else by a counter.
isa::KernelGraph tally(bool by_data);

/// Writes a value, and then the end of a long chain from it, to one stream.
isa::KernelGraph early_and_late_writes();

/// Three variables that only trade places.
isa::KernelGraph rotation();

/// Reads `count` values and uses each twice, in opposite orders, so that all are alive at once.
isa::KernelGraph crowded(int count);

/// Any nest of loops, with about `size` operations that the machine has.
isa::KernelGraph random_kernel(unsigned seed, int size, const Machine& machine);

Machine random_machine(unsigned seed);

}  // namespace sf95c::sched::test
