#include "dc_matrix/sections.h"

#include <algorithm>
#include <functional>

namespace sf95c::dc {
namespace {

using ir::Expr;

Section section_of(const Expr& reference, const Nest& loops, bool is_written) {
  Section section{reference.variable(), {}, is_written};
  for (const Expr& subscript : reference.operands()) {
    const Expr low = extreme(subscript, loops, -1);
    const Expr high = extreme(subscript, loops, 1);
    const bool is_known = low && high && low.is_constant() && high.is_constant();
    section.ranges.push_back(is_known ? Range{low.integer().value(), high.integer().value()} : Range{});
  }
  return section;
}

void add(Section section, std::vector<Section>& found) {
  if (std::ranges::count(found, section) == 0) found.push_back(std::move(section));
}

/// `first` has the elements at which the dummy may start. Unless the two are laid out alike, it is all of the
/// actual.
Section in_actual(const Section& used, Section first, const ir::Program& program) {
  const ir::Variable& dummy = program.variables[used.variable];
  const ir::Variable& actual = program.variables[first.variable];
  bool is_exact = dummy.type == actual.type && used.ranges.size() <= first.ranges.size();
  for (std::size_t d = 0; is_exact && d < used.ranges.size(); ++d) {
    const ir::Dimension& theirs = actual.dimensions[d];
    const std::optional<std::int64_t> lower = dummy.dimensions[d].lower.integer();
    Range& range = first.ranges[d];
    is_exact = lower && used.ranges[d] != Range{} && range != Range{} && theirs.stride.is_constant() &&
               theirs.stride == dummy.dimensions[d].stride;
    if (!is_exact) break;
    range = {range.low + used.ranges[d].low - lower.value(),
             range.high + used.ranges[d].high - lower.value()};
    is_exact = d + 1 == first.ranges.size() || theirs.upper.integer() >= range.high;
  }
  if (!is_exact) std::ranges::fill(first.ranges, Range{});
  first.is_written = used.is_written;
  return first;
}

}  // namespace

bool interfere(const Section& a, const Section& b) {
  const auto meet = [](const Range& one, const Range& other) {
    return one.low <= other.high && other.low <= one.high;
  };
  return a.variable == b.variable && (a.is_written || b.is_written) &&
         std::ranges::equal(a.ranges, b.ranges, meet);
}

std::optional<std::vector<Section>> Sections::of(ir::Statements statements) {
  std::vector<Section> found;
  Nest loops;
  const auto has_one_name = [&](const Section& each) {
    return program_.variables[each.variable].alias_class == ir::no_alias;
  };
  if (!gather(statements, loops, found) || !std::ranges::all_of(found, has_one_name)) return std::nullopt;
  return found;
}

bool Sections::gather(ir::Statements statements, Nest& loops, std::vector<Section>& found) {
  for (const ir::Stmt& stmt : statements) {
    const auto* call = stmt.as<ir::Call>();
    bool is_clear = stmt.as<ir::CallRoutine>() == nullptr;
    const std::function<void(const Expr&)> note_use = [&](const Expr& node) {
      if (node.variable() == ir::no_variable) return;
      if (node.is_read()) add(section_of(node, loops, false), found);
      is_clear = is_clear && (node.is_read() || call != nullptr);
      for (const Expr& part : ir::descriptor_of(program_.variables[node.variable()]))
        ir::for_each_node(part, note_use);
    };
    for (const Expr& input : ir::inputs_of(stmt)) ir::for_each_node(input, note_use);
    if (const Expr target = ir::target_of(stmt)) {
      note_use(target);
      add(section_of(target, loops, true), found);
    }
    if (!is_clear || (call != nullptr && !gather_call(*call, loops, found))) return false;
    if (ir::is_loop(stmt)) loops.push_back(&stmt);
    for (const ir::Block* block : ir::blocks_of(stmt)) is_clear = is_clear && gather(*block, loops, found);
    if (ir::is_loop(stmt)) loops.pop_back();
    if (!is_clear) return false;
  }
  return true;
}

bool Sections::gather_call(const ir::Call& call, const Nest& loops, std::vector<Section>& found) {
  const ir::Procedure& callee = program_.procedures[call.procedure];
  const auto [entry, is_new] = summaries_.try_emplace(call.procedure);  // a recursive call finds it empty
  std::optional<std::vector<Section>>& summary = entry->second;
  if (is_new) summary = of(callee.body);
  if (!summary) return false;
  for (const Section& used : *summary) {
    const ir::Variable& variable = program_.variables[used.variable];
    if (variable.storage == ir::Storage::local) continue;
    const bool is_view = variable.storage == ir::Storage::view;
    if (is_view && !variable.base.is_read()) return false;
    if (!is_view || program_.variables[variable.base.variable()].storage == ir::Storage::global) {
      add(used, found);
      continue;
    }
    const auto parameter = std::ranges::find(callee.parameters, variable.base.variable());
    if (parameter == callee.parameters.end()) return false;
    const Expr& argument = call.arguments[parameter - callee.parameters.begin()];
    if (argument.kind() != Expr::Kind::address) return false;
    add(in_actual(used, section_of(argument, loops, false), program_), found);
  }
  return true;
}

}  // namespace sf95c::dc
