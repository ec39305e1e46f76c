#include "kernel_reuse/relay.h"

#include <algorithm>

#include "stream_xform/lower/strips/kernel_call.h"

namespace sf95c::reuse {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using xform::Steps;
using xform::Value;

class RelayWriter {
 public:
  RelayWriter(const RelayCopy& copy, const Machine& machine)
      : copy_(copy),
        kernel_(no_reductions_, machine),
        round_(wide(kernel_.clusters)),
        shift_(copy.shift ? wide(*copy.shift) : ir::combine(Op::remainder, copy.lead, round_)),
        input_(kernel_.add_stream({}, false)),
        output_(kernel_.add_stream({}, true)) {}

  xform::KernelDraft load() {
    Steps all;
    Steps skipping;
    kernel_.read(skipping, input_);
    repeat(all, copy_.lead / round_, std::move(skipping));
    const Value last = is_shifted() ? kernel_.read(all, input_) : isa::no_value;
    const auto next_round = [&](bool is_kept) {
      Steps steps;
      const Value next = kernel_.read(steps, input_);
      if (is_kept) kernel_.write(steps, output_, is_shifted() ? shifted(steps, last, next, shift_) : next);
      if (is_shifted()) kernel_.copy(steps, next, last);
      return steps;
    };
    return finish(std::move(all), {}, next_round, copy_.width);
  }

  xform::KernelDraft store() {
    Steps all;
    Steps row;
    if (copy_.spares_rest) {
      old_ = kernel_.add_stream({}, false);
      Steps leading;
      kernel_.write(leading, output_, kernel_.read(leading, old_));
      repeat(all, copy_.lead / round_, std::move(leading));
    }
    const Value last = kernel_.bring_in(ir::integer(0));
    const Value column =
        copy_.spares_rest
            ? kernel_.copy(row, kernel_.across_clusters(narrow(wide(0) - shift_), ir::integer(1)))
            : isa::no_value;
    const auto next_round = [&](bool has_words) {
      Steps steps;
      const Value next = has_words ? kernel_.read(steps, input_) : last;
      Value value = is_shifted() ? shifted(steps, last, next, round_ - shift_) : next;
      if (copy_.spares_rest) value = merged(steps, value, column);
      kernel_.write(steps, output_, value);
      if (has_words && is_shifted()) kernel_.copy(steps, next, last);
      return steps;
    };
    return finish(std::move(all), std::move(row), next_round, copy_.width + shift_);
  }

 private:
  static Expr narrow(const Expr& value) { return ir::convert(value, Type::i32); }
  bool is_shifted() const { return copy_.shift != 0; }

  void repeat(Steps& steps, const Expr& count, Steps body) {
    if (count.integer() != 0) steps.emplace_back(kernel_.loop(count, false, std::move(body)));
  }

  /// Each row has the rounds of the buffer, and then those that only the image has.
  xform::KernelDraft finish(Steps all, Steps row, const std::function<Steps(bool)>& next_round,
                            const Expr& words) {
    repeat(row, (copy_.rows ? copy_.buffer_pitch : round_up(words, kernel_.clusters)) / round_,
           next_round(true));
    if (copy_.rows) {
      repeat(row, (copy_.image_pitch - copy_.buffer_pitch) / round_, next_round(false));
      repeat(all, copy_.rows, std::move(row));
    } else {
      std::ranges::move(row, std::back_inserter(all));
    }
    return kernel_.finish(std::move(all));
  }

  /// The round that starts `distance` words into `first`. One that is not constant takes an exchange for each
  /// bit.
  Value shifted(Steps& steps, Value first, Value second, const Expr& distance) {
    const auto compute = [&](Steps& where, Op op, const std::vector<Value>& operands) {
      return kernel_.compute(where, op, Type::i32, operands);
    };
    const auto rotated = [&](Value value, std::int64_t by) {
      return kernel_.exchange(steps, value, {isa::Permutation::Kind::rotate, static_cast<int>(by)});
    };
    const Value words = kernel_.bring_in(narrow(distance));
    const Value is_passed =
        compute(kernel_.before, Op::less, {kernel_.across_clusters(ir::integer(0), ir::integer(1)), words});
    Value value = compute(steps, Op::select, {is_passed, second, first});
    if (const std::optional<std::int64_t> known = distance.integer()) return rotated(value, *known);
    for (int bit = 1; bit < kernel_.clusters; bit *= 2) {
      const Value has_bit = compute(kernel_.before, Op::bit_and, {words, kernel_.bring_in(ir::integer(bit))});
      const Value is_set =
          compute(kernel_.before, Op::not_equal, {has_bit, kernel_.bring_in(ir::integer(0))});
      value = compute(steps, Op::select, {is_set, rotated(value, bit), value});
    }
    return value;
  }

