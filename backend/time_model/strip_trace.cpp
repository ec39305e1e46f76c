#include "backend/time_model/strip_trace.h"

#include <algorithm>
#include <utility>

#include "backend/plan/footprint.h"
#include "backend/time_model/sampling.h"
#include "backend/time_model/step_cost.h"

namespace sf95c::plan {
namespace {

using ir::Expr;
using Instruction = Timeline::Instruction;
using Unit = Timeline::Unit;

enum class File { descriptors, addresses, arguments, control_store };

int register_of(File file, std::int64_t number) {
  return static_cast<int>(number) * 4 + static_cast<int>(file);
}

constexpr std::int64_t kernel_tag = -1;

// For the loop over strips itself, and for going back a strip to send its stores.
constexpr int operations_per_strip = 7;
constexpr int operations_per_delay = 5;

/// As code generation charges: the arithmetic in subscripts is part of the access.
double cycles_of(const Expr& expr, const Machine& machine, bool counts_operations) {
  double cycles = expr.is_element() ? machine.host.cycles_per_access : 0;
  if (expr.kind() == Expr::Kind::operation && counts_operations) cycles += machine.host.cycles_per_operation;
  for (const Expr& operand : expr.operands())
    cycles += cycles_of(operand, machine, counts_operations && !expr.is_read());
  return cycles;
}

void await_element(const Expr& element, bool writes, Trace& trace) {
  const std::optional<std::int64_t> bytes = trace.values.known(ir::address_of(element));
  trace.timeline.await_word(element.variable(),
                            bytes ? std::optional(*bytes / isa::size_of(element.type())) : bytes, writes);
}

void await_reads(const Expr& expr, Trace& trace) {
  ir::for_each_node(expr, [&](const Expr& node) {
    if (node.is_element()) await_element(node, false, trace);
  });
}

class StripTracer {
 public:
  StripTracer(const StripLoop& loop, const std::vector<Resident>& residents, Trace& trace)
      : loop_(loop),
        residents_(residents),
        trace_(trace),
        machine_(trace.model.machine),
        values_(trace.values),
        timeline_(trace.timeline),
        value_([this](const Expr& expr) { return std::optional(values_.of(expr).integer()); }),
        transfers_(loop.transfers()),
        operands_(trace.operands.try_emplace(&loop, loop, trace.model.program).first->second),
        have_waited_(loop.axes.size() + 1, std::vector<bool>(loop.steps.size())) {
    for (int level = 0; level <= std::ssize(loop.axes); ++level)
      turns_.push_back(&trace.turns[{loop.id, level}]);
  }

  void run() {
    trace_.run_scalar(loop_.setup);
    trace_.has_guessed = trace_.has_guessed || loop_.stop || loop_.has_conditional_transfers();
    for (const Axis& axis : loop_.axes) {
      const Value extent = values_.of(axis.end - axis.begin);
      trace_.has_guessed = trace_.has_guessed || !extent.is_known();
      extents_.push_back(extent.is_known() ? extent.integer() : axis.extent.value_or(axis.likely_extent));
      if (extents_.back() <= 0) return;
    }

    for (std::size_t level = 0; level < extents_.size(); ++level) {
      const Axis& axis = loop_.axes[level];
      const std::int64_t size = std::max<std::int64_t>(integer(axis.size_when_run()), 1);
      values_.set(axis.full, {static_cast<isa::Bits>(std::min(size, extents_[level]))});
    }
    for (const Buffer& buffer : loop_.buffers) copy_words_.push_back(buffer_words(buffer, loop_, machine_));
    for (const Accumulator& each : loop_.accumulators) write_argument(each.number, each.home);
    compute(operands_.before_strips() + 2 * static_cast<int>(loop_.axes.size()));
    run_level(0);
    for (const Accumulator& each : loop_.accumulators) {
      timeline_.send({.reads = {register_of(File::arguments, each.number)}});
      timeline_.await_answer();
      timeline_.work(host_cycles(each.home, machine_));
      values_.forget(each.home.variable());
    }
    for (const Transfer* transfer : transfers_) {
      if (transfer->is_store) values_.forget(transfer->array());
    }
    trace_.run_scalar(loop_.afterwards);
  }

