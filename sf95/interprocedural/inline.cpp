#include "sf95/interprocedural/inline.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/aliasing.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "sf95/interprocedural/results.h"
#include "sf95/library.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::VariableId;

// In statements. Each copy is compiled anew, and its kernels take room in the control store.
constexpr int always_small = 30;
constexpr int largest_repeated = 400;
constexpr int whole_budget = 20'000;

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool has_address(const Expr& expr) {
  bool found = false;
  ir::for_each_node(expr, [&](const Expr& node) { found = found || node.kind() == Expr::Kind::address; });
  return found;
}

/// The whole number c for which a = c * b, if there is one.
std::optional<std::int64_t> ratio(const Expr& a, const Expr& b) {
  const ir::Affine top = ir::affine_form(a);
  const ir::Affine bottom = ir::affine_form(b);
  const std::int64_t unit = bottom.terms.empty() ? bottom.constant : bottom.terms[0].coefficient;
  if (unit == 0) return std::nullopt;
  const std::int64_t c =
      (bottom.terms.empty() ? top.constant : top.coefficient_of(bottom.terms[0].atom)) / unit;
  return c != 0 && ir::constant_difference(a, b * ir::integer(c, ir::Type::i64)) == 0 ? std::optional(c)
                                                                                      : std::nullopt;
}

/// The user's call stands for the library's lines in remarks, reports and errors.
void move_to(ir::Block& block, ir::Location location) {
  const std::function<void(ir::Block&)> move = [&](ir::Block& statements) {
    for (ir::Stmt& stmt : statements) {
      stmt.location = location;
      for (ir::Block* inner : ir::blocks_of(stmt)) move(*inner);
    }
  };
  move(block);
  ir::rewrite(block, [&](const Expr& node) {
    return node.is_read() ? ir::read(node.variable(), node.type(), node.operands(), location) : node;
  });
}

/// One call's copy of a procedure.
class Expansion {
 public:
  Expansion(ir::Program& program, const ir::Procedure& callee, const Summary& summary, const ir::Stmt& call,
            Facts facts, std::map<VariableId, VariableId>& shared_arrays, const OverlapGuard::Test& overlap)
      : program_(program),
        callee_(callee),
        summary_(summary),
        call_(*call.as<ir::Call>()),
        code_(program, block_, call.location),
        facts_(std::move(facts)),
        shared_arrays_(shared_arrays),
        overlap_(overlap) {}

  ir::Block build(ir::Procedure& caller) {
    for (std::size_t i = 0; i < callee_.parameters.size(); ++i)
      bind(callee_.parameters[i], call_.arguments[i]);
    learn_descriptors();
    ir::Block body = ir::copy_of(callee_.body, caller);
    const auto gives_address = [&](const ir::Stmt& each) {
      return returns_an_array(each, callee_, program_);
    };
    Expr result = call_.result ? program_.scalar(callee_.result) : Expr{};
    if (const auto found = std::ranges::find_if(body, gives_address); found != body.end()) {
      result = found->as<ir::Assign>()->value;
      body.erase(found);
    }
    if (ir::find_stmt(body, gives_address) != nullptr) throw Refusal("it has several results");
    ir::rewrite(body, [&](const Expr& node) { return translate(node); });
    block_.insert(block_.end(), body.begin(), body.end());
    if (result) code_.assign(call_.result, translate_tree(result));
    return std::move(block_);
  }

 private:
  /// Dimension d of a dummy runs along dimension `along` of the actual, `step` elements at a time.
  struct Run {
    std::size_t along = 0;
    std::int64_t step = 1;
  };

  void assign(const Expr& scalar, const Expr& value) {
    code_.assign(scalar, value);
    facts_.learn(scalar, facts_.shape(value));
  }

  /// Through its dummy, or any other name that it might give the argument.
  bool may_write(VariableId parameter) const {
    return std::ranges::any_of(summary_.written, [&](VariableId id) {
      const ir::Variable& written = program_.variables[id];
      return written.has_aliases || written.base == program_.scalar(parameter);
    });
  }

