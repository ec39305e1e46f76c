#include "stream_xform/direct/strip_body.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backend/kernel_sched/schedule.h"
#include "backend/time_model/model.h"
#include "core/ir/builder.h"
#include "core/ir/print.h"
#include "stream_xform/direct/kernel_builder.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/lower/coverage.h"
#include "stream_xform/lower/kernel_call.h"
#include "stream_xform/lower/update_kernel.h"
#include "stream_xform/organise/tables.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Type;
using Way = Access::Way;

std::string role_of(const Access& access) {
  switch (access.way) {
    case Way::packed: return "packed by a conditional stream";
    case Way::added: return "by scatter-add";
    case Way::scratchpad: return "as a table for the scratchpad";
    case Way::window: return "as a window for the scratchpad";
    case Way::in_srf: return "as a table in the indexed SRF";
    case Way::private_tables: return "as a table, with a copy in each cluster's scratchpad";
    case Way::shared_table: return "as a table that the scratchpads share";
    case Way::marked: return "by index, with marks that find repeated indices";
    default:
      return !access.is_indexed()    ? ""
             : access.is_conditional ? "by index, where its condition holds"
                                     : "by index";
  }
}

class StripBodyBuilder {
 public:
  StripBodyBuilder(plan::StripLoop& loop, const LoopBody& body, Context& context, int first_register)
      : loop_(loop),
        body_(body),
        context_(context),
        program_(context.program),
        machine_(context.machine),
        setup_(program_, loop.setup, loop.source->location),
        work_(body),
        calls_(loop, body.reductions, context, first_register, Effort::schedule) {}

  /// Gives the number of microcontroller registers that it has gone through.
  int build() {
    if (work_.size() == 0) throw Obstacle("nothing that it computes is used");
    add_axis();
    split_into_kernels(work_, machine_, [&](int begin, int end) {
      place(build_kernel(body_, work_, begin, end, terms_, machine_));
    });
    for (int number = 0; number < std::ssize(body_.accesses); ++number) {
      const Access& access = body_.accesses[number];
      if (access.is_update() && !buffers_.contains({Cargo::Kind::table, number})) add_update(number, false);
      if (access.stored == no_node) continue;
      if (access.is_update() && access.way != Way::marked) {
        add_table_transfer(number, true);
      } else {
        add_transfer({Cargo::Kind::stored, number}, true);
      }
    }
    if (loop_.has_conditional_transfers() && std::ssize(loop_.buffers) > machine_.srf.descriptors) {
      throw Obstacle(fmt::format("with conditional streams, each of its {} streams needs a descriptor",
                                 loop_.buffers.size()),
                     "see srf.descriptors");
    }
    return calls_.registers_used();
  }

 private:
  const plan::Axis& axis() const { return loop_.axes.front(); }
  const ir::Do& source() const { return *loop_.source->as<ir::Do>(); }

  void add_axis() {
    const plan::Coverage& coverage = *loop_.coverage;
    loop_.axes.push_back({.begin = coverage.begin,
                          .end = coverage.end,
                          .origin = setup_.temporary("origin", Type::i64),
                          .length = setup_.temporary("length", Type::i64),
                          .full = setup_.temporary("full", Type::i64),
                          .number = setup_.temporary("strip", Type::i64),
                          .extent = context_.assumptions.bound(
                              ir::trip_count(source().first, source().last, source().step), *loop_.source),
                          .likely_extent = loop_.host_loops.empty()
                                               ? plan::typical_extent * plan::typical_extent
                                               : context_.model.size,
                          .unit = machine_.clusters.count});
    terms_ = {ir::convert(coverage.first + axis().origin * coverage.step, source().counter.type()),
              coverage.step, ir::convert(axis().length, Type::i32)};
  }

