#pragma once

// A stream instruction as the host sends it: its operands are values.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/isa/bytecode.h"

namespace sf95c::sim {

struct TagValue {
  int name = 0;
  std::optional<std::int64_t> index;  ///< Absent only in a dependence, where it matches any.
};

/// The host has checked that register numbers exist on the machine. It reuses one command, so that sending
/// allocates nothing.
struct Command {
  enum class Kind {
    write_descriptor,        ///< `number`, `descriptor`
    write_address_register,  ///< `number`, `access`
    write_argument,          ///< `number`, `value`
    read_result,             ///< `number`
    read_length,             ///< `number` of the descriptor
    load,                    ///< `number` of the address register; `streams`: the data, then any indices
    store,                   ///< The same, and `adds`.
    load_microcode,          ///< `kernel`; `descriptor` is the staging area
    run_kernel,              ///< `kernel`, `streams`
    barrier,
  };

  Kind kind = Kind::barrier;
  int number = 0;
  int kernel = 0;
  isa::Bits value = 0;
  isa::Descriptor descriptor;
  isa::AddressRegister access;
  std::optional<isa::Type> adds;
  std::vector<int> streams;  ///< Descriptor numbers.

  std::vector<TagValue> tags;
  std::vector<TagValue> after_issue;
  std::vector<TagValue> after_completion;

  isa::Place place;
  int loop = isa::callers_loop;         ///< The host's, in `isa::Program::loops`; negative outside all.
  std::span<const std::string> arrays;  ///< As in isa::Send.

  bool has_answer() const { return kind == Kind::read_result || kind == Kind::read_length; }
};

/// Hears the indices of each indexed transfer as it issues. The serial is its place in program order, from 1.
using IndexWatcher = std::function<void(std::int64_t serial, std::vector<std::int32_t> indices)>;

}  // namespace sf95c::sim
