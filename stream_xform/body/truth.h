// What the forms of a body's conditions prove. Each answer is "no" if there are too many cases to try.
#pragma once

#include "stream_xform/body/dataflow.h"

namespace sf95c::xform {

bool implies(const Dataflow& flow, NodeId a, NodeId b);
bool exclude_each_other(const Dataflow& flow, NodeId a, NodeId b);
bool is_always_true(const Dataflow& flow, NodeId condition);

/// Whether an integer is 1 where the condition holds, and 0 elsewhere.
bool counts(const Dataflow& flow, NodeId integer, NodeId condition);

}  // namespace sf95c::xform
