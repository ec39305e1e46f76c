#pragma once

// The functional units and register files of one cluster, and what each unit can do.

#include <string>
#include <vector>

#include "core/isa/kernel_graph.h"
#include "core/machine/machine.h"

namespace sf95c::isa {

enum class UnitKind : std::uint8_t { adder, multiplier, divider, comm, scratchpad, stream };

/// A unit starts one operation a cycle and drives one result a cycle. There are two exceptions: a divider
/// starts one every `latency.divide_interval` cycles, and the scratchpad may start a read and a write
/// together. A conditional read or write issues on the scratchpad, and takes both of those slots and that of
/// the last communication unit. Each input stream of a kernel is a unit too, without inputs; `index` is then
/// the stream's number.
struct Unit {
  UnitKind kind = UnitKind::adder;
  int index = 0;
  bool operator==(const Unit&) const = default;
};

/// The register file of one input of a unit, with one read port and one write port.
///
///   adder       0, 1, condition          divider     0, 1        scratchpad  0 (index), 1 (data)
///   multiplier  0, 1, condition, addend  comm        0
///
/// A condition file keeps only whether the low 32 bits of a word are other than zero. The addend file exists
/// on machines with multiply-add. The scratchpad's read and write share the port of the index file, so in one
/// word they use the same index register, or one of them has none.
struct Lrf {
  Unit unit;
  int input = 0;
  bool operator==(const Lrf&) const = default;
};

constexpr int condition_input = 2;
constexpr int addend_input = 3;
constexpr int inputs_per_unit = 4;

/// A word read from a stream is in its LRFs for the next instruction.
constexpr int stream_read_latency = 1;

/// The adders, multipliers, dividers, communication units and scratchpad that the machine has, in that order.
std::vector<Unit> functional_units(const Machine& machine);

/// Registers in a file; 0 if the machine has no such file.
int lrf_capacity(const Machine& machine, Lrf lrf);

/// Whether a unit of this kind can do it. `op` and `type` matter for `Action::compute` alone.
bool can_execute(const Machine& machine, UnitKind unit, Action action, Op op, Type type);

/// Whether any unit of the machine can compute it.
bool clusters_can_compute(const Machine& machine, Op op, Type type);

/// An operation issued in cycle t drives its unit's bus in cycle t + latency - 1, and the word of cycle
/// t + latency can read the result. The scratchpad is read at issue, and written at the end of that cycle.
int latency(const Machine& machine, Action action, Op op, Type type);

/// The input of the unit that operand `index` arrives at.
constexpr int input_of(Action action, Op op, int index) {
  if (action != Action::compute) return index;
  if (op == Op::select) return index == 0 ? condition_input : index - 1;
  return index == 2 ? addend_input : index;
}

/// Such as "add0", "mul1", "div0", "comm0", "sp0" or "in3".
std::string name_of(Unit unit);

}  // namespace sf95c::isa
