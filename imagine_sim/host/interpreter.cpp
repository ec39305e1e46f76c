#include "imagine_sim/host/interpreter.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "imagine_sim/host/decoder.h"
#include "imagine_sim/host/meter.h"
#include "imagine_sim/host/profile.h"
#include "imagine_sim/host/runtime.h"
#include "imagine_sim/host/sender.h"
#include "imagine_sim/run_error.h"
#include "isa/arithmetic.h"

namespace sf95c::sim {
namespace {

using isa::Bits;
using isa::Op;

/// Calls may nest until their activations take this much of the simulator's own memory.
constexpr std::size_t call_stack_bytes = std::size_t{1} << 27;

/// How far scalar code runs ahead of simulated time, at most. No result depends on it.
constexpr int jumps_between_pauses = 1 << 12;

struct Activation {
  const DecodedProcedure* procedure = nullptr;
  const Step* step = nullptr;  ///< The one to execute next, or the call that is under way.
  std::size_t registers = 0;   ///< Where they start in the stack of values.
  isa::Address frame = 0;
};

class Interpreter {
 public:
  Interpreter(const isa::Program& program, const Machine& machine, const Settings& settings,
              const Console& console, MainMemory& memory)
      : program_(program),
        settings_(settings),
        memory_(memory),
        link_(program, machine, settings, memory),
        allocator_(isa::static_end(program, machine), memory.size()),
        sender_(program, machine, link_),
        meter_(program, link_, counters_),
        runtime_(link_, allocator_, meter_, machine, console, settings.environment) {
    for (const isa::Procedure& procedure : program.procedures)
      procedures_.push_back(decode(procedure, machine));
    if (std::ranges::any_of(settings.observers, &Observer::profiles))
      profiles_ = std::vector<Profile>(procedures_.begin(), procedures_.end());
  }

  Outcome run();

 private:
  template <bool is_profiled>
  void run_scalar_code(Profile* profile);
  void execute(const isa::HostInstruction& instruction);
  void call(const isa::Call& call);
  void enter(const DecodedProcedure& procedure);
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

