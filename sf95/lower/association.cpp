#include "sf95/lower/association.h"

#include <fmt/format.h>

#include "core/ir/aliasing.h"
#include "sf95/error.h"
#include "sf95/lower/data.h"
#include "sf95/lower/entities.h"
#include "sf95/lower/expressions.h"

namespace sf95c::sf95 {
namespace {

constexpr std::int64_t pointer_bytes = 8;

class Layout {
 public:
  explicit Layout(Unit& unit) : unit_(unit), program_(unit.world.program) {}

  void add(const syntax::Groups::Member& member) {
    Symbol& symbol = stored(member.entity.name);
    if (homes_.contains(symbol.name))
      fail(member.entity.name.location, fmt::format("'{}' is in COMMON twice", symbol.name));
    const auto [block, is_new] = unit_.world.common_blocks.try_emplace(member.group, program_.blocks.size());
    if (is_new) program_.blocks.push_back(member.group.empty() ? "common" : member.group);
    std::int64_t& end = ends_[block->second];
    const std::int64_t alignment = symbol.is_pointer ? pointer_bytes : symbol.type.alignment();
    end = (end + alignment - 1) / alignment * alignment;
    end += symbol.is_pointer ? share_pointer(symbol, block->second, end) : place(symbol, block->second, end);
  }

  void add(const syntax::Exprs& objects) {
    Set& set = sets_.emplace_back();
    for (const syntax::Expr& object : objects) {
      Symbol& symbol = stored(base_of(object));
      if (symbol.is_pointer) fail(object.location, "a pointer cannot be in EQUIVALENCE");
      const Value value = evaluate(unit_, object);
      set.push_back(
          {&symbol, constant_offset(program_, address_of(value), object.location), object.location});
    }
  }

  void finish() {
    while (!sets_.empty()) {
      const auto is_placed = [&](const Object& each) { return homes_.contains(each.symbol->name); };
      auto set =
          std::ranges::find_if(sets_, [&](const Set& each) { return std::ranges::any_of(each, is_placed); });
      if (set == sets_.end()) {
        set = sets_.begin();
        place(*set->front().symbol, static_cast<int>(program_.blocks.size()), 0);
        program_.blocks.push_back(set->front().symbol->name);
      }
      const Object anchor = *std::ranges::find_if(*set, is_placed);
      for (const Object& each : *set) join(each, anchor);
      sets_.erase(set);
    }
    std::map<int, std::int64_t> starts;
    for (const auto& [name, home] : homes_) starts[home.block] = std::min(starts[home.block], home.offset);
    std::map<int, std::int64_t> automatic;  // the sizes of the sets that each call has its own copy of
    for (auto& [name, home] : homes_) {
      home.offset -= starts[home.block];
      automatic[home.block] = std::max(automatic[home.block], home.offset + home.bytes);
    }
    for (const auto& [name, home] : homes_) {
      if (variable_of(name).storage == ir::Storage::global) automatic.erase(home.block);
    }
    for (const auto& [block, bytes] : automatic) lay_out_in_frame(block, bytes);
    for (const auto& [name, home] : homes_) {
      if (!automatic.contains(home.block)) settle(*unit_.names.at(name), home);
    }
  }

 private:
  struct Object {
    Symbol* symbol = nullptr;
    std::int64_t offset = 0;  ///< In its variable.
    ir::Location location;
  };
  using Set = std::vector<Object>;

  Symbol& stored(const syntax::Expr& name) {
    if (name.kind != syntax::Expr::Kind::name) fail(name.location, "expected a variable");
    Symbol& symbol = unit_.own_symbol(name);
    if (!symbol.is_data() || symbol.is_dummy || symbol.is_parameter || symbol.is_result ||
        symbol.is_allocatable)
      fail(name.location, fmt::format("'{}' cannot share storage", symbol.name),
           "it is an argument, a result, a constant, a procedure or allocatable");
    if (unit_.heading.is_recursive && !symbol.is_saved && !unit_.saves_all && symbol.initial == nullptr &&
        unit_.shared_words.contains(symbol.name))
      unsupported(name.location,
                  "EQUIVALENCE of a recursive procedure's variable that its internal procedures use");
    complete(symbol);
    return symbol;
  }

