#pragma once

// What a run tells as it goes. Both engines tell the same. Of a program that measures a part of itself, only
// that part is told, on a clock that stands still outside it.

#include <span>
#include <string>
#include <vector>

#include "core/isa/bytecode.h"
#include "core/machine/machine.h"
#include "imagine_sim/dram_command.h"

namespace sf95c::sim {

enum class HostState { computing, sending, waiting };

/// A stream instruction that has had a unit of the machine from `start` to `end`.
struct Task {
  enum class Kind { load, store, microcode, kernel };
  Kind kind = Kind::load;
  int generator = 0;  ///< Unless it is a kernel.
  int kernel = 0;     ///< Unless it is a load or a store.
  Cycles start = 0;
  Cycles end = 0;
  std::int64_t words = 0;  ///< Through the memory.
  isa::Place place;
  int loop = isa::callers_loop;  ///< As in `Command`.
  isa::AddressRegister access;   ///< Of a load or a store.
  bool adds = false;
  std::span<const isa::Descriptor> streams;
  std::uint64_t written_streams = 0;    ///< A bit for each.
  std::span<const std::string> arrays;  ///< What the streams hold, as far as the program says.
};

/// It cannot change the run, but may end it by throwing.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Tasks come in the order of their ends.
  virtual void task_ends(const Task& /*task*/) {}

  /// The stretches follow each other without gaps. Only sending has a place.
  virtual void host_spends(HostState /*state*/, Cycles /*start*/, Cycles /*end*/, isa::Place /*place*/) {}

  /// At the end, if `profiles`: all the cycles of one instruction of scalar code.
  virtual void scalar_code_took(isa::Place /*place*/, Cycles /*cycles*/) {}
  virtual bool profiles() const { return false; }

  /// If `watches_dram`: a channel takes a request, which it can serve from that cycle on.
  virtual void dram_request(isa::Address /*address*/, bool /*is_write*/, DramCycles /*cycle*/) {}
  virtual bool watches_dram() const { return false; }

  /// Every so many thousand cycles, measured or not. These are the cycles of the whole run.
  virtual void time_passes(Cycles /*now*/) {}
};

}  // namespace sf95c::sim
