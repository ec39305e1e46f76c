#pragma once

#include "core/isa/verifier.h"

namespace sf95c::isa::verifier {

/// One destination of one operation, and what befalls the value on at least one path through the kernel.
struct Write {
  int word = 0;
  const MicroOp* op = nullptr;
  LrfRegister place;

  bool is_read = false;
  bool outlives_kernel = false;
  std::optional<int> overwritten_by;  ///< A word.
  std::optional<int> read_in_flight_by;
};

/// An operand that on some path is read before the kernel has written its register.
struct UnwrittenRead {
  int word = 0;
  const MicroOp* op = nullptr;
  LrfRegister place;
  std::optional<int> in_flight_from;  ///< A word whose result was then on its way there.
};

struct Paths {
  /// Over buses, write ports, output streams and dividers; and results that land after the last word.
  std::vector<Objection> conflicts;
  std::vector<Write> writes;
  std::vector<UnwrittenRead> unwritten_reads;
};

enum class ConstantTrips { kept, varied };

/// Follows well-formed microcode along every path that trip counts can choose, taking the counts of two loops
/// to be independent.
Paths follow_paths(const Microcode& microcode, const Machine& machine,
                   ConstantTrips constant_trips = ConstantTrips::kept);

}  // namespace sf95c::isa::verifier
