#include "sf95/interprocedural/associations.h"

#include <algorithm>

#include "core/ir/edit.h"

namespace sf95c::sf95 {
namespace {

bool writes_argument(isa::Routine routine, std::size_t number) {
  using isa::Routine;
  if (routine == Routine::assign_text || routine == Routine::begin_internal_write) return number == 0;
  return routine == Routine::program_argument || routine == Routine::io_result ||
         (routine >= Routine::read_integer && routine <= Routine::read_complex);
}

template <class Visit>
void for_each_address(const ir::Expr& expr, const Visit& visit) {
  ir::for_each_node(expr, [&](const ir::Expr& node) {
    if (node.kind() == ir::Expr::Kind::address) visit(node);
  });
}

}  // namespace

Associations::Associations(const ir::Program& program, const std::vector<Summary>& summaries)
    : program_(program),
      summaries_(summaries),
      dummies_(program.procedures.size()),
      values_(program.procedures.size()) {
  const auto count = static_cast<int>(program.procedures.size());
  for (int number = 0; number < count; ++number) {
    find_dummies(number);
    find_values(number);
  }
  std::vector<std::pair<int, Association>> passed;
  for (int number = 0; number < count; ++number) {
    ir::for_each_stmt(program.procedures[number].body, [&](const ir::Stmt& stmt) {
      note_writes(number, stmt);
      if (const auto* call = stmt.as<ir::Call>()) {
        for (const Association& each : of(*call)) passed.emplace_back(number, each);
      }
    });
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [caller, association] : passed) {
      if (writers_.contains(association.inner))
        grew = writers_[association.outer].insert(caller).second || grew;
    }
  }
}

void Associations::find_dummies(int procedure) {
  const ir::Procedure& own = program_.procedures[procedure];
  std::map<ir::VariableId, std::size_t> holders;  // of addresses
  for (std::size_t i = 0; i < own.parameters.size(); ++i) holders[own.parameters[i]] = i;
  for (const ir::Stmt& stmt : own.body) {  // the copies through which internal procedures reach the dummies
    const auto* assign = stmt.as<ir::Assign>();
    if (assign != nullptr && stmt.is_added && assign->value.is_read() &&
        holders.contains(assign->value.variable()))
      holders.emplace(assign->target.variable(), holders.at(assign->value.variable()));
  }
  const auto holder_of = [&](ir::VariableId id) {
    const ir::Expr& base = program_.variables[id].base;
    return base && base.is_read() && !base.is_element() ? base.variable() : ir::no_variable;
  };
  for (const ir::VariableId id : summaries_[procedure].used) {
    const ir::VariableId holder = holder_of(id);
    if (holders.contains(holder)) {
      dummies_[procedure].push_back({id, holders.at(holder), false});
    } else if (holder != ir::no_variable && holders.contains(holder_of(holder))) {
      dummies_[procedure].push_back({id, holders.at(holder_of(holder)), true});
    }
  }
}

/// One that gives a bound is left out, since the bound must keep its value.
void Associations::find_values(int procedure) {
  const std::vector<ir::VariableId>& parameters = program_.procedures[procedure].parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto is_bounded_by_it = [&](ir::VariableId id) {
      return std::ranges::any_of(ir::descriptor_of(program_.variables[id]), [&](const ir::Expr& part) {
        return ir::depends_on(program_, part, parameters[i]);
      });
    };
    const ir::Variable& parameter = program_.variables[parameters[i]];
    if (!parameter.is_temporary &&
        (isa::is_real(parameter.type) || std::ranges::none_of(summaries_[procedure].used, is_bounded_by_it)))
      values_[procedure].push_back({parameters[i], i});
  }
}

std::vector<Association> Associations::by_value(const ir::Call& call) const {
  std::vector<Association> associations;
  for (const Dummy& dummy : values_[call.procedure]) {
    const ir::Expr& argument = call.arguments[dummy.parameter];
    if (argument.is_read() && !program_.variables[argument.variable()].is_temporary)
      associations.push_back({dummy.variable, argument.variable(), ir::address_of(argument)});
  }
  return associations;
}

void Associations::note_writes(int procedure, const ir::Stmt& stmt) {
  const auto note = [&](const ir::Expr& node) { writers_[node.variable()].insert(procedure); };
  if (const ir::Expr target = ir::target_of(stmt)) note(target);
  if (const auto* assign = stmt.as<ir::Assign>()) for_each_address(assign->value, note);
  if (const auto* call = stmt.as<ir::CallRoutine>()) {
    for (std::size_t i = 0; i < call->arguments.size(); ++i) {
      if (writes_argument(call->routine, i)) for_each_address(call->arguments[i], note);
    }
  }
}

std::vector<Association> Associations::of(const ir::Call& call) const {
  std::vector<Association> associations;
  for (const Dummy& dummy : dummies_[call.procedure]) {
    const ir::Expr& argument = call.arguments[dummy.parameter];
    for_each_address(argument, [&](const ir::Expr& address) {
      if (!dummy.has_descriptor) {
        associations.push_back({dummy.variable, address.variable(), argument});
        return;
      }
      const auto view = std::ranges::find_if(program_.variables, [&](const ir::Variable& each) {
        return each.base && each.base.is_read() && ir::address_of(each.base) == address;
      });
      if (view != program_.variables.end())
        associations.push_back(
            {dummy.variable, static_cast<ir::VariableId>(view - program_.variables.begin())});
    });
  }
  return associations;
}

bool Associations::writes(int procedure, ir::VariableId variable) const {
  const auto found = writers_.find(variable);
  return found != writers_.end() && std::ranges::any_of(found->second, [&](int writer) {
           return writer == procedure || summaries_[procedure].callees.contains(writer);
         });
}

bool is_common_to_all(const ir::Program& program, ir::VariableId variable) {
  const ir::Variable& declared = program.variables[variable];
  if (declared.storage != ir::Storage::view) return declared.storage == ir::Storage::global;
  bool is_common = true;
  ir::for_each_node(declared.base, [&](const ir::Expr& node) {
    is_common =
        is_common && (node.variable() == ir::no_variable || is_common_to_all(program, node.variable()));
  });
  return is_common;
}

}  // namespace sf95c::sf95
