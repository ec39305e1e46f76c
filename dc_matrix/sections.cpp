#include "dc_matrix/sections.h"

#include <algorithm>
#include <functional>

#include "core/ir/affine.h"

namespace sf95c::dc {
namespace {

using ir::Expr;

/// The section of all iterations, from that of one.
Section over(const Nest& loops, Section section) {
  for (Range& range : section.ranges) {
    range = {range.low ? extreme(range.low, loops, -1) : Expr{},
             range.high ? extreme(range.high, loops, 1) : Expr{}};
  }
  return section;
}

Section section_of(const Expr& reference, bool is_written) {
  Section section{reference.variable(), {}, is_written};
  for (const Expr& subscript : reference.operands()) section.ranges.push_back({subscript, subscript});
  return section;
}

void add(Section section, std::vector<Section>& found) {
  if (std::ranges::count(found, section) == 0) found.push_back(std::move(section));
}

bool is_below(const Expr& a, const Expr& b) {
  return a && b && ir::constant_difference(b, a) > 0;
}

/// Absent if it reads something that the sections write.
Expr if_steady(const Expr& expr, const std::vector<Section>& sections) {
  bool is_steady = static_cast<bool>(expr);
  if (!is_steady) return {};
  ir::for_each_node(expr, [&](const Expr& node) {
    is_steady = is_steady && std::ranges::none_of(sections, [&](const Section& each) {
                  return each.is_written && each.variable == node.variable();
                });
  });
  return is_steady ? expr : Expr{};
}

/// A procedure starts by copying the bounds of its dummies. Gives the expression in terms of the originals.
Expr before_entry(Expr expr, ir::Statements body, const ir::Program& program) {
  const auto copies_bound = [&](const ir::Stmt& stmt) {
    const Expr target = ir::target_of(stmt);
    const auto sets_it_too = [&](const ir::Stmt& other) {
      return &other != &stmt && ir::target_of(other) == target;
    };
    return stmt.as<ir::Assign>() != nullptr && !target.is_element() &&
           program.variables[target.variable()].is_temporary && ir::find_stmt(body, sets_it_too) == nullptr;
  };
  for (auto stmt = std::ranges::find_if_not(body, copies_bound); expr && stmt != body.begin();) {
    const ir::Assign& copy = *(--stmt)->as<ir::Assign>();
    expr = ir::rewrite(expr, [&](const Expr& node) { return node == copy.target ? copy.value : node; });
  }
  return expr;
}

/// Puts what a procedure's summary says in the terms of one call.
class Binding {
 public:
  Binding(const ir::Call& call, const std::vector<Section>& summary, const ir::Program& program)
      : call_(call), callee_(program.procedures[call.procedure]), summary_(summary), program_(program) {}

  /// What the call gives for a parameter; absent if the variable is none.
  Expr argument_for(ir::VariableId variable) const {
    const auto parameter = std::ranges::find(callee_.parameters, variable);
    return parameter != callee_.parameters.end() ? call_.arguments[parameter - callee_.parameters.begin()]
                                                 : Expr{};
  }

  Section of_global(Section used) const {
    for (Range& range : used.ranges) range = {in_caller(range.low), in_caller(range.high)};
    return used;
  }

  /// The dummy starts at the element `first`. Unless the two are laid out alike, it is all of the actual.
  Section of_dummy(const Section& used, const Expr& first) const {
    const ir::Variable& dummy = program_.variables[used.variable];
    const ir::Variable& actual = program_.variables[first.variable()];
    Section section = section_of(first, used.is_written);
    bool is_exact = dummy.type == actual.type && used.ranges.size() <= section.ranges.size();
    for (std::size_t d = 0; is_exact && d < used.ranges.size(); ++d) {
      const ir::Dimension& own = dummy.dimensions[d];
      const ir::Dimension& theirs = actual.dimensions[d];
      const auto shifted = [&](const Expr& end) {
        const Expr steps = end ? in_caller(end - own.lower, own.upper) : Expr{};
        return steps ? ir::tidy(first.operands()[d] + steps) : Expr{};
      };
      const Range& range = section.ranges[d] = {shifted(used.ranges[d].low), shifted(used.ranges[d].high)};
      const auto is_passed = [&](const Expr& part) {
        return part && part.is_read() && argument_for(part.variable());
      };
      const bool has_assumed_shape =
          (is_passed(own.stride) || is_passed(own.upper)) &&
          std::ranges::count(actual.dimensions, theirs.stride, &ir::Dimension::stride) == 1;
      const bool stays_inside = d + 1 == section.ranges.size() || has_assumed_shape ||
                                (theirs.upper && is_below(range.high, theirs.upper + ir::integer(1)));
      is_exact = in_caller(own.stride) == theirs.stride && stays_inside;
    }
    if (!is_exact) std::ranges::fill(section.ranges, Range{});
    return section;
  }