  /// Two dummies of constant shape, a constant distance apart in one array: their subscripts will show all
  /// that their names did.
  bool are_told_apart(VariableId one, VariableId other) const {
    const auto actual_of = [&](VariableId parameter) {
      return call_.arguments[std::ranges::find(callee_.parameters, parameter) - callee_.parameters.begin()];
    };
    const auto is_fixed = [](const ir::Dimension& each) {
      return each.lower.is_constant() && each.upper && each.upper.is_constant();
    };
    const auto has_open_shape = [&](VariableId id) {
      const ir::Variable& dummy = program_.variables[id];
      return (dummy.base == program_.scalar(one) || dummy.base == program_.scalar(other)) &&
             !(dummy.is_array() && std::ranges::all_of(dummy.dimensions, is_fixed));
    };
    const auto is_near = [](const Expr& a, const Expr& b) {
      return ir::constant_difference(a, b).has_value();
    };
    return overlap_.are_apart.integer() == 1 && actual_of(one).variable() == actual_of(other).variable() &&
           std::ranges::equal(actual_of(one).operands(), actual_of(other).operands(), is_near) &&
           std::ranges::none_of(summary_.used, has_open_shape);
  }

  /// Whether the callee may point a pointer elsewhere, by name or through another argument.
  bool may_move(VariableId pointer) const {
    bool moves = false;
    const auto visit = [&](const Expr& node) {
      if (!node.is_read()) return;
      const auto is_it = [&](VariableId other) { return ir::may_alias(program_, node.variable(), other); };
      moves = moves || std::ranges::any_of(summary_.written, is_it) || may_move(node.variable());
      for (std::size_t i = 0; i < callee_.parameters.size(); ++i) {
        const auto is_its_dummy = [&](VariableId id) {
          return program_.variables[id].base == program_.scalar(callee_.parameters[i]);
        };
        moves = moves || (call_.arguments[i].variable() == node.variable() &&
                          std::ranges::any_of(summary_.written, is_its_dummy));
      }
    };
    for (const Expr& part : ir::descriptor_of(program_.variables[pointer])) ir::for_each_node(part, visit);
    return moves;
  }

  /// The same address, whatever the callee assigns.
  Expr frozen(const Expr& address) {
    std::vector<Expr> subscripts;
    for (const Expr& each : address.operands()) {
      subscripts.push_back(each.is_constant() ? each : code_.temporary("subscript", each.type()));
      if (!each.is_constant()) assign(subscripts.back(), each);
    }
    const ir::Variable& actual = program_.variables[address.variable()];
    if (actual.has_aliases && may_move(address.variable()))
      throw Refusal(fmt::format("it may point {} elsewhere", actual.name));
    return address.with_operands(std::move(subscripts));
  }

  void bind(VariableId parameter, const Expr& argument) {
    if (const auto reference = overlap_.references.find(parameter); reference != overlap_.references.end()) {
      actuals_[parameter] = frozen(reference->second);
      return;
    }
    const Expr own = translate(program_.scalar(parameter));
    if (argument.kind() != Expr::Kind::address) {
      if (has_address(argument)) throw Refusal("only the run can tell where one of its arguments lies");
      assign(own, argument);
      block_.back().is_added = argument.operands().empty();
      return;
    }
    const VariableId actual = argument.variable();
    const ir::Variable& given = program_.variables[actual];
    const bool is_taken_as_apart =
        !overlap_.may_inline && given.dimensions.size() > (given.has_parts ? 1 : 0);
    for (const auto& [other, element] : actuals_) {
      if (!overlap_.references.contains(other) && is_taken_as_apart &&
          ir::may_alias(program_, element.variable(), actual) && (may_write(other) || may_write(parameter)) &&
          !are_told_apart(other, parameter)) {
        throw Refusal(fmt::format("it is given {} twice", program_.variables[actual].name));
      }
    }
    if (is_taken_as_apart && summary_.used.contains(actual)) {
      throw Refusal(
          fmt::format("it is given {}, which it also uses by name", program_.variables[actual].name));
    }
    actuals_[parameter] = frozen(argument);

    // Only PRESENT still reads the parameter.
    const ir::Variable& variable = program_.variables[actual];
    assign(own, variable.storage == ir::Storage::view ? variable.base : ir::integer(1, ir::Type::i64));
  }

  /// The first statements of a procedure work out the bounds and strides of its dummies.
  void learn_descriptors() {
    for (const ir::Stmt& stmt : callee_.body) {
      if (!stmt.is_added || ir::is_loop(stmt)) break;
      const auto* assign = stmt.as<ir::Assign>();
      if (assign == nullptr || assign->target.is_element()) continue;
      const ir::Variable& target = program_.variables[assign->target.variable()];
      if (!target.is_temporary || target.storage != ir::Storage::local) continue;
      facts_.learn(translate_tree(assign->target), facts_.shape(translate_tree(assign->value)));
    }
  }

