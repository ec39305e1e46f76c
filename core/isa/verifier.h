#pragma once

// The checker of microcode. It shares no logic with the scheduler.

#include <span>
#include <string>
#include <vector>

#include "core/isa/microcode.h"
#include "core/machine/machine.h"

namespace sf95c::isa {

struct Kernel;
struct Program;

struct Objection {
  int word = 0;
  std::string message;
};

/// What stops the microcode from running as meant on this machine, for any trip counts: units, buses, ports,
/// capacities, latencies and register lifetimes. Any microcode may be given; the simulator may be given only
/// what passes. The kernel is taken to be alone, with nothing in the LRFs when it starts.
///
/// Reading a register while its next value is in flight is what a software pipeline does, so microcode alone
/// shows an early read only if the register is still unwritten, the new value is never read, or the operation
/// states another latency than the machine's.
std::vector<Objection> verify(const Microcode& microcode, const Machine& machine);

/// The same checks of the hardware; and, in place of those of lifetimes, that the microcode gives the
/// streams, the results and the scratchpad what `graph` gives them. That shows every early read or
/// overwritten value that matters. Indexed scratchpad accesses are trusted to keep clear of spills.
std::vector<Objection> verify(const Microcode& microcode, const KernelGraph& graph, const Machine& machine);

/// Checks a scheduled kernel of a program: against its graph if it has one, and else knowing that the other
/// kernels may leave values in the LRFs for it, or take values that it leaves.
std::vector<Objection> verify(const Program& program, int kernel, const Machine& machine);

/// For kernels that sf95c has scheduled itself, so that an objection is its own fault: throws
/// `std::logic_error` at the first.
void require_valid(std::span<const Kernel> kernels, const Machine& machine);

}  // namespace sf95c::isa
