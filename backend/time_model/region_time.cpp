#include "backend/time_model/region_time.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "backend/plan/register_choice.h"
#include "backend/plan/srf_allocation.h"
#include "backend/time_model/history.h"
#include "backend/time_model/sampling.h"
#include "backend/time_model/strip_trace.h"
#include "backend/time_model/time_model.h"
#include "core/ir/edit.h"

namespace sf95c::plan {
namespace {

using ir::Expr;
using ir::Stmt;

double straight_cycles(ir::Statements statements, const Machine& machine) {
  double cycles = 0;
  for (const Stmt& stmt : statements) {
    cycles += host_cycles(stmt, machine);
    for (const ir::Block* branch : ir::blocks_of(stmt)) cycles += straight_cycles(*branch, machine) / 2;
  }
  return cycles;
}

bool has_loop(ir::Statements statements) {
  return ir::find_stmt(statements, ir::is_loop) != nullptr;
}

/// The samples of the levels multiply, so with this many loops around the innermost, each takes few.
constexpr int deep_nest = 5;

int levels_of_loops(const ir::Block& block) {
  int levels = 0;
  for (const Stmt& stmt : block) {
    for (const ir::Block* inner : ir::blocks_of(stmt))
      levels = std::max(levels, levels_of_loops(*inner) + (ir::is_loop(stmt) ? 1 : 0));
  }
  return levels;
}

class RegionTracer {
 public:
  RegionTracer(const Region& region, Trace& trace) : region_(region), trace_(trace), values_(trace.values) {}

  void run(ir::Statements statements) {
    const bool skips_loops = has_loop(statements) && std::ranges::any_of(statements, [](const Stmt& each) {
                               return !ir::is_closed({&each, 1});
                             });
    trace_.has_guessed = trace_.has_guessed || skips_loops;
    while (!statements.empty()) {
      const Cover* cover = region_.first_cover_at(statements.front());
      const ir::Statements unit = statements.first(cover != nullptr ? cover->statements.size() : 1);
      run_errands(unit, false);
      if (cover != nullptr) {
        run_cover(*cover);
      } else {
        run_statement(unit.front());
      }
      run_errands(unit, true);
      statements = statements.subspan(unit.size());
    }
  }

 private:
  /// Inside it.
  bool has_errands(const Stmt& stmt) const {
    return std::ranges::any_of(region_.errands, [&](const Errand& each) {
      return each.at != &stmt && ir::holds({&stmt, 1}, *each.at);
    });
  }

  void run_errands(ir::Statements unit, bool after) {
    for (const Errand& errand : region_.errands) {
      if (errand.is_after != after || errand.at != (after ? &unit.back() : &unit.front())) continue;
      trace_.charge(errand.condition);
      const Value due = values_.of(errand.condition);
      if (due.is_known() ? due.bits == 0 : errand.is_unlikely || due.bits == 0) continue;
      if (errand.loop) run_strips(region_.loop(*errand.loop));
      trace_.run_scalar(errand.afterwards);
    }
  }

  void run_strips(const StripLoop& loop) {
    if (!std::exchange(has_barrier_, true)) trace_.timeline.send({});
    trace_strips(loop, region_.residents, trace_);
  }

  /// A condition that is not known is taken to hold.
  void run_cover(const Cover& cover) {
    trace_.charge(cover.condition);
    if (values_.known(cover.condition) != 0) {
      for (const int id : cover.loops) run_strips(region_.loop(id));
      trace_.run_scalar(cover.afterwards);
      return;
    }
    for (const Stmt& stmt : cover.statements) {
      const Cover* last = last_cover_of(stmt, region_);
      if (last != &cover && last->statements.data() == &stmt) {
        run_cover(*last);
      } else {
        run_statement(stmt);
      }
    }
  }

