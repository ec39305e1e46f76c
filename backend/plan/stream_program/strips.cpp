#include "backend/plan/stream_program/strips.h"

#include <algorithm>
#include <stdexcept>

#include "backend/plan/stream_program/steps.h"

namespace sf95c::stream {
namespace {

using isa::Op;
using Scope = Builder::Scope;

class StripLowering {
 public:
  StripLowering(const plan::StripLoop& loop, Resources& resources)
      : loop_(loop),
        levels_(static_cast<int>(loop.axes.size())),
        code_(resources.source),
        steps_(loop, resources, code_) {}

  Program lower() {
    code_.run_on_host(loop_.setup);
    for (const plan::Accumulator& each : loop_.accumulators) steps_.write_argument(each.number, each.home);
    for (const plan::Axis& axis : loop_.axes) measure(axis);
    lower_level(0);
    for (const plan::Accumulator& each : loop_.accumulators) steps_.read_accumulator(each);
    code_.run_on_host(loop_.afterwards);
    return code_.finish();
  }

 private:
  struct Range {
    Operand begin = no_operand;
    Operand end = no_operand;
    Operand extent = no_operand;
    Operand full = no_operand;
  };

  /// What tells one strip of an axis from another.
  struct Strip {
    Operand origin = no_operand;
    Operand length = no_operand;
    Operand number = no_operand;
    Operand turn = no_operand;
  };

  using Selection = std::function<bool(const plan::Step&)>;

  static bool is_kernel(const plan::Step& step) { return std::holds_alternative<plan::KernelCall>(step); }
  static bool is_store(const plan::Step& step) {
    return !is_kernel(step) && std::get<plan::Transfer>(step).is_store;
  }
  static bool is_delayed(const plan::Step& step) {
    return is_store(step) && std::get<plan::Transfer>(step).is_delayed();
  }

  void go_to(const plan::Axis& axis, const Strip& strip) {
    code_.bind(axis.origin, strip.origin);
    code_.bind(axis.length, strip.length);
    code_.bind(axis.number, strip.number);
  }

  /// Outside its own loop, an axis is at its first strip.
  void measure(const plan::Axis& axis) {
    const Operand begin = code_.term(axis.begin);
    const Operand end = code_.term(axis.end);
    const Operand extent = code_.apply(Op::subtract, end, begin);
    Range range{code_.use(code_.assumed(begin, 0)), end,
                code_.use(code_.assumed(extent, axis.extent.value_or(axis.likely_extent),
                                        Assume::Risk::spoils_prediction))};
    if (!code_.integer(end) || !code_.integer(begin)) {
      code_.assign(range.end = code_.variable(), end);
      code_.estimate([&] { code_.assign(range.end, code_.apply(Op::add, range.begin, range.extent)); });
    }
    range.full =
        code_.use(code_.assumed(code_.apply(Op::min, code_.term(axis.size_when_run()), range.extent)));
    code_.add({Write{axis.full, range.full}});
    code_.bind(axis.full, range.full);
    go_to(axis, {range.begin, range.full, code_.constant(0)});
    ranges_.push_back(range);
  }

  /// One strip of the outer `level` axes. Gives its turn.
  Operand lower_level(int level) {
    return steps_.lower_strip(level, [&] {
      if (level == levels_) return lower_strip();
      lower_steps([&](const plan::Step& step) { return loop_.level_of(step) == level && !is_store(step); });
      lower_axis(level);
      lower_steps([&](const plan::Step& step) { return loop_.level_of(step) == level && is_store(step); });
    });
  }

  Operand length_at(Operand origin, const Range& range) {
    const std::optional<std::int64_t> full = code_.integer(range.full);
    if (full && (full == 1 || full == code_.integer(range.extent)) && !loop_.stop) return range.full;
    Operand longest = range.full;
    if (loop_.stop)
      longest = code_.apply(Op::min, longest,
                            code_.apply(Op::multiply, origin, code_.constant(loop_.stop->growth)));
    return code_.apply(Op::min, code_.apply(Op::subtract, range.end, origin), longest);
  }

  void lower_axis(int level) {
    const plan::Axis& axis = loop_.axes[level];
    const bool delays = level + 1 == levels_ && std::ranges::any_of(loop_.steps, is_delayed);
    Strip strip;
    Block body = code_.nest(Scope::strips, [&] {
      strip = {.origin = code_.variable(), .number = code_.variable()};
      strip.length = code_.use(length_at(strip.origin, ranges_[level]));
      go_to(axis, strip);
      if (delays)
        last_ = {code_.variable(), code_.integer(strip.length) ? strip.length : code_.variable(),
                 code_.variable(), code_.variable()};
      strip.turn = lower_level(level + 1);
      for (const auto part : {&Strip::origin, &Strip::length, &Strip::number, &Strip::turn}) {
        if (delays && last_.value().*part != strip.*part) code_.assign(last_.value().*part, strip.*part);
      }
      code_.assign(strip.number, code_.apply(Op::add, strip.number, code_.constant(1)));
    });
    code_.assign(strip.number, code_.constant(0));
    code_.add({Loop{strip.origin, ranges_[level].begin, ranges_[level].end, strip.length, std::move(body),
                    describe(level, strip)}});
    code_.add({Write{axis.number, strip.number}});
    if (delays) lower_delayed_stores();
  }

