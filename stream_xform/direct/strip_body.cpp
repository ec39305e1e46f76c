#include "stream_xform/direct/strip_body.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/builder.h"
#include "ir/print.h"
#include "stream_plan/model.h"
#include "stream_xform/direct/coverage.h"
#include "stream_xform/direct/kernel_builder.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/kernel_call.h"

namespace sf95c::xform {
namespace {

using ir::Type;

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
      if (body_.accesses[number].stored != no_node) add_transfer(number, {Cargo::Kind::stored, number});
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
    const auto is_table = [&](Cargo cargo) {
      return cargo.kind == Cargo::Kind::loaded && body_.accesses[cargo.number].is_table;
    };
    if (std::ranges::any_of(streams, is_table)) draft.scratchpad_words = body_.table_words;
    plan::KernelCall call = calls_.call_of(std::move(draft));
    for (const Cargo cargo : streams) {
      if (is_table(cargo)) {
        call.streams.push_back(add_table(cargo));
        continue;
      }
      if (cargo.kind == Cargo::Kind::loaded && !buffers_.contains(cargo)) add_transfer(cargo.number, cargo);
      call.streams.push_back(stream_of(cargo));
    }
    loop_.steps.emplace_back(std::move(call));
  }

  std::string name_of(Cargo cargo) const {
    if (cargo.kind == Cargo::Kind::node) return fmt::format("value{}", cargo.number);
    const std::string reference = ir::to_string(body_.accesses[cargo.number].element, program_);
    return cargo.kind == Cargo::Kind::index ? "index of " + reference : reference;
  }

  plan::Stream stream_of(Cargo cargo) {
    const auto [entry, is_new] = buffers_.try_emplace(cargo, static_cast<int>(loop_.buffers.size()));
    // Kernels run one at a time, so a second copy of what only they use would gain nothing.
    if (is_new)
      loop_.buffers.push_back({name_of(cargo), axis().length, cargo.kind == Cargo::Kind::node ? 1 : 2});
    return {entry->second, axis().length};
  }

  /// It is loaded once, before all strips.
  plan::Stream add_table(Cargo cargo) {
    const Access& access = body_.accesses[cargo.number];
    plan::Stream stream{static_cast<int>(loop_.buffers.size()), access.index_limit};
    const int bytes = isa::size_of(access.element.type());
    loop_.buffers.push_back({name_of(cargo), stream.length, 1, 0});
    loop_.steps.emplace_back(plan::Transfer{.data = stream,
                                            .base = access.base,
                                            .stride = ir::integer(bytes),
                                            .record_words = ir::integer(1),
                                            .element_bytes = bytes,
                                            .origins = {{access.element, {loop_.source}}},
                                            .is_table = true,
                                            .records = stream.length});
    return stream;
  }

  void add_transfer(int number, Cargo cargo) {
    const Access& access = body_.accesses[number];
    plan::Transfer transfer{.is_store = cargo.kind == Cargo::Kind::stored,
                            .data = stream_of(cargo),
                            .record_words = ir::integer(1),
                            .element_bytes = isa::size_of(access.element.type()),
                            .origins = {{access.element, {loop_.source}}},
                            .records = axis().length,
                            .typical_stride = isa::size_of(access.element.type())};
    if (access.is_indexed()) {
      transfer.indices = stream_of({Cargo::Kind::index, number});
      transfer.base = access.base;
      transfer.stride = ir::integer(transfer.element_bytes);
      transfer.index_limit = access.index_limit;
    } else {
      transfer.stride = byte_stride(access, body_, loop_.coverage->step, program_);
      transfer.base = ir::address_of(at_counter(access.element, source(), loop_.coverage->first)) +
                      axis().origin * transfer.stride;
    }
    loop_.steps.emplace_back(std::move(transfer));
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