  Expr translate_tree(const Expr& expr) {
    return !expr ? expr : ir::rewrite(expr, [&](const Expr& node) { return translate(node); });
  }

  /// Its operands have been translated.
  Expr translate(const Expr& node) {
    if (node.variable() == ir::no_variable) return node;
    const ir::Variable variable = program_.variables[node.variable()];
    if (overlap_.references.contains(node.variable())) {
      const Expr& address = actuals_.at(node.variable());
      return node.is_read() ? ir::read(address.variable(), node.type(), address.operands(), node.location())
                            : address;
    }
    const bool is_view = variable.storage == ir::Storage::view;
    const auto actual =
        is_view && variable.base.is_read() ? actuals_.find(variable.base.variable()) : actuals_.end();
    const ir::Type type = node.is_read() ? node.type() : variable.type;
    Expr read;
    if (actual == actuals_.end()) {
      read = ir::read(own_copy(node.variable()), type, node.operands(), node.location());
    } else {
      const VariableId id = actual->second.variable();
      if (program_.variables[id].type != variable.type && !program_.variables[id].is_mixed())
        throw Refusal("it sees an argument as another type");
      read = ir::read(id, type, subscripts_in_actual(node, actual->second), node.location());
    }
    return node.is_read() ? read : ir::address_of(read);
  }

  VariableId own_copy(VariableId id) {
    ir::Variable variable = program_.variables[id];
    const bool is_local_array = variable.storage == ir::Storage::local && variable.is_array();
    std::map<VariableId, VariableId>& copies = is_local_array ? shared_arrays_ : copies_;
    if (const auto known = copies.find(id); known != copies.end()) return known->second;
    if (variable.storage == ir::Storage::global) return id;
    if (variable.storage == ir::Storage::view) {
      const std::vector<Expr> before = ir::descriptor_of(variable);
      variable.base = translate_tree(variable.base);
      for (ir::Dimension& each : variable.dimensions) {
        each = {translate_tree(each.lower), translate_tree(each.upper), translate_tree(each.stride)};
      }
      if (ir::descriptor_of(variable) == before) return copies[id] = id;

      // An allocatable or pointer argument or component now has the descriptor of the caller's.
      if (const VariableId same = ir::find_view(program_, variable); same != ir::no_variable) {
        ir::Variable& callers = program_.variables[same];
        callers.has_aliases = callers.has_aliases || variable.has_aliases;
        callers.is_component = callers.is_component && (variable.is_component || !variable.has_aliases);
        return copies[id] = same;
      }
      const ir::Expr& base = before.front();
      if (base.is_read() && !base.is_element() &&
          program_.variables[base.variable()].storage == ir::Storage::view && !variable.has_aliases)
        throw Refusal("it sees an allocatable argument in its own way");
    }
    return copies[id] = program_.add(std::move(variable));
  }

  std::vector<Expr> subscripts_in_actual(const Expr& reference, const Expr& first) {
    std::vector<Expr> subscripts = first.operands();
    const std::vector<ir::Dimension> dimensions = program_.variables[reference.variable()].dimensions;
    const auto [entry, is_new] = runs_.try_emplace(reference.variable());
    if (is_new) entry->second = find_runs(reference.variable(), first);
    for (std::size_t d = 0; d < dimensions.size(); ++d) {
      const auto [along, step] = entry->second[d];
      const Expr index = reference.operands()[d] - translate_tree(dimensions[d].lower);
      subscripts[along] = subscripts[along] + index * ir::integer(step);
    }
    return subscripts;
  }

  /// Any choice gives the right addresses. It must also keep the subscripts within the actual's bounds.
  std::vector<Run> find_runs(VariableId dummy_id, const Expr& first) {
    const ir::Variable dummy = program_.variables[dummy_id];
    const ir::Variable actual = program_.variables[first.variable()];
    const auto refuse = [&] {
      return Refusal(fmt::format("{} may have another shape than the part of {} that it is given", dummy.name,
                                 actual.name));
    };
    std::vector<Run> runs;
    for (const ir::Dimension& dimension : dummy.dimensions) {
      const Expr stride = facts_.shape(translate_tree(dimension.stride));
      std::optional<Run> run;
      for (std::size_t e = runs.empty() ? 0 : runs.back().along + 1; e < actual.dimensions.size(); ++e) {
        if (const auto step = ratio(stride, facts_.shape(actual.dimensions[e].stride))) run = Run{e, *step};
      }
      if (!run) throw refuse();
      runs.push_back(*run);

      const bool is_assumed_shape = runs.size() > (dummy.has_parts ? 1 : 0) &&
                                    !dummy.dimensions[dummy.has_parts ? 1 : 0].stride.is_constant();
      if (is_assumed_shape || run->along + 1 == actual.dimensions.size()) continue;
      if (!dimension.upper) throw refuse();
      const Expr span = translate_tree(dimension.upper - dimension.lower) * ir::integer(run->step);
      const Expr room =
          facts_.shape(actual.dimensions[run->along].upper - first.operands()[run->along] - span);
      if (!(room.integer() >= 0)) throw refuse();
    }
    return runs;
  }

