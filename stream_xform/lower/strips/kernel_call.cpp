#include "stream_xform/lower/strips/kernel_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/kernel_sched/bounds.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/isa/outline.h"
#include "dc_matrix/obstacle.h"
#include "stream_xform/lower/kernel/scaled_sums.h"

namespace sf95c::xform {
namespace {

void renumber_registers(Steps& steps, const std::vector<int>& numbers) {
  for (isa::KernelStep& step : steps) {
    if (auto* loop = std::get_if<isa::KernelLoop>(&step)) {
      if (loop->trips.source == isa::TripCount::Source::argument)
        loop->trips.value = numbers.at(loop->trips.value);
      renumber_registers(loop->body, numbers);
    } else if (auto& op = std::get<isa::KernelOp>(step);
               op.action == isa::Action::argument || op.action == isa::Action::result) {
      op.immediate = numbers.at(op.immediate);
    }
  }
}

class Sketch {
 public:
  Sketch(const isa::KernelGraph& graph, const sched::KernelBounds& bounds, const Machine& machine)
      : machine_(machine), bounds_(bounds) {
    code.streams = graph.streams;
    add(graph.body);
    code.words.resize(words_);
  }

  isa::Microcode code;

 private:
  void add(const Steps& steps) {
    words_ += machine_.latency.float_add +
              static_cast<int>(steps.size()) / (machine_.clusters.adders + machine_.clusters.multipliers);
    for (const isa::KernelStep& step : steps) {
      const auto* loop = std::get_if<isa::KernelLoop>(&step);
      if (loop == nullptr) continue;
      const std::size_t number = code.loops.size();
      code.loops.push_back({.begin = words_, .trips = loop->trips});
      if (loop->trips.may_end ||
          std::ranges::any_of(loop->body, [](const isa::KernelStep& each) { return each.index() != 0; })) {
        add(loop->body);
        code.loops[number].interval = words_ - code.loops[number].begin;
      } else {
        const sched::IntervalBound& bound = bounds_.loops.at(innermost_++);
        const int interval = code.loops.back().interval = std::max(bound.interval, 1);
        // The units are nearly full, so an iteration also waits for them, for about a stage.
        code.loops.back().stages = 2 + bound.depth / interval;
        words_ += 2 * interval;
      }
      code.loops[number].end = words_;
    }
  }