  void run_statement(const Stmt& stmt) {
    const auto* test = stmt.as<ir::If>();
    if (!has_loop({&stmt, 1}) && !(has_errands(stmt) && ir::is_closed({&stmt, 1}))) {
      trace_.run_scalar({&stmt, 1});
    } else if (test != nullptr) {
      trace_.charge(stmt);
      const Value outcome = values_.of(test->condition);
      trace_.has_guessed =
          trace_.has_guessed || (!outcome.is_known() && !stmt.is_added && has_loop({&stmt, 1}));
      run((outcome.is_known() ? outcome.bits != 0 : !has_loop(test->else_body) || has_loop(test->then_body))
              ? test->then_body
              : test->else_body);
    } else {
      const StripLoop* loop = region_.direct_loop(stmt);
      while (loop != nullptr && !run_direct(*loop)) loop = region_.direct_loop(stmt, loop);
      if (loop == nullptr) run_host_loop(stmt);
    }
  }

  bool run_direct(const StripLoop& loop) {
    const Coverage& coverage = loop.coverage.value();
    trace_.run_scalar(coverage.bounds);
    for (const Expr& each : {coverage.condition, coverage.begin, coverage.end}) trace_.charge(each);
    if (region_.direct_loop(*loop.source, &loop) != nullptr && !values_.known(coverage.condition))
      trace_.has_guessed = true;
    const std::optional<std::int64_t> streamed = values_.known(coverage.end - coverage.begin);
    if (values_.known(coverage.condition) == 0 || streamed.value_or(coverage.min_trips) < coverage.min_trips)
      return false;
    run_strips(loop);
    const std::int64_t rest =
        streamed && !loop.stop ? values_.known(coverage.trips).value_or(*streamed) - *streamed : 0;
    trace_.timeline.work(static_cast<double>(rest) *
                         host_cycles_per_trip(*loop.source, trace_.model.machine));
    values_.skip({loop.source, 1});
    return true;
  }

  /// The tests that decide which loops run in an iteration, and that the counter settles.
  std::vector<Expr> tests_in(const Stmt& loop, const Expr& counter) const {
    std::vector<Expr> tests;
    ir::for_each_stmt(ir::body_of(loop), [&](const Stmt& stmt) {
      if (stmt.as<ir::If>() != nullptr && (has_loop({&stmt, 1}) || has_errands(stmt)))
        tests.push_back(stmt.as<ir::If>()->condition);
      for (const Errand& errand : region_.errands) {
        if (errand.at == &stmt) tests.push_back(errand.condition);
      }
    });
    std::erase_if(tests, [&](const Expr& each) {
      return !ir::depends_on(trace_.model.program, each, counter.variable());
    });
    return tests;
  }

  void run_host_loop(const Stmt& stmt) {
    const ir::Block& body = ir::body_of(stmt);
    const auto* loop = stmt.as<ir::Do>();
    const Value count =
        loop != nullptr ? values_.of(ir::trip_count(loop->first, loop->last, loop->step)) : Value{0, 1};
    trace_.has_guessed = trace_.has_guessed || !count.is_known() || !ir::is_closed(body);
    trace_.charge(stmt);
    const Value first = loop != nullptr ? values_.of(loop->first) : Value{};
    const Value step = loop != nullptr ? values_.of(loop->step) : Value{};
    const auto go_to = [&](std::int64_t trip) {
      const bool is_known = first.is_known() && step.is_known();
      if (loop != nullptr)
        values_.set(loop->counter,
                    {first.bits + trip * step.bits, is_known ? 0 : mix(first.identity(), trip)});
    };
    const std::vector<Expr> tests = loop != nullptr ? tests_in(stmt, loop->counter) : std::vector<Expr>{};
    const auto kind_of = [&](std::int64_t trip) {
      go_to(trip);
      std::uint64_t kind = 0;
      for (const Expr& test : tests) kind = mix(kind, values_.of(test).bits);
      return kind;
    };

    // What one iteration hands to the next is lost where some are skipped.
    const std::set<ir::VariableId>& carried = carried_by(body);
    const std::int64_t trips = count.is_known() ? count.integer() : typical_steps;
    const double weight = trace_.timeline.weight;
    const Sampling sampling = sampling_of(body);
    ++depth_;
    std::int64_t next = 0;
    for (const Sample& each : sample(trips, sampling, tests.empty() ? nullptr : std::function(kind_of))) {
      if (std::exchange(next, each.iteration + 1) != each.iteration) {
        for (const ir::VariableId id : carried) values_.forget(id);
      }
      trace_.timeline.weight = weight * each.weight;
      go_to(each.iteration);
      trace_.computed.clear();
      run(body);
      trace_.timeline.work(trace_.model.machine.host.cycles_per_operation);
    }
    --depth_;
    trace_.timeline.weight = weight;
    go_to(trips);
  }