 private:
  std::int64_t& turn(int level) { return *turns_[level]; }
  std::int64_t integer(const Expr& expr) const { return values_.of(expr).integer(); }
  bool holds(const Expr& condition) const { return values_.of(condition).bits != 0; }

  void compute(int operations) {
    timeline_.work(static_cast<double>(operations) * machine_.host.cycles_per_operation);
  }

  void run_level(int level) {
    compute(level == 0 ? 1 : operations_per_strip);
    std::fill(have_waited_[level].begin(), have_waited_[level].end(), false);
    if (level == std::ssize(loop_.axes) && loop_.time_tile) {
      beat_ = trace_.beats += 2;
      run_steps(0, static_cast<int>(loop_.steps.size()), nullptr);
    } else if (level == std::ssize(loop_.axes)) {
      run_strip();
    } else {
      send_transfers([&](const Transfer& each) { return loop_.level_of(each) == level && !each.is_store; });
      run_axis(level);
      send_transfers([&](const Transfer& each) { return loop_.level_of(each) == level && each.is_store; });
    }
    ++turn(level);
  }

  template <class Test>
  void send_transfers(Test&& is_due) {
    for (int step = 0; step < std::ssize(loop_.steps); ++step) {
      const auto* transfer = std::get_if<Transfer>(&loop_.steps[step]);
      if (transfer != nullptr && is_due(*transfer)) send_transfer(*transfer, step);
    }
  }

  std::int64_t size_of(int level) const { return integer(loop_.axes[level].full); }

  void go_to(int level, std::int64_t strip) {
    const Axis& axis = loop_.axes[level];
    const std::int64_t size = size_of(level);

    values_.set(axis.origin, {static_cast<isa::Bits>(values_.known(axis.begin).value_or(0) + strip * size)});
    values_.set(axis.length, {static_cast<isa::Bits>(std::min(size, extents_[level] - strip * size))});
    values_.set(axis.number, {static_cast<isa::Bits>(strip)});
  }

  /// Strips are of one kind if the same transfers go to memory in the first strip inside them.
  std::uint64_t kind_of(int level, std::int64_t strip) {
    for (int inner = level; inner < std::ssize(loop_.axes); ++inner) go_to(inner, inner == level ? strip : 0);
    std::uint64_t kind = 0;
    for (const Transfer* transfer : transfers_) kind = mix(kind, holds(transfer->is_needed) ? 1 : 0);
    return kind;
  }

  void run_axis(int level) {
    const auto strips_of = [&](int each) { return (extents_[each] + size_of(each) - 1) / size_of(each); };
    double inside = 1;
    for (int inner = level + 1; inner < std::ssize(loop_.axes); ++inner)
      inside *= static_cast<double>(strips_of(inner));
    const bool varies =
        std::ranges::any_of(transfers_, [](const Transfer* each) { return !each->is_needed.is_constant(); });
    std::function<std::uint64_t(std::int64_t)> kinds;
    if (varies) kinds = [&](std::int64_t strip) { return kind_of(level, strip); };

    const bool is_innermost = level + 1 == std::ssize(loop_.axes);
    if (is_innermost) previous_.reset();
    const double weight = timeline_.weight;
    Sampling sampling = inside < 4 ? Sampling{3, 6} : Sampling{1, inside < 16 ? 2 : 1};
    if (loop_.time_tile)
      sampling = is_innermost ? Sampling{3, 24, true} : Sampling{0, 2, true};  // no two are alike
    for (const Sample& each : sample(strips_of(level), sampling, kinds)) {
      timeline_.weight = weight * each.weight;
      go_to(level, each.iteration);
      run_level(level + 1);
      if (is_innermost) previous_ = each.iteration;
    }
    timeline_.weight = weight;
    if (is_innermost) send_delayed_stores();
  }

