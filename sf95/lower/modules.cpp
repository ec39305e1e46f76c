#include "sf95/lower/modules.h"

#include <fmt/core.h>

#include <utility>

#include "sf95/error.h"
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

/// Generic names that meet are merged.
void enter(Unit& unit, const std::string& name, Symbol* symbol) {
  const auto [entry, is_new] = unit.names.try_emplace(name, symbol);
  if (is_new || entry->second == symbol) return;
  if (entry->second == nullptr || symbol == nullptr || entry->second->specifics.empty() ||
      symbol->specifics.empty()) {
    entry->second = nullptr;
    return;
  }
  std::ranges::copy(symbol->specifics,
                    std::back_inserter(own_generic(unit, {syntax::Expr::Kind::name, name}).specifics));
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
    if (!use.only && is_public(name) && !renamed.contains(name)) enter(unit, name, symbol);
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
