#include "sf95/interprocedural/overlap_guard.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "sf95/interprocedural/fixed_operands.h"
#include "sf95/interprocedural/reach.h"
#include "sf95/interprocedural/whole_copies.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::VariableId;

/// Of the view of an allocatable or pointer component: the record that holds its descriptor.
VariableId record_of(const ir::Variable& view) {
  return view.base && view.base.is_element() ? view.base.variable() : ir::no_variable;
}

std::string_view component_name(const ir::Variable& view) {
  return std::string_view(view.name).substr(view.name.rfind('%') + 1);
}

/// An allocatable component has bytes of its own.
bool may_share_bytes(const ir::Program& program, VariableId a, VariableId b) {
  if (a == b || !ir::may_alias(program, a, b)) return a == b;
  const ir::Variable& one = program.variables[a];
  const ir::Variable& other = program.variables[b];
  if (one.is_component && other.is_component) return component_name(one) == component_name(other);
  return !(one.is_component || other.is_component) ||
         (one.storage == ir::Storage::view && other.storage == ir::Storage::view);
}

Expr never_meet(const Reach& a, const Reach& b) {
  if (!a || !b) return ir::integer(0);
  Expr apart = ir::integer(1);
  for (const Touch& one : *a) {
    for (const Touch& other : *b) {
      const Expr both = one.condition == other.condition
                            ? one.condition
                            : ir::combine(ir::Op::logical_and, one.condition, other.condition);
      apart = ir::combine(ir::Op::logical_and, apart,
                          ir::or_else(ir::are_apart(one.bytes, other.bytes), ir::logical_not(both)));
    }
  }
  if (apart.is_constant() || a->size() * b->size() == 1) return apart;

  // This is quicker, and usually settles it.
  const auto one = span_of_touches(*a);
  const auto other = span_of_touches(*b);
  return one && other ? ir::or_else(ir::are_apart(*one, *other), apart) : apart;
}

bool has_known_size(const Reach& reach) {
  return reach && std::ranges::all_of(*reach, [](const Touch& each) {
           const std::optional<std::int64_t> bytes =
               ir::constant_difference(each.bytes.end(), each.bytes.start);
           return bytes && *bytes < std::numeric_limits<std::int32_t>::max();
         });
}

/// In terms of the dummies, and not of the copies that the procedure makes on entry.
std::vector<ir::Dimension> declared_shape(const ir::Variable& array, const ir::Procedure& procedure) {
  std::vector<ir::Dimension> shape = array.dimensions;
  const auto is_on_entry = [](const ir::Stmt& each) {
    return each.is_added && each.as<ir::Assign>() != nullptr;
  };
  for (auto stmt = std::ranges::find_if_not(procedure.body, is_on_entry); stmt != procedure.body.begin();) {
    const ir::Assign& copy = *(--stmt)->as<ir::Assign>();
    for (ir::Dimension& each : shape) {
      for (Expr* part : {&each.lower, &each.upper, &each.stride}) {
        if (*part)
          *part =
              ir::rewrite(*part, [&](const Expr& node) { return node == copy.target ? copy.value : node; });
      }
    }
  }
  return shape;
}

/// Maps each variable of the pairs to the first of those that the pairs connect it with, but for that one.
std::map<VariableId, VariableId> first_names(const std::set<std::pair<VariableId, VariableId>>& pairs) {
  std::map<VariableId, VariableId> firsts;
  for (const auto& [a, b] : pairs) firsts.insert({{a, a}, {b, b}});
  for (std::size_t round = 0; round < pairs.size(); ++round) {
    for (const auto& [a, b] : pairs) firsts[a] = firsts[b] = std::min(firsts[a], firsts[b]);
  }
  std::erase_if(firsts, [](const auto& entry) { return entry.first == entry.second; });
  return firsts;
}

/// Gives one copy of a procedure its own variables, where they must differ from the original's.
class Renaming {
 public:
  Renaming(ir::Program& program, const std::map<VariableId, bool>& names,
           std::map<VariableId, VariableId>& twins)
      : program_(program), names_(names), twins_(twins) {}

