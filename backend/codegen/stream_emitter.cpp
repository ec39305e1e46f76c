#include "backend/codegen/stream_emitter.h"

#include <algorithm>
#include <utility>

#include "backend/codegen/check.h"
#include "backend/codegen/host_part.h"
#include "backend/plan/footprint.h"
#include "backend/plan/stream_program/strips.h"
#include "core/ir/affine.h"

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using isa::no_operand;
using isa::Operand;

class StreamEmitter {
 public:
  StreamEmitter(const stream::Program& program, stream::Resources& resources, int region, Target& target)
      : program_(program),
        resources_(resources),
        region_(region),
        target_(target),
        host_(target.host),
        code_(host_.code()),
        operands_(program.registers.size(), no_operand) {}

  void emit(const stream::Block& block) {
    for (const stream::Statement& statement : block) {
      const Assembler::Scope scope(code_);
      std::visit([this](const auto& each) { this->emit(each); }, statement.what);
    }
  }

 private:
  /// The procedure's operand for one of the program's.
  Operand operand(Operand each) {
    if (each == no_operand) return each;
    if (const std::optional<isa::Constant>& value = program_.registers[each])
      return code_.constant(value->type, value->bits);
    return operands_[each] != no_operand ? operands_[each] : operands_[each] = code_.new_register();
  }

  void copy(Operand result, Operand value) {
    code_.emit(isa::Compute{Op::copy, Type::i64, result, {value, no_operand, no_operand}});
  }

  void emit(isa::Compute compute) {
    for (Operand& each : compute.operands) each = operand(each);
    compute.result = operand(compute.result);
    code_.emit(compute, compute.op == Op::copy ? isa::Charge::none : isa::Charge::operation);
  }

  void emit(const stream::Read& read) {
    if (target_.layout.lives_in_register(read.place.variable())) {
      operands_[read.result] = host_.expressions().value(read.place);
    } else {
      host_.shared().across(
          [&] { host_.expressions().value_into(operand(read.result), read.place, Price::all); });
    }
  }

  void emit(const stream::Locate& locate) {
    const Operand address = locate.base != no_operand
                                ? operand(locate.base)
                                : host_.expressions().base_address(locate.variable, locate.offset);
    if (target_.source.variables[locate.variable].storage == ir::Storage::local)
      return copy(operand(locate.result), address);
    operands_[locate.result] = address;
  }

  void emit(const stream::Write& write) {
    host_.expressions().store(write.place, operand(write.value), Price::all);
  }
  void emit(const stream::Assume& assume) { operands_[assume.result] = operand(assume.value); }
  void emit(const stream::Estimate& /*unused*/) {}
  void emit(const stream::Host& host) { host_.emit(host.statements); }
  void emit(const stream::Exit& exit) { code_.emit(isa::Branch{operand(exit.condition), true, after_loop_}); }
  void emit(const stream::If& test) {
    host_.shared().only_if(operand(test.condition), test.when, [&] { emit(test.body); });
  }

  void emit(const stream::Loop& loop) {
    const int top = code_.new_label();
    const int outer = std::exchange(after_loop_, code_.new_label());
    const Operand counter = operand(loop.counter);
    const Operand goes_on = code_.new_register();
    copy(counter, operand(loop.begin));
    host_.shared().across([&] {
      code_.bind(top);
      emit(loop.body);
      code_.emit(isa::Compute{Op::add, Type::i64, counter, {counter, operand(loop.step), no_operand}},
                 isa::Charge::operation);
      code_.emit(isa::Compute{Op::less, Type::i64, goes_on, {counter, operand(loop.end), no_operand}},
                 isa::Charge::operation);
      code_.emit(isa::Branch{goes_on, true, top}, isa::Charge::operation);
      code_.bind(std::exchange(after_loop_, outer));
    });
  }

  void emit(const stream::Send& send) {
    isa::Send what = send.what;
    stream::for_each_operand(what.instruction, [&](Operand& each) { each = operand(each); });
    stream::for_each_tag(what.ordering, [&](isa::Tag& tag) {
      const auto [entry, is_new] =
          target_.tags.try_emplace(resources_.name_of(tag.name), target_.tags.size());
      if (is_new) target_.program.tags.push_back(entry->first);
      tag = {entry->second, operand(tag.index)};
    });
    if (auto* load = std::get_if<isa::LoadMicrocode>(&what.instruction))
      load->kernel = number_of(*send.call->kernel);
    if (auto* run = std::get_if<isa::RunKernel>(&what.instruction))
      run->kernel = number_of(*send.call->kernel);
    code_.locate(location_);
    if (std::holds_alternative<isa::Transfer>(what.instruction))
      code_.locate(send.transfer->element().location());
    code_.emit(std::move(what));
    code_.locate(location_);
  }