  void send_delayed_stores() {
    if (!previous_ || std::ranges::none_of(transfers_, &Transfer::is_delayed)) return;
    const int level = static_cast<int>(loop_.axes.size()) - 1;
    const std::int64_t present = integer(loop_.axes.back().number);
    compute(operations_per_delay);
    go_to(level, *previous_);
    --turn(level + 1);
    send_transfers([](const Transfer& each) { return each.is_delayed; });
    ++turn(level + 1);
    go_to(level, present);
  }

  void run_strip() {
    bool awaits_stores = !loop_.stores_trail_kernels;
    for (int step = 0; step < std::ssize(loop_.steps); ++step) {
      if (const auto* call = std::get_if<KernelCall>(&loop_.steps[step])) {
        if (std::exchange(awaits_stores, false)) send_delayed_stores();
        compute(operands_.of_step(step).always);
        send_kernel(*call);
      } else if (const auto& transfer = std::get<Transfer>(loop_.steps[step]);
                 loop_.level_of(transfer) == std::ssize(loop_.axes) && !transfer.is_delayed) {
        send_transfer(transfer, step);
      }
    }
    if (loop_.stores_trail_kernels) send_delayed_stores();
  }

  void run_steps(int step, int end, const Repeat* outer) {
    while (step < end) {
      const Repeat* repeat = loop_.repeat_at(step, outer);
      if (repeat != nullptr) {
        run_repeat(*repeat);
      } else if (const auto* call = std::get_if<KernelCall>(&loop_.steps[step])) {
        compute(operands_.of_step(step).always);
        send_kernel(*call);
      } else {
        send_transfer(std::get<Transfer>(loop_.steps[step]), step);
      }
      step = repeat != nullptr ? repeat->end_step : step + 1;
    }
  }

  /// Guesses count as known, so that equal values of two turns are seen to be equal.
  void run_repeat(const Repeat& repeat) {
    const std::int64_t end = integer(repeat.end);
    for (std::int64_t at = integer(repeat.begin); at < end;
         at += std::max<std::int64_t>(integer(repeat.step), 1)) {
      values_.set(repeat.counter, {static_cast<isa::Bits>(at)});
      for (const ir::Stmt& stmt : repeat.head)
        values_.set(stmt.as<ir::Assign>()->target, {values_.of(stmt.as<ir::Assign>()->value).bits});
      compute(operands_.of_turn(repeat));
      run_steps(repeat.first_step, repeat.end_step, &repeat);
    }
  }

  std::optional<std::uint64_t>& contents_of(int number) {
    if (number >= std::ssize(trace_.registers)) trace_.registers.resize(number + 1);
    return trace_.registers[number];
  }

  void write_register(int number, std::uint64_t contents) {
    timeline_.work(machine_.host.cycles_per_operation);
    if (std::exchange(contents_of(number), contents) != contents) timeline_.send_write(number);
  }

  void write_argument(int number, const Expr& value) {
    await_reads(value, trace_);
    timeline_.work(cycles_of(value, machine_, false));
    write_register(register_of(File::arguments, number), values_.of(value).identity());
  }

  std::int64_t number_of(Registers registers, int buffer, int file_size) {
    return (registers.first + turn(loop_.buffers[buffer].level) % registers.copies) % file_size;
  }

  void use_stream(const Stream& stream, bool writes, Instruction& instruction) {
    const Buffer& buffer = loop_.buffers[stream.buffer];
    const std::int64_t copy =
        buffer.stay && buffer.stay->turn ? integer(buffer.stay->turn) : turn(buffer.level);
    std::int64_t start = buffer.start + copy % buffer.depth * copy_words_[stream.buffer];
    if (buffer.stay && holds(buffer.stay->when))
      start = residents_[buffer.stay->resident].start + integer(buffer.stay->offset);
    start += integer(stream.offset);
    const std::int64_t length = integer(stream.length);
    const auto own = std::ranges::find(loop_.descriptors, stream, &StreamDescriptors::stream);
    const Registers registers =
        own != loop_.descriptors.end() ? own->registers : Registers{spare_descriptor_++};
    const int number =
        register_of(File::descriptors, number_of(registers, stream.buffer, machine_.srf.descriptors));
    write_register(number, mix(start, length));
    instruction.reads.push_back(number);
    instruction.srf.push_back({start, start + length, writes});
  }

