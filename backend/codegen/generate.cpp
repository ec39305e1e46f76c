#include "backend/codegen/generate.h"

#include <algorithm>
#include <utility>

#include "backend/codegen/check.h"
#include "backend/codegen/host_emitter.h"
#include "backend/codegen/host_part.h"
#include "backend/codegen/strip_emitter.h"
#include "backend/plan/footprint.h"
#include "core/ir/affine.h"
#include "core/isa/sum_marks.h"

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

isa::Region describe_region(const plan::Region& region) {
  const ir::Location start = region.statements.front().location;
  isa::Region result{.place = {start.file, start.line},
                     .predicted_cycles = region.predicted_cycles,
                     .predicted_runs = region.predicted_runs};
  ir::for_each_stmt(region.statements, [&](const ir::Stmt& stmt) {
    if (stmt.location.file == start.file) result.last_line = std::max(result.last_line, stmt.location.line);
  });
  return result;
}

isa::StripLoop describe_strips(const plan::StripLoop& loop, std::vector<int> kernels,
                               const Machine& machine) {
  isa::StripLoop result{.place = {loop.source->location.file, loop.source->location.line},
                        .size = plan::strip_points(loop),
                        .words = plan::srf_words(loop, machine),
                        .limited_by = plan::name_of(loop.limited_by),
                        .kernels = std::move(kernels)};
  for (auto axis = loop.axes.rbegin(); axis != loop.axes.rend(); ++axis) {
    if (axis->is_parallel) result.shape.push_back(axis->size);
  }
  if (loop.time_tile) result.shape = loop.time_tile->shape;
  return result;
}

/// Emits one procedure, with the plan's regions and strip loops in their places.
class ProcedureGenerator {
 public:
  ProcedureGenerator(const plan::Plan& plan, int procedure, Target target, bool check)
      : target_(target), check_(check) {
    for (int number = 0; number < std::ssize(plan); ++number) {
      if (plan[number].procedure == procedure)
        regions_[plan[number].statements.data()] = {number, &plan[number]};
    }
  }

  isa::Procedure generate(const ir::Block& body) {
    target_.host.override_with(
        [this](ir::Statements rest) { return resources_ ? emit_streamed(rest) : emit_region(rest); });
    target_.host.emit(body);
    return target_.host.finish();
  }

 private:
  /// Emits the statements that `build` adds.
  template <class Build>
  void emit_built(ir::Location location, Build&& build) {
    ir::Block block;
    ir::Builder code(target_.source, block, location);
    build(code);
    target_.host.emit_copy(block);
  }

  std::size_t emit_region(ir::Statements rest) {
    const auto found = regions_.find(rest.data());
    if (found == regions_.end()) return 0;
    region_number_ = found->second.first;
    emit_versions(*found->second.second, 0);
    return found->second.second->statements.size();
  }

  void emit_versions(const plan::Region& region, std::size_t number) {
    if (number == region.versions.size()) {
      emit_version(region);
      return;
    }
    Expr holds;
    emit_built(region.statements.front().location,
               [&](ir::Builder& code) { holds = code.remember("is_small", region.versions[number].guard); });
    target_.host.emit_if(holds, [&] { emit_version(region.versions[number]); });
    target_.host.emit_if(ir::logical_not(holds), [&] { emit_versions(region, number + 1); });
  }

  void emit_version(const plan::Region& region) {
    Expr has_barrier;
    emit_built(region.statements.front().location, [&](ir::Builder& code) {
      if (!region.loops.empty())
        code.assign(has_barrier = code.temporary("has_barrier", Type::i32), ir::integer(0));
    });
    resources_.emplace(RegionResources{region, has_barrier});
    target_.host.emit_region(region_number_, region.statements);
    resources_.reset();
  }

  /// The statements of a cover come this way again if its condition fails, and its errands must not.
  std::size_t emit_streamed(ir::Statements rest) {
    if (resources_->region.errands.empty() || under_way_.contains(rest.data())) return emit_unit(rest);
    const plan::Cover* cover = resources_->region.first_cover_at(rest.front());
    const ir::Statements unit = rest.first(cover != nullptr ? cover->statements.size() : 1);
    emit_errands(unit.front(), false);
    for (const ir::Stmt& stmt : unit) under_way_.insert(&stmt);
    target_.host.emit(unit);
    for (const ir::Stmt& stmt : unit) under_way_.erase(&stmt);
    emit_errands(unit.back(), true);
    return unit.size();
  }

  void emit_errands(const ir::Stmt& stmt, bool after) {
    for (const plan::Errand& errand : resources_->region.errands) {
      if (errand.at != &stmt || errand.is_after != after) continue;
      target_.host.emit_if(errand.condition, [&] {
        if (errand.loop) emit_strips(resources_->region.loop(*errand.loop), *resources_, target_);
        target_.host.emit(errand.afterwards);
      });
    }
  }

  std::size_t emit_unit(ir::Statements rest) {
    for (const plan::Cover& cover : resources_->region.covers) {
      if (cover.statements.data() == rest.data() && begun_.insert(&cover).second) return emit_cover(cover);
    }
    return emit_loop(rest.front());
  }

