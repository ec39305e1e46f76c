#pragma once

// Builds kernel graphs in the order in which they run.

#include <string>
#include <vector>

#include "core/isa/kernel_graph.h"

namespace sf95c::sched::test {

using isa::Action;
using isa::Bits;
using isa::no_value;
using isa::Op;
using isa::Type;
using isa::Value;

/// The microcontroller registers that hold the trip counts of test kernels.
constexpr isa::TripCount across = {isa::TripCount::Source::argument, 0, 1, true};
constexpr isa::TripCount counted = {isa::TripCount::Source::argument, 1};

class Builder {
 public:
  int input() { return stream(false); }
  int output() { return stream(true); }
  Value variable() { return graph_.value_count++; }

  /// Gives the operation a new result, unless it has one or is of a kind that has none.
  Value emit(isa::KernelOp op) {
    if (isa::gives_value(op.action) && op.result == no_value) op.result = variable();
    steps().emplace_back(op);
    return op.result;
  }

  Value compute(Op op, Type type, Value a, Value b = no_value, Value c = no_value) {
    return emit({.op = op, .type = type, .operands = {a, b, c}});
  }
  Value add(Value a, Value b) { return compute(Op::add, Type::f32, a, b); }
  Value multiply(Value a, Value b) { return compute(Op::multiply, Type::f32, a, b); }
  Value add_integers(Value a, Value b) { return compute(Op::add, Type::i32, a, b); }
  void assign(Value to, Value from) { emit({.result = to, .operands = {from, no_value, no_value}}); }

  Value integer(int value) { return act(Action::constant, value); }
  Value real(double value) {
    return emit(
        {.action = Action::constant, .type = Type::f32, .immediate = isa::real_bits(Type::f32, value)});
  }
  Value argument(int number) { return act(Action::argument, number); }
  Value cluster_number() { return act(Action::cluster_number, 0); }
  void result(int number, Value value) { act(Action::result, number, value); }
  void while_any(Value condition) { act(Action::while_any, 0, condition); }
  Value read(int from) { return act(Action::read, from); }
  void write(int to, Value value) { act(Action::write, to, value); }
  Value load(int offset, Value index = no_value) { return act(Action::scratch_read, offset, index); }
  void store(int offset, Value index, Value value) { act(Action::scratch_write, offset, index, value); }

  Value exchange(isa::Permutation::Kind kind, int amount, Value value) {
    graph_.permutations.push_back({kind, amount});
    return act(Action::exchange, static_cast<int>(graph_.permutations.size()) - 1, value);
  }

  void begin_loop(isa::TripCount trips) { open_.push_back({trips}); }
  void end_loop() {
    isa::KernelLoop loop = std::move(open_.back());
    open_.pop_back();
    steps().emplace_back(std::move(loop));
  }

  const isa::KernelGraph& graph() const { return graph_; }

 private:
  int stream(bool is_output) {
    graph_.streams.push_back({"s" + std::to_string(graph_.streams.size()), is_output});
    return static_cast<int>(graph_.streams.size()) - 1;
  }

  Value act(Action action, int immediate, Value a = no_value, Value b = no_value) {
    return emit({.action = action, .operands = {a, b, no_value}, .immediate = static_cast<Bits>(immediate)});
  }

  std::vector<isa::KernelStep>& steps() { return open_.empty() ? graph_.body : open_.back().body; }

  isa::KernelGraph graph_;
  std::vector<isa::KernelLoop> open_;
};

}  // namespace sf95c::sched::test