  /// The end of the stream spares what follows a single row.
  Value merged(Steps& steps, Value value, Value column) {
    const Value old = kernel_.read(steps, old_);
    const auto unless = [&](Op test, const Expr& bound) {
      const Value holds = kernel_.compute(steps, test, Type::i32, {column, kernel_.bring_in(narrow(bound))});
      value = kernel_.compute(steps, Op::select, Type::i32, {holds, old, value});
    };
    if (is_shifted()) unless(Op::less, wide(0));
    if (copy_.rows) unless(Op::greater_equal, copy_.width);
    kernel_.advance(steps, column, narrow(round_));
    return value;
  }

  const RelayCopy& copy_;
  std::vector<xform::Reduction> no_reductions_;
  xform::KernelWriter kernel_;
  Expr round_;
  Expr shift_;
  isa::Bits input_;
  isa::Bits output_;
  isa::Bits old_ = 0;
};

/// The first of so many registers in a row, with the fewest other users.
std::optional<int> quietest_registers(int count, const plan::StripLoop& loop, const plan::Region& region,
                                      const Machine& machine) {
  constexpr int forbidden = 1 << 20;
  std::vector<int> users(machine.microcontroller.registers);
  for (const plan::StripLoop& each : region.loops) {
    for (const plan::KernelCall* call :
         each.is_spare ? std::vector<const plan::KernelCall*>{} : each.calls()) {
      for (const plan::Argument& argument : call->arguments)
        users[argument.number] += each.id == loop.id ? 8 : 1;
    }
  }
  for (const plan::Accumulator& each : loop.accumulators) users[each.number] = forbidden;
  std::pair<int, int> best = {forbidden, 0};
  for (int first = 0; first < std::ssize(users); ++first) {
    int sum = 0;
    for (int offset = 0; offset < count; ++offset) sum += users[(first + offset) % users.size()];
    best = std::min(best, {sum, first});
  }
  return best.first < forbidden ? std::optional(best.second) : std::nullopt;
}

}  // namespace

std::optional<plan::KernelCall> make_relay(const RelayCopy& copy, plan::StripLoop& loop,
                                           const plan::Region& region, xform::Context& context) {
  RelayWriter writer(copy, context.machine);
  xform::KernelDraft draft = copy.is_store ? writer.store() : writer.load();
  if (std::ssize(draft.streams) >
      std::min(context.machine.srf.cluster_buffers, context.machine.srf.descriptors))
    return std::nullopt;
  for (std::size_t i = 0; i < draft.streams.size(); ++i)
    draft.graph.streams[i].name = std::array{"from", "to", "old"}.at(i);
  plan::StripLoop bare{.source = loop.source, .axes = loop.axes};
  const std::optional<int> first =
      quietest_registers(static_cast<int>(draft.arguments.size()), loop, region, context.machine);
  if (!first) return std::nullopt;
  dc::Result<plan::KernelCall> call =
      xform::CallBuilder(bare, {}, context, *first, xform::Effort::schedule).call_of(std::move(draft));
  if (!call) return std::nullopt;
  for (ir::Stmt& stmt : bare.setup) {
    stmt.is_added = true;
    loop.setup.push_back(std::move(stmt));
  }
  call->is_relay = true;
  call->streams = copy.is_store ? std::vector{copy.buffer, copy.image} : std::vector{copy.image, copy.buffer};
  if (copy.spares_rest) {
    call->streams.push_back(copy.image);
    if (!copy.rows) call->streams.back().length = copy.lead;
  }
  return std::move(*call);
}

}  // namespace sf95c::reuse
