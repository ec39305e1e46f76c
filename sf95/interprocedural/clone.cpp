#include "sf95/interprocedural/clone.h"

#include <fmt/format.h>

#include <algorithm>

namespace sf95c::sf95 {
namespace {

/// Each has its own kernels in the control store.
constexpr int most_versions = 4;

}  // namespace

Cloner::Constants Cloner::constants_of(const ir::Call& call, const Facts& facts) const {
  const int callee = call.procedure;
  const std::vector<ir::Expr>& arguments = call.arguments;
  const Summary& summary = summaries_[callee];
  Constants constants;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ir::Expr& argument = arguments[i];
    const bool is_scalar_address = argument.kind() == ir::Expr::Kind::address && argument.operands().empty();
    if (const auto value = facts.shape(argument).integer())
      constants[originals_[callee].parameters[i]] = *value;
    if (!is_scalar_address || summary.only_read[i] == ir::no_variable) continue;
    if (const auto value = facts.shape(program_.scalar(argument.variable())).integer())
      constants[summary.only_read[i]] = *value;
  }
  return constants;
}

int Cloner::version_for(const ir::Stmt& call, const Facts& facts, Facts lasting) {
  const int callee = call.as<ir::Call>()->procedure;
  const Summary summary = summaries_[callee];
  if (summary.is_recursive || !summary.computes_in_loops) return callee;
  const Constants constants = constants_of(*call.as<ir::Call>(), facts);
  lasting.forget([&](ir::VariableId id) { return program_.variables[id].storage != ir::Storage::global; });

  auto version = std::ranges::find_if(versions_, [&](const auto& each) {
    return each.second.original == callee && each.second.constants == constants &&
           (!each.second.is_settled || lasting.implies(each.second.globals));
  });
  if (version == versions_.end()) {
    if (std::ranges::count(versions_, callee, [](const auto& each) { return each.second.original; }) ==
        most_versions)
      return callee;
    version = versions_.emplace(program_.procedures.size(), Version{callee, constants, lasting}).first;
    program_.procedures.push_back(originals_[callee]);
    summaries_.push_back(summary);
  }
  version->second.globals.meet(lasting);
  if (!constants.empty()) {
    remarks_.add(
        {ir::Severity::remark, call.location,
         fmt::format("{} is compiled anew for the constants of this call", originals_[callee].name)});
  }
  return version->first;
}

std::optional<Facts> Cloner::settle_entry(int procedure) {
  const auto version = versions_.find(procedure);
  if (version == versions_.end()) return std::nullopt;
  version->second.is_settled = true;
  Facts facts = version->second.globals;
  for (const auto& [scalar, value] : version->second.constants) {
    if (program_.variables[scalar].has_aliases) continue;
    facts.learn(program_.scalar(scalar), ir::integer(value, program_.variables[scalar].type));
  }
  return facts;
}

}  // namespace sf95c::sf95
