#include "backend/codegen/step_emitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "backend/plan/footprint.h"

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using ir::wide;
using isa::no_operand;
using isa::Operand;
using isa::Ordering;

std::string space_of(const plan::StripLoop& loop, std::size_t buffer) {
  return fmt::format("loop{}_buffer{}", loop.id, buffer);
}
std::string space_of(std::size_t resident) {
  return fmt::format("resident{}", resident);
}

}  // namespace

isa::Tag TagTable::operator()(const std::string& name, Operand index) {
  const auto [entry, is_new] = numbers_.try_emplace(name, static_cast<int>(names_.size()));
  if (is_new) names_.push_back(name);
  return {entry->second, index};
}

StepEmitter::StepEmitter(const plan::StripLoop& loop, RegionResources& resources, Target& target)
    : loop_(loop),
      region_(resources.region),
      resources_(resources),
      target_(target),
      code_(target.host.code()),
      tag_(target.tags) {
  for (std::size_t level = 0; level <= loop_.axes.size(); ++level) turns_.push_back(target.temporary("turn"));
  for (int step = 0; step < std::ssize(loop_.steps); ++step) {
    const auto* transfer = std::get_if<plan::Transfer>(&loop_.steps[step]);
    for (const plan::Conflict& conflict :
         transfer != nullptr ? transfer->conflicts : std::vector<plan::Conflict>{}) {
      if (conflict.level && *conflict.level < loop_.level_of(*transfer))
        awaited_index_[{step, *conflict.level}] = target.temporary("awaited");
    }
  }
}

void StepEmitter::begin_strip(int level) {
  for (const auto& [place, index] : awaited_index_) {
    if (place.second == level) target_.assign(index, wide(0));
  }
  if (level < std::ssize(loop_.axes) || !loop_.time_tile) return;
  latest_transfers_ = target_.temporary("latest");
  earlier_transfers_ = target_.temporary("earlier");
  target_.assign(earlier_transfers_, latest_transfers_);
}

void StepEmitter::add_turns(int level, int count) {
  target_.assign(turns_[level], turns_[level] + ir::integer(count));
}

void StepEmitter::emit_apart(const std::function<void()>& body) {
  const auto outside = std::exchange(written_, {});
  body();
  written_ = outside;
}

void StepEmitter::emit_barrier() {
  target_.emit_if(ir::logical_not(resources_.has_barrier), [&] {
    send(isa::Barrier{}, {});
    target_.assign(resources_.has_barrier, ir::integer(1));
  });
}

void StepEmitter::send(isa::StreamInstruction instruction, Ordering ordering,
                       const std::vector<plan::Stream>& streams) {
  isa::Send whole{std::move(instruction), std::move(ordering)};
  for (const plan::Stream& stream : streams) whole.arrays.push_back(contents_of(stream.buffer));
  code_.emit(std::move(whole));
}

std::string StepEmitter::contents_of(int number) const {
  const plan::Buffer& buffer = loop_.buffers[number];
  ir::VariableId array = buffer.stay ? region_.residents[buffer.stay->resident].array : ir::no_variable;
  for (const plan::Transfer* each : loop_.transfers()) {
    if (array == ir::no_variable && each->data.buffer == number) array = each->array();
  }
  if (array != ir::no_variable) return target_.source.variables[array].name;
  return buffer.name.substr(0, buffer.name.find('('));  // of values that never leave the chip
}

// Registers

/// Which of so many copies this strip has of the buffer, or of a register that goes with it.
Expr StepEmitter::turn_among(int copies, int buffer) const {
  if (copies == 1) return ir::integer(0, Type::i64);
  return ir::combine(Op::remainder, turns_[loop_.buffers[buffer].level], ir::integer(copies));
}

Expr StepEmitter::copy_of(int number) const {
  const plan::Buffer& buffer = loop_.buffers[number];
  if (buffer.stay && buffer.stay->turn)
    return ir::combine(Op::remainder, buffer.stay->turn, wide(buffer.depth));
  return turn_among(buffer.depth, number);
}