  /// Changes nothing if it throws.
  void place(KernelDraft draft) {
    const std::vector<Cargo> streams = draft.streams;
    for (std::size_t i = 0; i < streams.size(); ++i) draft.graph.streams[i].name = name_of(streams[i]);
    const auto is_table = [](Cargo cargo) { return cargo.kind == Cargo::Kind::table; };
    if (std::ranges::any_of(streams, is_table))
      draft.scratchpad_words = std::max(draft.scratchpad_words, body_.table_words);
    const std::vector<isa::KernelStream> declared = draft.graph.streams;
    plan::KernelCall call = calls_.call_of(std::move(draft));
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (!declared[i].is_output && !buffers_.contains(streams[i])) fetch(streams[i]);
      call.streams.push_back(stream_of(streams[i]));
    }
    loop_.steps.emplace_back(std::move(call));
  }

  /// Adds the steps that fill a stream which no kernel has written.
  void fetch(Cargo cargo) {
    const Access& access = body_.accesses[cargo.number];
    if (cargo.kind == Cargo::Kind::table && access.way != Way::marked)
      return add_table_transfer(cargo.number, false);
    if (cargo.kind == Cargo::Kind::loaded && access.is_update()) return add_update(cargo.number, true);
    add_transfer(cargo, false);
  }

  /// To find repeated indices among too many elements for the chip, each iteration scatters its number into
  /// the array itself, and gathers the one that has won. That is the last, so its word of the final scatter
  /// wins too.
  void add_update(int number, bool returns_old_values) {
    const Access& access = body_.accesses[number];
    if (access.way == Way::marked) {
      limit_strips(std::int64_t{machine_.clusters.count} * machine_.clusters.scratchpad_words);
      add_transfer({Cargo::Kind::table, number}, false);
      add_transfer({Cargo::Kind::input, number, static_cast<int>(access.inputs.size()) - 1}, true);
    }
    try {
      place(build_update_kernel(body_, number, returns_old_values, terms_.length, machine_));
    } catch (const sched::DoesNotFit& failure) {
      throw Obstacle(fmt::format("its update of {} does not fit the machine: {}",
                                 ir::to_string(access.element, program_), failure.what()),
                     {}, {access.element.location()});
    }
  }

  void limit_strips(std::int64_t iterations) {
    plan::Axis& limited = loop_.axes.front();
    const std::int64_t whole_rounds = iterations / limited.unit * limited.unit;
    limited.most = std::min(limited.most, whole_rounds);
  }

  std::string name_of(Cargo cargo) const {
    if (cargo.kind == Cargo::Kind::node) return fmt::format("value{}", cargo.number);
    std::string reference = ir::to_string(body_.accesses[cargo.number].element, program_);
    switch (cargo.kind) {
      case Cargo::Kind::index: return "index of " + reference;
      case Cargo::Kind::input: return fmt::format("input {} of {}", cargo.part + 1, reference);
      case Cargo::Kind::mark: return "mark of " + reference;
      default: return reference;
    }
  }

  Expr window_start(const Access& access) const {
    return window_subscript(access, body_, terms_.first_counter);
  }

  plan::Stream stream_of(Cargo cargo) {
    const auto [entry, is_new] = buffers_.try_emplace(cargo, static_cast<int>(loop_.buffers.size()));
    plan::Buffer buffer{name_of(cargo), axis().length};
    plan::Stream stream{entry->second, axis().length};
    const Access* table = cargo.kind == Cargo::Kind::table ? &body_.accesses[cargo.number] : nullptr;
    if (cargo.kind == Cargo::Kind::node) {
      // Kernels run one at a time, so a second copy helps only one that waits for a gather.
      const bool waits = std::ranges::any_of(body_.accesses, [](const Access& each) {
        return each.is_indexed() && each.loaded != no_node && each.way == Way::transfer;
      });
      buffer.depth = buffer.least_depth = waits && context_.passes.has(Pass::overlap) ? 2 : 1;
    } else if (table != nullptr && table->way == Way::window) {
      const Expr last_counter = terms_.first_counter + (terms_.length - ir::integer(1)) * terms_.step;
      buffer.words = window_words(*table, body_, axis().length);
      stream.length = window_subscript(*table, body_, last_counter) - window_start(*table) + ir::integer(1);
    } else if (table != nullptr && table->way != Way::marked) {  // it stays for all strips
      buffer = {buffer.name, ir::integer(table->table_words, Type::i64), 1, 0};
      stream.length = table->index_limit;
    }
    if (is_new) loop_.buffers.push_back(std::move(buffer));
    return stream;
  }

  plan::Transfer transfer_of(Cargo cargo, bool is_store) {
    const Access& access = body_.accesses[cargo.number];
    const int bytes = isa::size_of(access.element.type());
    return {.is_store = is_store,
            .data = stream_of(cargo),
            .base = access.base,
            .stride = ir::integer(bytes),
            .record_words = ir::integer(1),
            .element_bytes = bytes,
            .origins = {{access.element, {loop_.source}}},
            .role = role_of(access),
            .records = axis().length,
            .typical_stride = bytes};
  }

  void add_table_transfer(int number, bool is_store) {
    const Access& access = body_.accesses[number];
    plan::Transfer transfer = transfer_of({Cargo::Kind::table, number}, is_store);
    transfer.is_table = true;
    transfer.records = transfer.data.length;
    if (access.way == Way::window) {
      limit_strips(window_iterations(access, body_));
      transfer.base = ir::address_of(access.element.with_operands({window_start(access)}));
      transfer.stride = program_.variables[transfer.array()].dimensions[0].stride;
      transfer.records = window_words(access, body_, axis().length);
    }
    loop_.steps.emplace_back(std::move(transfer));
  }

  void add_transfer(Cargo cargo, bool is_store) {
    const Access& access = body_.accesses[cargo.number];
    plan::Transfer transfer = transfer_of(cargo, is_store);
    if (access.is_indexed()) {
      transfer.indices = stream_of({Cargo::Kind::index, cargo.number});
      transfer.index_limit = access.index_limit;
      transfer.is_in_order = follows_a_counter(access.index);
      transfer.is_conditional = access.is_conditional;
      if (access.is_conditional) transfer.records = (axis().length + ir::integer(1)) / ir::integer(2);
      if (access.way == Way::added) transfer.adds = access.element.type();
    } else {
      transfer.stride = byte_stride(access, body_, loop_.coverage->step, program_);
      transfer.base = ir::address_of(at_counter(access.element, source(), loop_.coverage->first)) +
                      axis().origin * transfer.stride;
    }
    loop_.steps.emplace_back(std::move(transfer));
  }

  /// Whether the index is a running counter, but for an offset and a guard.
  bool follows_a_counter(NodeId index) const {
    const Node& node = body_.flow[index];
    if (node.kind == Node::Kind::position || (node.kind == Node::Kind::scan && node.op == ir::Op::add))
      return true;
    if (node.is(ir::Op::select)) return follows_a_counter(node.operands[1]);
    return (node.is(ir::Op::add) || node.is(ir::Op::subtract)) &&
           body_.flow[node.operands[1]].is_invariant() && follows_a_counter(node.operands[0]);
  }

  plan::StripLoop& loop_;
  const LoopBody& body_;
  Context& context_;
  ir::Program& program_;
  const Machine& machine_;
  ir::Builder setup_;
  WorkList work_;
  StripTerms terms_;
  std::map<Cargo, int> buffers_;
  CallBuilder calls_;
};

}  // namespace

void build_strip_body(plan::StripLoop& loop, const LoopBody& body, Context& context, int& next_register) {
  next_register += StripBodyBuilder(loop, body, context, next_register).build();
}

}  // namespace sf95c::xform
