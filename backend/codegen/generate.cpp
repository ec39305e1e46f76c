#include "backend/codegen/generate.h"

#include <algorithm>
#include <utility>

#include "backend/codegen/stream_emitter.h"
#include "backend/plan/stream_program/control.h"
#include "core/ir/builder.h"
#include "core/isa/sum_marks.h"

namespace sf95c::codegen {
namespace {

isa::Region describe_region(const plan::Region& region) {
  const ir::Location start = region.statements.front().location;
  isa::Region result{.place = {start.file, start.line}};
  if (region.prediction) {
    result.predicted_cycles = region.prediction->cycles;
    result.predicted_runs = region.prediction->runs;
  }
  ir::for_each_stmt(region.statements, [&](const ir::Stmt& stmt) {
    if (stmt.location.file == start.file) result.last_line = std::max(result.last_line, stmt.location.line);
  });
  return result;
}

/// Emits one procedure, with the plan's regions and strip loops in their places.
class ProcedureGenerator {
 public:
  ProcedureGenerator(const plan::Plan& plan, int procedure, Target target, const Machine& machine, bool check)
      : target_(std::move(target)), machine_(machine), check_(check) {
    for (int number = 0; number < std::ssize(plan); ++number) {
      if (plan[number].procedure == procedure)
        regions_[plan[number].statements.data()] = {number, &plan[number]};
    }
  }

  isa::Procedure generate(const ir::Block& body) {
    target_.host.override_with(
        [this](ir::Statements rest) { return region_number_ != isa::no_region ? 0 : emit_region(rest); });
    target_.host.emit(body);
    return target_.host.finish();
  }

 private:
  std::size_t emit_region(ir::Statements rest) {
    const auto found = regions_.find(rest.data());
    if (found == regions_.end()) return 0;
    region_number_ = found->second.first;
    emit_versions(*found->second.second, 0);
    region_number_ = isa::no_region;
    return found->second.second->statements.size();
  }

  void emit_versions(const plan::Region& region, std::size_t number) {
    if (number == region.versions.size()) {
      emit_version(region);
      if (region.prediction) describe_rates(*region.prediction);
      return;
    }
    ir::Block test;
    const ir::Expr holds = ir::Builder(target_.source, test, region.statements.front().location)
                               .remember("is_small", region.versions[number].guard);
    target_.host.emit(test);
    target_.host.emit_if(holds, [&] { emit_version(region.versions[number]); });
    target_.host.emit_if(ir::logical_not(holds), [&] { emit_versions(region, number + 1); });
  }

  void describe_rates(const plan::Prediction& prediction) {
    for (const auto& [cycles, calls, kernel] : prediction.rates)
      target_.program.regions[region_number_].step_rates.push_back(
          {cycles, calls, target_.kernels.at(kernel)});
  }

  void emit_version(const plan::Region& region) {
    stream::Resources resources(region, target_.source, machine_);
    resources.checks = check_;
    target_.kernels.clear();
    const stream::Program control = stream::lower_control(region.statements, resources);
    target_.host.emit_region(region_number_, region.statements,
                             [&] { emit_stream_program(control, resources, region_number_, target_); });
  }

  Target target_;
  const Machine& machine_;
  bool check_;
  std::map<const ir::Stmt*, std::pair<int, const plan::Region*>> regions_;  ///< By their first statement.
  int region_number_ = isa::no_region;
};

}  // namespace

isa::Program generate(ir::Program& program, const plan::Plan& plan, const plan::Model& model,
                      Purpose purpose) {
  const bool check = purpose == Purpose::check;
  const Machine& machine = model.machine;
  isa::Program result{.files = program.files, .main = program.main};
  for (const plan::Region& region : plan) result.regions.push_back(describe_region(region));
  DataLayout layout(program, result.data, machine, model.placement);
  std::map<std::string, int> tags;
  SourceLoops loops(result.loops);
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    HostEmitter host(program, program.procedures[number], layout,
                     purpose == Purpose::count ? nullptr : &loops);
    ProcedureGenerator generator(plan, number, {program, result, host, layout, tags}, machine, check);
    result.procedures.push_back(generator.generate(program.procedures[number].body));
  }
  if (!check) std::ranges::for_each(result.kernels, isa::erase_marks);
  isa::place_kernels(result, machine);
  return result;
}

}  // namespace sf95c::codegen