Operand StepEmitter::number_of(plan::Registers registers, int buffer, int file_size) {
  const int first = registers.first % file_size;
  const Expr number = turn_among(registers.copies, buffer) + ir::integer(first);
  const bool wraps = first + registers.copies > file_size;
  return target_.value(wraps ? ir::combine(Op::remainder, number, ir::integer(file_size)) : number);
}

/// A stream that has no descriptor of its own takes the next one at each use.
Operand StepEmitter::write_descriptor(const plan::Stream& stream) {
  const auto own = std::ranges::find(loop_.descriptors, stream, &plan::StreamDescriptors::stream);
  const bool has_own = own != loop_.descriptors.end();
  if (has_own && written_.contains(own->registers.first)) return written_.at(own->registers.first);
  const plan::Registers registers = has_own ? own->registers : plan::Registers{next_descriptor_++};
  const Operand number = written_[registers.first] =
      number_of(registers, stream.buffer, target_.machine.srf.descriptors);

  const plan::Buffer& buffer = loop_.buffers[stream.buffer];
  Expr start =
      copy_of(stream.buffer) * wide(plan::buffer_words(buffer, loop_, target_.machine)) + wide(buffer.start);
  if (buffer.stay)
    start = ir::select(buffer.stay->when,
                       buffer.stay->offset + wide(region_.residents[buffer.stay->resident].start), start);
  send(isa::WriteDescriptor{number, target_.value(start + stream.offset), target_.value(stream.length), true},
       rewrite("descriptor", number));
  return number;
}

// Dependences

/// A register may be written once those who use it have issued.
Ordering StepEmitter::rewrite(const std::string& file, Operand number) {
  const isa::Tag written = tag_(file + "_write", number);
  return {{written}, {tag_(file + "_use", number)}, {written}};
}

void StepEmitter::uses_register(const std::string& file, Operand number, Ordering& ordering) {
  ordering.tags.push_back(tag_(file + "_use", number));
  ordering.after_completion.push_back(tag_(file + "_write", number));
}

/// One part of a buffer or a resident. Unless `when` holds, the instruction carries one index and waits for
/// another, which nothing else has.
void StepEmitter::uses_space(const std::string& space, const Expr& part, const Expr& when, bool writes,
                             Ordering& ordering) {
  if (when.integer() == 0) return;
  const Operand awaited = target_.value(ir::select(when, part, wide(-1)));
  ordering.tags.push_back(
      tag_(space + (writes ? "_write" : "_read"),
           when.is_constant() ? awaited : target_.value(ir::select(when, part, wide(-2)))));
  if (loop_.time_tile) return;
  ordering.after_completion.push_back(tag_(space + "_write", awaited));
  if (writes) ordering.after_completion.push_back(tag_(space + "_read", awaited));
}

/// Transfers carry the number of their strip. Those of the last strip that had any stand for all before.
void StepEmitter::keeps_step(bool is_transfer, Ordering& ordering) {
  if (!loop_.time_tile) return;
  const std::string name = fmt::format("loop{}_strip", loop_.id);
  const bool is_exempt = is_transfer || loop_.time_tile->overlaps;
  ordering.after_completion.push_back(tag_("kernel"));
  ordering.after_completion.push_back(tag_(name, is_exempt ? target_.value(earlier_transfers_) : no_operand));
  if (!is_transfer) return;
  target_.assign(latest_transfers_, turns_.back());
  ordering.tags.push_back(tag_(name, target_.value(latest_transfers_)));
}

/// Waits for the other loops' buffers and the other residents that lie in those words at other times.
void StepEmitter::takes_over(std::int64_t start, std::int64_t end, std::optional<std::size_t> own_resident,
                             Ordering& ordering) {
  const auto await = [&](const std::string& space, std::int64_t first, std::int64_t words) {
    if (std::max(first, start) >= std::min(first + words, end)) return;
    for (const char* use : {"_write", "_read"}) ordering.after_completion.push_back(tag_(space + use));
  };
  for (const plan::StripLoop& loop : region_.loops) {
    for (std::size_t number = 0; &loop != &loop_ && number < loop.buffers.size(); ++number) {
      const plan::Buffer& buffer = loop.buffers[number];
      await(space_of(loop, number), buffer.start,
            buffer.depth * plan::buffer_words(buffer, loop, target_.machine));
    }
  }
  for (std::size_t number = 0; number < region_.residents.size(); ++number) {
    if (number != own_resident)
      await(space_of(number), region_.residents[number].start, region_.residents[number].words);
  }
}