  Expr of(const Expr& node) {
    if (node.variable() == ir::no_variable) return node;
    const VariableId twin = twin_of(node.variable());
    if (twin == node.variable()) return node;
    const ir::Type type = node.is_read() ? node.type() : program_.variables[twin].type;
    const Expr read = ir::read(twin, type, node.operands(), node.location());
    return node.is_read() ? read : ir::address_of(read);
  }

  VariableId twin_of(VariableId id) {
    if (const auto known = twins_.find(id); known != twins_.end()) return known->second;
    ir::Variable twin = program_.variables[id];
    const std::vector<Expr> descriptor = ir::descriptor_of(twin);
    twin.base = of_tree(twin.base);
    for (ir::Dimension& each : twin.dimensions)
      each = {of_tree(each.lower), of_tree(each.upper), of_tree(each.stride)};
    const auto name = names_.find(id);
    const bool gains_aliases =
        name != names_.end() && (!twin.has_aliases || twin.storage == ir::Storage::local ||
                                 (name->second && twin.storage == ir::Storage::view));
    if (!gains_aliases && ir::descriptor_of(twin) == descriptor) return id;
    if (gains_aliases) give_aliases(twin, id, name->second);
    return twins_[id] = program_.add(std::move(twin));
  }

 private:
  Expr of_tree(const Expr& expr) {
    return expr ? ir::rewrite(expr, [&](const Expr& node) { return of(node); }) : expr;
  }

  /// Other procedures keep the original as it is. Since its address is taken, they see that it may change.
  static void give_aliases(ir::Variable& twin, VariableId original, bool is_punned) {
    if (twin.storage != ir::Storage::view || !twin.is_array()) {
      std::vector<Expr> corner;
      for (const ir::Dimension& each : twin.dimensions) corner.push_back(each.lower);
      twin.base = ir::address_of(ir::read(original, twin.type, std::move(corner)));
    }
    twin.storage = ir::Storage::view;
    twin.has_aliases = true;
    twin.may_be_misaligned = twin.may_be_misaligned || is_punned;
    twin.is_component = twin.is_constant = false;
    twin.initial.clear();
    twin.home.reset();
  }

  ir::Program& program_;
  const std::map<VariableId, bool>& names_;
  std::map<VariableId, VariableId>& twins_;
};

void guard_calls_in(ir::Block& block, int caller, const ir::Program& program, OverlapGuard& guard) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    ir::Stmt& stmt = block[at];
    for (ir::Block* inner : ir::blocks_of(stmt)) guard_calls_in(*inner, caller, program, guard);
    if (stmt.as<ir::Call>() == nullptr) continue;

    Facts facts(program);  // a constant argument has just been put into a temporary
    for (std::size_t before = at; before > 0; --before) {
      const auto* assign = block[before - 1].as<ir::Assign>();
      if (assign == nullptr || assign->target.is_element() || !assign->value.is_constant() ||
          !program.variables[assign->target.variable()].is_temporary)
        break;
      if (facts.shape(assign->target) == assign->target) facts.learn(assign->target, assign->value);
    }
    const OverlapGuard::Test test = guard.test_for(*stmt.as<ir::Call>(), caller, facts);
    if (test.are_apart.integer() == 1) continue;
    const ir::Stmt careful = guard.careful_call(stmt, test);
    stmt = test.are_apart.is_constant()
               ? careful
               : ir::Stmt{ir::If{test.are_apart, {stmt}, {careful}}, stmt.location, true};
  }
}

}  // namespace

OverlapGuard::OverlapGuard(ir::Program& program, std::vector<Summary>& summaries, ir::Diagnostics& remarks)
    : program_(program),
      summaries_(summaries),
      remarks_(remarks),
      originals_(program.procedures),
      associations_(program, summaries) {}

