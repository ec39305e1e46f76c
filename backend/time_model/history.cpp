#include "backend/time_model/history.h"

#include <algorithm>

#include "core/ir/edit.h"

namespace sf95c::plan {
namespace {

using ir::Stmt;

constexpr std::size_t statements_between_bookmarks = 32;

/// How often the block runs for each run of the statement that holds it.
std::optional<std::int64_t> trips_of(const Stmt& around, const ir::Block& inner, const Values& values) {
  if (const auto* test = around.as<ir::If>()) {
    const std::optional<std::int64_t> outcome = values.known(test->condition);
    if (!outcome) return std::nullopt;
    return (*outcome != 0) == (&inner == &test->then_body) ? 1 : 0;
  }
  const auto* loop = around.as<ir::Do>();
  if (loop == nullptr || !ir::is_closed(loop->body)) return std::nullopt;
  return values.known(ir::trip_count(loop->first, loop->last, loop->step));
}

}  // namespace

bool History::Step::is_repeated_by_a_jump() const {
  std::set<ir::LabelId> passed;
  for (const Stmt& each : std::span(*block).first(index)) {
    if (const auto* label = each.as<ir::Label>()) passed.insert(label->id);
  }
  const auto jumps_back = [&](const Stmt& each) {
    return each.as<ir::Jump>() != nullptr && passed.contains(each.as<ir::Jump>()->target);
  };
  return !passed.empty() && ir::find_stmt(std::span(*block).subspan(index), jumps_back) != nullptr;
}

std::vector<History::Step> History::path_to(const Stmt& stmt, int procedure) const {
  std::vector<Step> path;
  for (const ir::Block* block = &program_.procedures[procedure].body;;) {
    const auto around = std::ranges::find_if(*block, [&](const Stmt& each) {
      return ir::holds({&each, 1}, stmt);
    });
    path.push_back({block, static_cast<std::size_t>(around - block->begin())});
    if (&*around == &stmt) return path;
    const auto blocks = ir::blocks_of(*around);
    block = ir::holds(*blocks[0], stmt) ? blocks[0] : blocks[1];
  }
}

Values History::values_at(std::span<const Step> path, Guess guess) {
  const Step& step = path.back();
  const ir::Statements block = *step.block;
  std::vector<Values>& marks = bookmarks_[{step.block, guess.size, guess.sample}];
  if (marks.empty()) {
    const std::span<const Step> outside = path.first(path.size() - 1);
    marks.push_back(outside.empty() ? Values(program_, guess) : values_at(outside, guess));
    if (!outside.empty() && ir::is_loop(outside.back().stmt()))
      marks.back().skip({&outside.back().stmt(), 1});
  }
  const std::size_t nearest = step.index / statements_between_bookmarks;
  while (marks.size() <= nearest) {
    const std::size_t start = (marks.size() - 1) * statements_between_bookmarks;
    marks.push_back(marks.back());
    marks.back().pass(block.subspan(start, statements_between_bookmarks));
  }
  Values values = marks[nearest];
  values.pass(block.first(step.index).subspan(nearest * statements_between_bookmarks));
  if (step.is_repeated_by_a_jump()) values.skip(block);
  return values;
}

Values History::values_before(const Stmt& stmt, int procedure, Guess guess) {
  return values_at(path_to(stmt, procedure), guess);
}

std::optional<double> History::count_entries(int procedure) {
  const auto [entry, is_new] = entries_.try_emplace(procedure);  // a recursive call finds it empty
  if (!is_new) return entry->second;
  std::optional<double> sum = procedure == program_.main ? 1 : 0;
  for (int caller = 0; caller < std::ssize(program_.procedures); ++caller) {
    ir::for_each_stmt(program_.procedures[caller].body, [&](const Stmt& each) {
      if (!sum || each.as<ir::Call>() == nullptr || each.as<ir::Call>()->procedure != procedure) return;
      const std::optional<double> more = count_runs(each, caller);
      sum = more ? std::optional(*sum + *more) : std::nullopt;
    });
  }
  return entry->second = sum;
}

std::optional<double> History::count_runs(const Stmt& stmt, int procedure) {
  const std::optional<double> entries = count_entries(procedure);
  if (!entries) return std::nullopt;
  double runs = *entries;
  const std::vector<Step> path = path_to(stmt, procedure);
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    const Step& step = path[depth];
    if (step.is_repeated_by_a_jump() || !ir::is_closed(std::span(*step.block).first(step.index)))
      return std::nullopt;
    if (depth + 1 == path.size()) break;
    const std::optional<std::int64_t> trips =
        trips_of(step.stmt(), *path[depth + 1].block, values_at(std::span(path).first(depth + 1), {}));
    if (!trips) return std::nullopt;
    runs *= static_cast<double>(*trips);
  }
  return runs;
}

}  // namespace sf95c::plan