/// Gives the stream's descriptor.
Operand StepEmitter::uses_stream(const plan::Stream& stream, bool writes, Ordering& ordering) {
  const Operand descriptor = write_descriptor(stream);
  uses_register("descriptor", descriptor, ordering);
  const plan::Buffer& buffer = loop_.buffers[stream.buffer];
  const Expr stays = buffer.stay ? buffer.stay->when : ir::integer(0);
  uses_space(space_of(loop_, stream.buffer), copy_of(stream.buffer), ir::logical_not(stays), writes,
             ordering);
  if (writes)
    takes_over(buffer.start, buffer.start + buffer.depth * plan::buffer_words(buffer, loop_, target_.machine),
               std::nullopt, ordering);
  if (!buffer.stay) return descriptor;

  const plan::Resident& resident = region_.residents[buffer.stay->resident];
  uses_space(space_of(buffer.stay->resident), buffer.stay->slot, stays, writes, ordering);
  if (writes) takes_over(resident.start, resident.end(), buffer.stay->resident, ordering);
  return descriptor;
}

isa::Tag StepEmitter::transfer_tag(int loop, int step, Operand index) {
  return tag_(fmt::format("loop{}_transfer{}", loop, step), index);
}

/// Only the first to be sent inside a conflict's level waits: in the others the index is -1, which no tag
/// has. Those wait for the first to issue instead.
void StepEmitter::uses_memory(const plan::Transfer& transfer, int step, Ordering& ordering) {
  ordering.tags.push_back(transfer_tag(loop_.id, step));
  for (const plan::Conflict& conflict : transfer.conflicts) {
    const int other = conflict.loop == plan::same_loop ? loop_.id : conflict.loop;
    if (std::ranges::count(region_.loops, other, &plan::StripLoop::id) == 0) continue;
    const bool waits_once = conflict.level && *conflict.level < loop_.level_of(transfer);
    const Operand index = waits_once ? target_.value(awaited_index_.at({step, *conflict.level})) : no_operand;
    ordering.after_completion.push_back(transfer_tag(other, conflict.step, index));
  }
  if (std::ranges::any_of(transfer.conflicts,
                          [](const plan::Conflict& each) { return each.level.has_value(); }))
    ordering.after_issue.push_back(transfer_tag(loop_.id, step));
}

// Transfers

Operand StepEmitter::write_address_register(const plan::Transfer& transfer) {
  const Operand number =
      number_of(transfer.address_registers, transfer.data.buffer, target_.machine.memory.address_registers);
  const Assembler::Scope scope(code_);
  send(isa::WriteAddressRegister{number, target_.value(transfer.base), target_.value(transfer.stride),
                                 target_.value(transfer.record_words), target_.value(transfer.index_limit),
                                 transfer.element_bytes, transfer.dealing, true},
       rewrite("address", number));
  return number;
}

/// What it writes to descriptors is not there if the condition fails.
void StepEmitter::emit_if(const Expr& condition, const std::function<void()>& body) {
  const auto before = written_;
  target_.emit_if(condition, body);
  if (!condition.is_constant()) written_ = before;
}

void StepEmitter::emit_transfer(const plan::Transfer& transfer, int step) {
  const auto relay = [&] {
    if (transfer.relay) emit_if(transfer.relay->condition, [&] { emit_kernel(transfer.relay->call); });
  };
  if (transfer.is_store) relay();
  emit_if(transfer.is_store && target_.writes_through ? ir::integer(1) : transfer.is_needed,
          [&] { emit_memory_transfer(transfer, step); });
  if (!transfer.is_store) relay();
}

