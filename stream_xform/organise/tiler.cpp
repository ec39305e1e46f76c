#include "stream_xform/organise/tiler.h"

#include <algorithm>
#include <set>

#include "backend/kernel_sched/schedule.h"
#include "backend/time_model/time_model.h"
#include "core/ir/builder.h"
#include "core/ir/print.h"
#include "dc_matrix/layout.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/obstacle.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using isa::Dealing;

std::int64_t typical_stride(const Form& form, int loop, const plan::Model& model) {
  const ir::Variable& array = model.program.variables[form.array];
  std::int64_t bytes = 0;
  std::int64_t step = isa::size_of(array.type);
  for (std::size_t d = 0; loop != no_loop && d < form.matrix.size(); ++d, step *= d < 3 ? model.size : 1) {
    bytes += form.matrix[d][loop] * array.dimensions[d].stride.integer().value_or(step);
  }
  return bytes;
}

/// Whether a load from an array of records may move components that its references do not name.
bool spans_other_components(const plan::Transfer& load) {
  if (load.origins.size() == 1) return false;
  std::set<std::optional<std::int64_t>> parts;
  for (const plan::Origin& each : load.origins) parts.insert(each.element.operands()[0].integer());
  return parts.contains(std::nullopt) || load.record_words.integer() != std::ssize(parts);
}

}  // namespace

Tiler::Tiler(const Trial& trial)
    : trial_(trial), program_(trial.context.program), levels_(trial.nest.depth()) {
  const Nest& nest = trial.nest;
  plan::StripLoop& loop = result.loop;
  loop.source = &nest.statements.front();
  loop.host_loops = nest.host_loops;
  loop.is_collapsed = nest.is_collapsed;
  for (const Member& member : nest.members) {
    std::ranges::copy(member.body.approximations, std::back_inserter(loop.approximations));
  }

  ir::Builder setup(trial.context.program, loop.setup, loop.source->location);
  for (const int each : trial.mapping.axis_order(nest.depth())) {
    levels_[each] = static_cast<int>(loop.axes.size());
    const bool is_host = trial.mapping.is_host(each);
    loop.axes.push_back({.begin = wide(0),
                         .end = nest.loops[each].trips,
                         .origin = setup.temporary("origin", ir::Type::i64),
                         .length = setup.temporary("length", ir::Type::i64),
                         .full = setup.temporary("full", ir::Type::i64),
                         .number = setup.temporary("strip", ir::Type::i64),
                         .extent = trial.context.assumptions.bound(nest.loops[each].trips, *loop.source),
                         .likely_extent = likely_trips(nest, each, trial.context),
                         .size = 1,
                         .freedom = is_host ? plan::Axis::Freedom::fixed : plan::Axis::Freedom::any,
                         .unit = each == trial.mapping.across ? trial.context.machine.clusters.count : 1,
                         .crosses_clusters = each == trial.mapping.across,
                         .is_parallel = !is_host});
  }
}

std::vector<Expr> Tiler::origin() const {
  std::vector<Expr> iteration;
  iteration.reserve(levels_.size());
  for (const int level : levels_) iteration.push_back(result.loop.axes[level].origin);
  return iteration;
}

Expr Tiler::counter_at(const Member& member, int loop, std::int64_t ahead) const {
  const Loop& counted = member.loops[loop];
  return ir::convert(counted.first + (origin()[loop] + wide(ahead)) * wide(counted.step),
                     counted.counter.type());
}

/// The first stride of an assumed-shape array is not known, and is nearly always that of its elements.
bool Tiler::is_contiguous(const Form& form, int loop) const {
  const ir::Variable& array = program_.variables[form.array];
  const Expr stride = form.stride(loop, program_);
  return stride.integer() == isa::size_of(array.type) ||
         (!stride.is_constant() && stride == array.dimensions[0].stride);
}

Expr Tiler::length_of(const Expr& record_words, const Expr& records, Dealing dealing) const {
  const Machine& machine = trial_.context.machine;
  const Expr clusters = wide(machine.clusters.count);
  const Expr last = records - wide(1);
  switch (dealing) {
    case Dealing::by_word: return records * record_words;
    case Dealing::padded_to_rounds:
      return last * round_up(record_words, machine.clusters.count) + record_words;
    case Dealing::padded_to_blocks:
      return last * round_up(record_words, machine.block_words()) + record_words;
    default:
      return ((last / clusters + wide(1)) * record_words - wide(1)) * clusters +
             ir::combine(Op::remainder, last, clusters) + wide(1);
  }
}

plan::Stream Tiler::add_buffer(std::string name, const Expr& words, const Expr& length, int level) {
  result.loop.buffers.push_back({.name = std::move(name), .words = words, .level = level});
  return {static_cast<int>(result.loop.buffers.size()) - 1, length};
}

plan::Transfer Tiler::transfer(const Form& form, const std::vector<Expr>& first, const Run& words,
                               const Run& records, Dealing dealing) {
  const int bytes = isa::size_of(program_.variables[form.array].type);
  if (words.loop != no_loop && !is_contiguous(form, words.loop))
    throw Obstacle("a record's words are not adjacent");
  if (words.count.integer() != 1) {
    const Expr stride = words.loop != no_loop ? form.stride(words.loop, program_)
                                              : program_.variables[form.array].dimensions[0].stride;
    result.condition = both(result.condition, ir::combine(Op::equal, stride, wide(bytes)));
  }
  return {.data = {.length = length_of(words.count, records.count, dealing)},
          .base = ir::address_of(form.element_at(first, program_)),
          .stride = form.stride(records.loop, program_),
          .record_words = words.count,
          .element_bytes = bytes,
          .dealing = dealing,
          .records = records.count,
          .typical_stride = typical_stride(form, records.loop, trial_.context.model)};
}