  ir::Program& program_;
  const ir::Procedure& callee_;
  const Summary& summary_;
  const ir::Call& call_;
  ir::Block block_;
  ir::Builder code_;
  Facts facts_;
  std::map<VariableId, VariableId>& shared_arrays_;
  const OverlapGuard::Test& overlap_;
  std::map<VariableId, VariableId> copies_;
  std::map<VariableId, Expr> actuals_;  ///< By parameter: the address of the first element.
  std::map<VariableId, std::vector<Run>> runs_;
};

}  // namespace

Inliner::Inliner(ir::Program& program, const std::vector<Summary>& summaries, ir::Diagnostics& remarks)
    : program_(program),
      summaries_(summaries),
      remarks_(remarks),
      originals_(program.procedures),
      budget_(whole_budget) {}

std::string Inliner::reason_against(int callee) const {
  const ir::Procedure& procedure = originals_[callee];
  const int size = ir::count_statements(procedure.body);
  if (summaries_[callee].is_recursive) return "it is recursive";
  if (size > budget_ || (size > largest_repeated && summaries_[callee].call_sites > 1))
    return "it is too large to copy";

  // An address that is kept in a variable would give some bytes a second name.
  const auto keeps_address = [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    if (assign == nullptr || returns_an_array(stmt, procedure, program_)) return false;
    const Expr& value = assign->value;
    const bool may_be_address = value.type() == ir::Type::i64 && value.is_read() &&
                                program_.variables[value.variable()].is_temporary &&
                                std::ranges::count(procedure.parameters, value.variable()) > 0;
    return has_address(value) ||
           (may_be_address && program_.variables[assign->target.variable()].storage == ir::Storage::global);
  };
  if (ir::find_stmt(procedure.body, keeps_address) == nullptr) return "";
  return "it gives a pointer as its result, or shares an argument with a procedure inside it";
}

std::optional<ir::Block> Inliner::expand(const ir::Stmt& call, int caller, const Facts& facts,
                                         bool is_in_loop, const OverlapGuard::Test& overlap) {
  const int number = call.as<ir::Call>()->procedure;
  const ir::Procedure& callee = originals_[number];
  const Summary& summary = summaries_[number];
  const int size = ir::count_statements(callee.body);
  const auto sets_a_shape = [](const ir::Stmt& stmt) {
    const auto* routine = stmt.as<ir::CallRoutine>();
    return routine != nullptr && routine->routine <= isa::Routine::try_allocate;
  };
  const bool may_tell_shapes = summary.call_sites == 1 || ir::find_stmt(callee.body, sets_a_shape) != nullptr;
  if (!summary.computes_in_loops && !is_in_loop && !may_tell_shapes && size > always_small)
    return std::nullopt;
  try {
    if (const std::string reason = reason_against(number); !reason.empty()) throw Refusal(reason);
    ir::Block block = Expansion(program_, callee, summary, call, facts, shared_arrays_[caller], overlap)
                          .build(program_.procedures[caller]);
    budget_ -= size;
    if (!block.empty() && call.as<ir::Call>()->result && has_address(block.back().as<ir::Assign>()->value))
      takers_of_results.insert(call.as<ir::Call>()->result.variable());
    const bool is_built_in = callee.location.line == 0;
    if (is_built_in || is_in_library(callee.location, program_)) move_to(block, call.location);
    if (!is_built_in)
      remarks_.add({ir::Severity::remark, call.location, fmt::format("{} is inlined here", callee.name)});
    return block;
  } catch (const Refusal& reason) {
    if (summary.computes_in_loops || is_in_loop) {
      remarks_.add({ir::Severity::remark,
                    call.location,
                    fmt::format("{} is not inlined here", callee.name),
                    {reason.what()}});
    }
    return std::nullopt;
  }
}

}  // namespace sf95c::sf95