bool OverlapGuard::renames_for(const ir::Call& call, int caller) const {
  const auto twins = twins_.find(caller);
  return twins != twins_.end() && std::ranges::any_of(twins->second, [&](const auto& entry) {
           return summaries_[call.procedure].used.contains(entry.first);
         });
}

/// The dummies, and those variables that the callee uses by name and that may have another.
std::vector<Association> OverlapGuard::names_in(const ir::Call& call, int caller) const {
  std::vector<Association> dummies = associations_.of(call);
  std::ranges::copy(associations_.by_value(call), std::back_inserter(dummies));
  std::vector<Association> names = dummies;
  const auto twins = twins_.find(caller);
  for (const VariableId id : summaries_[call.procedure].used) {
    if (std::ranges::count(dummies, id, &Association::inner) > 0) continue;
    const ir::Variable& variable = program_.variables[id];
    if (is_common_to_all(program_, id)) {
      const bool is_renamed = twins != twins_.end() && twins->second.contains(id);
      if (is_renamed || variable.has_aliases || std::ranges::count(dummies, id, &Association::outer) > 0)
        names.push_back({id, is_renamed ? twins->second.at(id) : id});
      continue;
    }
    // As in call f(s, s%u), where f uses the component u of some record.
    for (const Association& each :
         record_of(variable) != ir::no_variable ? dummies : std::vector<Association>{}) {
      const ir::Variable& actual = program_.variables[each.outer];
      if (component_name(actual) == component_name(variable) &&
          std::ranges::count(dummies, record_of(actual), &Association::outer) > 0)
        names.push_back({id, each.outer});
    }
  }
  return names;
}

/// A dummy that an internal procedure can see must keep its name.
bool OverlapGuard::are_synonyms(const Association& a, const Association& b,
                                const ir::Procedure& callee) const {
  const ir::Variable& one = program_.variables[a.inner];
  const ir::Variable& other = program_.variables[b.inner];
  return a.address && a.address == b.address && a.address.kind() == Expr::Kind::address && one.is_array() &&
         declared_shape(one, callee) == declared_shape(other, callee) && one.type == other.type &&
         one.has_parts == other.has_parts && !one.has_aliases && !other.has_aliases &&
         !is_common_to_all(program_, a.inner) && !is_common_to_all(program_, b.inner);
}

OverlapGuard::Test OverlapGuard::test_for(const ir::Call& call, int caller, const Facts& facts) const {
  const std::vector<Association> names = names_in(call, caller);
  Test test;
  std::set<std::pair<VariableId, VariableId>> pairs;
  std::set<std::pair<VariableId, VariableId>> synonymous;
  bool has_other_overlaps = false;
  std::set<VariableId> in_question;
  bool is_sure = false;
  const auto is_allowed_for = [&](VariableId a, VariableId b) {
    return ir::may_alias(program_, a, b) && program_.variables[a].storage != ir::Storage::local &&
           program_.variables[b].storage != ir::Storage::local;
  };
  for (const Association& a : names) {
    for (const Association& b : names) {
      if (a.inner >= b.inner || !may_share_bytes(program_, a.outer, b.outer) ||
          is_allowed_for(a.inner, b.inner) ||
          !(associations_.writes(call.procedure, a.inner) || associations_.writes(call.procedure, b.inner)))
        continue;
      pairs.emplace(a.inner, b.inner);
      if (are_synonyms(a, b, originals_[call.procedure])) synonymous.emplace(a.inner, b.inner);
      in_question.insert({a.inner, b.inner});
      is_sure = is_sure || (a.address && a.address == b.address && a.address.kind() == Expr::Kind::address);
    }
  }
  if (pairs.empty()) return test;

  const auto reaches = reach_of(call, in_question, facts, program_, originals_, summaries_, associations_);
  for (const auto& [a, b] : pairs) {
    const Expr apart = never_meet(reaches.at(a), reaches.at(b));
    if (apart.integer() == 1) continue;
    has_other_overlaps = has_other_overlaps || !synonymous.contains({a, b});
    is_sure =
        is_sure || (apart.is_constant() && has_known_size(reaches.at(a)) && has_known_size(reaches.at(b)));
    test.are_apart = ir::combine(ir::Op::logical_and, test.are_apart, apart);
    const ir::Variable& one = program_.variables[a];
    const ir::Variable& other = program_.variables[b];
    const bool is_punned = one.type != other.type && !one.is_mixed() && !other.is_mixed();
    for (const VariableId id : {a, b}) test.names[id] = test.names[id] || is_punned;
  }
  for (const Association& each : associations_.by_value(call)) {
    if (test.names.contains(each.inner)) test.references[each.inner] = each.address;
  }
  if (!is_sure || test.names.empty()) return test;
  test.are_apart = ir::integer(0);
  if (!has_other_overlaps) test.synonyms = first_names(synonymous);
  const ir::Block& body = originals_[call.procedure].body;
  test.may_inline =
      !has_whole_copy(body, in_question, program_) && !has_fixed_operand(body, in_question, program_);
  return test;
}

