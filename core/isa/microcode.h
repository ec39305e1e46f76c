#pragma once

// A kernel as VLIW words for one machine.

#include <array>
#include <string>
#include <vector>

#include "core/isa/datapath.h"
#include "core/isa/kernel_graph.h"

namespace sf95c::isa {

struct LrfRegister {
  Lrf lrf;
  int number = 0;
  bool operator==(const LrfRegister&) const = default;
};

constexpr int no_register = -1;
constexpr int no_stream = -1;

/// One unit's field of a word. Nothing is interlocked: it reads whatever its registers hold at issue.
struct MicroOp {
  Unit unit;
  Action action = Action::compute;  ///< Never `write`: see `output_stream`.
  Op op = Op::copy;
  Type type = Type::i32;
  Bits immediate = 0;

  /// For each operand, its register in the unit's file `input_of(action, op, index)`.
  std::array<int, 3> registers = {no_register, no_register, no_register};

  /// Where the result goes, in the cycle in which it drives the bus. A `read` feeds LRFs only.
  std::vector<LrfRegister> destinations;
  int output_stream = no_stream;

  /// Its stage in the innermost loop around the word; 0 outside software-pipelined loops.
  int stage = 0;

  /// The latency that the schedule relies on; 0 if it does not say. Only the verifier reads it: on a machine
  /// with another, a pipeline can take the value of the wrong iteration and still look sound.
  int latency = 0;

  bool operator==(const MicroOp&) const = default;
};

struct MicroWord {
  std::vector<MicroOp> ops;
  bool operator==(const MicroWord&) const = default;
};

/// The words [begin, end), repeated by the microcontroller at no cost in cycles. A loop of no trips is
/// skipped.
///
/// A loop with inner loops has one stage, and its interval is its length. An innermost loop may be software
/// pipelined. Its words are then one or more groups of `interval` words: copies that differ only in register
/// numbers, for values that live longer than one interval. The microcontroller runs trips + stages - 1
/// groups, taking the copies in turn from the first, and in group g it enables the operations whose
/// iteration, g - stage, exists. The first and last stages - 1 groups are thus the prologue and epilogue, for
/// any trip count. An operation is masked according to its own iteration. Results in flight land on time,
/// wherever control goes.
struct MicroLoop {
  int begin = 0;
  int end = 0;
  TripCount trips;
  int interval = 0;
  int stages = 1;

  /// For reports: the least interval that the graph and the machine allow, and what sets it. 0 if unknown.
  int min_interval = 0;
  std::string bound;

  bool operator==(const MicroLoop&) const = default;
};

/// The kernel ends with its last word, by which time every result has landed.
struct Microcode {
  std::vector<KernelStream> streams;
  std::vector<Permutation> permutations;
  std::vector<MicroWord> words;
  std::vector<MicroLoop> loops;  ///< None is empty. In order of `begin`, an outer loop before its inner ones.
  bool operator==(const Microcode&) const = default;
};

}  // namespace sf95c::isa
