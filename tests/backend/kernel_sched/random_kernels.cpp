#include <random>
#include <set>
#include <utility>

#include "core/isa/datapath.h"
#include "core/machine/presets.h"
#include "tests/backend/kernel_sched/kernels.h"
#include "tests/backend/kernel_sched/oracle.h"

namespace sf95c::sched::test {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  int one_of(const std::vector<int>& choices) { return choices[engine_() % choices.size()]; }

 private:
  std::mt19937 engine_;
};

class RandomKernel {
 public:
  RandomKernel(unsigned seed, int size, const Machine& machine) : dice_(seed), machine_(machine) {
    for (int count = dice_.between(1, 4); count > 0; --count) inputs_.push_back(k_.input());
    for (int count = dice_.between(1, 4); count > 0; --count) outputs_.push_back(k_.output());
    values_ = {k_.read(inputs_[0]), k_.cluster_number(), k_.argument(2)};
    add_steps(size, 0);
    write_unused(0);
  }

  const isa::KernelGraph& graph() const { return k_.graph(); }

 private:
  /// Mostly a recent one, so that chains form.
  Value any_value() {
    const int count = static_cast<int>(values_.size());
    const Value value = values_[dice_.between(dice_.one_in(3) ? 0 : std::max(0, count - 4), count - 1)];
    used_.insert(value);
    return value;
  }

  /// Keeps most of the values from `first` on from being dead.
  void write_unused(std::size_t first) {
    for (std::size_t index = first; has_streams_ && index < values_.size(); ++index) {
      if (!used_.contains(values_[index]) && !dice_.one_in(4))
        k_.write(dice_.one_of(outputs_), values_[index]);
    }
  }

  Value any_index() {
    if (dice_.one_in(3)) return no_value;
    if (!indices_.empty() && !dice_.one_in(3)) return dice_.one_of(indices_);
    const Value bits = any_value();
    return indices_.emplace_back(k_.compute(Op::bit_and, Type::i32, bits, k_.integer(3)));
  }

  Value any_computation() {
    const std::vector<Op> common = {Op::add,  Op::add,    Op::multiply, Op::subtract,
                                    Op::copy, Op::select, Op::bit_xor,  Op::less};
    while (true) {
      const Op op = dice_.one_in(5) ? static_cast<Op>(dice_.between(0, static_cast<int>(Op::round)))
                                    : common[dice_.between(0, 7)];
      const auto type = static_cast<Type>(dice_.between(2, 5));
      if (!isa::clusters_can_compute(machine_, op, type)) continue;
      isa::KernelOp made = {.op = op, .type = type};
      for (int index = 0; index < isa::operand_count(op); ++index) made.operands[index] = any_value();
      return k_.emit(made);
    }
  }

  void add_scratchpad_access() {
    const int offset = dice_.between(0, 3);
    const Value index = any_index();
    if (dice_.one_in(2)) {
      values_.push_back(k_.load(offset, index));
    } else {
      k_.store(offset, index, any_value());
    }
  }

  void add_op() {
    const int roll = dice_.between(has_streams_ ? 0 : 4, 19);
    if (roll < 2) {
      values_.push_back(k_.read(dice_.one_of(inputs_)));
    } else if (roll < 4) {
      const Value value = any_value();
      k_.write(dice_.one_of(outputs_), value);
    } else if (roll < 7) {
      const Value value = any_value();
      k_.assign(dice_.one_of(values_), value);
    } else if (roll == 7) {
      values_.push_back(dice_.one_in(2) ? k_.real(dice_.between(1, 9)) : k_.argument(dice_.between(2, 5)));
    } else if (roll == 8) {
      const auto kind = static_cast<isa::Permutation::Kind>(dice_.between(0, 2));
      const Value value = any_value();
      values_.push_back(k_.exchange(kind, dice_.between(1, 3), value));
    } else if (roll == 9 && dice_.one_in(3)) {
      const Value value = any_value();
      k_.result(dice_.between(1, 3), value);
    } else if (roll < 12 && machine_.clusters.scratchpad_words >= kernel_scratchpad) {
      add_scratchpad_access();
    } else {
      values_.push_back(any_computation());
    }
  }

