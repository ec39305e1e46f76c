#include "imagine_sim/host/interpreter.h"

#include <fmt/format.h>

#include <cstring>

#include "core/isa/arithmetic.h"
#include "imagine_sim/host/decoder.h"
#include "imagine_sim/host/meter.h"
#include "imagine_sim/host/profile.h"
#include "imagine_sim/host/runtime.h"
#include "imagine_sim/host/scalar_code.h"
#include "imagine_sim/host/sender.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

using isa::Bits;

/// Calls may nest until their activations take this much of the simulator's own memory.
constexpr std::size_t call_stack_bytes = std::size_t{1} << 27;

/// How far scalar code runs ahead of simulated time, at most. No result depends on it.
constexpr int jumps_between_pauses = 1 << 12;

struct Activation {
  DecodedProcedure* procedure = nullptr;
  const Step* step = nullptr;  ///< The one to execute next, or the call that is under way.
  std::size_t registers = 0;   ///< Where they start in the stack of values.
  isa::Address frame = 0;
  int callers_loop = isa::callers_loop;
};

class Interpreter {
 public:
  Interpreter(const isa::Program& program, const Machine& machine, const Settings& settings,
              const Console& console, MainMemory& memory)
      : program_(program),
        settings_(settings),
        memory_(memory),
        link_(program, machine, settings, memory),
        allocator_(isa::static_end(program, machine), memory.size(), machine.memory.burst_bytes),
        sender_(program, machine, link_),
        meter_(program, link_, counters_),
        runtime_(link_, allocator_, meter_, machine, console, settings.environment) {
    for (const isa::Procedure& procedure : program.procedures)
      procedures_.push_back(decode(procedure, machine, settings.engine == Engine::fast));
    if (std::ranges::any_of(settings.observers, &Observer::profiles))
      profiles_ = std::vector<Profile>(procedures_.begin(), procedures_.end());
  }

  Outcome run();

 private:
  void execute(const isa::HostInstruction& instruction);
  void call(const isa::Call& call);
  void enter(DecodedProcedure& procedure);
  void leave(const isa::Return& exit);
  void call_routine(const isa::CallRoutine& call);
  void access_memory(const isa::HostInstruction& instruction);
  void pause();

  /// That of the innermost activation; null unless its steps are to be counted.
  Profile* profile() {
    if (profiles_.empty() || !meter_.is_on()) return nullptr;
    return &profiles_[activations_.back().procedure - procedures_.data()];
  }

  void charge(const Work& work) {
    link_.charge(work.cycles);
    counters_.flops += work.flops;
    counters_.arithmetic += work.arithmetic;
    counters_.accesses += work.accesses;
  }
  Registers registers_of(const Activation& activation) { return Registers(&values_[activation.registers]); }
  static const isa::HostInstruction& instruction_of(const Activation& activation) {
    return activation.procedure->source->code.at(activation.step - activation.procedure->steps.data());
  }

  const isa::Program& program_;
  const Settings& settings_;
  MainMemory& memory_;
  ProcessorLink link_;
  Allocator allocator_;
  Sender sender_;
  HostCounters counters_;
  Meter meter_;
  Runtime runtime_;
  std::vector<DecodedProcedure> procedures_;
  std::vector<Profile> profiles_;
  std::vector<Activation> activations_;
  std::vector<Bits> values_;
  std::vector<Bits> arguments_;
  std::vector<Bits> batch_workspace_;

  int jumps_to_pause_ = jumps_between_pauses;
  Cycles last_pause_ = 0;
  std::int64_t jumps_without_time_ = 0;
};

