#include "backend/plan/stream_program/steps.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "backend/plan/footprint.h"

namespace sf95c::stream {
namespace {

using isa::Op;
using isa::Ordering;

void add_once(std::vector<isa::Tag>& tags, int name) {
  if (std::ranges::count(tags, name, &isa::Tag::name) == 0) tags.push_back({name});
}

}  // namespace

StepLowering::StepLowering(const plan::StripLoop& loop, Resources& resources, Builder& code)
    : loop_(loop),
      resources_(resources),
      machine_(resources.machine),
      code_(code),
      turns_(loop.axes.size() + 1, code.constant(0)) {
  buffers_ = resources.buffers_of(loop.id);
  for (int step = 0; step < std::ssize(loop.steps); ++step) {
    const auto* transfer = std::get_if<plan::Transfer>(&loop.steps[step]);
    if (transfer == nullptr) continue;
    for (const plan::Conflict& conflict : transfer->conflicts) {
      if (conflict.level && *conflict.level < loop.level_of(*transfer))
        awaited_index_[{step, *conflict.level}] = code.variable();
    }
  }
}

/// Turns run on from one run of the loop to the next, so short runs alternate buffers too.
Operand StepLowering::lower_strip(int level, const std::function<void()>& write) {
  for (const auto& [place, index] : awaited_index_) {
    if (place.second == level) code_.assign(index, code_.constant(0));
  }
  if (level == std::ssize(loop_.axes) && loop_.time_tile)
    earlier_transfers_ = code_.copy(latest_transfers_ = code_.variable());
  const Operand strips = code_.variable();
  turns_[level] = code_.copy(strips);
  write();
  code_.assign(strips, code_.apply(Op::add, turns_[level], code_.constant(1)));
  return turns_[level];
}

void StepLowering::perhaps(const std::function<void()>& write) {
  const auto before = written_;
  write();
  written_ = before;
}

void StepLowering::in_turn(Operand turn, const std::function<void()>& write) {
  auto outside = std::exchange(written_, {});
  std::swap(turn, turns_.back());
  write();
  turns_.back() = turn;
  for (const auto& overwritten : written_) outside.erase(overwritten.first);
  written_ = outside;
}

std::string StepLowering::contents_of(int number) const {
  const plan::Buffer& buffer = loop_.buffers[number];
  if (buffer.in_resident)
    return resources_.source.variables[resources_.region.residents[buffer.in_resident->resident].array].name;
  for (const plan::Step& step : loop_.steps) {
    const auto* transfer = std::get_if<plan::Transfer>(&step);
    if (transfer != nullptr && transfer->data.buffer == number)
      return resources_.source.variables[transfer->array()].name;
  }
  return buffer.name.substr(0, buffer.name.find('('));  // of values that never leave the chip
}

// Registers

Operand StepLowering::copy_of(int number) {
  const plan::Buffer& buffer = loop_.buffers[number];
  const Operand turn = buffer.in_resident && buffer.in_resident->turn ? code_.term(buffer.in_resident->turn)
                                                                      : turns_[buffer.level];
  return code_.apply(Op::remainder, turn, code_.constant(buffer.depth));
}

Operand StepLowering::number_of(plan::Registers registers, int buffer, int file_size) {
  const int first = registers.first % file_size;
  const Operand copy =
      code_.apply(Op::remainder, turns_[loop_.buffers[buffer].level], code_.constant(registers.copies));
  const Operand number = code_.apply(Op::add, copy, code_.constant(first));
  const bool wraps = first + registers.copies > file_size;
  return wraps ? code_.apply(Op::remainder, number, code_.constant(file_size)) : number;
}

/// A register may be written once those who use it have issued.
void StepLowering::write_register(Resource written, Operand number, isa::StreamInstruction instruction,
                                  const plan::Transfer* transfer) {
  const isa::Tag own = tag(written, number);
  code_.send({{std::move(instruction), {{own}, {tag(readers_of(written), number)}, {own}}}, transfer});
}

/// A stream that has no descriptor of its own takes the next one at each use.
Operand StepLowering::write_descriptor(const plan::Stream& stream) {
  const auto own = std::ranges::find(loop_.descriptors, stream, &plan::StreamDescriptors::stream);
  const bool has_own = own != loop_.descriptors.end();
  if (has_own && written_.contains(own->registers.first)) return written_.at(own->registers.first);
  const plan::Registers registers = has_own ? own->registers : plan::Registers{next_descriptor_++};
  const Operand number = written_[registers.first] =
      number_of(registers, stream.buffer, machine_.srf.descriptors);

  const plan::Buffer& buffer = loop_.buffers[stream.buffer];
  const Operand words = code_.constant((buffers_[stream.buffer].end - buffer.start) / buffer.depth);
  Operand start = code_.apply(Op::multiply, copy_of(stream.buffer), words);
  start = code_.apply(Op::add, start, code_.constant(buffer.start));
  if (buffer.in_resident) {
    const Operand inside =
        code_.term(buffer.in_resident->offset +
                   ir::wide(resources_.region.residents[buffer.in_resident->resident].start));
    start = code_.apply(Op::select, code_.term(buffer.in_resident->when), inside, start);
  }
  start = code_.apply(Op::add, start, code_.term(stream.offset));
  write_register(Resource::descriptor_write, number,
                 isa::WriteDescriptor{number, start, code_.term(stream.length), true});
  return number;
}

void StepLowering::write_argument(int number, const ir::Expr& value) {
  const Operand which = code_.constant(number);
  write_register(Resource::argument_write, which, isa::WriteArgument{which, code_.term(value), true});
}

Operand StepLowering::read_accumulator(const plan::Accumulator& accumulator) {
  const Operand number = code_.constant(accumulator.number);
  const Operand result = code_.variable();
  code_.send({{isa::ReadResult{result, number, accumulator.home.type()},
               {.after_completion = {tag(Resource::argument_write, number)}}}});
  code_.add({Write{accumulator.home, result}});
  return result;
}

// Dependences

void StepLowering::uses_register(Resource written, Operand number, Ordering& ordering) {
  ordering.tags.push_back(tag(readers_of(written), number));
  ordering.after_completion.push_back(tag(written, number));
}

/// The indices name one part of it. A negative one is no part: no instruction carries what another awaits.
void StepLowering::uses_space(const Space& space, Operand carried, Operand awaited, bool writes,
                              Ordering& ordering) {
  if (code_.integer(carried).value_or(0) < 0) return;
  const int written = resources_.tag(space.written, space.owner, space.part);
  const int read = resources_.tag(readers_of(space.written), space.owner, space.part);
  ordering.tags.push_back({writes ? written : read, carried});
  if (loop_.time_tile) return;
  ordering.after_completion.push_back({written, awaited});
  if (writes) ordering.after_completion.push_back({read, awaited});
}

/// The streams of a kernel often take over from the same ones.
void StepLowering::takes_over(const Space& space, Ordering& ordering) {
  std::vector<isa::Tag>& awaited = ordering.after_completion;
  std::vector<bool> is_awaited;
  const auto mark = [&](int name) {
    if (name >= std::ssize(is_awaited)) is_awaited.resize(2 * name + 1);
    const bool is_new = !is_awaited[name];
    is_awaited[name] = true;
    return is_new;
  };
  for (const isa::Tag& each : awaited) {
    if (each.index == no_operand) mark(each.name);
  }
  for (const int name : resources_.earlier_users(space, loop_.id)) {
    if (mark(name)) awaited.push_back({name});
  }
}

/// Gives the stream's descriptor.
Operand StepLowering::uses_stream(const plan::Stream& stream, bool writes, Ordering& ordering) {
  const Operand descriptor = write_descriptor(stream);
  uses_register(Resource::descriptor_write, descriptor, ordering);
  if (const std::optional<int> group = resources_.neighbourhood_of(loop_.id)) add_once(ordering.tags, *group);
  const std::optional<plan::InResident>& stay = loop_.buffers[stream.buffer].in_resident;
  const Operand stays = stay ? code_.term(stay->when) : code_.constant(0);
  const auto either = [&](Operand resident, Operand own) {
    return code_.apply(Op::select, stays, resident, own);
  };
  const std::array none = {code_.constant(-2), code_.constant(-1)};
  const Operand copy = copy_of(stream.buffer);
  uses_space(buffers_[stream.buffer], either(none[0], copy), either(none[1], copy), writes, ordering);
  if (writes) takes_over(buffers_[stream.buffer], ordering);
  if (!stay) return descriptor;

  const plan::Resident& resident = resources_.region.residents[stay->resident];
  const Space space{Resource::resident_write, stay->resident, 0, resident.start, resident.end()};
  const Operand slot = code_.term(stay->slot);
  uses_space(space, either(slot, none[0]), either(slot, none[1]), writes, ordering);
  if (writes) takes_over(space, ordering);
  return descriptor;
}

isa::Tag StepLowering::transfer_tag(int loop, int step, Operand index) {
  return {resources_.tag(Resource::transfer, loop, step), index};
}

/// Only the first to be sent inside a conflict's level waits: in the others the index is -1, which no tag
/// has. Those wait for the first to issue instead.
void StepLowering::uses_memory(const plan::Transfer& transfer, int step, Ordering& ordering) {
  ordering.tags.push_back(transfer_tag(loop_.id, step));
  for (const plan::Conflict& conflict : transfer.conflicts) {
    const int other = conflict.loop == plan::same_loop ? loop_.id : conflict.loop;
    if (!resources_.has_loop(other)) continue;
    if (const std::optional<int> group = resources_.stand_in_for(other, loop_.id)) {
      add_once(ordering.after_completion, *group);
      continue;
    }
    const bool waits_once = conflict.level && *conflict.level < loop_.level_of(transfer);
    const Operand index = waits_once ? awaited_index_.at({step, *conflict.level}) : no_operand;
    ordering.after_completion.push_back(transfer_tag(other, conflict.step, index));
  }
  if (std::ranges::any_of(transfer.conflicts,
                          [](const plan::Conflict& each) { return each.level.has_value(); }))
    ordering.after_issue.push_back(transfer_tag(loop_.id, step));
}

/// Transfers carry the number of their strip. Those of the last strip that had any stand for all before.
void StepLowering::keeps_step(bool is_transfer, Ordering& ordering) {
  if (!loop_.time_tile) return;
  const int strip = resources_.tag(Resource::strip, loop_.id);
  const bool is_exempt = is_transfer || loop_.time_tile->overlaps;
  ordering.after_completion.push_back(tag(Resource::kernel));
  ordering.after_completion.push_back({strip, is_exempt ? earlier_transfers_ : no_operand});
  if (!is_transfer) return;
  code_.assign(latest_transfers_, turns_.back());
  ordering.tags.push_back({strip, latest_transfers_});
}

// Steps

void StepLowering::lower(int step) {
  const auto* transfer = std::get_if<plan::Transfer>(&loop_.steps[step]);
  if (transfer == nullptr) return send_kernel(std::get<plan::KernelCall>(loop_.steps[step]));
  const auto only_if = [&](const ir::Expr& condition, const std::function<void()>& write) {
    const Operand test = code_.term(condition);
    code_.only_if(test, true, [&] { code_.integer(test) ? write() : perhaps(write); });
  };
  const auto relay = [&] {
    if (transfer->relay) only_if(transfer->relay->condition, [&] { send_kernel(transfer->relay->call); });
  };
  if (transfer->is_store) relay();
  only_if(transfer->is_store && resources_.checks ? ir::integer(1) : transfer->is_needed,
          [&] { send_transfer(*transfer, step); });
  if (!transfer->is_store) relay();
}

void StepLowering::send_transfer(const plan::Transfer& transfer, int step) {
  Ordering ordering;
  isa::Transfer instruction{.is_store = transfer.is_store, .adds = transfer.adds};
  instruction.descriptor = uses_stream(transfer.data, !transfer.is_store, ordering);
  if (transfer.turn == plan::Transfer::Turn::later_piece) {
    const int written = resources_.tag(Resource::resident_write,
                                       loop_.buffers[transfer.data.buffer].in_resident.value().resident);
    std::erase_if(ordering.after_completion, [&](const isa::Tag& each) { return each.name == written; });
    ordering.after_issue.push_back(transfer_tag(loop_.id, 0));
  }
  if (transfer.indices) instruction.index_descriptor = uses_stream(*transfer.indices, false, ordering);
  const Operand number = instruction.address_register =
      number_of(transfer.address_registers, transfer.data.buffer, machine_.memory.address_registers);
  write_register(
      Resource::address_write, number,
      isa::WriteAddressRegister{number, code_.term(transfer.base), code_.term(transfer.stride),
                                code_.term(transfer.record_words), code_.term(transfer.index_limit),
                                transfer.element_bytes, transfer.dealing, true},
      &transfer);
  uses_register(Resource::address_write, number, ordering);
  uses_memory(transfer, step, ordering);
  keeps_step(true, ordering);
  const Operand records = code_.term(transfer.records);
  code_.estimate([&] { code_.use(records); });
  code_.send(
      {{instruction, std::move(ordering), {contents_of(transfer.data.buffer)}}, &transfer, nullptr, records});
  for (const auto& [place, index] : awaited_index_) {
    if (place.first == step) code_.assign(index, code_.constant(-1));
  }
}

/// Its microcode waits for every earlier kernel, so that it is right with a control store of any size.
void StepLowering::send_kernel(const plan::KernelCall& call) {
  if (std::ssize(call.streams) > machine_.srf.descriptors)
    throw std::logic_error("a kernel has more streams than there are descriptors");
  isa::RunKernel instruction{.kernel = resources_.number_of(*call.kernel)};
  const isa::Tag microcode = tag(Resource::microcode, code_.constant(instruction.kernel));
  const isa::LoadMicrocode load{instruction.kernel, code_.constant(plan::stream_capacity(machine_)),
                                code_.constant(plan::staging_words(machine_))};
  code_.send({{load, {{microcode}, {}, {tag(Resource::microcode), tag(Resource::kernel)}}}, nullptr, &call});

  Ordering ordering{{tag(Resource::kernel)}, {}, {microcode}};
  std::vector<std::string> arrays;
  for (std::size_t i = 0; i < call.streams.size(); ++i) {
    instruction.descriptors.push_back(
        uses_stream(call.streams[i], call.code().streams[i].is_output, ordering));
    arrays.push_back(contents_of(call.streams[i].buffer));
    if (call.code().streams[i].sets_length())
      ordering.tags.push_back(tag(Resource::descriptor_write, instruction.descriptors.back()));
  }
  for (const plan::Argument& argument : call.arguments) {
    write_argument(argument.number, argument.value);
    uses_register(Resource::argument_write, code_.constant(argument.number), ordering);
  }
  for (const int accumulator : call.accumulators) {
    const Operand number = code_.constant(accumulator);
    uses_register(Resource::argument_write, number, ordering);
    ordering.tags.push_back(tag(Resource::argument_write, number));
    // The host's own write of the start would wait for them, but is skipped if the value is already there.
    ordering.after_issue.push_back(tag(Resource::argument_use, number));
  }
  keeps_step(false, ordering);
  code_.send({{std::move(instruction), std::move(ordering), std::move(arrays)}, nullptr, &call});
}

}  // namespace sf95c::stream
