#pragma once

#include "stream_xform/body/if_conversion.h"
#include "stream_xform/body/reductions.h"
#include "stream_xform/body/table_sizes.h"

namespace sf95c::xform {

/// The body of a perfect nest, with a role for each scalar and a way for each access. A single loop with none
/// inside may scan, filter, update through an index and end early, as far as the passes allow.
LoopBody analyse_body(const Context& context, const dc::Nest& loops, const ir::Changes& changes,
                      Conversion conversion, const IsNeededAfter& is_needed_after, TableSizes& sizes);

/// The host evaluates these whether or not the source would. All hold if it can, and if each reduction can
/// start from what its scalar holds.
std::vector<ir::Expr> tests_of_arguments(const LoopBody& body, const std::vector<bool>& live,
                                         const ir::Program& program);

/// For --check: the results of real sums that the body reorders, other than its reductions.
std::vector<ir::VariableId> inexact_results(const LoopBody& body);

}  // namespace sf95c::xform