Outcome Interpreter::run() {
  try {
    enter(procedures_.at(program_.main));
    while (!activations_.empty() && !runtime_.stop_code()) {
      Activation& activation = activations_.back();
      ScalarRun state{activation.step,
                      registers_of(activation),
                      activation.frame,
                      jumps_to_pause_,
                      profile(),
                      link_.open_ledger(),
                      link_.ledger_clock(),
                      activation.callers_loop,
                      activation.procedure->loops,
                      &batch_workspace_};
      charge(run_scalar_code(state, memory_, link_.watches_memory()));
      activation.step = state.step;
      jumps_to_pause_ = state.jumps_left;
      if (jumps_to_pause_ == 0) {
        pause();
      } else {
        execute(instruction_of(activations_.back()));
      }
    }
    link_.drain();
  } catch (RunError& error) {
    if (error.place.line == 0 && !activations_.empty())
      error.place = instruction_of(activations_.back()).place;
    throw;
  }
  runtime_.finish();
  for (Observer* observer : settings_.observers) {
    for (const Profile& each : profiles_) each.tell(*observer);
  }
  Outcome outcome = meter_.finish(runtime_.stop_code().value_or(0));
  outcome.strips = runtime_.strips();
  return outcome;
}

/// Lets simulated time pass, so that transfers end and `max_cycles` is noticed.
void Interpreter::pause() {
  link_.catch_up();
  jumps_to_pause_ = jumps_between_pauses;
  jumps_without_time_ = link_.now() == last_pause_ ? jumps_without_time_ + jumps_between_pauses : 0;
  last_pause_ = link_.now();
  if (settings_.max_cycles && jumps_without_time_ > *settings_.max_cycles) {
    throw RunError(
        fmt::format("a loop that costs no cycles has gone round more than {} times\n"
                    "give it an exit, or raise --max-cycles if it does end",
                    *settings_.max_cycles));
  }
}

[[noreturn]] void fail_bounds(const isa::CheckBounds& check, Registers registers) {
  const bool has_fixed_shape = check.upper < 0;  // a constant
  if (!has_fixed_shape && registers.integer(check.lower) == 1 && registers.integer(check.upper) == 0) {
    throw RunError(
        fmt::format("subscript {0} of {1} is out of bounds: {1} is not allocated, or has no elements\n"
                    "allocate it before this line, or make it larger",
                    check.dimension, check.array));
  }
  throw RunError(
      fmt::format("subscript {} of {} is out of bounds: it is {}, and the bounds are {}:{}\n"
                  "keep the subscript within the bounds, or make the array larger",
                  check.dimension, check.array, registers.integer(check.subscript),
                  registers.integer(check.lower), registers.integer(check.upper)));
}

/// Executes what the inner loop has left: the rare instructions, and the common ones that wait or fail.
void Interpreter::execute(const isa::HostInstruction& instruction) {
  Activation& activation = activations_.back();
  const Work work = activation.step[1].before - activation.step->before;
  if (Profile* counts = profile()) counts->count(activation.step, activation.step + 1);
  const isa::HostInstruction::What& what = instruction.what;
  if (const auto* callee = std::get_if<isa::Call>(&what)) {
    charge(work);
    return call(*callee);
  }
  if (const auto* exit = std::get_if<isa::Return>(&what)) {
    charge(work);
    return leave(*exit);
  }
  if (const auto* routine = std::get_if<isa::CallRoutine>(&what)) {
    call_routine(*routine);
  } else if (const auto* send = std::get_if<isa::Send>(&what)) {
    sender_.send(*send, instruction.place, registers_of(activation));
  } else if (const auto* region = std::get_if<isa::EnterRegion>(&what)) {
    link_.enter_region(region->region);
  } else if (const auto* enter = std::get_if<isa::EnterLoop>(&what)) {
    link_.enter_loop(enter->loop == isa::callers_loop ? activation.callers_loop : enter->loop);
  } else if (const auto* check = std::get_if<isa::CheckBounds>(&what)) {
    fail_bounds(*check, registers_of(activation));
  } else if (std::holds_alternative<isa::Compute>(what)) {
    throw RunError("integer division by zero\ntest the divisor before dividing by it");
  } else {
    access_memory(instruction);
  }
  charge(work);
  if (!runtime_.stop_code()) ++activation.step;
}

