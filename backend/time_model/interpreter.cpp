#include "backend/time_model/interpreter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/plan/footprint.h"
#include "backend/plan/stream_program/strips.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/sampling.h"
#include "backend/time_model/step_cost.h"

namespace sf95c::plan {

using isa::Operand;

/// `Model::allowance` counts nodes of expressions. A statement stands for several, since it shares its
/// operands.
constexpr std::int64_t effort_of_a_statement = 8;

Interpreter::Interpreter(stream::Program program, stream::Resources& resources, Trace& trace)
    : program_(std::move(program)), resources_(resources), trace_(trace), machine_(trace.model.machine) {
  for (const std::optional<isa::Constant>& each : program_.registers)
    registers_.push_back({each ? each->bits : 0});
}

void Interpreter::run() {
  follow(program_.body);
  timeline();
}

/// With the host's work so far.
Timeline& Interpreter::timeline() {
  if (host_cycles_ > 0) trace_.timeline.work(std::exchange(host_cycles_, 0));
  return trace_.timeline;
}

// The host

void Interpreter::follow(const stream::Block& block) {
  trace_.effort += std::ssize(block) * effort_of_a_statement;
  for (const stream::Statement& statement : block)
    std::visit([this](const auto& each) { this->follow(each); }, statement.what);
}

void Interpreter::estimate(const stream::Block& block) {
  const double cycles = host_cycles_;
  is_estimating_ = true;
  follow(block);
  is_estimating_ = false;
  host_cycles_ = cycles;
}

void Interpreter::follow(const isa::Compute& compute) {
  const Value a = at(compute.operands[0]);
  const Value b = at(compute.operands[1]);
  const Value c = at(compute.operands[2]);
  Value& result = registers_[compute.result];
  if (compute.op == isa::Op::copy) {
    result = a;
    return;
  }
  host_cycles_ += machine_.host.cycles_per_operation;
  if (compute.op == isa::Op::select && a.is_known()) {
    result = a.bits != 0 ? b : c;
    return;
  }
  result = {isa::evaluate(compute.op, compute.type, a.bits, b.bits, c.bits)};
  const bool fails = compute.op == isa::Op::logical_and && (a == Value{} || b == Value{});
  if (!fails && (!a.is_known() || !b.is_known() || !c.is_known()))
    result.token =
        mix(mix(mix(static_cast<std::uint64_t>(compute.op), a.identity()), b.identity()), c.identity());
}

void Interpreter::follow(const stream::Read& read) {
  if (read.place.is_element() && !is_estimating_) {
    timeline();
    trace_.await_reads(read.place);
    host_cycles_ += host_cycles(read.place, machine_);
  }
  registers_[read.result] = trace_.values.of(read.place);
}

void Interpreter::follow(const stream::Write& write) {
  host_cycles_ += host_cycles(write.place, machine_);
  trace_.values.set(write.place, at(write.value));
}

void Interpreter::follow(const stream::Assume& assume) {
  const Value value = at(assume.value);
  const bool rests_on_size = assume.risk == stream::Assume::Risk::spoils_prediction;
  set(assume.result, value.is_known() || (rests_on_size && trace_.model.is_size_certain)
                         ? value.integer()
                         : assume.otherwise.value_or(value.integer()));
  if (!value.is_known() && rests_on_size) trace_.has_guessed = true;
}

void Interpreter::follow(const stream::If& test) {
  if ((integer(test.condition) != 0) == test.when) follow(test.body);
}

void Interpreter::follow(const stream::Host& host) {
  timeline();
  trace_.run_scalar(host.statements);
}

void Interpreter::follow(const stream::Source& source) {
  timeline();
  trace_.run_around(*source.stmt, source.tests, [&](std::size_t block) {
    follow(source.blocks[block]);
    timeline();
  });
}

/// Unless their number is known, they are taken to be none.
void Interpreter::follow(const stream::Iterations& part) {
  const std::int64_t trips = integer(part.end) - integer(part.begin);
  if (at(part.begin).is_known() && at(part.end).is_known() && trips > 0)
    host_cycles_ += static_cast<double>(trips) * host_cycles_per_trip(*part.loop->source, machine_);
  trace_.values.skip({part.loop->source, 1});
}

void Interpreter::follow(const stream::Run& run) {
  std::unique_ptr<Interpreter>& strips = loops_[run.loop];
  if (!strips)
    strips = std::make_unique<Interpreter>(stream::lower_strips(*run.loop, resources_), resources_, trace_);
  timeline();
  strips->run();
}

// Loops

void Interpreter::follow(const stream::Loop& loop) {
  set(loop.counter, integer(loop.begin));
  loop.strips ? follow_strips(loop, *loop.strips) : follow_until(loop, integer(loop.end));
}

void Interpreter::follow_until(const stream::Loop& loop, std::int64_t end) {
  while (integer(loop.counter) < end) {
    follow(loop.body);
    set(loop.counter, integer(loop.counter) + std::max<std::int64_t>(integer(loop.step), 1));
    host_cycles_ += 3.0 * machine_.host.cycles_per_operation;
  }
}

/// A sample is the iterations of one full strip, which shorter strips may share among them.
void Interpreter::follow_strips(const stream::Loop& loop, const stream::Strips& strips) {
  const std::int64_t begin = integer(loop.begin);
  const std::int64_t end = integer(loop.end);
  const std::int64_t size = std::max<std::int64_t>(integer(strips.size), 1);
  const auto go_to = [&](std::int64_t number) {
    set(loop.counter, begin + number * size);
    set(strips.number, number);
  };
  const auto kind_of = [&](std::int64_t number) {
    go_to(number);
    estimate(strips.probe);
    std::uint64_t kind = 0;
    for (const Operand test : strips.tests) kind = mix(kind, integer(test) != 0 ? 1 : 0);
    return kind;
  };
  const std::int64_t inside = integer(strips.inside);
  Sampling sampling = inside < 4 ? Sampling{3, 6} : Sampling{1, inside < 16 ? 2 : 1};
  if (strips.work == stream::Strips::Work::varied)
    sampling = inside == 1 ? Sampling{3, 24, true} : Sampling{0, 2, true};
  const std::vector<Sample> samples = sample((end - begin + size - 1) / size, sampling,
                                             strips.tests.empty() ? nullptr : std::function(kind_of));

  const double weight = timeline().weight;
  go_to(0);
  for (const Sample& each : samples) {
    timeline().weight = weight * each.weight;
    if (integer(loop.counter) < begin + each.iteration * size) go_to(each.iteration);
    follow_until(loop, std::min(begin + (each.iteration + 1) * size, end));
  }
  timeline().weight = weight;
}

// Stream instructions

void Interpreter::send(const Timeline::Instruction& instruction, const stream::Send& send) {
  timeline().send(instruction, send.what.ordering, registers_);
}

void Interpreter::write(Trace::Register& target, std::uint64_t contents, const stream::Send& send) {
  host_cycles_ += machine_.host.cycles_per_operation;
  if (std::exchange(target.contents, contents) != contents) this->send({}, send);
}

void Interpreter::follow(const stream::Send& send) {
  const isa::StreamInstruction& what = send.what.instruction;
  if (const auto* descriptor = std::get_if<isa::WriteDescriptor>(&what)) {
    Trace::Register& target = trace_.descriptors[integer(descriptor->number)];
    target.value = integer(descriptor->length);
    write(target, mix(integer(descriptor->start), target.value), send);
  } else if (const auto* argument = std::get_if<isa::WriteArgument>(&what)) {
    Trace::Register& target = trace_.arguments[integer(argument->number)];
    target.value = integer(argument->value);
    write(target, at(argument->value).identity(), send);
  } else if (const auto* address = std::get_if<isa::WriteAddressRegister>(&what)) {
    address_ = address;
    write(trace_.address_registers[integer(address->number)],
          mix(mix(at(address->base).identity(), send.transfer->array()),
              mix(integer(address->stride), integer(address->record_words))),
          send);
  } else if (const auto* instruction = std::get_if<isa::Transfer>(&what)) {
    transfer(*instruction, send);
  } else if (const auto* run = std::get_if<isa::RunKernel>(&what)) {
    run_kernel(*run, send);
  } else if (std::holds_alternative<isa::LoadMicrocode>(what)) {
    load_microcode(send);
  } else {
    this->send({}, send);
  }
  if (const auto* read = std::get_if<isa::ReadResult>(&what)) {
    trace_.timeline.await_answer();
    // The effort so far gives a token that no other value has.
    registers_[read->result] = {isa::is_real(read->type) ? 0 : static_cast<isa::Bits>(trace_.model.size),
                                mix(trace_.effort, read->result)};
  }
}

void Interpreter::transfer(const isa::Transfer& instruction, const stream::Send& send) {
  const Transfer& step = *send.transfer;
  const auto known = [&](Operand each) {
    return at(each).is_known() ? std::optional(integer(each)) : std::nullopt;
  };
  const std::int64_t stride =
      known(address_->stride)
          .value_or(step.typical_stride != 0 ? step.typical_stride : integer(address_->stride));
  const auto [pattern, words] = cost_of(
      step, {integer(address_->record_words), integer(send.records), stride, known(address_->index_limit)},
      machine_);
  Timeline::Instruction timed{
      .unit = Timeline::Unit::generator,
      .cycles = trace_.model.memory.latency(instruction.is_store, words),
      .words = words,
      .pattern = pattern,
      .array = step.array(),
      .span = std::max(
          words * static_cast<double>(pattern.stride) / static_cast<double>(pattern.record_words), words)};
  const std::int64_t length = trace_.descriptors[integer(instruction.descriptor)].value;
  timed.port_words = std::max(static_cast<double>(whole_blocks(length, machine_)) / words, 1.0);
  if (step.indices)
    timed.port_words += 1 / static_cast<double>(std::max<std::int64_t>(integer(address_->record_words), 1));

  // Indices that rise keep in step with those of the strip's other transfers, so the bases tell their gaps.
  if (at(address_->base).is_known() && (!step.indices || step.is_in_order))
    timed.address = integer(address_->base) / step.element_bytes;
  if (step.indices) timed.span = HUGE_VAL;
  this->send(timed, send);
  trace_.memory_words += words * trace_.timeline.weight;
  trace_.has_guessed = trace_.has_guessed || step.is_conditional;
  if (instruction.is_store) trace_.values.forget(step.array());
}

void Interpreter::load_microcode(const stream::Send& send) {
  std::vector<const isa::Kernel*>& store = trace_.control_store;
  host_cycles_ += machine_.host.cycles_per_operation;
  if (std::ranges::count(store, send.call->kernel.get()) > 0) return;
  store.push_back(send.call->kernel.get());
  std::int64_t words = 0;
  for (const isa::Kernel* each : store) words += std::ssize(each->microcode.value().words);
  for (; words > machine_.microcontroller.store_instructions && store.size() > 1; store.erase(store.begin()))
    words -= std::ssize(store.front()->microcode.value().words);
  this->send({.unit = Timeline::Unit::generator, .cycles = microcode_cycles(*send.call, trace_.model)}, send);
}

void Interpreter::run_kernel(const isa::RunKernel& instruction, const stream::Send& send) {
  const isa::Microcode& code = send.call->code();
  for (const isa::MicroLoop& loop : code.loops) trace_.has_guessed = trace_.has_guessed || loop.trips.may_end;
  trace_.count_call(*send.call->kernel);
  const auto descriptor = [&](std::size_t stream) -> auto& {
    return trace_.descriptors[integer(instruction.descriptors[stream])];
  };
  const KernelCost cost = cost_of(code,
                                  {[&](std::size_t stream) { return descriptor(stream).value; },
                                   [&](std::size_t number) { return trace_.arguments[number].value; }},
                                  machine_);
  for (std::size_t stream = 0; stream < code.streams.size(); ++stream) {
    if (code.streams[stream].sets_length()) descriptor(stream).contents.reset();
  }
  for (const int number : send.call->accumulators) trace_.arguments[number].contents.reset();
  this->send({.unit = Timeline::Unit::clusters, .cycles = cost.cycles, .words = cost.srf_words}, send);
}

}  // namespace sf95c::plan