  int jumps_to_pause_ = jumps_between_pauses;
  Cycles last_pause_ = 0;
  std::int64_t jumps_without_time_ = 0;
};

Outcome Interpreter::run() {
  try {
    enter(procedures_.at(program_.main));
    while (!activations_.empty() && !runtime_.stop_code()) {
      Profile* const counts = profile();
      counts != nullptr ? run_scalar_code<true>(counts) : run_scalar_code<false>(nullptr);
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

/// The inner loop's view of memory. It refuses an access that may have to wait, or that is a fault.
class DirectMemory {
 public:
  DirectMemory(MainMemory& memory, bool is_watched)
      : bytes_(memory.at(0)),
        span_(is_watched ? 0 : std::max<std::int64_t>(memory.size() - isa::first_address - sizeof(Bits), 0)) {
  }

  template <class T>
  bool load(const Step& step, Registers registers) const {
    if (!allows(registers[step.a])) return false;
    T value;
    std::memcpy(&value, bytes_ + registers[step.a], sizeof(T));
    registers[step.result] = static_cast<Bits>(static_cast<std::int64_t>(value));
    return true;
  }

  template <class T>
  bool store(const Step& step, Registers registers) const {
    if (!allows(registers[step.a])) return false;
    const auto value = static_cast<T>(registers[step.b]);
    std::memcpy(bytes_ + registers[step.a], &value, sizeof(T));
    return true;
  }

 private:
  bool allows(Bits address) const { return address - isa::first_address < span_; }

  std::byte* bytes_;
  Bits span_;
};

bool divides_by_zero(Op op, isa::Type type, Bits divisor) {
  if ((op != Op::divide && op != Op::remainder) || isa::is_real(type)) return false;
  return divisor << (64 - 8 * isa::size_of(type)) == 0;
}

template <class T>
[[gnu::always_inline]] inline bool compute(Op op, isa::Type type, const Step& step, Registers registers) {
  if (divides_by_zero(op, type, registers[step.b])) return false;
  registers[step.result] = isa::evaluate_as<T>(op, registers[step.a], registers[step.b], registers[step.c]);
  return true;
}

bool compute_rare(const Step& step, Registers registers) {
  if (divides_by_zero(step.op, step.type, registers[step.b])) return false;
  registers[step.result] =
      isa::evaluate(step.op, step.type, registers[step.a], registers[step.b], registers[step.c]);
  return true;
}

bool is_in_bounds(const Step& step, Registers registers) {
  const std::int64_t subscript = registers.integer(step.a);
  return registers.integer(step.b) <= subscript && subscript <= registers.integer(step.c);
}

/// Runs an i64 operation, and goes on to the next step.
template <Op op>
[[gnu::always_inline]] inline void pass(const Step*& step, Registers registers) {
  compute<std::int64_t>(op, isa::Type::i64, *step++, registers);
}

/// Runs the two steps of `Opcode::subscript` and goes on, unless the first fails.
[[gnu::always_inline]] inline bool pass_subscript(const Step*& step, Registers registers) {
  if (!is_in_bounds(*step, registers)) return false;
  pass<Op::multiply_add>(++step, registers);
  return true;
}

// Only a macro can write case labels, and only a single switch makes a step cost one indirect jump.
#define COMPUTE_CASE(op, type, T)                             \
  case code(compute_opcode(op, isa::Type::type)):             \
    done = compute<T>(op, isa::Type::type, *step, registers); \
    break;
#define COMPUTE_CASES(op)                 \
  COMPUTE_CASE(Op::op, i32, std::int32_t) \
  COMPUTE_CASE(Op::op, i64, std::int64_t) \
  COMPUTE_CASE(Op::op, f32, float)        \
  COMPUTE_CASE(Op::op, f64, double)

constexpr int code(Opcode opcode) {
  return static_cast<int>(opcode);
}

/// Runs the innermost activation up to a step that needs `execute`, or until it is time to `pause`.
template <bool is_profiled>
void Interpreter::run_scalar_code(Profile* profile) {
  Activation& activation = activations_.back();
  const Registers registers = registers_of(activation);
  const DirectMemory memory(memory_, link_.watches_memory());
  const Step* step = activation.step;
  [[maybe_unused]] const Step* run_start = step;
  int jumps_left = jumps_to_pause_;
  Work work = Work{} - step->before;  // what has been done is always this plus `step->before`
  while (true) {
    bool done = true;
    switch (code(step->opcode)) {
      // clang-format off
      COMPUTE_CASES(copy) COMPUTE_CASES(select) COMPUTE_CASES(add) COMPUTE_CASES(subtract)
      COMPUTE_CASES(multiply) COMPUTE_CASES(multiply_add) COMPUTE_CASES(divide) COMPUTE_CASES(remainder)
      COMPUTE_CASES(negate) COMPUTE_CASES(abs) COMPUTE_CASES(copy_sign) COMPUTE_CASES(min) COMPUTE_CASES(max)
      COMPUTE_CASES(sqrt) COMPUTE_CASES(equal) COMPUTE_CASES(not_equal) COMPUTE_CASES(less)
      COMPUTE_CASES(less_equal) COMPUTE_CASES(greater) COMPUTE_CASES(greater_equal) COMPUTE_CASES(logical_and)
      COMPUTE_CASES(logical_or) COMPUTE_CASES(bit_and) COMPUTE_CASES(bit_or) COMPUTE_CASES(bit_xor)
      COMPUTE_CASES(bit_not) COMPUTE_CASES(shift_left) COMPUTE_CASES(shift_right)
      COMPUTE_CASES(shift_right_signed) COMPUTE_CASES(to_i8) COMPUTE_CASES(to_i16) COMPUTE_CASES(to_i32)
      COMPUTE_CASES(to_i64) COMPUTE_CASES(to_f32) COMPUTE_CASES(to_f64) COMPUTE_CASES(reinterpret)
      case code(Opcode::load_i8): done = memory.load<std::int8_t>(*step, registers); break;
      // clang-format on
      case code(Opcode::load_i16): done = memory.load<std::int16_t>(*step, registers); break;
      case code(Opcode::load_i32): done = memory.load<std::int32_t>(*step, registers); break;
      case code(Opcode::load_f32): done = memory.load<std::uint32_t>(*step, registers); break;
      case code(Opcode::load_i64):
      case code(Opcode::load_f64): done = memory.load<Bits>(*step, registers); break;
      case code(Opcode::store_i8): done = memory.store<std::uint8_t>(*step, registers); break;
      case code(Opcode::store_i16): done = memory.store<std::uint16_t>(*step, registers); break;
      case code(Opcode::store_i32):
      case code(Opcode::store_f32): done = memory.store<std::uint32_t>(*step, registers); break;
      case code(Opcode::store_i64):
      case code(Opcode::store_f64): done = memory.store<Bits>(*step, registers); break;
      case code(Opcode::frame_address):
        registers[step->result] = activation.frame + registers[step->a];
        break;
      case code(Opcode::check_bounds): done = is_in_bounds(*step, registers); break;
      case code(Opcode::rare_compute): done = compute_rare(*step, registers); break;
      case code(Opcode::subscript):
        if (pass_subscript(step, registers)) continue;
        done = false;
        break;
      case code(Opcode::shifted_subscript):
        done = is_in_bounds(*step, registers);
        if (!done) break;
        pass<Op::subtract>(++step, registers);
        pass<Op::multiply_add>(step, registers);
        continue;
      case code(Opcode::element_load_i32):
        done = pass_subscript(step, registers) && memory.load<std::int32_t>(*step, registers);
        break;
      case code(Opcode::element_load_f32):
        done = pass_subscript(step, registers) && memory.load<std::uint32_t>(*step, registers);
        break;
      case code(Opcode::element_load_64):
        done = pass_subscript(step, registers) && memory.load<Bits>(*step, registers);
        break;
      case code(Opcode::element_store_32):
        done = pass_subscript(step, registers) && memory.store<std::uint32_t>(*step, registers);
        break;
      case code(Opcode::element_store_64):
        done = pass_subscript(step, registers) && memory.store<Bits>(*step, registers);
        break;
      case code(Opcode::next_iteration):
        compute<std::int32_t>(Op::add, isa::Type::i32, *step++, registers);
        pass<Op::subtract>(step, registers);
        [[fallthrough]];
      case code(Opcode::branch_if_true):
      case code(Opcode::branch_if_false):
        if ((registers[step->a] != 0) != (step->opcode == Opcode::branch_if_true)) break;
        [[fallthrough]];
      case code(Opcode::jump):
        work = work + step[1].before - step[step->result].before;
        if constexpr (is_profiled) profile->count(std::exchange(run_start, step + step->result), step + 1);
        step += step->result;
        if (--jumps_left > 0) continue;
        done = false;
        break;
      default: done = false;
    }
    if (!done) break;
    ++step;
  }
  if constexpr (is_profiled) profile->count(run_start, step);
  activation.step = step;
  jumps_to_pause_ = jumps_left;
  charge(work + step->before);
}

#undef COMPUTE_CASES
#undef COMPUTE_CASE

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
  if (registers.integer(check.lower) == 1 && registers.integer(check.upper) == 0) {
    throw RunError(
        fmt::format("subscript {0} of {1} is out of bounds: {1} is not allocated, or has no elements\n"
                    "allocate it before this line",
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
  const DecodedProcedure& callee = procedures_[call.procedure];
  enter(callee);
  const Registers from = registers_of(caller);
  const Registers to = registers_of(activations_.back());
  const int count = std::min(static_cast<int>(call.arguments.size()), callee.source->parameter_count);
  for (int index = 0; index < count; ++index) to[index] = from[call.arguments[index]];
}

void Interpreter::enter(const DecodedProcedure& procedure) {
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
  activations_.push_back({&procedure, procedure.steps.data(), values_.size(), *frame});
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