  std::size_t emit_cover(const plan::Cover& cover) {
    std::vector<const plan::StripLoop*> pieces;
    pieces.reserve(cover.loops.size());
    for (const int id : cover.loops) pieces.push_back(&resources_->region.loop(id));
    target_.host.emit(cover.preparation);
    Expr holds;
    emit_built(cover.statements.front().location,
               [&](ir::Builder& code) { holds = code.remember("holds", cover.condition); });
    target_.host.emit_if(holds, [&] {
      const Check check = check_ ? make_check(cover, *pieces.front(), target_.source) : Check{};
      target_.host.emit_copy(check.before);
      for (const plan::StripLoop* piece : pieces) {
        Expr has_strips = ir::integer(1);
        for (const plan::Axis& axis : piece->axes) {
          if (piece->time_tile) break;  // its setup gives the extents
          has_strips = ir::apply(Op::logical_and, {has_strips, ir::combine(Op::less, axis.begin, axis.end)});
        }
        target_.host.emit_if(has_strips, [&] { emit_strips_of(*piece); });
      }
      target_.host.emit(cover.afterwards);
      target_.host.emit(check.after);
    });
    target_.host.emit_if(ir::logical_not(holds), [&] { target_.host.emit(cover.statements); });
    return cover.statements.size();
  }

  std::size_t emit_loop(const ir::Stmt& stmt) {
    const plan::StripLoop* loop = resources_->region.direct_loop(stmt);
    if (loop != nullptr) emit_direct(*loop);
    return loop != nullptr ? 1 : 0;
  }

  /// The host takes the iterations before the strips' and after them; or all, unless there is a spare.
  void emit_direct(const plan::StripLoop& loop) {
    const ir::Stmt& stmt = *loop.source;
    const plan::Coverage& coverage = loop.coverage.value();
    const ir::Do& source = *stmt.as<ir::Do>();
    const Expr zero = ir::integer(0, Type::i64);
    const Expr is_worthwhile =
        ir::combine(Op::greater_equal, coverage.end - coverage.begin, ir::integer(coverage.min_trips));

    target_.host.emit(coverage.bounds);
    Expr is_streamed;
    Expr rest;
    emit_built(stmt.location, [&](ir::Builder& code) {
      is_streamed =
          code.remember("is_streamed", ir::select(coverage.condition, is_worthwhile, ir::integer(0)));
      rest = code.remember("rest", ir::select(is_streamed, coverage.end, zero));
      if (loop.stop && rest.is_constant()) {
        const Expr end = std::exchange(rest, code.temporary("rest", Type::i64));
        code.assign(rest, end);
      }
    });
    target_.host.emit_if(is_streamed, [&] {
      emit_built(stmt.location, [&](ir::Builder& code) {
        add_host_part(code, loop, zero, code.remember("begin", coverage.begin), source.body);
      });
      const Check check = check_ && !loop.stop ? make_check(loop, target_.source) : Check{};
      target_.host.emit_copy(check.before);
      emit_strips_of(loop);
      target_.host.emit(check.after);
      if (!loop.stop) return;
      emit_built(stmt.location, [&](ir::Builder& code) {
        code.assign(rest, ir::select(loop.stop->is_reached, loop.stop->iteration, rest));
      });
    });
    const plan::StripLoop* spare = resources_->region.direct_loop(stmt, &loop);
    if (spare != nullptr) target_.host.emit_if(ir::logical_not(is_streamed), [&] { emit_direct(*spare); });
    target_.host.emit_if(spare != nullptr ? is_streamed : ir::integer(1), [&] {
      emit_built(stmt.location, [&](ir::Builder& code) {
        add_host_part(code, loop, rest, coverage.trips, source.body);
        code.assign(source.counter, coverage.first + coverage.trips * coverage.step);
      });
    });
  }

  void emit_strips_of(const plan::StripLoop& loop) {
    target_.host.code().locate(loop.source->location);
    std::vector<int> kernels = emit_strips(loop, *resources_, target_);
    std::vector<isa::StripLoop>& described = target_.program.regions[region_number_].strip_loops;
    if (!loop.time_tile && !std::ranges::all_of(loop.axes, is_known)) note_strip(loop, std::ssize(described));
    described.push_back(describe_strips(loop, std::move(kernels), target_.machine));
  }

  static bool is_known(const plan::Axis& axis) {
    return !axis.run_time_size && !axis.longest && ir::tidy(axis.end - axis.begin).is_constant();
  }

  void note_strip(const plan::StripLoop& loop, std::int64_t number) {
    std::vector<Expr> arguments = {ir::integer(region_number_), ir::integer(number), ir::integer(1)};
    for (auto axis = loop.axes.rbegin(); axis != loop.axes.rend(); ++axis) {
      if (axis->is_parallel) arguments.push_back(axis->full);
      arguments[2] =
          ir::apply(Op::logical_and, {arguments[2], ir::combine(Op::equal, axis->number, ir::integer(1))});
    }
    emit_built(loop.source->location, [&](ir::Builder& code) {
      code.add(ir::CallRoutine{isa::Routine::note_strip, arguments});
    });
  }

  Target target_;
  bool check_;
  std::map<const ir::Stmt*, std::pair<int, const plan::Region*>> regions_;  ///< By their first statement.
  std::set<const plan::Cover*> begun_;
  std::set<const ir::Stmt*> under_way_;
  int region_number_ = isa::no_region;
  std::optional<RegionResources> resources_;  ///< While in a region.
};

}  // namespace

isa::Program generate(ir::Program& program, const plan::Plan& plan, const plan::Model& model, bool check) {
  const Machine& machine = model.machine;
  isa::Program result{.files = program.files, .main = program.main};
  for (const plan::Region& region : plan) result.regions.push_back(describe_region(region));
  DataLayout layout(program, result.data, machine, model.placement);
  TagTable tags(result.tags);
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    HostEmitter host(program, program.procedures[number], layout);
    ProcedureGenerator generator(plan, number, {program, result, host, tags, machine, check}, check);
    result.procedures.push_back(generator.generate(program.procedures[number].body));
  }
  if (!check) std::ranges::for_each(result.kernels, isa::erase_marks);
  isa::place_kernels(result, machine);
  return result;
}

}  // namespace sf95c::codegen
