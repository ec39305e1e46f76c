#pragma once

// Values of derived types. Components lie as gfortran lays them out, each aligned to its size.

#include <string>

#include "sf95/lower/storage.h"

namespace sf95c::sf95 {

struct Component {
  std::string name;
  Type type;
  Shape shape;  ///< Constant. Of a pointer or an allocatable one, only the rank counts.
  bool is_pointer = false;
  bool is_allocatable = false;
  bool has_initial = false;  ///< All of it has, in the record's `initial`.
  std::int64_t offset = 0;

  bool has_descriptor() const { return is_pointer || is_allocatable; }
};

struct Record {
  std::string name;
  std::vector<Component> components;
  std::int64_t bytes = 0;
  std::int64_t alignment = 1;
  ir::Type unit = ir::Type::i8;  ///< That of all its parts, if they have one; otherwise a byte.
  std::string initial;           ///< Zero where no default is given.
  bool is_sequence = false;
  bool has_initial = false;  ///< In some component, at any depth; the next likewise.
  bool owns_memory = false;

  /// Gives it its place after the others. `given` is its initial bytes, or empty.
  void add(Component component, const std::string& given);
};

/// Whether it has allocatable components.
inline bool owns_memory(const Type& type) {
  return type.is_derived() && type.record->owns_memory;
}

/// The element of a component without a descriptor, from the address of its record.
ir::Expr access_component(const ir::Program& program, const ir::Expr& record, const Component& component,
                          const Exprs& subscripts);

/// The whole component of a scalar record, or the scalar component of each record of an array.
Value component_of(Code& code, const Value& record, const Component& component);

/// Both are scalars. What allocatable components hold is copied too.
void copy_record(Code& code, const Value& target, const Value& source);

/// Gives each element its default components. This and the next do nothing to other types.
void initialise(Code& code, const Value& value);
void free_components(Code& code, const Value& value);

/// Moves the copies of unchanging subscripts of records out of a loop, so that their components' views stay
/// put in it.
void hoist_component_views(Code& code, ir::Stmt& loop);

}  // namespace sf95c::sf95
