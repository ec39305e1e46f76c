#include "backend/codegen/strip_emitter.h"

#include <algorithm>
#include <utility>

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;

class StripEmitter {
 public:
  StripEmitter(const plan::StripLoop& loop, RegionResources& resources, Target& target)
      : loop_(loop), target_(target), code_(target.host.code()), steps_(loop, resources, target) {}

  std::vector<int> emit() {
    steps_.emit_barrier();
    target_.host.emit(loop_.setup);
    for (const plan::Accumulator& each : loop_.accumulators)
      steps_.write_argument(each.number, target_.value(each.home));
    for (const plan::Axis& axis : loop_.axes)
      target_.assign(axis.full, ir::combine(Op::min, axis.size_when_run(), axis.end - axis.begin));
    target_.host.shared().hoist(target_.operands->invariants());
    target_.host.shared().across([&] { emit_level(0); });
    target_.host.shared().hoist({});
    for (const plan::Accumulator& each : loop_.accumulators) steps_.read_accumulator(each);
    target_.host.emit(loop_.afterwards);
    return steps_.kernels();
  }

 private:
  /// One strip of the outer `level` axes. Turns run on from one run of the loop to the next, so short runs
  /// alternate buffers too.
  void emit_level(int level) {
    steps_.begin_strip(level);
    if (level == std::ssize(loop_.axes)) {
      loop_.time_tile ? emit_steps(0, static_cast<int>(loop_.steps.size()), nullptr) : emit_strip();
    } else {
      emit_transfers(level, false);
      emit_axis(level);
      emit_transfers(level, true);
    }
    steps_.add_turns(level, 1);
  }

  /// The loop over one axis's strips, which has at least one.
  void emit_axis(int level) {
    const plan::Axis& axis = loop_.axes[level];
    const Expr end = target_.temporary("end");

    target_.assign(end, axis.end);
    target_.assign(axis.origin, axis.begin);
    target_.assign(axis.number, wide(0));
    const bool delays = level + 1 == std::ssize(loop_.axes) && std::ranges::any_of(loop_.steps, is_delayed);
    if (delays) target_.assign(last_length_ = target_.temporary("last_length"), ir::integer(0));
    const int top = code_.new_label();
    code_.bind(top);
    Expr longest = axis.full;
    if (loop_.stop) longest = ir::combine(Op::min, longest, axis.origin * wide(loop_.stop->growth));
    const Expr length = target_.operands->folded(axis.length);
    target_.assign(axis.length,
                   length.is_constant() ? length : ir::combine(Op::min, end - axis.origin, longest));
    if (loop_.stop) stopped_ = code_.new_label();
    emit_level(level + 1);
    if (delays) target_.assign(last_length_, axis.length);
    target_.assign(axis.origin, axis.origin + axis.length);
    target_.assign(axis.number, axis.number + wide(1));
    code_.emit(isa::Branch{target_.value(ir::combine(Op::less, axis.origin, end)), true, top},
               isa::Charge::operation);
    if (loop_.stop) code_.bind(stopped_);
    if (delays) emit_delayed_stores();
  }

  static bool is_delayed(const plan::Step& step) {
    return std::holds_alternative<plan::Transfer>(step) && std::get<plan::Transfer>(step).is_delayed;
  }

  void emit_transfers(int level, bool stores) {
    for (int step = 0; step < std::ssize(loop_.steps); ++step) {
      const auto* transfer = std::get_if<plan::Transfer>(&loop_.steps[step]);
      if (loop_.level_of(loop_.steps[step]) == level && transfer->is_store == stores)
        steps_.emit_transfer(*transfer, step);
    }
  }

