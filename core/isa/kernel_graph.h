#pragma once

// A kernel as plain operations, before it is scheduled for a machine.

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "core/isa/operation.h"

namespace sf95c::isa {

/// What a cluster can be told to do, in a kernel graph and in microcode alike.
enum class Action : std::uint8_t {
  compute,         ///< `op` on operands of `type`. Copy and select move whole words, whatever the type.
  constant,        ///< The bits of `immediate`.
  argument,        ///< Microcontroller register `immediate`, as it was when the kernel was issued.
  cluster_number,  ///< An i32, from 0.
  result,          ///< Cluster 0's operand goes to microcontroller register `immediate` when the kernel ends.
  exchange,       ///< Each cluster offers its operand, and takes one by the kernel's permutation `immediate`.
  read,           ///< The cluster's next word of input stream `immediate`; zero past the stream's end.
  write,          ///< The operand becomes the next word of output stream `immediate`; dropped past its end.
  scratch_read,   ///< Scratchpad word `immediate` + operand 0, an i32 that may be absent; zero out of range.
  scratch_write,  ///< Operand 1 goes to the word that `scratch_read` would read; dropped out of range.
  /// Unless operand 0 is other than zero in some cluster, this is the last iteration of the loop directly
  /// around it, which `may_end`.
  while_any,
  /// The clusters whose operand 0 is not zero take the next words of conditional stream `immediate`, in their
  /// order. The others get zero.
  read_if,
  write_if,  ///< Those clusters append operand 1 to conditional stream `immediate`.
  read_at,   ///< The word of indexed stream `immediate` that operand 0 numbers; zero out of range.
};

constexpr bool gives_value(Action action) {
  return action != Action::result && action != Action::write && action != Action::scratch_write &&
         action != Action::write_if && action != Action::while_any;
}

constexpr bool is_conditional(Action action) {
  return action == Action::read_if || action == Action::write_if;
}

/// Whether it uses a stream in a way that depends on values.
constexpr bool is_irregular(Action action) {
  return action >= Action::read_if;
}

constexpr bool uses_stream(Action action) {
  return action == Action::read || action == Action::write || is_irregular(action);
}

/// From which cluster each cluster takes a word. Only a table ties a kernel to one number of clusters.
struct Permutation {
  enum class Kind : std::uint8_t { rotate, butterfly, broadcast, table };
  Kind kind = Kind::rotate;
  int amount = 0;
  std::vector<int> table;

  /// `clusters` is a power of two.
  int source(int cluster, int clusters) const {
    switch (kind) {
      case Kind::rotate: return (cluster + amount) & (clusters - 1);
      case Kind::butterfly: return (cluster ^ amount) & (clusters - 1);
      case Kind::broadcast: return amount & (clusters - 1);
      default: return table[cluster];
    }
  }
  bool operator==(const Permutation&) const = default;
};

/// How often a kernel loop runs; known when the kernel is issued. A count below zero is zero.
struct TripCount {
  enum class Source : std::uint8_t {
    constant,  ///< `value` itself.
    argument,  ///< The i32 in microcontroller register `value`.
    stream,    ///< The records of `record_words` words in the kernel's stream `value`; see `records_in`.
  };
  Source source = Source::constant;
  int value = 0;
  int record_words = 1;

  /// The count is of elements, one for each cluster and iteration. The clusters that have none in the last
  /// iteration are masked, in inner loops too: they change no register, scratchpad word or stream word, offer
  /// zero in an exchange, and count in no counter.
  bool across_clusters = false;

  /// The count is only the most: see `Action::while_any`. Such a loop is not pipelined, and nothing in it
  /// uses a stream, so what a kernel moves does not depend on when it ends.
  bool may_end = false;

  bool operator==(const TripCount&) const = default;
};

struct KernelStream {
  enum class Kind : std::uint8_t {
    sequential,
    /// For `read_if` or `write_if`. When the kernel ends, an output's descriptor has the length written.
    conditional,
    indexed,  ///< An input for `read_at`.
  };

  std::string name;
  bool is_output = false;
  Kind kind = Kind::sequential;

  bool sets_length() const { return is_output && kind == Kind::conditional; }
  bool operator==(const KernelStream&) const = default;
};

/// The kind of stream that a reading or writing action takes.
constexpr KernelStream::Kind stream_kind_for(Action action) {
  return is_conditional(action)      ? KernelStream::Kind::conditional
         : action == Action::read_at ? KernelStream::Kind::indexed
                                     : KernelStream::Kind::sequential;
}

/// One word in each cluster, numbered from 0. It may be assigned many times, which is how a loop carries it.
using Value = int;
constexpr Value no_value = -1;

struct KernelOp {
  Action action = Action::compute;
  Op op = Op::copy;
  Type type = Type::i32;
  Value result = no_value;
  std::array<Value, 3> operands = {no_value, no_value, no_value};
  Bits immediate = 0;
  bool operator==(const KernelOp&) const = default;
};

struct KernelLoop;
using KernelStep = std::variant<KernelOp, KernelLoop>;

struct KernelLoop {
  TripCount trips;
  std::vector<KernelStep> body;
  bool operator==(const KernelLoop&) const = default;
};

/// All clusters run the steps in order. A value is assigned before it is read.
struct KernelGraph {
  std::vector<KernelStream> streams;
  std::vector<Permutation> permutations;
  int value_count = 0;
  std::vector<KernelStep> body;
  bool operator==(const KernelGraph&) const = default;
};

}  // namespace sf95c::isa
