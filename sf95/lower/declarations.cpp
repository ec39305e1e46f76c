#include "sf95/lower/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sf95/error.h"
#include "sf95/lower/association.h"
#include "sf95/lower/data.h"
#include "sf95/lower/entities.h"
#include "sf95/lower/modules.h"
#include "sf95/lower/type_specs.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

struct Attribute {
  std::string_view word;
  bool Symbol::*flag;
};

/// The others, such as VOLATILE, change nothing here.
constexpr auto attributes = std::to_array<Attribute>({
    {"allocatable", &Symbol::is_allocatable},
    {"external", &Symbol::is_external},
    {"intrinsic", &Symbol::is_intrinsic},
    {"optional", &Symbol::is_optional},
    {"parameter", &Symbol::is_parameter},
    {"pointer", &Symbol::is_pointer},
    {"procedure", &Symbol::is_external},
    {"value", &Symbol::is_value},
    {"save", &Symbol::is_saved},
    {"target", &Symbol::is_target},
    {"in", &Symbol::is_in},
    {"out", &Symbol::is_out},
    {"inout", &Symbol::is_inout},
});

std::set<std::string> words_of(const syntax::Stmt& unit) {
  std::set<std::string> words(unit.words.begin(), unit.words.end());
  for_each_statement(unit.body,
                     [&](const syntax::Stmt& stmt) { words.insert(stmt.words.begin(), stmt.words.end()); });
  return words;
}

std::set<std::string> words_from_host(const Unit& unit) {
  std::set<std::string> words = words_of(unit.source);
  for (const syntax::Expr& dummy : unit.heading.dummies) words.erase(dummy.text);
  for (const syntax::Stmt& stmt : unit.source.body) {
    if (const auto* declaration = stmt.as<syntax::Declaration>()) {
      for (const syntax::Entity& entity : declaration->entities) words.erase(entity.name.text);
    }
  }
  return words;
}

void set_implicit_types(Unit& unit, const syntax::Implicit& implicit, ir::Location location) {
  if (implicit.rules.empty()) {
    unit.has_implicit_none = true;
    unit.implicit_types = {};
  }
  const auto letter = [](const syntax::Expr& name) {
    if (name.kind != Kind::name || name.text.size() != 1)
      fail(name.location, "expected a letter, or a range such as A-H");
    return name.text[0] - 'a';
  };
  for (const auto& [type, ranges] : implicit.rules) {
    if (ranges.empty())
      fail(location, "this IMPLICIT names no letters", "write, for example, IMPLICIT REAL (A-H, O-Z)");
    for (const syntax::Expr& range : ranges) {
      const bool is_range = range.kind == Kind::binary && range.text == "-";
      const int last = letter(is_range ? range.operands[1] : range);
      for (int i = letter(is_range ? range.operands[0] : range); i <= last; ++i)
        unit.implicit_types.at(i) = &type;
    }
  }
}

void declare_entity(Unit& unit, const syntax::Declaration& declaration, const syntax::Entity& entity) {
  const auto has = [&](std::string_view word) { return declaration.has(word); };
  if (has("private") || has("public")) {
    unit.is_private[entity.name.text] = has("private");
    if (declaration.type.word.empty() && (unit.lacks_a_module || unit.names.contains(entity.name.text)))
      return;
  }
  Symbol& symbol = unit.own_symbol(entity.name);
  const auto give = [&](auto& part, const auto& given, std::string_view what) {
    if (part != nullptr || symbol.procedure != nullptr) {
      fail(entity.name.location,
           fmt::format("'{}' already has {}", symbol.name,
                       symbol.procedure != nullptr ? "a definition" : what),
           fmt::format("see line {}; upper and lower case are the same in a name", symbol.location.line));
    }
    part = &given;
    symbol.location = entity.name.location;
  };
  if (!declaration.type.word.empty()) give(symbol.declared_type, declaration.type, "a type");
  if (!entity.bounds.empty()) give(symbol.declared_bounds, entity.bounds, "bounds");
  if (entity.length) give(symbol.declared_length, entity.length, "a length");
  if (entity.initial) give(symbol.initial, entity.initial, "a value");
  if (const Symbol* like = declaration.interface ? unit.look_up(declaration.interface) : nullptr) {
    symbol.interface = like->procedure != nullptr ? &like->procedure->source : like->interface;
    symbol.interface_host = like->procedure != nullptr ? like->owner : like->interface_host;
  }
  for (const auto& [word, flag] : attributes) symbol.*flag = symbol.*flag || has(word);
}

