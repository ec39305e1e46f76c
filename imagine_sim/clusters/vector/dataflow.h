#pragma once

// What the words of one block compute, with units, registers and latencies taken away.

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "core/isa/outline.h"
#include "core/isa/register_map.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

constexpr int no_node = -1;

/// One word in each cluster and iteration, or an effect of each iteration.
struct Node {
  enum class Kind : std::uint8_t {
    // The same in every iteration.
    entry,  ///< What register `immediate` holds when the block starts.
    constant,
    argument,
    cluster_number,

    compute,  ///< Never a multiply-add, and a copy only if a batch plan adds one.
    delay,    ///< Its input, `first_registers.size()` iterations ago.
    scan,     ///< `op` on its own value of the iteration before, which is the absent input, and the other.
    exchange,
    read,
    write,
    scratch_read,
    scratch_write,
    read_if,
    write_if,
    read_at,
  };

  Kind kind = Kind::entry;
  isa::Op op = isa::Op::copy;
  isa::Type type = isa::Type::i32;
  isa::Bits immediate = 0;
  std::array<int, 3> inputs = {no_node, no_node, no_node};

  int time = 0;  ///< The cycle of its issue, from the start of its iteration.
  int rank = 0;  ///< Of a read or write, among the iteration's uses of the stream.

  /// Of a delay or scan: where the first iterations, which have none so far back, find their values.
  std::vector<int> first_registers;

  bool is_invariant() const { return kind < Kind::compute; }
  bool is_irregular() const { return kind >= Kind::read_if; }
  bool has_no_value() const {
    return kind == Kind::write || kind == Kind::scratch_write || kind == Kind::write_if;
  }
};

/// The iterations that are `residue` modulo the number of copies put a node's value in a register.
struct RegisterWrite {
  int node = 0;
  int residue = 0;
  int lands = 0;  ///< The first cycle that can read it, from the start of its iteration.
};

/// A node's value in cluster 0 goes to a microcontroller register.
struct ResultWrite {
  int node = 0;
  int number = 0;
};

struct StreamUse {
  int issues = 0;
  int lands = 0;
};

struct Dataflow {
  std::vector<Node> nodes;  ///< In order of time, so that only a delay can come before its input.
  std::map<int, std::vector<RegisterWrite>> writes;  ///< By register.
  std::map<int, int> first_reads;                    ///< By register: a cycle, from the start of the block.
  std::vector<int> conditions;                       ///< The operands of `while_any`.
  std::vector<ResultWrite> results;                  ///< In order of time.
  std::vector<std::vector<StreamUse>> stream_uses;   ///< For each stream, in order of rank.
  ClusterCounters counted;                           ///< For one cluster and iteration.
};

/// Finds, for each operand in a block without inner ones, the write that lands last before it is read. Fails
/// unless that is the same operation, of the same or an earlier iteration, in every copy of the loop; and
/// unless an iteration's uses of each stream all come before the next one's, and it uses a conditional one
/// once.
std::optional<Dataflow> recover_dataflow(const isa::Microcode& microcode, const isa::Block& block,
                                         const isa::RegisterMap& map, const Machine& machine);

constexpr int floor_divide(int a, int b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

}  // namespace sf95c::sim
