#include "backend/plan/remarks.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "backend/plan/footprint.h"
#include "core/ir/fallback.h"
#include "core/ir/quote.h"
#include "core/isa/outline.h"

namespace sf95c::plan {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_transfer(const Transfer& transfer, const ir::Program& program) {
  std::string element = ir::to_source(transfer.element(), program);
  if (!transfer.role.empty()) return element + " " + transfer.role;
  if (transfer.origins.size() > 1)
    return fmt::format("{} and {} more as one", element, transfer.origins.size() - 1);
  const std::optional<std::int64_t> bytes = transfer.stride.integer();
  if (!bytes || bytes == transfer.element_bytes || transfer.record_words.integer() != 1) return element;
  return fmt::format("{} at stride {}", element, *bytes / transfer.element_bytes);
}

std::string describe_strips(const StripLoop& loop) {
  if (loop.limited_by == SizeLimit::extent) return "all its iterations are one strip";
  std::vector<std::int64_t> sizes;
  for (const Axis& axis : loop.axes) {
    if (axis.is_parallel && (axis.size > 1 || axis.freedom != Axis::Freedom::fixed))
      sizes.push_back(axis.size);
  }
  if (loop.time_tile) sizes = loop.time_tile->shape;
  if (loop.limited_by == SizeLimit::srf_capacity && is_sized_by_host(loop))
    return fmt::format("the host sizes its strips, and the SRF has room for {}", fmt::join(sizes, " x "));
  return fmt::format("strips of {}, {}", fmt::join(sizes, " x "),
                     loop.is_cut_short()
                         ? fmt::format("the longest that fit in the {}", store_of(loop.limited_by))
                     : loop.limited_by == SizeLimit::user ? "as asked"
                                                          : "which the time model prefers");
}

ir::Diagnostic describe_loop(const StripLoop& loop, const ir::Program& program) {
  std::vector<std::string> loads;
  std::vector<std::string> stores;
  std::vector<std::string> kernels;
  for (const Step& step : loop.steps) {
    if (const auto* transfer = std::get_if<Transfer>(&step)) {
      std::vector<std::string>& list = transfer->is_store ? stores : loads;
      const std::string text = loop.time_tile ? ir::name_for_user(transfer->array(), program)
                                              : describe_transfer(*transfer, program);
      if (list.empty() || list.back() != text) list.push_back(text);
    } else if (!std::get<KernelCall>(step).is_relay) {
      const isa::Kernel& kernel = *std::get<KernelCall>(step).kernel;

      const isa::MicroLoop* main = isa::main_loop(kernel.microcode.value());
      kernels.push_back(main == nullptr ? kernel.name
                                        : fmt::format("{} (interval {})", kernel.name, main->interval));
    }
  }
  std::vector<std::string> notes = loop.notes;
  if (!loads.empty()) notes.push_back(fmt::format("it loads {}", fmt::join(loads, ", ")));
  if (!stores.empty()) notes.push_back(fmt::format("it stores {}", fmt::join(stores, ", ")));
  for (const Accumulator& each : loop.accumulators) {
    if (ir::Changes(program, loop.setup).changes(each.home.variable())) continue;  // not the source's
    const bool is_named = ir::has_name(each.home.variable(), program);
    const std::string home = is_named ? ir::to_source(each.home, program) : "a scalar";
    const auto is_about_it = [&](const std::string& note) {
      return note.starts_with((is_named ? home : "a counter") + " is ");
    };
    if (std::ranges::any_of(loop.notes, is_about_it)) continue;
    notes.push_back(each.op == ir::Op::copy ? fmt::format("it returns the last value of {}", home)
                                            : fmt::format("it reduces {} by {}", home, name_of(each.op)));
  }
  notes.push_back(fmt::format("{}: {}", counted(kernels.size(), "kernel"), fmt::join(kernels, ", ")));
  notes.push_back(describe_strips(loop));
  if (has_single_buffers(loop))
    notes.emplace_back("its buffers have one copy each, so a strip's transfers and kernels take turns");
  for (const auto& [what, lacks] : loop.sacrifices)
    notes.push_back(fmt::format("{}, for want of {}", what, lacks));
  if (loop.coverage && !loop.coverage->trips.is_constant() && loop.coverage->min_trips > 1) {
    notes.push_back(
        fmt::format("with fewer than {} iterations it runs on the host", loop.coverage->min_trips));
  }
  return {ir::Severity::remark, loop.source->location, "this loop runs on the clusters", std::move(notes)};
}

void describe_sweeps(const ir::Block& block, const ir::Stmt& time_loop, ir::Diagnostics& remarks) {
  for (const ir::Stmt& stmt : block) {
    if (ir::is_loop(stmt)) {
      remarks.add(
          {ir::Severity::remark, stmt.location,
           fmt::format("this loop runs in the time tiles of the one at line {}", time_loop.location.line)});
      continue;
    }
    for (const ir::Block* branch : ir::blocks_of(stmt)) describe_sweeps(*branch, time_loop, remarks);
  }
}

}  // namespace

void describe(const Region& region, const ir::Program& program, ir::Diagnostics& remarks) {
  // The remark on a time loop speaks for the copies and the loops that its stretches need.
  const auto serves_a_stretch = [&](const ir::Stmt& loop) {
    const auto is_its_stretch = [&](const ir::Stmt& each) {
      return ir::runs_ahead(each) && each.location == loop.location;
    };
    return loop.is_added &&
           ir::find_stmt(program.procedures[region.procedure].body, is_its_stretch) != nullptr;
  };
  const std::set<const ir::Stmt*> rare = ir::rare_statements_in(region.statements);
  for (const StripLoop& loop : region.loops) {
    if (loop.coverage && !loop.is_spare && !serves_a_stretch(*loop.source) && !rare.contains(loop.source))
      remarks.add(describe_loop(loop, program));
  }
  for (const Cover& cover : region.covers) {
    if (cover.is_spare || serves_a_stretch(cover.statements.front())) continue;
    ir::Diagnostic remark = describe_loop(region.loop(cover.loops.front()), program);
    remark.notes.insert(remark.notes.begin(), cover.notes.begin(), cover.notes.end());
    remarks.add(std::move(remark));
    if (region.loop(cover.loops.front()).time_tile && cover.statements.size() == 1)
      describe_sweeps(ir::body_of(cover.statements.front()), cover.statements.front(), remarks);
    for (const ir::Stmt& fused : cover.statements.subspan(1)) {
      if (!ir::is_loop(fused) || fused.location.line == cover.statements.front().location.line) continue;
      remarks.add({ir::Severity::remark, fused.location,
                   fmt::format("this loop {} the one at line {}",
                               cover.is_kernel_set ? "is in a kernel set with" : "is fused with",
                               cover.statements.front().location.line)});
    }
  }
  for (const HostLoop& each : region.host_loops) {
    if (last_cover_of(*each.source, region) == nullptr && !serves_a_stretch(*each.source) &&
        !rare.contains(each.source) &&
        !ir::has_stretches_elsewhere(*each.source, program.procedures[region.procedure].body))
      remarks.add(each.remark);
  }
  for (const Resident& resident : region.residents) {
    remarks.add({ir::Severity::remark,
                 resident.scope.front().location,
                 resident.remark,
                 {fmt::format("it takes {} words there", resident.words)}});
  }
}

}  // namespace sf95c::plan