void Interpreter::access_memory(const isa::HostInstruction& instruction) {
  const Step& step = *activations_.back().step;
  const Registers registers = registers_of(activations_.back());
  if (const auto* load = std::get_if<isa::Load>(&instruction.what)) {
    const std::span<std::byte> bytes = link_.access(registers.integer(step.a), size_of(load->type), false);
    Bits bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    registers[step.result] = isa::normalise(load->type, bits);
  } else {
    const isa::Type type = std::get<isa::Store>(instruction.what).type;
    const std::span<std::byte> bytes = link_.access(registers.integer(step.a), size_of(type), true);
    std::memcpy(bytes.data(), &registers[step.b], bytes.size());
  }
}

void Interpreter::call_routine(const isa::CallRoutine& call) {
  const Registers registers = registers_of(activations_.back());
  arguments_.clear();
  for (const isa::Operand argument : call.arguments) arguments_.push_back(registers[argument]);
  if (settings_.max_cycles) link_.catch_up();  // nothing is printed after the limit
  if (call.routine == isa::Routine::read_clock || call.routine == isa::Routine::glance_at_clock)
    ++counters_.clock_reads;
  const Bits result = runtime_.call(call.routine, arguments_);
  if (call.result != isa::no_operand) registers[call.result] = result;
}

void Interpreter::call(const isa::Call& call) {
  const Activation caller = activations_.back();
  DecodedProcedure& callee = procedures_[call.procedure];
  enter(callee);
  const Registers from = registers_of(caller);
  const Registers to = registers_of(activations_.back());
  const int count = std::min(static_cast<int>(call.arguments.size()), callee.source->parameter_count);
  for (int index = 0; index < count; ++index) to[index] = from[call.arguments[index]];
}

void Interpreter::enter(DecodedProcedure& procedure) {
  const isa::Procedure& source = *procedure.source;
  if (values_.size() * sizeof(Bits) + activations_.size() * sizeof(Activation) > call_stack_bytes) {
    throw RunError(
        fmt::format("the recursion does not end: calls are nested {} deep at this call of {}\n"
                    "check the condition that should stop it",
                    activations_.size(), source.name));
  }
  const std::optional<isa::Address> frame = allocator_.push_frame(source.frame_bytes);
  if (!frame) {
    throw RunError(
        fmt::format("no memory is left for the {} bytes of local data of {}, with calls nested {} deep\n"
                    "look for a recursion that does not end, or raise memory.size from {} bytes",
                    source.frame_bytes, source.name, activations_.size(), memory_.size()));
  }
  values_.insert(values_.end(), procedure.constants.begin(), procedure.constants.end());
  activations_.push_back({&procedure, procedure.steps.data(), values_.size(), *frame, link_.loop()});
  values_.resize(values_.size() + procedure.register_count);
}

void Interpreter::leave(const isa::Return& exit) {
  const Activation callee = activations_.back();
  const Bits value = exit.value == isa::no_operand ? 0 : registers_of(callee)[exit.value];

  // The next user of the frame's memory knows nothing of the transfers that still cover it.
  const std::int64_t frame_bytes = callee.procedure->source->frame_bytes;
  link_.access(callee.frame, frame_bytes, true);
  allocator_.pop_frame(frame_bytes);

  values_.resize(callee.registers - callee.procedure->constants.size());
  activations_.pop_back();
  if (activations_.empty()) return;
  Activation& caller = activations_.back();
  const isa::Operand result = std::get<isa::Call>(instruction_of(caller).what).result;
  if (result != isa::no_operand) registers_of(caller)[result] = value;
  ++caller.step;
}

}  // namespace

Outcome run_host(const isa::Program& program, const Machine& machine, const Settings& settings,
                 const Console& console, MainMemory& memory) {
  return Interpreter(program, machine, settings, console, memory).run();
}

}  // namespace sf95c::sim
