#include "stream_xform/search/size_classes.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/history.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "dc_matrix/clamps.h"

namespace sf95c::xform {
namespace {

struct Span {
  std::int64_t low = std::numeric_limits<std::int32_t>::max();
  std::int64_t high = std::numeric_limits<std::int32_t>::min();
};

/// Whether its loops have bounds that are not constant. No version can assume those that come from arrays.
bool has_scalar_size(const dc::Reference* reference) {
  return std::ranges::any_of(reference->nest, [](const ir::Stmt* stmt) {
    const auto* loop = stmt->as<ir::Do>();
    if (loop == nullptr) return false;
    bool reads_an_array = false;
    const ir::Expr span = ir::tidy(loop->last - loop->first);
    ir::for_each_node(span,
                      [&](const ir::Expr& node) { reads_an_array = reads_an_array || node.is_element(); });
    return !span.is_constant() && !reads_an_array;
  });
}

}  // namespace

SizeClasses::SizeClasses(const dc::Region& region, plan::Model& model)
    : region_(region), program_(model.program), machine_(model.machine), history_(model.history) {
  for (const dc::Reference& reference : region.references) {
    const auto repeats_it = [&](const ir::Stmt* each) {
      const auto* loop = each->as<ir::Do>();
      return loop == nullptr || !ir::depends_on(program_, reference.element, loop->counter.variable());
    };
    if (std::ranges::any_of(reference.nest, repeats_it)) repeated_.push_back(&reference);
  }
  // In a product, each loop moves some of the arrays.
  for (const dc::Reference& reference : region.references) {
    const auto is_beside = [&](const dc::Reference* each) { return each->nest == reference.nest; };
    if (std::ranges::count(repeated_, &reference) == 0 && std::ranges::any_of(repeated_, is_beside))
      repeated_.push_back(&reference);
  }
}

double SizeClasses::words_at(std::int64_t size) const {
  const plan::Values values = history_.values_before(region_.statements.front(), region_.procedure, {size});
  std::map<ir::VariableId, std::map<std::size_t, Span>> boxes;  // by array and dimension
  for (const dc::Reference* reference : repeated_) {
    const std::vector<ir::Expr>& subscripts = reference->element.operands();
    for (std::size_t d = 0; d < subscripts.size(); ++d) {
      const ir::Expr low = dc::furthest(subscripts[d], reference->nest, -1);
      const ir::Expr high = dc::furthest(subscripts[d], reference->nest, 1);
      if (!low || !high) continue;
      Span& span = boxes[reference->element.variable()][d];
      span = {std::min(span.low, values.of(low).integer()), std::max(span.high, values.of(high).integer())};
    }
  }
  double all = 0;
  for (const auto& box : boxes) {
    double words = 1;
    for (const auto& [dimension, span] : box.second) {
      const std::int64_t count = std::max<std::int64_t>(span.high - span.low + 1, 1);
      words *= static_cast<double>(dimension == 0 && count > 1 ? plan::whole_blocks(count, machine_) : count);
    }
    all += words;
  }
  return all;
}

bool SizeClasses::are_needed() const {
  return std::ranges::any_of(repeated_, has_scalar_size) &&
         words_at(plan::thresholds::largest_size) > words_at(1);
}

std::int64_t SizeClasses::size_at(double share) const {
  const double room = share * static_cast<double>(plan::stream_capacity(machine_));
  std::int64_t fits = 0;
  std::int64_t too_large = 1;
  for (; too_large < plan::thresholds::largest_size && words_at(too_large) <= room; too_large *= 2)
    fits = too_large;
  while (too_large - fits > 1) {
    const std::int64_t middle = (fits + too_large) / 2;
    (words_at(middle) <= room ? fits : too_large) = middle;
  }
  return fits;
}

void SizeClasses::keep_arrays_of(const plan::Region& plan) {
  std::set<ir::VariableId> moved;
  for (const plan::StripLoop& loop : plan.loops) {
    for (const plan::Transfer* transfer : loop.transfers()) {
      if (!loop.is_spare) moved.insert(transfer->array());
    }
  }
  std::erase_if(repeated_,
                [&](const dc::Reference* each) { return !moved.contains(each->element.variable()); });
}

}  // namespace sf95c::xform
