#include "sf95/lower/units.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/library.h"
#include "sf95/parser/parser.h"
#include "sf95/source/built_in.h"

namespace sf95c::sf95 {
namespace {

Unit& add_one(World& world, const syntax::Stmt& source, const syntax::Heading& heading, Unit* host) {
  world.units.push_back({world, source, heading, host});
  Unit& unit = world.units.back();
  if (!unit.is("module") && !unit.is("blockdata")) {
    unit.procedure = static_cast<int>(world.program.procedures.size());
    world.program.procedures.emplace_back();
  }
  return unit;
}

bool is_unit(const syntax::Stmt& stmt) {
  return stmt.as<syntax::Heading>() != nullptr && stmt.as<syntax::Heading>()->is_unit();
}

/// It has its own copy of each internal procedure.
Unit& add_entry(Unit& primary, const syntax::Stmt& stmt) {
  World& world = primary.world;
  if (!primary.is("function") && !primary.is("subroutine"))
    fail(stmt.location, "only a function or a subroutine can have an ENTRY");
  syntax::Heading& heading = world.entries.emplace_back(stmt.as<syntax::Entry>()->heading);
  heading.word = primary.heading.word;
  heading.is_recursive = primary.heading.is_recursive;
  Unit& unit = add_one(world, primary.source, heading, primary.host);
  unit.primary = &primary;
  unit.entry = &stmt;
  for (Unit* child : primary.children) {
    unit.children.push_back(&add_one(world, child->source, child->heading, &unit));
    unit.children.back()->primary = child;
  }
  return unit;
}

/// Gives the unit and its entries. A host comes before the units that it contains.
std::vector<Unit*> add_unit(World& world, const syntax::Stmt& source, Unit* host) {
  Unit& unit = add_one(world, source, *source.as<syntax::Heading>(), host);
  for (const syntax::Stmt& stmt : source.body) {
    if (is_unit(stmt)) std::ranges::copy(add_unit(world, stmt, &unit), std::back_inserter(unit.children));
  }
  std::vector<Unit*> added = {&unit};
  for (const syntax::Stmt& stmt : source.body) {
    if (stmt.as<syntax::Entry>() != nullptr)
      attempt(world.diagnostics, [&] { added.push_back(&add_entry(unit, stmt)); });
  }
  return added;
}

std::vector<Unit*> add_global(World& world, syntax::Stmt source) {
  return add_unit(world, world.sources.emplace_back(std::move(source)), nullptr);
}

/// Only what the program asks for is added, so it may define the rest itself.
Unit* find_in_library(World& world, const std::string& name) {
  const std::optional<int> file = library_file_for(name, world.files);
  if (!file) return nullptr;
  Unit*& unit = world.built_in[name];
  if (unit != nullptr) return unit;
  for (const ir::SourceFile& each : std::span(world.files).subspan(world.program.files.size()))
    world.program.files.push_back(each.name);
  syntax::Block units = parse(read_lines(world.files, *file, {}), world.diagnostics).value();
  const auto has_name = [&](const syntax::Stmt& each) {
    return each.as<syntax::Heading>()->name.text == name;
  };
  return unit = add_global(world, std::move(*std::ranges::find_if(units, has_name))).front();
}

}  // namespace

void add_units(World& world, syntax::Block sources) {
  const Unit* main = nullptr;
  for (syntax::Stmt& source : sources) {
    for (Unit* unit : add_global(world, std::move(source))) {
      const bool is_main = unit->is("program");
      if (!is_main && !unit->heading.name) continue;
      if (is_main && main == nullptr) main = unit;
      const Unit* first =
          is_main ? main : world.globals.try_emplace(unit->heading.name.text, unit).first->second;
      if (first == unit) continue;
      const ir::Location other = first->source.location;
      world.diagnostics.error(
          unit->source.location,
          is_main ? "this starts a second main program"
                  : fmt::format("'{}' is defined twice", unit->heading.name.text),
          {fmt::format("the first is at {}:{}", world.program.files[other.file], other.line)});
    }
  }
  if (main == nullptr) {
    world.diagnostics.error({}, "there is no main program",
                            {"name the file that has it on the command line too"});
  } else {
    world.program.main = main->procedure;
  }
}

Unit* find_global(World& world, const std::string& name, std::string_view word) {
  if (const auto found = world.globals.find(name); found != world.globals.end()) return found->second;
  const std::string key = word == "subroutine" ? "call " + name : name;
  const std::string_view text = built_in_source(key);
  if (text.empty()) return find_in_library(world, name);

  Unit*& unit = world.built_in[key];
  if (unit == nullptr) unit = add_global(world, parse_built_in(text)).front();
  return unit;
}

}  // namespace sf95c::sf95