  /// Strips are of one kind if the same transfers go to memory in the first strip inside them.
  Strips describe(int level, const Strip& strip) {
    Strips strips{strip.number, ranges_[level].full, code_.constant(1),
                  loop_.time_tile ? Strips::Work::varied : Strips::Work::alike};
    for (const Range& inner : std::span(ranges_).subspan(level + 1)) {
      const Operand rounded =
          code_.apply(Op::add, inner.extent, code_.apply(Op::subtract, inner.full, code_.constant(1)));
      strips.inside = code_.apply(Op::multiply, strips.inside, code_.apply(Op::divide, rounded, inner.full));
    }
    code_.estimate([&] { code_.use(strips.inside); });
    strips.probe = code_.nest(Scope::estimate, [&] {
      go_to(loop_.axes[level], strip);
      for (const plan::Transfer* each : loop_.transfers()) {
        if (!each->is_needed.is_constant()) strips.tests.push_back(code_.use(code_.term(each->is_needed)));
      }
    });
    return strips;
  }

  /// The strip's loads come first. They overlap the wait for the strip before, and must precede its stores.
  void lower_strip() {
    const Selection is_due = [&](const plan::Step& step) {
      return loop_.level_of(step) == levels_ && !is_delayed(step);
    };
    const auto unless_first = [&](const std::function<void()>& write) {
      code_.only_if(code_.apply(Op::greater, code_.term(loop_.axes.back().number), code_.constant(0)), true,
                    write);
    };
    const int kernels = start_of_kernels();
    lower_steps(is_due, 0, kernels, nullptr);
    if (loop_.stop) unless_first([&] { stop_if_reached(loop_.stop.value()); });
    if (last_ && !loop_.stores_trail_kernels) unless_first([&] { lower_delayed_stores(); });
    lower_steps(is_due, kernels, static_cast<int>(loop_.steps.size()), nullptr);
    if (last_ && loop_.stores_trail_kernels) unless_first([&] { lower_delayed_stores(); });
  }

  /// The first kernel, or the first step of the outermost repeat that holds it.
  int start_of_kernels() const {
    const auto kernel = static_cast<int>(std::ranges::find_if(loop_.steps, is_kernel) - loop_.steps.begin());
    for (const plan::Repeat& repeat : loop_.repeats) {
      if (kernel < repeat.first_step || kernel >= repeat.end_step) continue;
      for (int step = repeat.first_step; last_ && !loop_.stores_trail_kernels && step < repeat.end_step;
           ++step) {
        if (!is_kernel(loop_.steps[step]) && !is_store(loop_.steps[step]))
          throw std::logic_error("a repeat of loads and kernels leaves no place for delayed stores");
      }
      return repeat.first_step;
    }
    return kernel;
  }

  void stop_if_reached(const plan::Stop& stop) {
    const plan::Accumulator& accumulator = loop_.accumulators[stop.accumulator];
    const Operand value = steps_.read_accumulator(accumulator);
    if (!accumulator.home.is_element()) code_.bind(accumulator.home, value);
    code_.add({Exit{code_.use(code_.term(stop.is_reached))}});
  }

  /// Those of the strip before.
  void lower_delayed_stores() {
    Block stores = code_.nest(Scope::plain, [&] {
      go_to(loop_.axes.back(), last_.value());
      steps_.in_turn(last_.value().turn, [&] { lower_steps(is_delayed); });
    });
    for (Statement& each : stores) code_.add(std::move(each));
  }

  void lower_steps(const Selection& is_due) {
    lower_steps(is_due, 0, static_cast<int>(loop_.steps.size()), nullptr);
  }

  /// A repeat whose steps are due at different places has a loop at each.
  void lower_steps(const Selection& is_due, int step, int end, const plan::Repeat* outer) {
    while (step < end) {
      const plan::Repeat* repeat = loop_.repeat_at(step, outer);
      const int next = repeat != nullptr ? repeat->end_step : step + 1;
      if (std::any_of(loop_.steps.begin() + step, loop_.steps.begin() + next, is_due))
        repeat != nullptr ? lower_repeat(*repeat, is_due) : steps_.lower(step);
      step = next;
    }
  }

  /// Guesses count as known, so that the time model sees that equal values of two turns are equal.
  void lower_repeat(const plan::Repeat& repeat, const Selection& is_due) {
    Loop turns{.begin = code_.use(code_.term(repeat.begin)), .end = code_.use(code_.term(repeat.end))};
    code_.only_if(code_.apply(Op::less, turns.begin, turns.end), true, [&] {
      turns.body = code_.nest(Scope::plain, [&] {
        code_.bind(repeat.counter, turns.counter = code_.variable());
        for (const ir::Stmt& stmt : repeat.head) {
          const auto& assign = std::get<ir::Assign>(stmt.what);
          code_.bind(assign.target, code_.use(code_.assumed(code_.term(assign.value))));
        }
        steps_.perhaps([&] { lower_steps(is_due, repeat.first_step, repeat.end_step, &repeat); });
        turns.step = code_.use(code_.term(repeat.step));
      });
      code_.add({std::move(turns)});
    });
  }

  const plan::StripLoop& loop_;
  int levels_;
  Builder code_;
  StepLowering steps_;
  std::vector<Range> ranges_;
  std::optional<Strip> last_;  ///< The strip before along the innermost axis, if stores are delayed.
};

}  // namespace

Program lower_strips(const plan::StripLoop& loop, Resources& resources) {
  return StripLowering(loop, resources).lower();
}

}  // namespace sf95c::stream
