#include "stream_xform/search/versions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "stream_xform/search/host_version.h"

namespace sf95c::xform {
namespace {

std::size_t count_loops_of_unknown_length(const ir::Program& program) {
  std::size_t count = 0;
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_stmt(procedure.body, [&](const ir::Stmt& stmt) {
      const auto* loop = stmt.as<ir::Do>();
      if (loop != nullptr && !stmt.is_added && dc::is_innermost(stmt) &&
          !ir::constant_difference(loop->last, loop->first))
        ++count;
    });
  }
  return count;
}

/// From the least up.
std::vector<double> class_shares(const Machine& machine) {
  std::vector<double> shares(plan::thresholds::class_shares.begin(), plan::thresholds::class_shares.end());
  const double least = plan::thresholds::least_class_words / static_cast<double>(machine.srf_words());
  while (shares.front() / plan::thresholds::small_class_parts >= least)
    shares.insert(shares.begin(), shares.front() / plan::thresholds::small_class_parts);
  return shares;
}

/// As many as the program can afford, evenly spread.
std::vector<double> affordable(const std::vector<double>& all, const ir::Program& program) {
  const std::size_t count =
      std::min(all.size(), plan::thresholds::most_loop_copies /
                               std::max<std::size_t>(count_loops_of_unknown_length(program), 1));
  std::vector<double> shares;
  shares.reserve(count);
  for (std::size_t i = 0; i < count; ++i) shares.push_back(all[(2 * i + 1) * all.size() / (2 * count)]);
  return shares;
}

}  // namespace

Versions::Versions(const dc::Region& region, Context& context)
    : region_(region),
      context_(context),
      classes_(region, context.model),
      has_warned_(context.has_warned_of_word_size) {
  if (!are_allowed() || !classes_.are_needed()) return;
  const std::vector<double> all = class_shares(context.machine);
  shares_ = affordable(all, context.program);
  std::ranges::reverse(shares_);
  least_ = classes_.size_at(plan::thresholds::least_share_of_a_class * all.front());
  remarks_ = context.remarks;
}

bool Versions::are_allowed() const {
  return context_.passes.has(Pass::versions) && directives_on(context_.program, region_.statements).empty() &&
         ir::find_stmt(region_.statements, ir::runs_ahead) == nullptr;
}

bool Versions::assume_next_class() {
  while (!shares_.empty()) {
    const std::int64_t most = classes_.size_at(shares_.back());
    shares_.pop_back();
    if (most <= std::max<std::int64_t>(least_, context_.machine.clusters.count)) continue;
    context_.model.size = most;
    context_.assumptions = {region_, least_, most, context_.model};
    return true;
  }
  context_.assumptions = {};
  context_.model.size = std::max(
      versions_.empty() ? 0 : classes_.size_at(plan::thresholds::typical_srf_share), plan::typical_extent);
  return false;
}

void Versions::add(plan::Region version) {
  context_.remarks = remarks_;
  context_.has_warned_of_word_size = has_warned_;
  version.guard = context_.assumptions.guard();
  classes_.keep_arrays_of(version);
  const bool is_needed = classes_.are_needed() && !version.guard.is_constant();
  std::size_t kernels = 0;
  for (const plan::StripLoop& loop : version.loops) kernels += loop.calls().size();
  kernels_ += kernels;
  if (!is_needed || context_.model.allowance < 0 ||
      kernels_ + kernels > plan::thresholds::most_kernels_in_versions)
    shares_.clear();
  if (!is_needed) return;
  versions_.push_back(std::move(version));
  sizes_.push_back(least_ = context_.model.size);
}

plan::Region Versions::finish(plan::Region general) {
  context_.model.size = plan::typical_extent;
  if (!versions_.empty()) {
    context_.remarks.add(
        {ir::Severity::remark,
         region_.statements.front().location,
         fmt::format("these loops have versions for sizes of up to {}", fmt::join(sizes_, ", ")),
         {"each keeps what it can in the SRF; the other remarks are about larger sizes"}});
  }
  general.versions = std::move(versions_);
  if (auto host = are_allowed() ? find_host_version(general, region_, context_) : std::nullopt) {
    general.versions.insert(general.versions.begin(), std::move(host->plan));
    context_.remarks.add(
        {ir::Severity::remark, region_.statements.front().location,
         fmt::format("for sizes of up to {}, the host is faster at these loops", host->size)});
  }
  return general;
}

}  // namespace sf95c::xform
