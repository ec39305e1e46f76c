// The compiler's passes, in order.

#include "driver/pipeline.h"

#include <utility>

#include "backend/codegen/counting/counting_program.h"
#include "backend/codegen/generate.h"
#include "backend/time_model/prediction.h"
#include "core/ir/print.h"
#include "core/isa/verifier.h"
#include "dc_matrix/print.h"
#include "driver/region_plan.h"
#include "kernel_reuse/reuse_graph.h"
#include "sf95/front_end.h"
#include "sf95/interprocedural/overlap_guard.h"
#include "sf95/interprocedural/propagate.h"
#include "stream_xform/rewrite/blocking.h"
#include "stream_xform/rewrite/checks.h"
#include "stream_xform/rewrite/chequerboards.h"
#include "stream_xform/rewrite/counted_loops.h"
#include "stream_xform/rewrite/counters.h"
#include "stream_xform/rewrite/distribution.h"
#include "stream_xform/rewrite/equivalence.h"
#include "stream_xform/rewrite/flatten.h"
#include "stream_xform/rewrite/free_work.h"
#include "stream_xform/rewrite/ghost_zones.h"
#include "stream_xform/rewrite/induction.h"
#include "stream_xform/rewrite/invariants.h"
#include "stream_xform/rewrite/jumps.h"
#include "stream_xform/rewrite/loop_order.h"
#include "stream_xform/rewrite/outer_vectors.h"
#include "stream_xform/rewrite/pivots.h"
#include "stream_xform/rewrite/planes.h"
#include "stream_xform/rewrite/records.h"
#include "stream_xform/rewrite/reordering.h"
#include "stream_xform/rewrite/run_ahead.h"
#include "stream_xform/rewrite/scratch_elements.h"
#include "stream_xform/rewrite/searches.h"
#include "stream_xform/rewrite/separation.h"
#include "stream_xform/rewrite/small_arrays.h"
#include "stream_xform/rewrite/splitting.h"
#include "stream_xform/rewrite/stages.h"
#include "stream_xform/rewrite/stops.h"
#include "stream_xform/rewrite/tallies.h"
#include "stream_xform/rewrite/time_steps.h"
#include "stream_xform/rewrite/two_rows.h"
#include "stream_xform/rewrite/unroll.h"
#include "stream_xform/rewrite/work_arrays.h"
#include "stream_xform/search/plan_text.h"
#include "stream_xform/search/traffic_matrix.h"