  /// A loop offers an index that counts up from 0, and so stays among the kernel's words. It may run no
  /// times, so its values leave it only through variables that already have one.
  void add_loop(int size, int depth) {
    const int roll = dice_.between(0, 4);
    const Value counter = k_.integer(0);
    const std::vector<Value> outer_indices = indices_;
    const std::size_t outer_values = values_.size();
    indices_.push_back(counter);
    isa::TripCount trips = roll < 2   ? across
                           : roll < 4 ? counted
                                      : isa::TripCount{.value = dice_.between(0, 3)};
    trips.may_end = dice_.one_in(5);
    const bool had_streams = std::exchange(has_streams_, has_streams_ && !trips.may_end);
    k_.begin_loop(trips);
    add_steps(size, depth + 1);
    if (trips.may_end) {
      const Value value = any_value();
      k_.while_any(k_.compute(Op::equal, Type::i32, k_.compute(Op::bit_and, Type::i32, value, k_.integer(7)),
                              counter));
    }
    k_.assign(counter, k_.add_integers(counter, k_.integer(dice_.between(1, 2))));
    for (int count = dice_.between(0, 2); count > 0; --count) {
      const Value value = any_value();
      k_.assign(values_[dice_.between(0, static_cast<int>(outer_values) - 1)], value);
    }
    write_unused(outer_values);
    k_.end_loop();
    has_streams_ = had_streams;
    values_.resize(outer_values);
    indices_ = outer_indices;
  }

  void add_steps(int size, int depth) {
    while (size > 0) {
      if (depth < 3 && dice_.one_in(depth == 0 ? 4 : 25)) {
        const int inner = dice_.between(1, size);
        add_loop(inner, depth);
        size -= inner;
      } else {
        add_op();
        --size;
      }
    }
  }

  Dice dice_;
  const Machine& machine_;
  Builder k_;
  std::vector<int> inputs_;
  std::vector<int> outputs_;
  std::vector<Value> values_;
  std::vector<Value> indices_;
  std::set<Value> used_;
  bool has_streams_ = true;  ///< A loop that may end early has none.
};

}  // namespace

isa::KernelGraph random_kernel(unsigned seed, int size, const Machine& machine) {
  return RandomKernel(seed, size, machine).graph();
}

Machine random_machine(unsigned seed) {
  static const Machine imagine = preset("imagine");
  Dice dice(~seed);
  Machine machine = imagine;
  machine.word_bits = dice.one_of({32, 32, 64});
  Machine::Clusters& clusters = machine.clusters;
  clusters.count = dice.one_of({1, 2, 4, 8});
  clusters.multiply_add = dice.one_in(3);
  clusters.adders = dice.between(clusters.multiply_add ? 0 : 1, 4);
  clusters.multipliers = dice.between(1, 4);
  clusters.dividers = dice.between(0, 2);
  clusters.comm_units = dice.between(1, 2);
  clusters.scratchpad_words = dice.one_of({0, 256, 256, 256});
  clusters.lrf_words = dice.one_of({2, 3, 4, 8, 16, 16});
  clusters.multiplier_lrf_words = dice.one_of({2, 4, 32});
  clusters.condition_registers = dice.one_of({1, 2, 16});
  Machine::Latency& latency = machine.latency;
  for (int* cycles : {&latency.float_add, &latency.multiply, &latency.int_add, &latency.compare,
                      &latency.logic, &latency.convert, &latency.scratchpad, &latency.comm}) {
    *cycles = dice.between(1, 6);
  }
  for (int* cycles : {&latency.divide, &latency.sqrt, &latency.int_divide, &latency.divide_interval}) {
    *cycles = dice.between(1, 20);
  }
  return machine;
}

}  // namespace sf95c::sched::test