 private:
  /// Absent unless the caller can name all that it reads. A dummy is used only if it has elements, so its own
  /// `extent` need not be clamped at 0.
  Expr in_caller(const Expr& given, const Expr& extent = {}) const {
    const Expr expr = if_steady(before_entry(given, callee_.body, program_), summary_);
    bool is_named = static_cast<bool>(expr);
    if (!is_named) return {};
    const Expr named = ir::rewrite(expr, [&](const Expr& node) {
      if (node.variable() == ir::no_variable) return node;
      const ir::Variable& variable = program_.variables[node.variable()];
      if (const Expr value = argument_for(node.variable()))
        return node == extent && value.is(ir::Op::max) && value.operands()[1].integer() == 0
                   ? value.operands()[0]
                   : value;
      const Expr address = variable.storage == ir::Storage::view && variable.base.is_read()
                               ? argument_for(variable.base.variable())
                               : Expr{};
      if (address && address.kind() == Expr::Kind::address && !variable.is_array() &&
          program_.variables[address.variable()].type == node.type())
        return ir::read(address.variable(), node.type(),
                        {address.operands().begin(), address.operands().end()});
      is_named = is_named && variable.storage == ir::Storage::global;
      return node;
    });
    return is_named ? named : Expr{};
  }

  const ir::Call& call_;
  const ir::Procedure& callee_;
  const std::vector<Section>& summary_;
  const ir::Program& program_;
};

}  // namespace

bool interfere(const Section& a, const Section& b) {
  const auto meet = [](const Range& one, const Range& other) {
    return !is_below(one.high, other.low) && !is_below(other.high, one.low);
  };
  return a.variable == b.variable && (a.is_written || b.is_written) &&
         std::ranges::equal(a.ranges, b.ranges, meet);
}

std::optional<std::vector<Section>> Sections::of(ir::Statements statements) {
  std::vector<Section> found;
  Nest loops;
  const auto has_one_name = [&](const Section& each) {
    return !program_.variables[each.variable].has_aliases;
  };
  if (!gather(statements, loops, found) || !std::ranges::all_of(found, has_one_name)) return std::nullopt;
  for (Section& section : found) {
    for (Range& range : section.ranges) {
      for (Expr* end : {&range.low, &range.high})
        *end = if_steady(before_entry(*end, statements, program_), found);
    }
  }
  return found;
}

bool Sections::gather(ir::Statements statements, Nest& loops, std::vector<Section>& found) {
  for (const ir::Stmt& stmt : statements) {
    if (ir::is_check(stmt)) continue;
    const auto* call = stmt.as<ir::Call>();
    bool is_clear = stmt.as<ir::CallRoutine>() == nullptr ||
                    stmt.as<ir::CallRoutine>()->routine == isa::Routine::glance_at_clock;
    const std::function<void(const Expr&)> note_use = [&](const Expr& node) {
      if (node.variable() == ir::no_variable) return;
      if (node.is_read()) add(over(loops, section_of(node, false)), found);
      is_clear = is_clear && (node.is_read() || call != nullptr);
      for (const Expr& part : ir::descriptor_of(program_.variables[node.variable()]))
        ir::for_each_node(part, note_use);
    };
    for (const Expr& input : ir::inputs_of(stmt)) ir::for_each_node(input, note_use);
    if (const Expr target = ir::target_of(stmt)) {
      note_use(target);
      add(over(loops, section_of(target, true)), found);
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
  const Binding binding(call, *summary, program_);
  for (const Section& used : *summary) {
    const ir::Variable& variable = program_.variables[used.variable];
    if (variable.storage == ir::Storage::local) continue;
    const bool is_view = variable.storage == ir::Storage::view;
    if (is_view && !variable.base.is_read()) return false;
    if (!is_view || program_.variables[variable.base.variable()].storage == ir::Storage::global) {
      add(over(loops, binding.of_global(used)), found);
      continue;
    }
    const Expr argument = binding.argument_for(variable.base.variable());
    if (!argument || argument.kind() != Expr::Kind::address) return false;
    add(over(loops, binding.of_dummy(used, argument)), found);
  }
  return true;
}

}  // namespace sf95c::dc