  static std::int64_t tag_of(int loop, int step) { return (std::int64_t{loop} + 1) << 20U | step; }

  void send_transfer(const Transfer& transfer, int step) {
    const bool relays = transfer.relay && holds(transfer.relay->condition);
    const StripOperands::Operations& operations = operands_.of_step(step);
    const bool is_needed = holds(transfer.is_needed);
    compute(operations.always + (is_needed ? operations.if_needed : 0) +
            (relays ? operations.if_relayed : 0));
    if (relays && transfer.is_store) send_kernel(transfer.relay->call);
    if (is_needed) send_to_memory(transfer, step);
    if (relays && !transfer.is_store) send_kernel(transfer.relay->call);
  }

  void send_to_memory(const Transfer& transfer, int step) {
    const Lookup lookup = [&](const Expr& expr) {
      const bool needs_to_know = &expr == &transfer.stride || &expr == &transfer.index_limit;
      return needs_to_know && !loop_.time_tile ? values_.known(expr) : value_(expr);
    };
    const auto [pattern, words] = cost_of(transfer, lookup, machine_);
    const Value base = values_.of(transfer.base);
    Instruction instruction{
        .unit = Unit::generator,
        .cycles = trace_.model.memory.latency(transfer.is_store),
        .words = words,
        .pattern = pattern,
        .array = transfer.array(),
        .span = std::max(
            words * static_cast<double>(pattern.stride) / static_cast<double>(pattern.record_words), words),
        .tag = tag_of(loop_.id, step),
        .beat = beat_};
    if (base.is_known() && !transfer.indices) instruction.address = base.integer() / transfer.element_bytes;
    use_stream(transfer.data, !transfer.is_store, instruction);
    if (transfer.indices) use_stream(*transfer.indices, false, instruction);
    const int number = register_of(
        File::addresses,
        number_of(transfer.address_registers, transfer.data.buffer, machine_.memory.address_registers));
    write_register(number, mix(mix(base.identity(), transfer.array()),
                               mix(pattern.stride, integer(transfer.record_words))));
    instruction.reads.push_back(number);
    for (const Conflict& conflict : transfer.conflicts) {
      if (!conflict.level || !have_waited_[*conflict.level][step])
        instruction.awaited.push_back(
            tag_of(conflict.loop == same_loop ? loop_.id : conflict.loop, conflict.step));
      instruction.keeps_order = instruction.keeps_order || conflict.level.has_value();
    }
    for (std::vector<bool>& steps : have_waited_) steps[step] = true;
    trace_.memory_words += words * timeline_.weight;
    timeline_.send(instruction);
  }

  void load_microcode(const KernelCall& call) {
    std::vector<const isa::Kernel*>& store = trace_.control_store;
    timeline_.work(machine_.host.cycles_per_operation);
    if (std::ranges::count(store, call.kernel.get()) > 0) return;
    store.push_back(call.kernel.get());
    std::int64_t words = 0;
    for (const isa::Kernel* each : store) words += std::ssize(each->microcode.value().words);
    for (; words > machine_.microcontroller.store_instructions && store.size() > 1;
         store.erase(store.begin()))
      words -= std::ssize(store.front()->microcode.value().words);
    timeline_.send({.unit = Unit::generator,
                    .cycles = microcode_cycles(call, trace_.model),
                    .writes = {register_of(File::control_store, 0)},
                    .awaited = {kernel_tag}});
  }

