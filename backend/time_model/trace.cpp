#include "backend/time_model/trace.h"

#include <algorithm>
#include <utility>

#include "backend/time_model/sampling.h"
#include "core/ir/edit.h"

namespace sf95c::plan {
namespace {

using ir::Expr;
using ir::Stmt;

/// As code generation charges: the arithmetic in subscripts is part of the access.
double cycles_of(const Expr& expr, const Machine& machine, bool counts_operations) {
  double cycles = expr.is_element() ? machine.host.cycles_per_access : 0;
  if (expr.kind() == Expr::Kind::operation && counts_operations) cycles += machine.host.cycles_per_operation;
  for (const Expr& operand : expr.operands())
    cycles += cycles_of(operand, machine, counts_operations && !expr.is_read());
  return cycles;
}

bool has_loop(ir::Statements statements) {
  return ir::find_stmt(statements, ir::is_loop) != nullptr;
}

/// Whether a jump among the first statements goes to a label among the others.
bool lands_in(ir::Statements from, ir::Statements to) {
  return ir::find_stmt(to, [&](const Stmt& stmt) {
           const auto* label = stmt.as<ir::Label>();
           return label != nullptr && ir::find_stmt(from, [&](const Stmt& each) {
                                        const auto* jump = each.as<ir::Jump>();
                                        return jump != nullptr && jump->target == label->id;
                                      }) != nullptr;
         }) != nullptr;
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

/// The host runs furthest ahead in a loop around a single strip loop.
Sampling sampling_of(const ir::Block& body, int depth) {
  int loops = 0;
  ir::for_each_stmt(body, [&](const Stmt& each) { loops += ir::is_loop(each) ? 1 : 0; });
  if (depth > 3) return {0, 1, true};
  if (depth + levels_of_loops(body) >= deep_nest) return {0, 2, true};
  if (loops == 0 || depth > 2) return {1, 1, true};
  return loops == 1 ? Sampling{3, 6, true} : Sampling{1, 4, true};
}

}  // namespace

Trace::Trace(Model& shared, Values start)
    : model(shared),
      timeline(shared),
      values(std::move(start)),
      descriptors(shared.machine.srf.descriptors),
      address_registers(shared.machine.memory.address_registers),
      arguments(shared.machine.microcontroller.registers) {}

double Trace::repeat(double runs, const std::function<void()>& run) {
  const Values start = values;
  double cycles = 0;
  for (const double weight : {std::min(runs, 1.0), runs - 1}) {
    if (weight <= 0) continue;
    timeline.weight = weight;
    run();
    cycles = timeline.finish();
    values = start;
  }
  return cycles;
}

void Trace::await_element(const Expr& element, bool writes) {
  const std::optional<std::int64_t> bytes = values.known(ir::address_of(element));
  timeline.await_word(element.variable(),
                      bytes ? std::optional(*bytes / isa::size_of(element.type())) : bytes, writes);
}

void Trace::await_reads(const Expr& expr) {
  ir::for_each_node(expr, [&](const Expr& node) {
    if (node.is_element()) await_element(node, false);
  });
}

/// Without the statements inside it.
void Trace::charge(const ir::Stmt& stmt) {
  if (stmt.costs_nothing || ir::only_observes(stmt)) return;
  const auto* assign = stmt.as<ir::Assign>();
  for (const Expr& each :
       assign != nullptr ? std::vector{assign->target, assign->value} : ir::inputs_of(stmt)) {
    await_reads(each);
    if (stmt.is_added) charge(each);
  }
  if (assign != nullptr && assign->target.is_element()) await_element(assign->target, true);
  if (!stmt.is_added) timeline.work(host_cycles(stmt, model.machine));
}

/// An expression that the compiler has added costs only what has not been computed before.
void Trace::charge(const Expr& expr) {
  if (expr.is_read()) return timeline.work(host_cycles(expr, model.machine));
  if (expr.operands().empty() || !computed_.insert(numbers_.of(expr)).second) return;
  if (!expr.is(ir::Op::to_i64)) timeline.work(model.machine.host.cycles_per_operation);
  for (const Expr& operand : expr.operands()) charge(operand);
}

void Trace::run_scalar(ir::Statements statements) {
  for (const ir::Stmt& stmt : statements) {
    charge(stmt);
    const auto* test = stmt.as<ir::If>();
    if (test == nullptr) {
      values.pass({&stmt, 1});
    } else if (const std::optional<std::int64_t> outcome = values.known(test->condition)) {
      run_scalar(*outcome != 0 ? test->then_body : test->else_body);
    } else {
      const double weight = std::exchange(timeline.weight, timeline.weight / 2);
      run_scalar(test->then_body);
      run_scalar(test->else_body);
      timeline.weight = weight;
      values.skip({&stmt, 1});
    }
  }
}

void Trace::note_jumps(ir::Statements statements, bool are_a_body) {
  if (has_guessed || !has_loop(statements)) return;
  for (std::size_t index = 0; index < statements.size(); ++index) {
    if (ir::is_closed(statements.subspan(index, 1))) continue;
    std::size_t end = index + 1;
    while (end < statements.size() && !has_loop(statements.subspan(end, 1))) ++end;
    const ir::Statements from = statements.subspan(index, 1);
    const bool upsets = lands_in(from, statements.first(index)) || lands_in(from, statements.subspan(end));
    const bool skips_the_rest =
        !are_a_body && end < statements.size() && !ir::is_closed(statements.subspan(index, end - index));
    has_guessed = has_guessed || upsets || skips_the_rest;
  }
}

void Trace::count_call(const isa::Kernel& kernel) {
  const auto found = std::ranges::find(calls, &kernel, &Calls::kernel);
  (found != calls.end() ? *found : calls.emplace_back(Calls{&kernel})).count += timeline.weight;
}

/// A loop without others inside has no kernels to count its steps by.
std::int64_t Trace::open_trips(const Stmt& loop, std::int64_t likely) {
  has_guessed = has_guessed || is_in_open_loop_ || !has_loop(ir::body_of(loop));
  if (std::ranges::count(open_loops, &loop, &OpenLoop::loop) == 0) open_loops.push_back({&loop, likely});
  return shortened.loop == &loop ? shortened.trips : likely;
}

/// An IF that is not known takes the branch with a loop, but one that only jumps away counts as scalar code.
void Trace::run_around(const Stmt& stmt, const std::vector<Expr>& tests,
                       const std::function<void(std::size_t)>& run_block) {
  const auto run = [&](std::size_t block) {
    note_jumps(*ir::blocks_of(stmt)[block], ir::is_loop(stmt));
    run_block(block);
  };
  const auto* test = stmt.as<ir::If>();
  if (test == nullptr) return run_loop(stmt, tests, [&] { run(0); });
  if (!has_loop({&stmt, 1}) && !ir::is_closed({&stmt, 1})) return run_scalar({&stmt, 1});
  charge(stmt);
  const Value outcome = values.of(test->condition);
  has_guessed = has_guessed || (!outcome.is_known() && !stmt.is_added && has_loop({&stmt, 1}));
  run((outcome.is_known() ? outcome.bits != 0 : !has_loop(test->else_body) || has_loop(test->then_body)) ? 0
                                                                                                         : 1);
}

void Trace::run_loop(const Stmt& stmt, const std::vector<Expr>& tests,
                     const std::function<void()>& run_body) {
  const ir::Block& body = ir::body_of(stmt);
  const auto* loop = stmt.as<ir::Do>();
  const Value count =
      loop != nullptr ? values.of(ir::trip_count(loop->first, loop->last, loop->step)) : Value{0, 1};
  const bool is_open = !count.is_known() || !ir::is_closed(body);
  const bool hides_steps = is_open && wants_like_steps;
  charge(stmt);
  const Value first = loop != nullptr ? values.of(loop->first) : Value{};
  const Value step = loop != nullptr ? values.of(loop->step) : Value{};
  const auto go_to = [&](std::int64_t trip) {
    const bool is_known = first.is_known() && step.is_known() && !hides_steps;
    if (loop != nullptr)
      values.set(loop->counter, {first.bits + trip * step.bits, is_known ? 0 : mix(first.identity(), trip)});
  };
  const auto kind_of = [&](std::int64_t trip) {
    go_to(trip);
    std::uint64_t kind = 0;
    for (const Expr& test : tests) kind = mix(kind, values.of(test).bits);
    return kind;
  };

  // What one iteration hands to the next is lost where some are skipped.
  const std::set<ir::VariableId>& carried = carried_by(body);
  const bool follows_the_size = model.is_size_certain && loop != nullptr && !has_loop(body);
  const std::int64_t likely = count.is_known() || follows_the_size ? count.integer() : typical_steps;
  const std::int64_t trips = is_open ? open_trips(stmt, likely) : likely;
  const bool was_in_open_loop = std::exchange(is_in_open_loop_, is_in_open_loop_ || is_open);
  const double weight = timeline.weight;
  const Sampling sampling = sampling_of(body, depth_);
  ++depth_;
  std::int64_t next = 0;
  for (const Sample& each : sample(trips, sampling, tests.empty() ? nullptr : std::function(kind_of))) {
    if (std::exchange(next, each.iteration + 1) != each.iteration || hides_steps) {
      for (const ir::VariableId id : carried) values.forget(id);
    }
    timeline.weight = weight * each.weight;
    go_to(each.iteration);
    computed_.clear();
    run_body();
    timeline.work(model.machine.host.cycles_per_operation);
  }
  --depth_;
  timeline.weight = weight;
  is_in_open_loop_ = was_in_open_loop;
  go_to(trips);
  if (is_open) values.skip({&stmt, 1});
}

const std::set<ir::VariableId>& Trace::carried_by(const ir::Block& body) {
  const auto [entry, is_new] = model.carried_scalars.try_emplace(&body);
  if (is_new) {
    const ir::Changes changes(model.program, body);
    entry->second = ir::exposed_scalars(model.program, body);
    std::erase_if(entry->second, [&](ir::VariableId id) { return !changes.changes(id); });
  }
  return entry->second;
}

double host_cycles(const Expr& expr, const Machine& machine) {
  return cycles_of(expr, machine, true);
}

double host_cycles(const ir::Stmt& stmt, const Machine& machine) {
  if (stmt.costs_nothing || ir::only_observes(stmt)) return 0;
  const auto* assign = stmt.as<ir::Assign>();
  double cycles = 0;
  for (const Expr& each :
       assign != nullptr ? std::vector{assign->target, assign->value} : ir::inputs_of(stmt))
    cycles += host_cycles(each, machine);
  return cycles;
}

}  // namespace sf95c::plan