void StepEmitter::emit_memory_transfer(const plan::Transfer& transfer, int step) {
  Ordering ordering;
  isa::Transfer instruction{.is_store = transfer.is_store, .adds = transfer.adds};
  instruction.descriptor = uses_stream(transfer.data, !transfer.is_store, ordering);
  if (transfer.is_later_piece) {
    const int written =
        tag_(space_of(loop_.buffers[transfer.data.buffer].stay.value().resident) + "_write").name;
    std::erase_if(ordering.after_completion, [&](const isa::Tag& each) { return each.name == written; });
    ordering.after_issue.push_back(transfer_tag(loop_.id, 0));
  }
  if (transfer.indices) instruction.index_descriptor = uses_stream(*transfer.indices, false, ordering);
  instruction.address_register = write_address_register(transfer);
  uses_register("address", instruction.address_register, ordering);
  uses_memory(transfer, step, ordering);
  keeps_step(true, ordering);
  code_.locate(transfer.element().location());
  send(instruction, std::move(ordering), {transfer.data});
  code_.locate(loop_.source->location);
  for (const auto& [place, index] : awaited_index_) {
    if (place.first == step) target_.assign(index, wide(-1));
  }
}

// Kernels

void StepEmitter::write_argument(int register_number, Operand argument) {
  const Operand number = code_.integer(register_number);
  send(isa::WriteArgument{number, argument, true}, rewrite("argument", number));
}

void StepEmitter::read_accumulator(const plan::Accumulator& accumulator) {
  const Operand number = code_.integer(accumulator.number);
  const Operand result = code_.scratch_register();
  send(isa::ReadResult{result, number, accumulator.home.type()},
       {.after_completion = {tag_("argument_write", number)}});
  target_.host.expressions().store(accumulator.home, result, Price::all);
}

/// A load waits for every earlier kernel, so that the program stays right with a control store of any size.
void StepEmitter::load_microcode(int kernel) {
  const Machine& machine = target_.machine;
  send(isa::LoadMicrocode{kernel, code_.integer(plan::stream_capacity(machine)),
                          code_.integer(plan::staging_words(machine))},
       {{tag_("microcode", code_.integer(kernel))}, {}, {tag_("microcode"), tag_("kernel")}});
}

void StepEmitter::emit_kernel(const plan::KernelCall& call) {
  const auto [entry, is_new] =
      resources_.kernels.try_emplace(call.kernel.get(), target_.program.kernels.size());
  isa::RunKernel instruction{.kernel = entry->second};
  if (is_new) target_.program.kernels.push_back(*call.kernel);
  if (std::ranges::count(kernels_, instruction.kernel) == 0) kernels_.push_back(instruction.kernel);
  load_microcode(instruction.kernel);
  if (std::ssize(call.streams) > target_.machine.srf.descriptors)
    throw std::logic_error("a kernel has more streams than there are descriptors");

  Ordering ordering{{tag_("kernel")}, {}, {tag_("microcode", code_.integer(instruction.kernel))}};
  for (std::size_t i = 0; i < call.streams.size(); ++i) {
    const bool writes = call.code().streams[i].is_output;
    instruction.descriptors.push_back(uses_stream(call.streams[i], writes, ordering));
    if (call.code().streams[i].sets_length())
      ordering.tags.push_back(tag_("descriptor_write", instruction.descriptors.back()));
  }
  for (const plan::Argument& argument : call.arguments) {
    write_argument(argument.number, target_.value(argument.value));
    uses_register("argument", code_.integer(argument.number), ordering);
  }
  for (const int number : call.accumulators) {
    uses_register("argument", code_.integer(number), ordering);
    ordering.tags.push_back(tag_("argument_write", code_.integer(number)));
    // The host's own write of the start would wait for them, but is skipped if the value is already there.
    ordering.after_issue.push_back(tag_("argument_use", code_.integer(number)));
  }
  keeps_step(false, ordering);
  send(std::move(instruction), std::move(ordering), call.streams);
}

}  // namespace sf95c::codegen
