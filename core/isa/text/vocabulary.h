#pragma once

// The words and defaults that the reader and the writer agree on.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/isa/program.h"

namespace sf95c::isa::text {

constexpr int format_version = 2;

// Each is in the order of its enumeration.
constexpr auto charge_names = std::to_array<std::string_view>({"free", "operation", "access"});
constexpr auto dealing_names =
    std::to_array<std::string_view>({"by_word", "padded_to_rounds", "padded_to_blocks", "by_record"});
constexpr auto permutation_names =
    std::to_array<std::string_view>({"rotate", "butterfly", "broadcast", "table"});
constexpr auto action_names = std::to_array<std::string_view>(
    {"compute", "constant", "argument", "cluster_number", "result", "exchange", "read", "write",
     "scratch_read", "scratch_write", "while_any", "read_if", "write_if", "read_at"});
constexpr auto stream_kind_names = std::to_array<std::string_view>({"sequential", "conditional", "indexed"});

/// The inputs of a unit, by number.
constexpr auto input_names = std::to_array<std::string_view>({"a", "b", "condition", "addend"});

/// What stands before "in" or "out".
inline std::string stream_kind_prefix(KernelStream::Kind kind) {
  if (kind == KernelStream::Kind::sequential) return "";
  return std::string(stream_kind_names.at(static_cast<int>(kind))) + " ";
}

/// What an instruction is charged if its line does not say.
Charge default_charge(const HostInstruction::What& what);

struct Signature {
  /// A letter for each argument: i is an integer, a an address, n the length of the text whose address stands
  /// before it, d an f64 and v any value. A last * stands for any number of integers.
  std::string_view arguments;
  std::string_view form;

  bool has_result() const { return form.starts_with("[R ="); }
};

Signature signature_of(Routine routine);

/// The type that a number has as such an argument, if its spelling does not decide.
std::optional<Type> argument_type(char letter);

}  // namespace sf95c::isa::text