  const Machine& machine_;
  const sched::KernelBounds& bounds_;
  int words_ = 0;
  std::size_t innermost_ = 0;
};

Result<isa::Microcode> sketch_of(const isa::KernelGraph& graph, const Machine& machine) {
  const sched::KernelBounds bounds = sched::bound_kernel(graph, machine);
  if (!bounds.misfit.empty()) return Obstacle{.cause = bounds.misfit, .lacks = bounds.lacks};
  if (2 * bounds.resident_values > bounds.registers)
    return Obstacle{.cause = "it keeps too many values in the LRFs", .lacks = "clusters.lrf_words"};
  return Sketch(graph, bounds, machine).code;
}

/// The key that limits the streams of a kernel.
const char* key_of_streams(const Machine& machine) {
  return machine.srf.cluster_buffers <= machine.srf.descriptors ? "srf.cluster_buffers" : "srf.descriptors";
}

/// Only the scheduler writes beyond the words that the kernel has asked for.
bool spills(const isa::Microcode& code, int scratchpad_words) {
  return std::ranges::any_of(code.words, [&](const isa::MicroWord& word) {
    return std::ranges::any_of(word.ops, [&](const isa::MicroOp& op) {
      return op.action == isa::Action::scratch_write && op.registers[0] == isa::no_register &&
             static_cast<std::int64_t>(op.immediate) >= scratchpad_words;
    });
  });
}

}  // namespace

CallBuilder::CallBuilder(plan::StripLoop& loop, const std::vector<Reduction>& reductions, Context& context,
                         int first_register, Effort effort)
    : loop_(loop),
      program_(context.program),
      machine_(context.machine),
      kernels_(*context.kernels),
      first_register_(first_register),
      effort_(effort) {
  for (int number = 0; number < std::ssize(reductions); ++number) {
    const Reduction& each = reductions[number];
    const bool is_running_real = each.is_scanned && rounds(each.op, each.home.type());
    loop.accumulators.push_back(
        {register_at(number), each.home, is_running_real ? ir::Op::copy : each.op, each.last_of});
  }
  for (const Reduction& each : reductions) {
    if (!each.scaled_home) continue;
    ir::Builder(program_, loop.setup, loop.source->location).add(start_scaled_total(each));
    loop.accumulators.push_back({register_at(static_cast<int>(loop.accumulators.size())), each.scaled_home});
  }
}

/// The loop's reductions keep their registers; the kernels' arguments take the others in turn.
std::vector<int> CallBuilder::choose_registers(const KernelDraft& draft) const {
  const int reserved = static_cast<int>(loop_.accumulators.size());
  const int spare = machine_.microcontroller.registers - reserved;
  std::vector<int> numbers;
  numbers.reserve(reserved + draft.arguments.size());
  for (const plan::Accumulator& accumulator : loop_.accumulators) numbers.push_back(accumulator.number);
  for (int i = 0; i < std::ssize(draft.arguments); ++i)
    numbers.push_back(register_at(reserved + (arguments_ + i) % spare));
  return numbers;
}

Result<plan::KernelCall> CallBuilder::call_of(KernelDraft draft) {
  if (draft.obstacle) return *draft.obstacle;
  if (const auto needed = std::ssize(loop_.accumulators) + std::ssize(draft.arguments);
      needed > machine_.microcontroller.registers) {
    return Obstacle{
        .cause = fmt::format("it needs {} scalar arguments and results, and microcontroller.registers is {}",
                             needed, machine_.microcontroller.registers),
        .lacks = "microcontroller.registers"};
  }
  if (const int most = std::min(machine_.srf.cluster_buffers, machine_.srf.descriptors);
      std::ssize(draft.streams) > most) {
    return Obstacle{.cause = fmt::format(
                        "it needs {} streams at once, and srf.cluster_buffers and srf.descriptors allow {}",
                        draft.streams.size(), most),
                    .lacks = key_of_streams(machine_)};
  }
  const std::vector<int> registers = choose_registers(draft);
  renumber_registers(draft.graph.body, registers);
  Result<isa::Microcode> code = effort_ == Effort::schedule
                                    ? kernels_.of(draft.graph, draft.scratchpad_words, machine_)
                                    : sketch_of(draft.graph, machine_);
  if (!code) return code.obstacle();
  if (spills(*code, draft.scratchpad_words))
    loop_.give_up({"it spills values to the scratchpad", "clusters.lrf_words"});
  plan::KernelCall call{std::make_shared<isa::Kernel>()};
  call.kernel->microcode = std::move(*code);
  call.kernel->graph = std::move(draft.graph);

  std::vector<ir::Expr> moving;
  for (const plan::Axis& axis : loop_.axes) moving.insert(moving.end(), {axis.origin, axis.length});
  for (const plan::Repeat& repeat : loop_.repeats) {
    moving.push_back(repeat.counter);
    std::ranges::transform(repeat.head, std::back_inserter(moving), ir::target_of);
  }
  ir::Builder setup(program_, loop_.setup, loop_.source->location);
  for (std::size_t i = 0; i < draft.arguments.size(); ++i) {
    const ir::Expr& value = draft.arguments[i];
    const bool varies = std::ranges::any_of(
        moving, [&](const ir::Expr& each) { return ir::depends_on(program_, value, each.variable()); });
    call.arguments.push_back(
        {registers[loop_.accumulators.size() + i], varies ? value : setup.remember("argument", value)});
  }
  for (const int reduction : draft.reductions) call.accumulators.push_back(registers[reduction]);
  arguments_ += static_cast<int>(draft.arguments.size());
  return call;
}

double CallBuilder::interval_of(const KernelDraft& draft) {
  if (effort_ == Effort::schedule) {
    const Result<isa::Microcode> code = kernels_.of(draft.graph, 0, machine_);
    return code ? isa::main_loop(*code)->interval : HUGE_VAL;
  }
  const sched::KernelBounds bounds = sched::bound_kernel(draft.graph, machine_);
  return bounds.misfit.empty() ? bounds.loops.back().interval : HUGE_VAL;
}

Result<std::string> split_into_kernels(WorkList& work, const Machine& machine, bool may_pack,
                                       const std::function<std::optional<Obstacle>(int, int)>& place) {
  const int streams = std::min(machine.srf.cluster_buffers, machine.srf.descriptors);
  std::string shortage = fmt::format(
      "one of its operations needs more than the {} streams that srf.cluster_buffers and srf.descriptors "
      "allow",
      streams);
  std::string lacks;
  for (int begin = 0, limit = work.size(); begin < work.size();) {
    const int end = work.longest_kernel(begin, limit, streams, may_pack);
    if (end == begin) return Obstacle{"no way to split it fits the machine: " + shortage};
    if (end < limit && !work[end - 1].ends_kernel && lacks.empty()) lacks = key_of_streams(machine);
    work.cut(begin, end, streams);
    if (const std::optional<Obstacle> obstacle = place(begin, end)) {
      shortage = obstacle->cause;
      if (lacks.empty()) lacks = obstacle->lacks;
      limit = work.shorter_end(begin, end);
    } else {
      begin = end;
      limit = work.size();
    }
  }
  return lacks;
}

void name_kernels(plan::Region& region, const ir::Program& program) {
  std::map<std::pair<int, bool>, int> kernels_at_line;
  for (const bool spare : {false, true}) {
    for (plan::StripLoop& loop : region.loops) {
      const ir::Location at = loop.source->location;
      for (const plan::KernelCall* call : loop.calls()) {
        if (loop.is_spare != spare) continue;
        const int earlier = kernels_at_line[{at.line, call->is_relay}]++;
        call->kernel->name =
            fmt::format("{}_{}{}{}", program.procedures[region.procedure].name, at.line,
                        call->is_relay ? "_relay" : "", earlier == 0 ? "" : fmt::format("_{}", earlier + 1));
        call->kernel->place = {at.file, at.line};
      }
    }
  }
}

}  // namespace sf95c::xform