int OverlapGuard::add_copy(int procedure, const Test& test) {
  const auto number = static_cast<int>(program_.procedures.size());
  ir::Procedure copy = originals_[procedure];
  std::set<VariableId> names;
  for (const auto& entry : test.names) names.insert(entry.first);
  read_fixed_operands_first(copy.body, names, program_);
  direct_whole_copies(copy.body, names, program_);
  twins_[number] = test.synonyms;
  const std::map<VariableId, bool> pointers =
      test.synonyms.empty() ? test.names : std::map<VariableId, bool>{};
  Renaming renaming(program_, pointers, twins_[number]);
  for (const VariableId id : names) renaming.twin_of(id);  // some only its callees use
  ir::rewrite(copy.body, [&](const Expr& node) { return renaming.of(node); });
  for (const auto& entry : test.references) {
    copy.parameters.push_back(program_.add({.name = program_.variables[entry.first].name + ".address",
                                            .type = ir::Type::i64,
                                            .is_temporary = true}));
    program_.variables[renaming.twin_of(entry.first)].base = program_.scalar(copy.parameters.back());
  }
  program_.procedures.push_back(std::move(copy));

  Summary summary = summaries_[procedure];
  for (ir::VariableId& each : summary.only_read) {
    if (test.names.contains(each)) each = ir::no_variable;
  }
  for (const auto& [other, first] : test.synonyms) {
    if (summary.written.contains(other)) summary.written.insert(first);
  }
  summary.only_read.resize(program_.procedures.back().parameters.size(), ir::no_variable);
  summaries_.push_back(std::move(summary));
  return number;
}

ir::Stmt OverlapGuard::careful_call(ir::Stmt call, const Test& test) {
  int& procedure = std::get<ir::Call>(call.what).procedure;
  std::vector<std::string> names;
  for (const auto& entry : test.names) names.push_back(program_.variables[entry.first].name);
  remarks_.add({ir::Severity::remark,
                call.location,
                fmt::format("these may overlap in this call of {}: {}", originals_[procedure].name,
                            fmt::join(names, ", ")),
                {!test.synonyms.empty() ? "it goes to a copy in which they are one array"
                 : test.are_apart.is_constant()
                     ? "it goes to a copy that treats them as pointers"
                     : "the host tests that, and if they do calls a copy that treats them as pointers"}});
  const auto [entry, is_new] = copies_.try_emplace({procedure, test.names, test.synonyms});
  if (is_new) entry->second = add_copy(procedure, test);
  procedure = entry->second;
  for (const auto& each : test.references) std::get<ir::Call>(call.what).arguments.push_back(each.second);
  return call;
}

void guard_overlapping_calls(ir::Program& program, ir::Diagnostics& remarks) {
  std::vector<Summary> summaries = summarise(program);
  OverlapGuard guard(program, summaries, remarks);
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    ir::Block body = std::move(program.procedures[number].body);
    guard_calls_in(body, number, program, guard);
    program.procedures[number].body = std::move(body);
  }
}

}  // namespace sf95c::sf95