namespace sf95c::driver {
namespace {

using xform::Pass;

/// Rewrites the program into nests that are perfect where they can be, and that lie side by side.
void transform(ir::Program& program, const Machine& machine, xform::Passes passes, bool strict_fp,
               ir::Diagnostics& remarks) {
  const auto simplify = [&] {
    if (passes.has(Pass::shapes)) sf95::propagate(program, {}, remarks);
    xform::raise_checks(program);
  };
  xform::structure_jumps(program);
  if (passes.has(Pass::shapes)) xform::join_equivalent_arrays(program);
  if (passes.has(Pass::searches)) xform::count_loops(program);
  if (passes.has(Pass::wavefronts) && passes.has(Pass::expansion)) xform::expand_two_rows(program, remarks);
  if (passes.has(Pass::time_tiling)) xform::stencil::even_out_steps(program, remarks);
  // Before the boundaries are peeled, which would hide what wraps round.
  if (passes.has(Pass::time_tiling))
    xform::stencil::add_ghost_zones(program, machine, passes, strict_fp, remarks);
  if (passes.has(Pass::triangles)) xform::fill_in_chequerboards(program, machine, strict_fp, remarks);
  if (passes.has(Pass::planes)) xform::lay_out_in_planes(program, remarks);

  const auto restore_order = [&] {
    return passes.has(Pass::interchange) && xform::restore_loop_order(program, remarks);
  };
  if (passes.has(Pass::hoisting)) xform::raise_allocations(program);
  if (passes.has(Pass::unroll) && passes.has(Pass::shapes) && xform::unroll_stages(program, remarks))
    simplify();
  if (passes.has(Pass::scalars) && passes.has(Pass::distribution))
    xform::replace_scratch_elements(program, remarks);
  restore_order();
  bool is_first_round = true;
  do {
    // Both make copies of a body with a constant counter, in which tests and subscripts then fold. A short
    // loop is better unrolled than split.
    if (passes.has(Pass::unroll)) xform::unroll_short_loops(program, remarks);
    simplify();
    if (passes.has(Pass::scalars)) xform::replace_small_arrays(program, xform::Small::arrays, remarks);
    if (passes.has(Pass::splitting) && xform::split_at_boundaries(program, remarks)) {
      simplify();  // which uncovers the tests on what the first round has settled, as in MODULO
      xform::split_at_boundaries(program, remarks);
    }
    simplify();
    // What is left of each nest then shares nothing between its iterations.
    if (is_first_round && passes.has(Pass::searches)) xform::defer_stops(program, remarks);
    std::vector<xform::Trial> trials;
    if (is_first_round && passes.has(Pass::expansion) && passes.has(Pass::distribution))
      xform::defer_tallies(program, trials);
    // The peeled iterations stand beside their loops, so this comes after. A split at a pivot may settle a
    // test that was in the way of the blocks.
    const bool may_block = is_first_round && passes.has(Pass::blocking) && passes.has(Pass::distribution);
    if (may_block) xform::block_pivots(program, trials);
    if (std::exchange(is_first_round, false) && passes.has(Pass::splitting) &&
        xform::split_at_pivots(program, remarks)) {
      simplify();
      if (may_block) xform::block_pivots(program, trials);
    }

    // Distribution would take ragged nests apart.
    if (passes.has(Pass::flatten)) {
      xform::Probe probe(program, machine, passes, strict_fp);
      xform::flatten_ragged_nests(probe, remarks);
    }
    if (!passes.has(Pass::distribution)) continue;
    xform::distribute(program, machine, passes, strict_fp, remarks);
    if (!trials.empty()) {
      xform::Probe probe(program, machine, passes, strict_fp);
      xform::decide_trials(trials, probe, remarks);
    }
    // The scalars that it has expanded may be work arrays of the loops around.
    xform::Probe probe(program, machine, passes, strict_fp);
    if (passes.has(Pass::expansion) && xform::expand_work_arrays(probe, remarks))
      xform::distribute(program, machine, passes, strict_fp, remarks);
  } while (restore_order());  // of the nests that have only now become perfect
  if (passes.has(Pass::interchange) && passes.has(Pass::distribution) && passes.has(Pass::expansion))
    xform::vectorise_outer_loops(program, machine, passes, strict_fp, remarks);
  if (passes.has(Pass::searches)) {
    xform::Probe probe(program, machine, passes, strict_fp);
    xform::prepare_searches(probe);
  }
  if (passes.has(Pass::indexed_updates)) {
    xform::Probe probe(program, machine, passes, strict_fp);
    xform::separate_updates(probe, remarks);
  }
  if (passes.has(Pass::reordering)) xform::reorder(program, remarks);
  if (passes.has(Pass::kernel_reorder)) reuse::order_kernels(program, remarks);
  if (passes.has(Pass::hoisting)) xform::tabulate_invariants(program, machine, remarks);
  // It copies the steps as they now are.
  if (passes.has(Pass::time_tiling))
    xform::stencil::run_steps_ahead(program, machine, passes, strict_fp, remarks);
}

plan::Region plan_on_host(const dc::Region& source, plan::Model& model) {
  plan::Region region{
      .procedure = source.procedure, .statements = source.statements, .runs_once = source.runs_once};
  region.prediction = plan::predict(region, model);
  return region;
}

/// For --emit dc and --html.
void show_matrices(const ir::Program& program, const std::string& stage, const CompileOptions& options,
                   dc::Solver& solver, Compilation& result) {
  if (!options.dump_dc && !options.keeps_matrices) return;
  ir::Diagnostics ignored;
  if (options.dump_dc && !options.direct) result.dc_dump += stage == "before" ? "BEFORE\n\n" : "AFTER\n\n";
  for (dc::Region& region : dc::find_regions(program, ignored)) {
    const std::string heading = dc::heading(region.statements, region.procedure, program);
    dc::Matrix matrix(program, std::move(region), solver);
    result.matrices.push_back({stage, heading, dc::overview(matrix)});
    if (options.dump_dc) result.dc_dump += dc::to_string(matrix);
  }
}

void show_traffic(const plan::Plan& plan, const ir::Program& program, const CompileOptions& options,
                  Compilation& result) {
  const bool dumps = options.dump_dc && !options.direct;
  if (dumps) result.dc_dump += "STREAMED\n\n";
  for (const plan::Region& region : plan) {
    const report::Matrix matrix{"streamed", dc::heading(region.statements, region.procedure, program),
                                xform::traffic_matrix(region, program)};
    if (matrix.cells.empty()) continue;
    result.matrices.push_back(matrix);
    if (dumps) result.dc_dump += matrix.heading + "\n\n" + dc::aligned(matrix.cells, 2) + "\n";
  }
}

/// The baselines have no mappings to choose from, and --strip-size speaks for every loop that is measured.
void drop_overruled_directives(ir::Program& program, const CompileOptions& options) {
  using Kind = ir::Directive::Kind;
  const std::set<const ir::Stmt*> measured = xform::measured_statements(program);
  std::erase_if(program.directives, [&](const ir::Directive& each) {
    const auto is_its_loop = [&](const ir::Stmt* stmt) { return each.applies_to(stmt->location); };
    return options.host_only || (options.direct && each.kind >= Kind::strip) ||
           (options.strip_size && (each.kind == Kind::strip || each.kind == Kind::tile) &&
            (measured.empty() || std::ranges::any_of(measured, is_its_loop)));
  });
}

/// The scalar baseline keeps the passes that speed up scalar code, as any compiler for the host would.
xform::Passes passes_of(const CompileOptions& options) {
  if (options.direct) return xform::Passes::none();
  if (!options.host_only) return options.passes;
  return options.passes.within({Pass::inlining, Pass::shapes, Pass::cloning, Pass::unroll, Pass::scalars});
}

/// From the source as it is written, so that no machine or pass changes the count.
isa::Program compile_counting_program(ir::Program source, const Machine& machine,
                                      const CompileOptions& options) {
  ir::Diagnostics ignored;
  if (!options.measure.target.empty()) xform::count_measured_iterations(source, options.measure, ignored);
  ir::Program counting = codegen::counting_program(std::move(source));
  return codegen::generate(counting, {}, {counting, machine}, codegen::Purpose::count);
}

}  // namespace

Compilation compile(std::vector<ir::SourceFile>& files, const Machine& machine, const CompileOptions& options,
                    ir::Diagnostics& diagnostics) {
  std::optional<ir::Program> program = sf95::translate(files, diagnostics, options.source);
  return program ? compile_translated(std::move(*program), machine, options, diagnostics) : Compilation{};
}

Compilation compile_translated(ir::Program program, const Machine& machine, const CompileOptions& options,
                               ir::Diagnostics& diagnostics) {
  Compilation result;
  program.memory_bytes = machine.memory_bytes();

  const xform::Passes passes = passes_of(options);
  const bool measures = !options.measure.target.empty();
  if (measures) xform::mark_measured_part(program, options.measure, diagnostics);
  if (diagnostics.has_errors()) return result;
  drop_overruled_directives(program, options);
  isa::Program counting = compile_counting_program(program, machine, options);

  dc::Solver solver(options.solver_budget);
  show_matrices(program, "before", options, solver, result);
  if (passes.has(Pass::shapes)) {
    sf95::propagate(
        program, {.inlines = passes.has(Pass::inlining), .clones = passes.has(Pass::cloning), .guards = true},
        diagnostics);
  } else {
    sf95::guard_overlapping_calls(program, diagnostics);
  }
  xform::separate_counters(program);  // after inlining, which brings a counter and its aliases together
  if (measures) xform::count_measured_iterations(program, options.measure, diagnostics);
  xform::raise_checks(program);
  if (!options.host_only) {
    xform::separate_parts(program, diagnostics);
    xform::replace_induction_variables(program, diagnostics);
  }
  if (!options.direct) {
    transform(program, machine, passes, options.strict_fp, diagnostics);
    show_matrices(program, "after", options, solver, result);
  }
  xform::mark_free_work(program);
  if (options.dump_ir) result.ir_dump = ir::to_string(program);

  const ir::Liveness liveness(program);
  const std::shared_ptr<plan::SharedSpeeds> speeds = options.shared->speeds(machine);
  plan::Model model{program, machine,
                    passes.has(Pass::placement) ? plan::stagger_arrays(program, machine) : plan::Placement{},
                    options.log, speeds.get()};
  xform::Context context{program,           liveness, machine,     model,
                         options.strict_fp, passes,   diagnostics, options.shared->kernels(machine)};
  if (options.dump_plan) context.schedule_texts.emplace();
  std::deque<dc::Matrix> matrices;  // they own the stand-ins that the plan names
  plan::Plan plan;
  const std::set<const ir::Stmt*> measured = xform::measured_statements(program);
  for (dc::Region& region : dc::find_regions(program, diagnostics)) {
    if (options.host_only) {
      plan.push_back(plan_on_host(region, model));
      continue;
    }
    CompileOptions own = options;
    if (measures && !measured.contains(region.statements.data())) own.strip_size.reset();
    plan.push_back(plan_region(matrices.emplace_back(program, std::move(region), solver), context, own));
  }
  show_traffic(plan, program, options, result);
  if (context.schedule_texts) result.plan_dump = xform::to_string(plan, *context.schedule_texts, program);
  result.lacks_srf = std::ranges::any_of(plan, &plan::Region::lacks_srf);
  context.directives.report(program, diagnostics);
  if (diagnostics.has_errors()) return result;
  result.program = codegen::generate(program, plan, model,
                                     options.check ? codegen::Purpose::check : codegen::Purpose::run);
  result.program->counting.push_back(std::move(counting));
  isa::require_valid(result.program->kernels, machine);
  return result;
}

}  // namespace sf95c::driver
