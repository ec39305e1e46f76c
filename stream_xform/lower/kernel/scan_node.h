// The scalars whose values depend on the order of the iterations. Their kernels take one round in each
// iteration, in the order of the source.
#pragma once

#include "stream_xform/lower/kernel/kernel_loops.h"

namespace sf95c::xform {

/// A `scan` node: gives each cluster the scalar as the clusters below it leave it. `restart` may be absent.
Value write_scan_node(KernelLoops& loops, const LoopBody& body, const Node& node, Value term, Value restart);

/// Gives each cluster the scalars of the chain as its own iteration finds them, by their nodes.
std::map<NodeId, Value> write_chain(KernelLoops& loops, const LoopBody& body, const ScalarChain& chain,
                                    const std::vector<Values>& inputs);

/// A reduction that takes its terms one by one.
void write_ordered_reduction(KernelLoops& loops, int number, const Reduction& reduction, Value term);

/// One that keeps the value of the last iteration in which the condition holds.
void write_last_value(KernelLoops& loops, int number, const Reduction& reduction, Value value,
                      Value condition);

}  // namespace sf95c::xform
