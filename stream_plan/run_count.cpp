#include "stream_plan/run_count.h"

#include <algorithm>
#include <map>

#include "ir/edit.h"

namespace sf95c::plan {
namespace {

using ir::Stmt;

/// Goes down to the target. Gives how often it runs for each run of the block.
std::optional<double> descend(const ir::Block& block, const Stmt& target, Values& values) {
  const auto around = std::ranges::find_if(block, [&](const Stmt& each) {
    return ir::holds({&each, 1}, target);
  });
  const ir::Statements before(block.begin(), around);
  const auto is_label = [](const Stmt& each) { return each.as<ir::Label>() != nullptr; };
  const auto jumps_back = [&](const Stmt& each) {
    const auto* jump = each.as<ir::Jump>();
    return jump != nullptr && std::ranges::any_of(before, [&](const Stmt& label) {
             return is_label(label) && label.as<ir::Label>()->id == jump->target;
           });
  };
  const bool repeats = ir::find_stmt({around, block.end()}, jumps_back) != nullptr;
  values.pass(before);
  if (repeats) values.skip(block);
  std::optional<double> runs;
  if (!repeats && ir::is_closed(before)) runs = 1;
  if (&*around == &target) return runs;

  const auto blocks = ir::blocks_of(*around);
  const ir::Block* inner = ir::holds(*blocks.front(), target) ? blocks.front() : blocks[1];
  std::optional<std::int64_t> trips;
  if (const auto* test = around->as<ir::If>()) {
    if (const std::optional<std::int64_t> outcome = values.known(test->condition))
      trips = (*outcome != 0) == (inner == &test->then_body) ? 1 : 0;
  } else {
    const auto* loop = around->as<ir::Do>();
    if (loop != nullptr && ir::is_closed(loop->body))
      trips = values.known(ir::trip_count(loop->first, loop->last, loop->step));
    values.skip({&*around, 1});
  }
  const std::optional<double> inside = descend(*inner, target, values);
  return runs && trips && inside ? std::optional(static_cast<double>(*trips) * *inside) : std::nullopt;
}

using Counts = std::map<int, std::optional<double>>;

std::optional<double> count(const Stmt& stmt, int procedure, const ir::Program& program, Counts& calls) {
  const auto [entry, is_new] = calls.try_emplace(procedure);  // a recursive call finds it empty
  std::optional<double>& entries = entry->second;
  if (is_new) {
    std::optional<double> sum = procedure == program.main ? 1 : 0;
    for (int caller = 0; caller < std::ssize(program.procedures); ++caller) {
      ir::for_each_stmt(program.procedures[caller].body, [&](const Stmt& each) {
        if (!sum || each.as<ir::Call>() == nullptr || each.as<ir::Call>()->procedure != procedure) return;
        const std::optional<double> more = count(each, caller, program, calls);
        sum = more ? std::optional(*sum + *more) : std::nullopt;
      });
    }
    entries = sum;
  }
  Values values(program, {});
  const std::optional<double> runs =
      entries ? descend(program.procedures[procedure].body, stmt, values) : std::nullopt;
  return runs && entries ? std::optional(*runs * *entries) : std::nullopt;
}

}  // namespace

Values values_before(const Stmt& stmt, int procedure, const ir::Program& program, Guess guess) {
  Values values(program, guess);
  descend(program.procedures[procedure].body, stmt, values);
  return values;
}

std::optional<double> count_runs(const Stmt& stmt, int procedure, const ir::Program& program) {
  Counts calls;
  return count(stmt, procedure, program, calls);
}

}  // namespace sf95c::plan