std::string Tiler::name_of(Site site) const {
  return ir::to_string(trial_.nest.access(site).element, program_);
}

void Tiler::add_transfer(plan::Transfer transfer, const std::vector<Site>& sites) {
  for (const Site site : sites) transfer.origins.push_back(trial_.nest.origin(site));
  sites_[static_cast<int>(result.loop.steps.size())] = sites;
  result.loop.steps.emplace_back(std::move(transfer));
}

void Tiler::require_few(const std::vector<plan::Stream>& streams) const {
  const Machine& machine = trial_.context.machine;
  if (std::ssize(streams) > std::min(machine.srf.cluster_buffers, machine.srf.descriptors))
    throw Obstacle("it has too many streams");
}

void Tiler::add_kernel(KernelDraft draft, const std::vector<plan::Stream>& streams) {
  draft.scratchpad_words = result.scratchpad_words;
  for (std::size_t i = 0; i < streams.size(); ++i)
    draft.graph.streams[i].name = result.loop.buffers[streams[i].buffer].name;
  CallBuilder calls(result.loop, trial_.nest.members.front().body.reductions, trial_.context,
                    trial_.first_register, trial_.effort);
  try {
    plan::KernelCall call = calls.call_of(std::move(draft));
    call.streams = streams;
    result.loop.steps.emplace_back(std::move(call));
  } catch (const sched::DoesNotFit& failure) {
    throw Obstacle(failure.what());
  }
  result.registers_used = calls.registers_used();
}

int Tiler::level_of_repeats(const Form& store) const {
  int level = 0;
  for (int loop = 0; loop < trial_.nest.depth(); ++loop) {
    if (!store.moves_with(loop) && trial_.nest.loops[loop].trips.integer() != 1)
      level = std::max(level, levels_[loop] + 1);
  }
  return level;
}

int Tiler::level_of_flow(const std::vector<Site>& loads, const std::vector<Site>& stores) const {
  const Nest& nest = trial_.nest;
  const int hosts = nest.depth() - static_cast<int>(trial_.mapping.order.size());
  bool are_related = false;
  int level = 0;
  std::vector<std::int64_t> least(nest.depth(), INT64_MAX);  // iterations by which a load is behind the store
  std::vector<std::int64_t> most(nest.depth(), INT64_MIN);
  for (const Dependence& each : nest.dependences) {
    if (std::ranges::count(loads, each.load) == 0 || std::ranges::count(stores, each.store) == 0) continue;
    are_related = true;
    level = std::max(level, level_of_repeats(nest.form(each.store)));
    bool is_on_host = false;
    for (int loop = 0; loop < nest.depth(); ++loop) {
      is_on_host = is_on_host || (levels_[loop] < hosts && each.distance[loop] != 0);
      const std::int64_t behind = each.is_flow ? each.distance[loop] : -each.distance[loop];
      least[loop] = std::min(least[loop], behind);
      most[loop] = std::max(most[loop], behind);
    }
    if (each.is_flow) level = std::max(level, is_on_host ? hosts : levels_[trial_.mapping.along] + 1);
  }
  if (loads.size() == 1) return level;

  // The box around several references may take in elements that none of them names, and an earlier strip
  // stores.
  bool spans_own_run = hosts > 0;
  bool trails_a_strip = false;
  for (int loop = 0; loop < nest.depth(); ++loop) {
    if (levels_[loop] < hosts) spans_own_run = spans_own_run && least[loop] <= 0 && most[loop] >= 0;
    trails_a_strip = trails_a_strip || (levels_[loop] >= hosts && most[loop] > 0);
  }
  return !are_related || (spans_own_run && trails_a_strip) ? nest.depth() : level;
}

void Tiler::order_transfers() {
  const auto transfer_at = [&](int step) -> plan::Transfer& {
    return std::get<plan::Transfer>(result.loop.steps[step]);
  };
  for (const auto& [store, stored] : sites_) {
    if (!transfer_at(store).is_store) continue;
    const Form& form = trial_.nest.form(stored.front());
    const int inside = result.loop.level_of(result.loop.steps[store]);
    if (const int level = std::min(level_of_repeats(form), inside); level > 0) {
      transfer_at(store).conflicts.push_back({plan::same_loop, store, level});
    }
    for (const auto& [load, loaded] : sites_) {
      const ir::VariableId array = transfer_at(load).array();
      const bool may_meet = array == form.array || (dc::are_interleaved(program_, array, form.array) &&
                                                    spans_other_components(transfer_at(load)));
      if (transfer_at(load).is_store || !may_meet) continue;
      const std::optional<int> member =
          stored.size() == 1 ? std::optional(stored.front().member) : std::nullopt;
      const auto is_elsewhere = [&](Site site) {
        return site.member == member && in_other_planes(form, trial_.nest.form(site)).integer() != 0;
      };
      if (loaded.size() > 1 && transfer_at(load).dealing != Dealing::by_record &&
          trial_.mapping.along != no_loop && std::ranges::all_of(loaded, is_elsewhere))
        continue;
      transfer_at(store).conflicts.push_back({plan::same_loop, load});
      const int level =
          std::min(level_of_flow(loaded, stored), result.loop.level_of(result.loop.steps[load]));
      if (level > 0) transfer_at(load).conflicts.push_back({plan::same_loop, store, level});
    }
  }
}

}  // namespace sf95c::xform