/// The whole program is at hand, so a body adds only its dummies' names to the procedure's own declarations.
void declare_interface(Unit& unit, const syntax::Stmt& block) {
  std::vector<const Symbol*> specifics;
  for (const syntax::Stmt& stmt : block.body) {
    if (const auto* inner = stmt.as<syntax::Heading>()) {
      Symbol& symbol = unit.own_symbol(inner->name);
      symbol.is_external = true;
      symbol.interface = &stmt;
      symbol.interface_host = &unit;
      specifics.push_back(&symbol);
    } else if (const auto* list = stmt.as<syntax::Declaration>()) {
      for (const syntax::Entity& each : list->entities) {
        specifics.push_back(unit.look_up(each.name));
        if (specifics.back() != nullptr) continue;
        excuse_unknown_name(unit);
        fail(each.name.location, fmt::format("there is no procedure '{}' here", each.name.text));
      }
    }
  }
  if (const syntax::Expr& name = block.as<syntax::Heading>()->name)
    std::ranges::copy(specifics, std::back_inserter(own_generic(unit, name).specifics));
}

void declare_type(Unit& unit, const syntax::Stmt& definition) {
  const syntax::Heading& heading = *definition.as<syntax::Heading>();
  unit.own_symbol(heading.name).definition = &definition;
  if (!heading.access.empty()) unit.is_private[heading.name.text] = heading.access == "private";
}

void declare_groups(Unit& unit, const syntax::Groups& groups, ir::Location location) {
  static const syntax::Declaration saved{.attributes = {"save"}};
  for (const auto& [group, entity] : groups.members) {
    if (groups.is_common) {
      declare_entity(unit, saved, entity);
    } else {
      unit.own_symbol({Kind::name, group, {}, location}).namelist.push_back(entity.name);
    }
  }
}

void declare_statement(Unit& unit, const syntax::Stmt& stmt) {
  if (const auto* groups = stmt.as<syntax::Groups>()) declare_groups(unit, *groups, stmt.location);
  if (const auto* equivalence = stmt.as<syntax::Equivalence>()) {
    for (const syntax::Exprs& set : equivalence->sets) {
      for (const syntax::Expr& object : set) {
        if (base_of(object).kind != Kind::name) continue;
        Symbol& symbol = unit.own_symbol(base_of(object));
        symbol.is_saved = symbol.is_saved || !unit.heading.is_recursive;
      }
    }
  }
  if (const auto* use = stmt.as<syntax::Use>()) use_module(unit, *use);
  if (const auto* implicit = stmt.as<syntax::Implicit>()) set_implicit_types(unit, *implicit, stmt.location);
  if (const auto* declaration = stmt.as<syntax::Declaration>()) {
    if (declaration->entities.empty()) {
      const std::string& word = declaration->attributes.front();
      if (word != "save" && word != "private" && word != "public")
        fail(stmt.location, "this statement names nothing");
      unit.saves_all = unit.saves_all || word == "save";
      unit.is_private_by_default = unit.is_private_by_default || word == "private";
    }
    for (const syntax::Entity& entity : declaration->entities) {
      attempt(unit.world.diagnostics, [&] { declare_entity(unit, *declaration, entity); });
    }
  }
  if (const auto* heading = stmt.as<syntax::Heading>(); heading != nullptr && !heading->is_unit())
    heading->word == "type" ? declare_type(unit, stmt) : declare_interface(unit, stmt);
}

/// They stand before the first executable statement.
void find_statement_functions(Unit& unit) {
  for (const syntax::Stmt& stmt : unit.source.body) {
    if (!is_executable(stmt)) continue;
    if (!may_define_a_function(stmt)) return;
    const syntax::Expr& name = base_of(stmt.as<syntax::Assignment>()->target);
    const Symbol* known = unit.look_up(name);
    if (unit.lacks_a_module || (known != nullptr && (known->declared_bounds != nullptr || known->is_dummy ||
                                                     known->is_result || known->is_procedure())))
      return;
    unit.own_symbol(name).formula = stmt.as<syntax::Assignment>();
    unit.statement_functions.insert(&stmt);
  }
}

