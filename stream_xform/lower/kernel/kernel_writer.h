#pragma once

// What every kind of kernel is written with.

#include <functional>
#include <map>
#include <vector>

#include "core/isa/kernel_graph.h"
#include "core/machine/machine.h"
#include "stream_xform/body/loop_body.h"

namespace sf95c::xform {

/// What a stream of a kernel carries.
struct StreamKey {
  enum class Kind {
    node,    ///< A value that passes between kernels.
    loaded,  ///< What an access loads.
    stored,
    index,  ///< An access's indices.
    input,  ///< One of an update's, which `part` numbers.
    table,  ///< All the elements that an access can reach, or those that a strip's marks stand for.
    slice,  ///< The contents that `part` numbers, of a slice.
    mark,   ///< For each iteration, the last of the strip that picks the same element.
    total,  ///< Of a reduction with a log. A second round has its scaled total, if it may overflow.
  };
  Kind kind = Kind::node;
  int number = 0;  ///< Of the node, the access or the slice.
  int part = 0;
  auto operator<=>(const StreamKey&) const = default;
};

/// Microcontroller registers are numbered from 0 here: one for each reduction of the loop, one for each
/// of their scaled totals, and then the arguments.
struct KernelDraft {
  isa::KernelGraph graph;
  std::vector<StreamKey> streams;
  std::vector<ir::Expr> arguments;
  std::vector<int> reductions;  ///< The registers that it reads and then writes.
  int scratchpad_words = 0;     ///< Values may be spilled only above these.
  std::set<int> slices_in_scratchpad;
  std::optional<Obstacle> obstacle;  ///< If there is one, the rest means nothing.
};

using Steps = std::vector<isa::KernelStep>;
using isa::Value;

/// How many units it takes to hold so many.
inline ir::Expr parts_of(const ir::Expr& count, std::int64_t unit) {
  return (count + ir::wide(unit - 1)) / ir::wide(unit);
}

inline ir::Expr round_up(const ir::Expr& count, std::int64_t unit) {
  return parts_of(count, unit) * ir::wide(unit);
}

/// The scheduler shares equal operations and hoists invariant ones, so a writer need do neither.
class KernelWriter {
 public:
  KernelWriter(const std::vector<Reduction>& reductions, const Machine& machine)
      : clusters(machine.clusters.count),
        block_rounds_(machine.block_words() / clusters),
        reductions_(reductions) {}

  const int clusters;
  Steps before;  ///< Of all loops.
  Steps after;

  void refuse(Obstacle obstacle) {
    if (!draft_.obstacle) draft_.obstacle = std::move(obstacle);
  }
  bool is_refused() const { return draft_.obstacle.has_value(); }

  /// Gives `result` if there is one, or else a new value.
  Value compute(Steps& steps, ir::Op op, ir::Type type, const std::vector<Value>& operands,
                Value result = isa::no_value);
  Value copy(Steps& steps, Value from, Value to = isa::no_value) {
    return compute(steps, ir::Op::copy, ir::Type::i32, {from}, to);
  }

  /// A new value that starts as something that the host knows.
  Value bring_in(const ir::Expr& value);

  /// first + step * (the cluster's number)
  Value across_clusters(const ir::Expr& first, const ir::Expr& step);

  /// value = value + step
  void advance(Steps& steps, Value value, const ir::Expr& step);

  isa::Bits add_stream(StreamKey key, bool is_output, isa::KernelStream::Kind kind = {});
  Value read(Steps& steps, isa::Bits stream);
  void write(Steps& steps, isa::Bits stream, Value value);
  Value read_if(Steps& steps, isa::Bits stream, Value condition);
  void write_if(Steps& steps, isa::Bits stream, Value condition, Value value);
  Value read_at(Steps& steps, isa::Bits stream, Value index);
  Value read_scratchpad(Steps& steps, int word, Value index);
  void write_scratchpad(Steps& steps, int word, Value index, Value value);
  Value exchange(Steps& steps, Value value, const isa::Permutation& permutation);

  /// `count` is of iterations, or of elements that are dealt to the clusters.
  isa::KernelLoop loop(const ir::Expr& count, bool is_dealt, Steps body);

  /// Runs the body so many times, but stops once `test` leaves a value that is false in all clusters. It
  /// tests only between pipelined stretches, so the body must do nothing from then on.
  Steps loop_while_any(const ir::Expr& count, const Steps& body, const std::function<Value(Steps&)>& test);

  /// Runs the body for each round of the first output stream, so many times in each iteration.
  isa::KernelLoop loop_over_output(const Steps& body, int copies = 1) const;

  /// Each cluster reduces its own terms, in a new accumulator. Those where `counts` is false are left out.
  void accumulate(Steps& steps, int reduction, Value term, Value counts = isa::no_value);

  /// What the reduction's register held when the kernel started.
  Value earlier(Steps& steps, int reduction);

  /// Sets the reduction's register, from what it held when the kernel started.
  void deliver(int reduction, const std::function<Value(Value earlier)>& outcome);

  bool has_output() const;

  /// A butterfly of exchanges combines the accumulators, and their outcome is combined with the reduction's
  /// register, which thus accumulates over the strips.
  KernelDraft finish(Steps middle);

 private:
  Value emit(Steps& steps, isa::KernelOp op);
  int argument_register(const ir::Expr& value);
  int scaled_register(int reduction) const;
  Value read_register(Steps& steps, int number, ir::Type type);
  void write_register(int number, ir::Type type, Value value);
  Value combine(int reduction, Value earlier, const std::vector<Value>& parts, bool is_scaled);
  Value keep_in_range(int reduction, Value earlier, Value total);

  void carry_in_stream(int reduction);

  int block_rounds_;
  const std::vector<Reduction>& reductions_;
  KernelDraft draft_;
  std::map<int, std::vector<Value>> accumulators_;
  std::map<int, std::vector<Value>> scaled_accumulators_;
};

}  // namespace sf95c::xform