  void send_kernel(const KernelCall& call) {
    load_microcode(call);
    const KernelCost cost = cost_of(call, value_, machine_);
    Instruction instruction{.unit = Unit::clusters,
                            .cycles = cost.cycles,
                            .words = cost.srf_words,
                            .reads = {register_of(File::control_store, 0)},
                            .tag = kernel_tag,
                            .beat = loop_.time_tile && !loop_.time_tile->overlaps ? beat_ + 1 : beat_};
    for (std::size_t i = 0; i < call.streams.size(); ++i) {
      use_stream(call.streams[i], call.code().streams[i].is_output, instruction);
      if (!call.code().streams[i].sets_length()) continue;
      instruction.writes.push_back(instruction.reads.back());
      contents_of(instruction.writes.back()).reset();
    }
    for (const Argument& argument : call.arguments) {
      write_argument(argument.number, argument.value);
      instruction.reads.push_back(register_of(File::arguments, argument.number));
    }
    for (const int number : call.accumulators) {
      instruction.writes.push_back(register_of(File::arguments, number));
      contents_of(instruction.writes.back()).reset();
    }
    timeline_.send(instruction);
  }

  const StripLoop& loop_;
  const std::vector<Resident>& residents_;
  Trace& trace_;
  const Machine& machine_;
  Values& values_;
  Timeline& timeline_;
  Lookup value_;
  std::vector<const Transfer*> transfers_;
  const StripOperands& operands_;
  std::vector<std::int64_t*> turns_;
  std::vector<std::int64_t> extents_;
  std::vector<std::int64_t> copy_words_;
  std::vector<std::vector<bool>>
      have_waited_;                       ///< For each level, the steps that its present strip has sent.
  std::optional<std::int64_t> previous_;  ///< The strip before, along the innermost axis.
  int spare_descriptor_ = 0;
  std::int64_t beat_ = 0;
};

}  // namespace

void Trace::charge(const ir::Stmt& stmt) {
  if (stmt.costs_nothing || ir::only_observes(stmt)) return;
  const auto* assign = stmt.as<ir::Assign>();
  for (const Expr& each :
       assign != nullptr ? std::vector{assign->target, assign->value} : ir::inputs_of(stmt)) {
    await_reads(each, *this);
    if (stmt.is_added) charge(each);
  }
  if (assign != nullptr && assign->target.is_element()) await_element(assign->target, true, *this);
  if (!stmt.is_added) timeline.work(host_cycles(stmt, model.machine));
}

void Trace::charge(const Expr& expr) {
  if (expr.is_read()) return timeline.work(host_cycles(expr, model.machine));
  if (expr.operands().empty() || !computed.insert(numbers.of(expr)).second) return;
  if (!expr.is(ir::Op::to_i64)) timeline.work(model.machine.host.cycles_per_operation);
  for (const Expr& operand : expr.operands()) charge(operand);
}

void Trace::run_scalar(ir::Statements statements) {
  for (const ir::Stmt& stmt : statements) {
    charge(stmt);
    const auto* test = stmt.as<ir::If>();
    if (test == nullptr) {
      values.pass({&stmt, 1});
    } else if (const std::optional<std::int64_t> outcome = values.known(test->condition)) {
      run_scalar(*outcome != 0 ? test->then_body : test->else_body);
    } else {
      const double weight = std::exchange(timeline.weight, timeline.weight / 2);
      run_scalar(test->then_body);
      run_scalar(test->else_body);
      timeline.weight = weight;
      values.skip({&stmt, 1});
    }
  }
}

void trace_strips(const StripLoop& loop, const std::vector<Resident>& residents, Trace& trace) {
  StripTracer(loop, residents, trace).run();
}

double host_cycles(const Expr& expr, const Machine& machine) {
  return cycles_of(expr, machine, true);
}

double host_cycles(const ir::Stmt& stmt, const Machine& machine) {
  if (stmt.costs_nothing || ir::only_observes(stmt)) return 0;
  const auto* assign = stmt.as<ir::Assign>();
  double cycles = 0;
  for (const Expr& each :
       assign != nullptr ? std::vector{assign->target, assign->value} : ir::inputs_of(stmt))
    cycles += host_cycles(each, machine);
  return cycles;
}

}  // namespace sf95c::plan