/// An internal procedure that names a namelist group or a statement function reaches what is in it too.
void share_what_is_reached(Unit& unit) {
  for (auto stmt = unit.source.body.rbegin(); stmt != unit.source.body.rend(); ++stmt) {
    if (unit.statement_functions.contains(&*stmt) &&
        unit.shared_words.contains(base_of(stmt->as<syntax::Assignment>()->target).text))
      unit.shared_words.insert(stmt->words.begin(), stmt->words.end());
  }
  for (const Symbol& group : unit.symbols) {
    if (!unit.shared_words.contains(group.name)) continue;
    for (const syntax::Expr& member : group.namelist) unit.shared_words.insert(member.text);
  }
}

/// A dummy that is called need not be declared EXTERNAL.
void find_dummy_procedures(Unit& unit) {
  for_each_statement(unit.source.body, [&](const syntax::Stmt& stmt) {
    for (const std::string& name : stmt.called) {
      const auto found = unit.names.find(name);
      Symbol* symbol = found == unit.names.end() ? nullptr : found->second;
      if (symbol != nullptr && symbol->is_dummy && symbol->declared_bounds == nullptr)
        symbol->is_external = true;
    }
  });
}

const syntax::Expr& result_name(const syntax::Heading& heading) {
  return heading.result ? heading.result : heading.name;
}

/// Those of the other ways into the procedure.
std::vector<const syntax::Heading*> other_headings(const Unit& unit) {
  std::vector<const syntax::Heading*> headings;
  if (unit.entry != nullptr) headings.push_back(&unit.primary->heading);
  for (const syntax::Stmt& stmt : unit.source.body) {
    if (stmt.as<syntax::Entry>() != nullptr && &stmt != unit.entry)
      headings.push_back(&stmt.as<syntax::Entry>()->heading);
  }
  return headings;
}

void declare_heading(Unit& unit) {
  for (const syntax::Expr& name : unit.heading.dummies) {
    unit.has_alternate_returns = unit.has_alternate_returns || name.kind == Kind::star;
    if (name.kind == Kind::star) continue;
    if (name.kind != Kind::name)
      fail(name.location, "a dummy argument must be a plain name", "declare its bounds below");
    Symbol& dummy = unit.own_symbol(name);
    if (std::exchange(dummy.is_dummy, true))
      fail(name.location, fmt::format("'{}' is in this list twice", name.text));
    unit.dummies.push_back(&dummy);
  }
  for (const syntax::Heading* other : other_headings(unit)) {
    for (const syntax::Expr& name : other->dummies) {
      if (name.kind == Kind::name && !unit.own_symbol(name).is_dummy)
        unit.own_symbol(name).is_dummy = unit.own_symbol(name).is_foreign = true;
    }
    if (!other->type.word.empty()) unit.own_symbol(result_name(*other)).declared_type = &other->type;
  }
  if (unit.is("function")) {
    unit.result = &unit.own_symbol(result_name(unit.heading));
    unit.result->is_result = true;
    if (!unit.heading.type.word.empty()) unit.result->declared_type = &unit.heading.type;
  }
  if (unit.heading.is_recursive && unit.host == nullptr) {
    if (Symbol& self = unit.own_symbol(unit.heading.name); !self.is_result) self.procedure = &unit;
  }
}

/// The results of a function's entries are one variable, if they have one type.
void share_results(Unit& unit) {
  for (const syntax::Heading* other :
       unit.result != nullptr ? other_headings(unit) : std::vector<const syntax::Heading*>{}) {
    Symbol& symbol = unit.own_symbol(result_name(*other));
    if (&symbol == unit.result || !type_of(symbol).matches(type_of(*unit.result))) continue;
    symbol.progress = Progress::done;
    unit.names[symbol.name] = unit.result;
  }
}

std::vector<const syntax::Data*> saved_by_data(Unit& unit, const syntax::Block& body) {
  std::vector<const syntax::Data*> data;
  for_each_statement(body, [&](const syntax::Stmt& stmt) {
    const auto* declaration = stmt.as<syntax::Declaration>();
    const syntax::Data* each = declaration != nullptr ? &declaration->data : stmt.as<syntax::Data>();
    if (each != nullptr && attempt(unit.world.diagnostics, [&] { mark_saved(unit, *each); }))
      data.push_back(each);
  });
  return data;
}

