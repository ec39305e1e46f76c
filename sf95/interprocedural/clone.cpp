#include "sf95/interprocedural/clone.h"

#include <fmt/format.h>

namespace sf95c::sf95 {
namespace {

/// Each has its own kernels in the control store.
constexpr std::size_t most_versions = 4;

}  // namespace

int Cloner::version_for(const ir::Stmt& call, const Facts& facts) {
  const int callee = call.as<ir::Call>()->procedure;
  const std::vector<ir::Expr>& arguments = call.as<ir::Call>()->arguments;
  const Summary summary = summaries_[callee];
  if (summary.is_recursive || !summary.computes_in_loops) return callee;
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
  std::map<Constants, int>& versions = versions_[callee];
  if (constants.empty() || (!versions.contains(constants) && versions.size() == most_versions)) return callee;
  const auto [entry, is_new] = versions.try_emplace(constants, static_cast<int>(program_.procedures.size()));
  if (is_new) {
    program_.procedures.push_back(originals_[callee]);
    summaries_.push_back(summary);
    constants_[entry->second] = std::move(constants);
  }
  remarks_.add({ir::Severity::remark, call.location,
                fmt::format("{} is compiled anew for the constants of this call", originals_[callee].name)});
  return entry->second;
}

void Cloner::tell_constants(int procedure, Facts& facts) const {
  const auto known = constants_.find(procedure);
  if (known == constants_.end()) return;
  for (const auto& [scalar, value] : known->second) {
    if (program_.variables[scalar].has_aliases) continue;
    facts.learn(program_.scalar(scalar), ir::integer(value, program_.variables[scalar].type));
  }
}

}  // namespace sf95c::sf95
