#pragma once

// Program units and the meaning of their names.

#include <array>
#include <deque>
#include <list>
#include <map>
#include <set>

#include "sf95/lower/descriptor.h"
#include "sf95/lower/parameters.h"
#include "sf95/lower/record.h"
#include "sf95/options.h"
#include "sf95/syntax/tree.h"

namespace sf95c::sf95 {

struct Unit;

/// Declarations are completed on demand, so that their order does not matter.
enum class Progress { waiting, under_way, done, failed };

enum class Form { scalar, explicit_shape, assumed_size, assumed_shape, deferred_shape };

struct Symbol {
  std::string name;
  ir::Location location;
  Unit* owner = nullptr;
  Unit* procedure = nullptr;                ///< If it names a contained one.
  std::vector<const Symbol*> specifics;     ///< If it is generic.
  const syntax::Stmt* interface = nullptr;  ///< If it is external, and a block describes it.
  Unit* interface_host = nullptr;
  const syntax::Assignment* formula = nullptr;  ///< If it is a statement function.
  const syntax::Stmt* definition = nullptr;     ///< If it names a derived type, which is then `type`.
  syntax::Exprs namelist;                       ///< If it names a group.

  // What the declarations say.
  const syntax::TypeSpec* declared_type = nullptr;
  const syntax::Exprs* declared_bounds = nullptr;
  const syntax::Expr* declared_length = nullptr;
  const syntax::Expr* initial = nullptr;
  bool is_dummy = false;
  bool is_foreign = false;  ///< A dummy of another ENTRY only.
  bool is_result = false;
  bool is_pointer = false;
  bool is_value = false;
  bool is_allocatable = false;
  bool is_external = false;
  bool is_intrinsic = false;
  bool is_optional = false;
  bool is_parameter = false;
  bool is_saved = false;
  bool is_target = false;
  bool is_in = false;  ///< INTENT(IN); the next two likewise.
  bool is_out = false;
  bool is_inout = false;

  // What follows from them.
  Progress progress = Progress::waiting;
  Type type;
  Form form = Form::scalar;
  Shape shape;
  ir::VariableId variable = ir::no_variable;
  ir::Expr value;    ///< Instead of a variable: a scalar constant, or the index of a FORALL or a constructor.
  Exprs parameters;  ///< Of a dummy, or of a result that the caller holds: see calls.h.
  std::optional<Descriptor> descriptor;
  ir::Expr presence;  ///< Of an optional dummy: an address, which is 0 if it is absent.

  bool is_procedure() const {
    return procedure != nullptr || is_external || is_intrinsic || !specifics.empty();
  }
  bool is_data() const {
    return !is_procedure() && formula == nullptr && definition == nullptr && namelist.empty();
  }
  bool has_descriptor() const { return is_pointer || is_allocatable; }

  /// Nothing may change it during the call, so a copy will do, and the passes see a plain scalar.
  bool is_passed_by_value() const {
    return is_dummy && (is_in || is_value || is_foreign) && !is_optional && form == Form::scalar &&
           !type.has_parts() && !has_descriptor();
  }
};

/// A procedure that some call passes on: a user's, or else an intrinsic one.
struct Passed {
  Unit* procedure = nullptr;
  std::string intrinsic;

  bool operator==(const Passed&) const = default;
};

struct World {
  ir::Program& program;
  ir::Diagnostics& diagnostics;
  const Options& options;
  std::vector<ir::SourceFile>& files;
  std::list<Unit> units;
  std::map<std::string, Unit*> globals;  ///< Modules and external procedures.
  std::map<std::string, Unit*> built_in;
  std::list<syntax::Stmt> sources;
  std::list<syntax::Heading> entries;
  std::list<Record> records;
  std::map<std::string, int> common_blocks;
  std::map<std::pair<int, std::int64_t>, const Symbol*> common_pointers;  ///< By block and offset.
  bool misaligns = false;      ///< Some call or EQUIVALENCE may put a variable at no multiple of its size.
  std::vector<Passed> passed;  ///< A dummy procedure holds a position here, counted from 1.
  GivenParameters parameters;
};

struct Unit {
  World& world;
  const syntax::Stmt& source;
  const syntax::Heading& heading;
  Unit* host = nullptr;
  Unit* primary = nullptr;  ///< An ENTRY is another unit of the same source, and shares what this one saves.
  const syntax::Stmt* entry = nullptr;
  std::vector<Unit*> children;
  int procedure = -1;  ///< An index into the program's; a module has none.
  Code code{world.program};

  Progress progress = Progress::waiting;
  std::deque<Symbol> symbols;  ///< Its own.
  std::map<std::string, Symbol*>
      names;  ///< Its own and those that it uses; null if two modules give the name.
  std::vector<const Symbol*> bindings;  ///< Names that a statement gives another meaning; the last one holds.
  std::set<std::string> words;         ///< All that its own statements mention, until they have been lowered.
  std::set<std::string> shared_words;  ///< All that its children may take from it.
  std::array<const syntax::TypeSpec*, 26> implicit_types{};
  bool has_implicit_none = false;
  bool lacks_a_module = false;  ///< So an unknown name is no news.
  bool saves_all = false;
  int block_depth = 0;  ///< Of the BLOCK constructs that are being lowered.
  bool is_private_by_default = false;
  std::map<std::string, bool> is_private;

  std::vector<Symbol*> dummies;
  bool has_alternate_returns = false;
  Symbol* result = nullptr;
  Exprs returned;  ///< Of a result that the function allocates: globals for its length, if any, and its
                   ///< extents.
  ir::Expr returned_length;  ///< Likewise, of a result with a descriptor that does not hold it.
  ir::Block prologue;
  ir::Block epilogue;
  std::map<int, std::string> formats;  ///< By label.
  std::set<const syntax::Stmt*> statement_functions;
  std::set<const Symbol*> active_counters;

  bool is(std::string_view word) const { return heading.word == word; }

  /// The symbol that a name has here, which may not be complete yet; or null.
  Symbol* look_up(const syntax::Expr& name);

  /// The completed symbol that a name has here, or null if nothing has declared it.
  const Symbol* find(const syntax::Expr& name);

  /// The same, but an unknown name becomes a variable of its implicit type.
  const Symbol& resolve(const syntax::Expr& name);

  /// The unit's own symbol, new if need be. Fails if the name comes from a module.
  Symbol& own_symbol(const syntax::Expr& name);
};

/// While it lasts, the symbol hides any other of its name.
class Binding {
 public:
  Binding(Unit& unit, Symbol symbol) : unit_(unit), symbol_(std::move(symbol)) {
    unit.bindings.push_back(&symbol_);
  }

  /// For an index, which has the kind of any integer variable of its name.
  Binding(Unit& unit, const syntax::Expr& name, const ir::Expr& value);

  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  ~Binding() { std::erase(unit_.bindings, &symbol_); }

 private:
  Unit& unit_;
  Symbol symbol_;
};

/// The type of that kind, or of the default one, at the precision that the options ask for.
Type type_in(const World& world, Category category, std::optional<std::int64_t> kind, ir::Location location);

/// The whole of a variable or a constant.
Value value_of(const Unit& unit, const Symbol& symbol, ir::Location location);

/// Whether the value is there, if it is a whole optional argument; otherwise absent.
ir::Expr presence_of(const Value& value);

/// Fails unless the statement may change the value.
void require_definable(const Unit& unit, const Value& value);

/// Throws AlreadyReported if a name may be unknown only because a module is missing.
void excuse_unknown_name(const Unit& unit);

}  // namespace sf95c::sf95