/// Tells whether the dummies and the result are good.
bool complete_from(Unit& unit, std::size_t first) {
  bool is_callable = true;
  for (std::size_t i = first; i < unit.symbols.size(); ++i) {  // completing one symbol may add others
    Symbol& symbol = unit.symbols[i];
    const bool is_good = attempt(unit.world.diagnostics, [&] { complete(symbol); });
    is_callable = is_callable && (is_good || !(symbol.is_dummy || symbol.is_result));
  }
  return is_callable;
}

void declare_child(Unit& unit, Unit& child) {
  const syntax::Expr& name = child.heading.name;
  if (unit.host != nullptr && !unit.host->is("module")) {
    fail(name.location, "an internal procedure cannot contain another", "put the two side by side");
  }
  if (unit.names.contains(name.text))
    fail(name.location, fmt::format("'{}' already has a meaning here", name.text));
  unit.own_symbol(name).procedure = &child;
  unit.shared_words.merge(words_from_host(child));
}

}  // namespace

void declare(Unit& unit) {
  if (unit.progress != Progress::waiting) return;
  if (unit.primary != nullptr) declare(*unit.primary);
  if (unit.host != nullptr) {
    declare(*unit.host);
    unit.implicit_types = unit.host->implicit_types;
    unit.has_implicit_none = unit.host->has_implicit_none;
  }
  if (unit.progress != Progress::waiting) return;  // its host needed it
  unit.progress = Progress::under_way;
  unit.words = words_of(unit.source);
  ir::Diagnostics& diagnostics = unit.world.diagnostics;
  bool is_callable = attempt(diagnostics, [&] { declare_heading(unit); });
  for (Unit* child : unit.children) attempt(diagnostics, [&] { declare_child(unit, *child); });
  for (const syntax::Stmt& stmt : unit.source.body)
    attempt(diagnostics, [&] { declare_statement(unit, stmt); });

  attempt(diagnostics, [&] { find_statement_functions(unit); });
  share_what_is_reached(unit);
  find_dummy_procedures(unit);
  attempt(diagnostics, [&] { share_results(unit); });

  for_each_statement(unit.source.body, [&](const syntax::Stmt& stmt) {
    if (const auto* format = stmt.as<syntax::Format>()) unit.formats[stmt.label] = format->text;
  });
  const std::vector<const syntax::Data*> data = saved_by_data(unit, unit.source.body);
  associate_storage(unit);
  is_callable = complete_from(unit, 0) && is_callable;
  for (const syntax::Data* each : data) initialise(unit, *each);
  unit.progress = is_callable ? Progress::done : Progress::failed;
}

void with_declarations(Unit& unit, const syntax::Block& body, const Code::Work& work) {
  const std::map<std::string, Symbol*> outside = unit.names;
  const std::size_t first = unit.symbols.size();
  for (const syntax::Stmt& stmt : body) {
    if (const auto* heading = stmt.as<syntax::Heading>()) unit.names.erase(heading->name.text);
    if (const auto* declaration = stmt.as<syntax::Declaration>()) {
      if (!declaration->data.sets.empty()) unsupported(stmt.location, "DATA in a BLOCK");
      for (const syntax::Entity& entity : declaration->entities) unit.names.erase(entity.name.text);
    }
  }
  ir::Block prologue = std::exchange(unit.prologue, {});
  ir::Block epilogue = std::exchange(unit.epilogue, {});
  ++unit.block_depth;
  for (const syntax::Stmt& stmt : body)
    attempt(unit.world.diagnostics, [&] { declare_statement(unit, stmt); });
  complete_from(unit, first);
  --unit.block_depth;
  const std::map<std::string, Symbol*> inside = unit.names;
  unit.code.append(std::exchange(unit.prologue, std::move(prologue)));
  epilogue = std::exchange(unit.epilogue, std::move(epilogue));
  work();
  unit.code.append(std::move(epilogue));
  std::erase_if(unit.names, [&](const auto& entry) { return inside.contains(entry.first); });
  unit.names.insert(outside.begin(), outside.end());
}

}  // namespace sf95c::sf95
