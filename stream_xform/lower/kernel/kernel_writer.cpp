#include "stream_xform/lower/kernel/kernel_writer.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/isa/sum_marks.h"
#include "stream_xform/body/reductions.h"
#include "stream_xform/lower/kernel/scaled_sums.h"

namespace sf95c::xform {

using ir::Expr;
using ir::Op;
using ir::Type;
using isa::Action;
using isa::no_value;

Value KernelWriter::emit(Steps& steps, isa::KernelOp op) {
  if (op.result == no_value && isa::gives_value(op.action)) op.result = draft_.graph.value_count++;
  steps.emplace_back(op);
  return op.result;
}

Value KernelWriter::compute(Steps& steps, Op op, Type type, const std::vector<Value>& operands,
                            Value result) {
  isa::KernelOp step{.op = op, .type = type, .result = result};
  std::ranges::copy(operands, step.operands.begin());
  return emit(steps, step);
}

int KernelWriter::argument_register(const Expr& value) {
  const auto known = std::ranges::find(draft_.arguments, value);
  const std::size_t index = known - draft_.arguments.begin();
  if (known == draft_.arguments.end()) draft_.arguments.push_back(value);
  return scaled_register(static_cast<int>(reductions_.size())) + static_cast<int>(index);
}

int KernelWriter::scaled_register(int reduction) const {
  if (!reductions_.empty() && reductions_.front().log) return 0;
  const auto has_one = [](const Reduction& each) { return static_cast<bool>(each.scaled_home); };
  return static_cast<int>(std::ssize(reductions_) +
                          std::count_if(reductions_.begin(), reductions_.begin() + reduction, has_one));
}

Value KernelWriter::bring_in(const Expr& value) {
  if (value.is_constant())
    return emit(before, {.action = Action::constant, .type = value.type(), .immediate = value.bits()});
  const auto number = static_cast<isa::Bits>(argument_register(value));
  return emit(before, {.action = Action::argument, .type = value.type(), .immediate = number});
}

Value KernelWriter::across_clusters(const Expr& first, const Expr& step) {
  const Type type = first.type();
  Value value = emit(before, {.action = Action::cluster_number});
  if (type == Type::i64) value = compute(before, Op::to_i64, Type::i32, {value});
  if (step.integer() != 1) value = compute(before, Op::multiply, type, {value, bring_in(step)});
  return first.integer() == 0 ? value : compute(before, Op::add, type, {value, bring_in(first)});
}

void KernelWriter::advance(Steps& steps, Value value, const Expr& step) {
  compute(steps, Op::add, step.type(), {value, bring_in(step)}, value);
}

isa::Bits KernelWriter::add_stream(StreamKey key, bool is_output, isa::KernelStream::Kind kind) {
  draft_.streams.push_back(key);
  draft_.graph.streams.push_back({.is_output = is_output, .kind = kind});
  return draft_.streams.size() - 1;
}

Value KernelWriter::read(Steps& steps, isa::Bits stream) {
  return emit(steps, {.action = Action::read, .immediate = stream});
}

void KernelWriter::write(Steps& steps, isa::Bits stream, Value value) {
  emit(steps, {.action = Action::write, .operands = {value, no_value, no_value}, .immediate = stream});
}

Value KernelWriter::read_if(Steps& steps, isa::Bits stream, Value condition) {
  return emit(steps,
              {.action = Action::read_if, .operands = {condition, no_value, no_value}, .immediate = stream});
}

void KernelWriter::write_if(Steps& steps, isa::Bits stream, Value condition, Value value) {
  emit(steps, {.action = Action::write_if, .operands = {condition, value, no_value}, .immediate = stream});
}

Value KernelWriter::read_at(Steps& steps, isa::Bits stream, Value index) {
  return emit(steps,
              {.action = Action::read_at, .operands = {index, no_value, no_value}, .immediate = stream});
}

Value KernelWriter::read_scratchpad(Steps& steps, int word, Value index) {
  return emit(steps, {.action = Action::scratch_read,
                      .operands = {index, no_value, no_value},
                      .immediate = static_cast<isa::Bits>(word)});
}

void KernelWriter::write_scratchpad(Steps& steps, int word, Value index, Value value) {
  emit(steps, {.action = Action::scratch_write,
               .operands = {index, value, no_value},
               .immediate = static_cast<isa::Bits>(word)});
}

Value KernelWriter::exchange(Steps& steps, Value value, const isa::Permutation& permutation) {
  std::vector<isa::Permutation>& known = draft_.graph.permutations;
  const isa::Bits index = std::ranges::find(known, permutation) - known.begin();
  if (index == known.size()) known.push_back(permutation);
  return emit(steps,
              {.action = Action::exchange, .operands = {value, no_value, no_value}, .immediate = index});
}

isa::KernelLoop KernelWriter::loop(const Expr& count, bool is_dealt, Steps body) {
  isa::TripCount trips{.across_clusters = is_dealt};
  trips.source = count.is_constant() ? isa::TripCount::Source::constant : isa::TripCount::Source::argument;
  trips.value =
      count.is_constant() ? static_cast<int>(count.bits()) : argument_register(ir::convert(count, Type::i32));
  return {trips, std::move(body)};
}

Steps KernelWriter::loop_while_any(const Expr& count, const Steps& body,
                                   const std::function<Value(Steps&)>& test) {
  // A stretch that divides the count needs no second copy of the body for the rest.
  std::int64_t stretch = plan::thresholds::iterations_between_tests;
  for (const std::int64_t near : {stretch + 2, stretch - 2, stretch + 1, stretch - 1, stretch}) {
    if (count.integer().value_or(1) % near == 0) stretch = near;
  }
  const auto tested = [&](const Expr& turns, Steps turn) {
    const Value goes_on = test(turn);
    emit(turn, {.action = Action::while_any, .operands = {goes_on, no_value, no_value}});
    isa::KernelLoop result = loop(turns, false, std::move(turn));
    result.trips.may_end = true;
    return result;
  };
  Steps steps;
  const Expr rest = ir::combine(Op::remainder, count, ir::wide(stretch));
  if (rest.integer() != 0)
    steps.emplace_back(rest.is_constant() ? loop(rest, false, body) : tested(rest, body));
  steps.emplace_back(tested(count / ir::wide(stretch), {loop(ir::wide(stretch), false, body)}));
  return steps;
}

bool KernelWriter::has_output() const {
  return std::ranges::any_of(draft_.graph.streams, &isa::KernelStream::is_output);
}

isa::KernelLoop KernelWriter::loop_over_output(const Steps& body, int copies) const {
  const std::vector<isa::KernelStream>& streams = draft_.graph.streams;
  const auto output = std::ranges::find(streams, true, &isa::KernelStream::is_output) - streams.begin();
  isa::KernelLoop loop{{isa::TripCount::Source::stream, static_cast<int>(output), copies, true}};
  for (int copy = 0; copy < copies; ++copy) loop.body.insert(loop.body.end(), body.begin(), body.end());
  return loop;
}

void KernelWriter::accumulate(Steps& steps, int reduction, Value term, Value counts) {
  const Op op = reductions_[reduction].op;
  const Type type = reductions_[reduction].home.type();
  if (counts != no_value)
    term = compute(steps, Op::select, type, {counts, term, bring_in(identity_of(op, type))});
  const Value total = accumulators_[reduction].emplace_back(bring_in(identity_of(op, type)));
  compute(steps, op, type, {total, term}, total);
  if (rounds(op, type)) isa::mark_last(steps, {isa::sum_of_accumulator(reduction)});
  if (!reductions_[reduction].may_overflow) return;
  const Value scaled = scaled_accumulators_[reduction].emplace_back(bring_in(identity_of(op, type)));
  const Value scaled_term = ScaledSums(*this, type).scale_term(steps, term, reductions_[reduction].regroups);
  compute(steps, op, type, {scaled, scaled_term}, scaled);
}

Value KernelWriter::read_register(Steps& steps, int number, Type type) {
  if (std::ranges::count(draft_.reductions, number) == 0) draft_.reductions.push_back(number);
  return emit(steps, {.action = Action::argument, .type = type, .immediate = static_cast<isa::Bits>(number)});
}

void KernelWriter::write_register(int number, Type type, Value value) {
  emit(after, {.action = Action::result,
               .type = type,
               .operands = {value, no_value, no_value},
               .immediate = static_cast<isa::Bits>(number)});
}

Value KernelWriter::earlier(Steps& steps, int reduction) {
  return read_register(steps, reduction, reductions_[reduction].home.type());
}

void KernelWriter::deliver(int reduction, const std::function<Value(Value)>& outcome) {
  write_register(reduction, reductions_[reduction].home.type(), outcome(earlier(after, reduction)));
}

Value KernelWriter::combine(int reduction, Value earlier, const std::vector<Value>& parts, bool is_scaled) {
  const Op op = reductions_[reduction].op;
  const Type type = reductions_[reduction].home.type();
  const auto join = [&](Value a, Value b, int stride) {
    const Value joined = compute(after, op, type, {a, b});
    if (rounds(op, type) && !is_scaled) isa::mark_last(after, {isa::sum_of_accumulator(reduction), stride});
    return joined;
  };
  Value total = parts.front();
  for (std::size_t i = 1; i < parts.size(); ++i) total = join(total, parts[i], 1);
  for (int distance = 1; distance < clusters; distance *= 2)
    total = join(total, exchange(after, total, {isa::Permutation::Kind::butterfly, distance}), 2 * distance);
  return join(earlier, total, clusters);
}

/// Where the strips keep the source's order, the total after each is one that the source has too.
Value KernelWriter::keep_in_range(int reduction, Value earlier, Value total) {
  const Type type = reductions_[reduction].home.type();
  const bool has_register = static_cast<bool>(reductions_[reduction].scaled_home);
  ScaledSums sums(*this, type);
  const Value start =
      has_register ? read_register(after, scaled_register(reduction), type) : sums.scale(after, earlier);
  const Value scaled = combine(reduction, start, scaled_accumulators_.at(reduction), true);
  if (has_register) write_register(scaled_register(reduction), type, scaled);
  return sums.choose(after, total, scaled);
}

/// It fills a block, since a store reads the padding of its records too.
void KernelWriter::carry_in_stream(int reduction) {
  const isa::Bits input = add_stream({StreamKey::Kind::total, reduction}, false);
  const isa::Bits output = add_stream({StreamKey::Kind::total, reduction}, true);
  Value total = combine(reduction, read(before, input), accumulators_.at(reduction), false);
  Value scaled = total;
  if (reductions_[reduction].may_overflow) {
    if (block_rounds_ < 2) refuse({"a block of the SRF has no room for the two totals of a real sum"});
    scaled = combine(reduction, read(before, input), scaled_accumulators_.at(reduction), true);
    total = ScaledSums(*this, reductions_[reduction].home.type()).choose(after, total, scaled);
  }
  for (int round = 0; round < block_rounds_; ++round) write(after, output, round == 0 ? total : scaled);
}

KernelDraft KernelWriter::finish(Steps middle) {
  for (const auto& entry : accumulators_) {
    if (reductions_[entry.first].log) {
      carry_in_stream(entry.first);
      continue;
    }
    deliver(entry.first, [&](Value earlier) {
      const Value total = combine(entry.first, earlier, entry.second, false);
      return reductions_[entry.first].may_overflow ? keep_in_range(entry.first, earlier, total) : total;
    });
  }
  Steps& steps = draft_.graph.body = std::move(before);
  for (Steps* part : {&middle, &after}) std::ranges::move(*part, std::back_inserter(steps));
  return std::move(draft_);
}

}  // namespace sf95c::xform
