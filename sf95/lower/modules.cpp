#include "sf95/lower/modules.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sf95/error.h"
#include "sf95/library.h"
#include "sf95/lower/declarations.h"
#include "sf95/lower/units.h"

namespace sf95c::sf95 {
namespace {

Unit& module_named(Unit& user, const syntax::Expr& name) {
  Unit* module = find_global(user.world, name.text);
  if (module == nullptr || !module->is("module")) {
    if (name.text.starts_with("ieee_")) {
      unsupported(name.location, fmt::format("the intrinsic module {}", name.text));
    }
    fail(name.location, fmt::format("there is no module '{}'", name.text),
         "name its file on the command line too");
  }
  if (module->progress == Progress::under_way) {
    fail(name.location, fmt::format("the module '{}' would need itself", name.text));
  }
  declare(*module);
  return *module;
}

bool is_library_routine(const Unit& unit, const std::string& name, const Symbol* symbol) {
  return symbol != nullptr && gives_way(name) && is_in_library(symbol->location, unit.world.program) &&
         !is_in_library(unit.source.location, unit.world.program);
}

/// Whether the statement declares or assigns the name. A generic interface adds to the library's instead.
bool defines(const syntax::Stmt& stmt, const std::string& name) {
  const auto is_it = [&](const syntax::Entity& entity) { return entity.name.text == name; };
  const auto* heading = stmt.as<syntax::Heading>();
  if (heading != nullptr && heading->word != "interface") return heading->name.text == name;
  if (const auto* declaration = stmt.as<syntax::Declaration>()) {
    const bool only_exports =
        declaration->type.word.empty() && (declaration->has("public") || declaration->has("private"));
    return !only_exports && std::ranges::any_of(declaration->entities, is_it);
  }
  if (const auto* groups = stmt.as<syntax::Groups>())
    return std::ranges::any_of(groups->members, is_it, &syntax::Groups::Member::entity);
  if (const auto* assignment = stmt.as<syntax::Assignment>()) return assignment->target.text == name;
  return std::ranges::any_of(stmt.body, [&](const syntax::Stmt& inner) { return defines(inner, name); });
}

bool has_own_meaning(const Unit& unit, const std::string& name) {
  const auto is_defined = [&](const syntax::Stmt& stmt) { return defines(stmt, name); };
  return unit.world.globals.contains(name) || unit.heading.name.text == name ||
         std::ranges::count(unit.heading.dummies, name, &syntax::Expr::text) > 0 ||
         std::ranges::any_of(unit.source.body, is_defined) ||
         (unit.host != nullptr && has_own_meaning(*unit.host, name));
}

/// Generic names that meet are merged.
void enter(Unit& unit, const std::string& name, Symbol* symbol) {
  const auto [entry, is_new] = unit.names.try_emplace(name, symbol);
  if (is_new || entry->second == symbol) return;
  if (entry->second == nullptr || symbol == nullptr || entry->second->specifics.empty() ||
      symbol->specifics.empty()) {
    if (!is_library_routine(unit, name, symbol))
      entry->second = is_library_routine(unit, name, entry->second) ? symbol : nullptr;
    return;
  }
  Symbol& merged =
      own_generic(unit, {.kind = syntax::Expr::Kind::name, .text = name, .location = symbol->location});
  std::ranges::copy(symbol->specifics, std::back_inserter(merged.specifics));
}

}  // namespace

void use_module(Unit& unit, const syntax::Use& use) {
  const bool lacked_before = std::exchange(unit.lacks_a_module, true);
  const Unit& module = module_named(unit, use.module);
  const auto is_public = [&](const std::string& name) {
    const auto found = module.is_private.find(name);
    return !(found == module.is_private.end() ? module.is_private_by_default : found->second);
  };
  std::set<std::string> renamed;
  for (const syntax::Stmt& stmt : unit.source.body) {
    const auto* other = stmt.as<syntax::Use>();
    if (other == nullptr || other->module.text != use.module.text) continue;
    for (const auto& [local, original] : other->renames) {
      if (local.text != original.text) renamed.insert(original.text);
    }
  }
  for (const auto& [local, original] : use.renames) {
    const auto found = module.names.find(original.text);
    if (found == module.names.end() || !is_public(original.text)) {
      if (module.lacks_a_module) throw AlreadyReported();
      if (!unit.world.globals.contains(use.module.text))
        unsupported(original.location,
                    fmt::format("'{}' of the intrinsic module {}", original.text, use.module.text));
      fail(original.location,
           fmt::format("the module '{}' has no public '{}'", use.module.text, original.text));
    }
    enter(unit, local.text, found->second);
  }
  for (const auto& [name, symbol] : module.names) {
    if (use.only || !is_public(name) || renamed.contains(name)) continue;
    if (!is_library_routine(unit, name, symbol) || !has_own_meaning(unit, name)) enter(unit, name, symbol);
  }
  unit.lacks_a_module = lacked_before || module.lacks_a_module;
}

Symbol& own_generic(Unit& unit, const syntax::Expr& name) {
  const auto used = unit.names.find(name.text);
  if (used != unit.names.end() && used->second != nullptr && used->second->owner != &unit &&
      !used->second->specifics.empty()) {
    unit.symbols.push_back(
        {.name = name.text, .location = name.location, .owner = &unit, .specifics = used->second->specifics});
    used->second = &unit.symbols.back();
  }
  return unit.own_symbol(name);
}

}  // namespace sf95c::sf95