  const std::set<ir::VariableId>& carried_by(const ir::Block& body) {
    const auto [entry, is_new] = carried_.try_emplace(&body);
    if (is_new) {
      const ir::Changes changes(trace_.model.program, body);
      entry->second = ir::exposed_scalars(trace_.model.program, body);
      std::erase_if(entry->second, [&](ir::VariableId id) { return !changes.changes(id); });
    }
    return entry->second;
  }

  /// The host runs furthest ahead in a loop around a single strip loop.
  Sampling sampling_of(const ir::Block& body) const {
    int loops = 0;
    ir::for_each_stmt(body, [&](const Stmt& each) { loops += ir::is_loop(each) ? 1 : 0; });
    if (depth_ > 3) return {0, 1, true};
    if (depth_ + levels_of_loops(body) >= deep_nest) return {0, 2, true};
    if (loops == 0 || depth_ > 2) return {1, 1, true};
    return loops == 1 ? Sampling{3, 6, true} : Sampling{1, 4, true};
  }

  const Region& region_;
  Trace& trace_;
  Values& values_;
  std::map<const ir::Block*, std::set<ir::VariableId>> carried_;  ///< Inner loops are met many times.
  int depth_ = 0;
  bool has_barrier_ = false;
};

/// Runs in a host loop overlap, so the one that counts has others on both sides. With few strips, it takes
/// several before every copy of a register has been written.
std::vector<double> weights_of_runs(const StripLoop& loop, Model& model) {
  if (loop.host_loops.empty() || loop.time_tile) return {1};
  if (demand_of(loop, likely_extents(loop), model).strips > 3) return {0, 1, 0};
  return {0, 0, 0, 0, 0.5, 0.5, 0};
}

}  // namespace

double host_cycles_per_trip(const Stmt& loop, const Machine& machine) {
  return straight_cycles(ir::body_of(loop), machine) + machine.host.cycles_per_operation;
}

Forecast forecast(const Region& region, ir::Statements statements, Model& model) {
  Trace trace(model, model.values_at(statements.front(), region.procedure));
  const std::int64_t effort = trace.values.effort();
  RegionTracer(region, trace).run(statements);
  model.allowance -= trace.values.effort() - effort;
  return {trace.timeline.finish(), trace.memory_words, trace.has_guessed};
}

double traced_cycles(StripLoop loop, const Region& region, Model& model) {
  RegisterChooser(model.machine).choose(loop);
  place_buffers(loop, 0, model.machine);
  Trace trace(model, model.values_at(*loop.source, region.procedure));
  for (const Resident& resident : region.residents) trace.values.pass(resident.when_warm);
  if (loop.coverage) trace.values.pass(loop.coverage->bounds);
  for (const double weight : weights_of_runs(loop, model)) {
    trace.timeline.weight = weight;
    for (const Stmt* host : loop.host_loops) {
      if (const auto* counted = host->as<ir::Do>()) trace.values.forget(counted->counter.variable());
    }
    trace_strips(loop, region.residents, trace);
  }
  return trace.timeline.finish();
}

void predict_cycles(Region& region, Model& model) {
  const std::optional<double> runs = model.history.count_runs(region.statements.front(), region.procedure);
  if (!runs) return;
  const Values& start = model.values_at(region.statements.front(), region.procedure);
  Trace trace(model, start);
  double cycles = 0;
  for (const double weight : {std::min(*runs, 1.0), *runs - 1}) {
    if (weight <= 0) continue;
    trace.timeline.weight = weight;
    RegionTracer(region, trace).run(region.statements);
    cycles = trace.timeline.finish();
    trace.values = start;
  }
  if (trace.has_guessed || std::max(cycles, *runs) >= 0x1p53) return;
  region.predicted_cycles = std::llround(cycles);
  region.predicted_runs = std::llround(*runs);
}

}  // namespace sf95c::plan
