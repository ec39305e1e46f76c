#include "sf95/lower/type.h"

#include <fmt/format.h>

#include <array>

#include "sf95/error.h"
#include "sf95/lower/record.h"

namespace sf95c::sf95 {

/// Old code repeats the definition of a SEQUENCE type in each unit.
bool Type::matches(const Type& other) const {
  if (category != other.category || kind != other.kind) return false;
  return record == other.record ||
         (record->is_sequence && other.record->is_sequence && record->name == other.record->name &&
          record->bytes == other.record->bytes);
}

std::int64_t Type::alignment() const {
  return is_derived() ? record->alignment : kind;
}

ir::Type Type::machine() const {
  if (is_derived()) return record->unit;
  if (is(Category::real) || is_complex()) return kind == 4 ? ir::Type::f32 : ir::Type::f64;
  return kind == 1 ? ir::Type::i8 : kind == 2 ? ir::Type::i16 : kind == 4 ? ir::Type::i32 : ir::Type::i64;
}

ir::Expr Type::bytes() const {
  if (is_text()) return ir::convert(length, ir::Type::i64);
  return ir::integer(is_derived() ? record->bytes : is_complex() ? 2 * kind : kind, ir::Type::i64);
}

std::string Type::name() const {
  if (record != nullptr) return fmt::format("TYPE({})", record->name);
  constexpr std::array names = {"INTEGER", "REAL", "LOGICAL", "CHARACTER", "COMPLEX", "TYPE"};
  const char* const word = names.at(static_cast<int>(category));
  return kind == 4 || is_text() ? word : fmt::format("{}({})", word, kind);
}

Type type_of_kind(Category category, std::int64_t kind, ir::Location location) {
  const bool is_real = category == Category::real || category == Category::complex;
  const bool is_text = category == Category::character;
  if (is_text ? kind == 1 : kind == 4 || kind == 8 || (!is_real && (kind == 1 || kind == 2))) {
    return {category, static_cast<int>(kind)};
  }
  const std::string name = fmt::format("{}(kind={})", Type{category}.name(), kind);
  const char* const known = is_text   ? "the only kind is 1"
                            : is_real ? "the kinds are 4 and 8"
                                      : "the kinds are 1, 2, 4 and 8";
  if (is_text ? kind == 4 : kind == 16 || (is_real && kind == 10)) unsupported(location, name, known);
  fail(location, "there is no " + name, known);
}

}  // namespace sf95c::sf95