  int number_of(const isa::Kernel& kernel) {
    const auto [entry, is_new] = target_.kernels.try_emplace(&kernel, target_.program.kernels.size());
    if (is_new) target_.program.kernels.push_back(kernel);
    if (std::ranges::count(kernels_, entry->second) == 0) kernels_.push_back(entry->second);
    return entry->second;
  }

  void emit(const stream::Source& source) {
    host_.emit_around(*source.stmt, [&](std::size_t block) { emit(source.blocks[block]); });
  }

  void emit(const stream::Iterations& part) {
    ir::Block block;
    ir::Builder code(target_.source, block, part.loop->source->location);
    const auto scalar = [&](Operand each) {
      if (const std::optional<isa::Constant>& value = program_.registers[each])
        return ir::constant(Type::i64, value->bits);
      Expr bound = code.temporary("bound", Type::i64);
      host_.expressions().store(bound, operand(each));
      return bound;
    };
    const Expr begin = scalar(part.begin);
    add_host_part(code, *part.loop, begin, scalar(part.end), ir::body_of(*part.loop->source));
    host_.emit_copy(block);
  }

  void emit(const stream::Checked& checked) {
    const Check check = checked.cover != nullptr ? make_check(*checked.cover, *checked.loop, target_.source)
                                                 : make_check(*checked.loop, target_.source);
    host_.emit_copy(check.before);
    emit(checked.body);
    host_.emit(check.after);
  }

  void emit(const stream::Run& run) {
    const plan::StripLoop& loop = *run.loop;
    const stream::Program program = stream::lower_strips(loop, resources_);
    StreamEmitter strips(program, resources_, region_, target_);
    code_.locate(strips.location_ = loop.source->location);
    const auto body = [&] { strips.emit(program.body); };
    if (loop.axes.empty()) return host_.count_on_host(*loop.source, body);
    const int source = host_.count_streamed(plan::statements_of(loop, resources_.region), body);
    describe(loop, source, std::move(strips.kernels_));
  }

  void describe(const plan::StripLoop& loop, int source, std::vector<int> kernels) {
    const auto is_known = [](const plan::Axis& axis) {
      return !axis.run_time_size && !axis.longest && ir::tidy(axis.end - axis.begin).is_constant();
    };
    std::vector<isa::StripLoop>& described = target_.program.regions[region_].strip_loops;
    if (!loop.time_tile && !std::ranges::all_of(loop.axes, is_known)) note_strip(loop, std::ssize(described));
    isa::StripLoop& result = described.emplace_back(
        isa::StripLoop{.place = {loop.source->location.file, loop.source->location.line},
                       .size = plan::strip_points(loop),
                       .words = plan::srf_words(loop, resources_.machine),
                       .limited_by = plan::name_of(loop.limited_by),
                       .kernels = std::move(kernels),
                       .source = source,
                       .sacrifices = loop.sacrifices});
    for (auto axis = loop.axes.rbegin(); axis != loop.axes.rend(); ++axis) {
      if (axis->is_parallel) result.shape.push_back(axis->size);
    }
    if (loop.time_tile) result.shape = loop.time_tile->shape;
  }

  void note_strip(const plan::StripLoop& loop, std::int64_t number) {
    std::vector<Expr> arguments = {ir::integer(region_), ir::integer(number), {}};
    Expr is_whole = ir::integer(1);
    Expr is_full = ir::integer(1);
    for (auto axis = loop.axes.rbegin(); axis != loop.axes.rend(); ++axis) {
      if (axis->is_parallel) arguments.push_back(axis->full);
      is_whole = ir::apply(Op::logical_and, {is_whole, ir::combine(Op::equal, axis->number, ir::integer(1))});
      if (axis->fills_its_room) is_full = axis->fills_its_room;
    }
    const auto code = [](isa::StripFill fill) { return ir::integer(static_cast<int>(fill)); };
    arguments[2] = ir::select(is_whole, code(isa::StripFill::whole),
                              ir::select(is_full, code(isa::StripFill::full), code(isa::StripFill::partial)));
    const ir::Stmt note{ir::CallRoutine{isa::Routine::note_strip, arguments}, loop.source->location, true};
    host_.emit({&note, 1});
  }

  const stream::Program& program_;
  stream::Resources& resources_;
  int region_;
  Target& target_;
  HostEmitter& host_;
  Assembler& code_;
  std::vector<Operand> operands_;
  std::vector<int> kernels_;  ///< Those that it runs, by their numbers in the program.
  ir::Location location_;     ///< Of a strip loop.
  int after_loop_ = 0;        ///< The label after the innermost loop.
};

}  // namespace

void emit_stream_program(const stream::Program& program, stream::Resources& resources, int region,
                         Target& target) {
  StreamEmitter(program, resources, region, target).emit(program.body);
}

}  // namespace sf95c::codegen