  /// Only a pointer like it may lie in its place, so all take the descriptor of the first. Gives its size.
  std::int64_t share_pointer(Symbol& symbol, int block, std::int64_t offset) {
    const Symbol& first = *unit_.world.common_pointers.try_emplace({block, offset}, &symbol).first->second;
    if (!first.type.matches(symbol.type) || first.shape.size() != symbol.shape.size())
      fail(symbol.location, fmt::format("'{}' has another type or rank than the pointer '{}' in its place",
                                        symbol.name, first.name));
    symbol.variable = first.variable;
    symbol.descriptor = first.descriptor;
    symbol.shape = first.shape;
    return pointer_bytes;
  }

  /// Gives its size.
  std::int64_t place(const Symbol& symbol, int block, std::int64_t offset) {
    return (homes_[symbol.name] = {block, offset, *bytes_of(symbol.type, symbol.shape).integer()}).bytes;
  }

  void join(const Object& object, const Object& anchor) {
    const ir::Home known = homes_.at(anchor.symbol->name);
    const std::int64_t offset = known.offset + anchor.offset - object.offset;
    const auto earlier = homes_.find(object.symbol->name);
    if (earlier != homes_.end() && (earlier->second.block != known.block || earlier->second.offset != offset))
      fail(object.location,
           fmt::format("COMMON or EQUIVALENCE has put '{}' elsewhere already", object.symbol->name));
    if (offset < 0 && ends_.contains(known.block))
      fail(object.location, "this would start before its COMMON block");
    place(*object.symbol, known.block, offset);
  }

  ir::Variable& variable_of(const std::string& name) {
    return program_.variables[unit_.names.at(name)->variable];
  }

  /// Its members become views of one local array, and may have any types.
  void lay_out_in_frame(int block, std::int64_t bytes) {
    const ir::Expr word = ir::wide(pointer_bytes);
    const ir::VariableId words =
        program_.add({.name = program_.blocks[block],
                      .type = ir::Type::i64,
                      .dimensions = {{ir::integer(0), ir::integer(bytes / pointer_bytes), word}},
                      .is_temporary = true});
    unit_.world.misaligns = true;
    for (const auto& [name, home] : homes_) {
      if (home.block != block) continue;
      ir::Variable& member = variable_of(name);
      member.storage = ir::Storage::view;
      member.base = ir::address_of(ir::read(words, ir::Type::i64, {ir::integer(0)})) + ir::wide(home.offset);
      member.has_aliases = true;
    }
  }

  void settle(Symbol& symbol, const ir::Home& home) {
    if (home.offset % symbol.type.alignment() != 0) unit_.world.misaligns = true;
    ir::Variable& own = program_.variables[symbol.variable];
    own.storage = ir::Storage::global;
    const auto overlaps = [&](const ir::Variable& other) {
      return other.home && other.home->block == home.block && other.home->offset < home.offset + home.bytes &&
             home.offset < other.home->offset + other.home->bytes;
    };
    const auto twin = std::ranges::find_if(program_.variables, [&](const ir::Variable& other) {
      return overlaps(other) && other.home->offset == home.offset && other.type == own.type &&
             other.dimensions == own.dimensions && other.has_parts == own.has_parts;
    });
    if (twin != program_.variables.end()) {
      ir::overlay(twin->initial, 0, own.initial);
      twin->has_aliases = twin->has_aliases || own.has_aliases;
      symbol.variable = static_cast<ir::VariableId>(twin - program_.variables.begin());
      return;
    }
    for (ir::Variable& other : program_.variables) {
      if (overlaps(other)) other.has_aliases = own.has_aliases = true;
    }
    own.home = home;
  }

  Unit& unit_;
  ir::Program& program_;
  std::map<std::string, ir::Home> homes_;
  std::map<int, std::int64_t> ends_;  ///< Of the COMMON blocks, as this unit has them.
  std::vector<Set> sets_;
};

}  // namespace

void associate_storage(Unit& unit) {
  if (unit.primary != nullptr) return;
  Layout layout(unit);
  ir::Diagnostics& diagnostics = unit.world.diagnostics;
  for (const syntax::Stmt& stmt : unit.source.body) {
    if (const auto* groups = stmt.as<syntax::Groups>(); groups != nullptr && groups->is_common) {
      for (const syntax::Groups::Member& member : groups->members)
        attempt(diagnostics, [&] { layout.add(member); });
    }
    if (const auto* equivalence = stmt.as<syntax::Equivalence>()) {
      if (!attempt(diagnostics, [&] {
            for (const syntax::Exprs& set : equivalence->sets) layout.add(set);
          }))
        return;
    }
  }
  attempt(diagnostics, [&] { layout.finish(); });
}

}  // namespace sf95c::sf95
