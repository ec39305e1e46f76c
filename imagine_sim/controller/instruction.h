#pragma once

#include <string>
#include <vector>

#include "core/isa/program.h"
#include "imagine_sim/command.h"
#include "imagine_sim/memory/transfer.h"

namespace sf95c::sim {

/// A stream instruction in the scoreboard. Entries are used again, so their vectors soon stop growing.
struct Instruction {
  Command command;
  std::int64_t serial = 0;  ///< Its place in program order, from 1.
  int region = isa::no_region;
  bool is_issued = false;
  Cycles issued_at = 0;

  int unmet_dependences = 0;
  std::vector<Instruction*> waiting_for_issue;
  std::vector<Instruction*> waiting_for_completion;

  /// A register that it reads, and the instruction whose value it should find there.
  struct Source {
    int slot = 0;
    std::int64_t writer = 0;
  };
  std::vector<Source> sources;

  /// The SRF words that it uses, and a bit for each stream that it writes.
  std::vector<isa::Descriptor> streams;
  std::uint64_t written_streams = 0;

  bool has_variable_length = false;  ///< A kernel sets that of some stream, so it is known only at issue.

  /// Of a load or a store. For microcode, it spans the whole image.
  Transfer transfer;
  std::vector<std::int32_t> indices;  ///< In the fast engine, once it has issued.

  bool writes(int stream) const { return (written_streams >> stream & 1) != 0; }
  bool uses_memory() const {
    return command.kind == Command::Kind::load || command.kind == Command::Kind::store ||
           command.kind == Command::Kind::load_microcode;
  }
};

/// Such as "the load at jacobi.f95:12".
std::string describe(const Instruction& instruction, const isa::Program& program);

}  // namespace sf95c::sim