  /// Where stores are delayed, all loads come before the first kernel.
  void emit_strip() {
    const auto catch_up = [&] {
      if (last_length_)
        target_.emit_if(ir::combine(Op::greater, last_length_, ir::integer(0)),
                        [&] { emit_delayed_stores(); });
    };
    bool awaits_stores = !loop_.stores_trail_kernels;
    bool may_stop = loop_.stop.has_value();
    for (int step = 0; step < std::ssize(loop_.steps); ++step) {
      const plan::Step& next = loop_.steps[step];
      if (const auto* call = std::get_if<plan::KernelCall>(&next)) {
        if (std::exchange(may_stop, false)) stop_if_reached();
        if (std::exchange(awaits_stores, false)) catch_up();
        steps_.emit_kernel(*call);
      } else if (loop_.level_of(next) == std::ssize(loop_.axes) && !is_delayed(next)) {
        steps_.emit_transfer(std::get<plan::Transfer>(next), step);
      }
    }
    if (loop_.stores_trail_kernels) catch_up();
  }

  /// By now the strip's loads are under way, and overlap the wait for the strip before.
  void stop_if_reached() {
    const plan::Stop& stop = loop_.stop.value();
    target_.emit_if(ir::combine(Op::greater, loop_.axes.front().number, wide(0)), [&] {
      steps_.read_accumulator(loop_.accumulators[stop.accumulator]);
      code_.emit(isa::Branch{target_.value(stop.is_reached), true, stopped_});
    });
  }

  /// Of a time tile.
  void emit_steps(int step, int end, const plan::Repeat* outer) {
    while (step < end) {
      const plan::Repeat* repeat = loop_.repeat_at(step, outer);
      if (repeat != nullptr) {
        emit_repeat(*repeat);
      } else if (const auto* call = std::get_if<plan::KernelCall>(&loop_.steps[step])) {
        steps_.emit_kernel(*call);
      } else {
        steps_.emit_transfer(std::get<plan::Transfer>(loop_.steps[step]), step);
      }
      step = repeat != nullptr ? repeat->end_step : step + 1;
    }
  }

  void emit_repeat(const plan::Repeat& repeat) {
    const Expr end = target_.temporary("end");
    const Expr goes_on = ir::combine(Op::less, repeat.counter, end);
    target_.assign(repeat.counter, repeat.begin);
    target_.assign(end, repeat.end);
    steps_.emit_if(goes_on, [&] {
      const int top = code_.new_label();
      code_.bind(top);
      steps_.forget_descriptors();
      for (const ir::Stmt& stmt : repeat.head)
        target_.assign(stmt.as<ir::Assign>()->target, stmt.as<ir::Assign>()->value);
      emit_steps(repeat.first_step, repeat.end_step, &repeat);
      target_.assign(repeat.counter, repeat.counter + repeat.step);
      code_.emit(isa::Branch{target_.value(goes_on), true, top}, isa::Charge::operation);
    });
    steps_.forget_descriptors();
  }

  /// Goes back to the strip before, sends its stores, and returns.
  void emit_delayed_stores() {
    const plan::Axis& axis = loop_.axes.back();
    const Expr length = target_.temporary("length");
    const int level = static_cast<int>(loop_.axes.size());
    target_.assign(length, axis.length);
    target_.assign(axis.length, last_length_);
    target_.assign(axis.origin, axis.origin - last_length_);
    steps_.add_turns(level, -1);
    steps_.emit_apart([&] {
      for (int step = 0; step < std::ssize(loop_.steps); ++step) {
        if (is_delayed(loop_.steps[step]))
          steps_.emit_transfer(std::get<plan::Transfer>(loop_.steps[step]), step);
      }
    });
    steps_.add_turns(level, 1);
    target_.assign(axis.origin, axis.origin + last_length_);
    target_.assign(axis.length, length);
  }

  const plan::StripLoop& loop_;
  Target& target_;
  Assembler& code_;
  StepEmitter steps_;
  Expr last_length_;  ///< Of the strip before, or 0; absent unless stores are delayed.
  int stopped_ = 0;   ///< The label after the strips of a loop with an exit.
};

}  // namespace

std::vector<int> emit_strips(const plan::StripLoop& loop, RegionResources& resources, Target& target) {
  plan::StripOperands operands(loop, target.source);
  Target own = target;
  own.operands = &operands;
  return StripEmitter(loop, resources, own).emit();
}

}  // namespace sf95c::codegen
