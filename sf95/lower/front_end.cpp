#include "sf95/front_end.h"

#include <functional>

#include "core/ir/walk.h"
#include "sf95/error.h"
#include "sf95/library.h"
#include "sf95/lower/declarations.h"
#include "sf95/lower/passed_procedures.h"
#include "sf95/lower/statements.h"
#include "sf95/lower/units.h"
#include "sf95/parser/parser.h"
#include "sf95/source/directives.h"

namespace sf95c::sf95 {

namespace {

void drop_unused_library(ir::Program& program) {
  std::set<int> used;
  const std::function<void(int)> use = [&](int number) {
    if (!used.insert(number).second) return;
    ir::for_each_stmt(program.procedures[number].body, [&](const ir::Stmt& stmt) {
      if (const auto* call = stmt.as<ir::Call>()) use(call->procedure);
    });
  };
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    if (!is_in_library(program.procedures[number].location, program)) use(number);
  }
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    if (!used.contains(number)) program.procedures[number].body.clear();
  }
}

}  // namespace

std::optional<ir::Program> translate(std::vector<ir::SourceFile>& files, ir::Diagnostics& diagnostics,
                                     const Options& options) {
  ir::Program program;
  syntax::Block sources;
  bool are_whole = true;
  const auto given = static_cast<int>(files.size());
  for (int file = 0; file < given; ++file) {
    std::optional<syntax::Block> units;
    attempt(diagnostics, [&] {
      const Lines lines = read_lines(files, file, options);
      units = parse(lines, diagnostics);
      std::ranges::move(read_directives(lines, diagnostics), std::back_inserter(program.directives));
    });
    are_whole = are_whole && units;
    if (units) std::ranges::move(*units, std::back_inserter(sources));
  }
  for (const ir::SourceFile& file : files) program.files.push_back(file.name);
  program.sources = std::make_shared<const std::vector<ir::SourceFile>>(files);
  if (!are_whole) return std::nullopt;

  World world{program, diagnostics, options, files};
  add_units(world, std::move(sources));
  for (Unit& unit : world.units) declare(unit);
  for (Unit& unit : world.units) note_passed_procedures(unit);

  // A host goes first, so that its implicit variables are known to the procedures inside.
  for (Unit& unit : world.units) {
    declare(unit);  // one that is built in comes when it is first needed
    if (unit.procedure >= 0) lower_procedure(unit);
    unit.words.clear();
  }
  for (ir::Variable& each : program.variables)
    each.may_be_misaligned = world.misaligns && each.storage == ir::Storage::view;
  if (!diagnostics.has_errors()) world.parameters.check_all_found(world);
  if (!diagnostics.has_errors()) check_directives(program, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  drop_unused_library(program);
  return program;
}

}  // namespace sf95c::sf95
