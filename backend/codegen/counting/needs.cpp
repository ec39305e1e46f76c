#include "backend/codegen/counting/needs.h"

#include <algorithm>

#include "backend/codegen/counting/forerunners.h"

namespace sf95c::codegen {
namespace {

using isa::Routine;

bool is_standard_unit(std::int64_t unit) {
  return unit == 0 || unit == 5 || unit == 6;
}

bool reads_the_clock(Routine routine) {
  return routine == Routine::read_clock || routine == Routine::glance_at_clock;
}

/// The argument that points to what the routine writes, or null.
const ir::Expr* destination_of(const ir::CallRoutine& call) {
  const Routine routine = call.routine;
  if (routine == Routine::program_argument) return &call.arguments[1];
  if (routine == Routine::io_result) return &call.arguments[2];
  const bool is_first = routine == Routine::assign_text || routine == Routine::begin_internal_write ||
                        (routine >= Routine::read_integer && routine <= Routine::read_complex);
  return is_first ? call.arguments.data() : nullptr;
}

}  // namespace

Needs::Needs(const ir::Program& program, StorageClasses& classes) : program_(program), classes_(classes) {
  for (const ir::Procedure& procedure : program.procedures) find_io_statements(procedure);
}

void Needs::find_io_statements(const ir::Procedure& procedure) {
  std::vector<std::size_t> open;
  ir::for_each_stmt(procedure.body, [&](const ir::Stmt& stmt) {
    const auto* call = stmt.as<ir::CallRoutine>();
    if (call == nullptr || !isa::is_input_output(call->routine)) return;
    if (isa::begins_input_output(call->routine)) {
      open.push_back(io_statements_.size());
      io_statements_.emplace_back();
      beginnings_.push_back(&stmt);
    }
    io_statements_[io_statement_of_[&stmt] = open.at(open.size() - 1)].push_back(call);
    if (call->routine == Routine::io_integer &&
        io_statements_[open.back()].front()->routine == Routine::begin_file)
      may_redirect_ = may_redirect_ || is_standard_unit(call->arguments[2].integer().value_or(0));
    if (call->routine == Routine::end_io) open.pop_back();
  });
}

bool Needs::gives_a_value(const ir::CallRoutine& call) {
  if (call.result && has(call.result.variable())) return true;
  const ir::Expr* destination = destination_of(call);
  const std::optional<int> written =
      destination != nullptr ? classes_.pointed_to_by(*destination) : std::nullopt;
  return written && values_.contains(*written);
}

/// Whether a statement that is kept could tell that this I/O statement had been left out.
bool Needs::is_needed_outside(const ir::Stmt& begin) const {
  const ir::CallRoutine& call = *begin.as<ir::CallRoutine>();
  if (call.routine == Routine::begin_file) return outside_.contains(Outside::connections);
  if (call.routine == Routine::begin_read) return outside_.contains(Outside::input);
  return call.routine == Routine::begin_write && may_be_a_file(call.arguments[0]) &&
         before_looks_.contains(&begin);
}

bool Needs::may_be_a_file(const ir::Expr& unit) const {
  return may_redirect_ || !is_standard_unit(unit.integer().value_or(-1));
}

bool Needs::has(const ir::Stmt& routine_call) {
  if (const auto found = io_statement_of_.find(&routine_call); found != io_statement_of_.end())
    return kept_io_statements_.contains(found->second);
  const ir::CallRoutine& call = *routine_call.as<ir::CallRoutine>();
  if (call.routine == Routine::release) {
    const std::optional<int> block = classes_.pointed_to_by(call.arguments[0]);
    return block && allocations_.contains(*block);
  }
  return gives_a_value(call) || (reads_the_clock(call.routine) && outside_.contains(Outside::clock));
}

void Needs::add(const ir::Expr& expr) {
  ir::for_each_node(expr, [&](const ir::Expr& node) {
    if (node.variable() == ir::no_variable) return;
    if (node.is_read()) insert(values_, classes_.of(node.variable()));
    for (const ir::Expr& part : ir::descriptor_of(program_.variables[node.variable()])) add(part);
  });
}

void Needs::add(const ir::Stmt& routine_call) {
  const ir::CallRoutine& call = *routine_call.as<ir::CallRoutine>();
  if (call.result) add(ir::address_of(call.result));
  for (const ir::Expr& argument : call.arguments) {
    add(argument);
    if (call.routine == Routine::release || &argument == destination_of(call)) continue;
    if (const std::optional<int> read = classes_.pointed_to_by(argument)) insert(values_, *read);
  }

  // The clock's readings are replayed in order, so none may be missing.
  if (reads_the_clock(call.routine)) insert(outside_, Outside::clock);
  if (call.routine > Routine::try_allocate || !call.result) return;
  if (const std::optional<int> block = classes_.pointed_to_by(call.result)) insert(allocations_, *block);
}

void Needs::add_input_output() {
  const std::size_t looks = looks_at_files_.size();
  for (std::size_t number = 0; number < io_statements_.size(); ++number) {
    const Calls& calls = io_statements_[number];
    const ir::CallRoutine& begin = *calls.front();
    const bool is_asked = std::ranges::any_of(calls, [&](const auto* call) { return gives_a_value(*call); });
    if (!is_asked && !is_needed_outside(*beginnings_[number])) continue;
    insert(kept_io_statements_, number);
    if (begin.routine == Routine::begin_internal_read || begin.routine == Routine::begin_internal_write)
      continue;
    insert(outside_, Outside::connections);
    const bool reads = begin.routine == Routine::begin_read;
    const bool sees_files =
        reads ? may_be_a_file(begin.arguments[0]) : is_asked && begin.routine == Routine::begin_file;
    if (reads || sees_files) insert(outside_, Outside::input);
    if (sees_files) insert(looks_at_files_, beginnings_[number]);
  }
  if (looks_at_files_.size() > looks) before_looks_ = forerunners_of(looks_at_files_, program_);
}

}  // namespace sf95c::codegen
