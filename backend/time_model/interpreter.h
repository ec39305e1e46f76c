#pragma once

// Follows a stream program, and puts the stream instructions of a sample of its strips on the timeline.

#include <map>
#include <memory>

#include "backend/plan/stream_program/program.h"
#include "backend/plan/stream_program/resources.h"
#include "backend/time_model/trace.h"

namespace sf95c::plan {

class Interpreter {
 public:
  Interpreter(stream::Program program, stream::Resources& resources, Trace& trace);

  /// Registers keep their values from one run to the next, as the host's do.
  void run();

 private:
  Value at(isa::Operand operand) const { return operand == isa::no_operand ? Value{} : registers_[operand]; }
  std::int64_t integer(isa::Operand operand) const { return at(operand).integer(); }
  void set(isa::Operand operand, std::int64_t value) {
    registers_[operand] = {static_cast<isa::Bits>(value)};
  }
  Timeline& timeline();

  void follow(const stream::Block& block);
  void follow(const isa::Compute& compute);
  void follow(const stream::Read& read);
  void follow(const stream::Write& write);
  void follow(const stream::Locate& locate) { set(locate.result, locate.offset); }
  void follow(const stream::Host& host);
  void follow(const stream::Send& send);
  void follow(const stream::If& test);
  void follow(const stream::Loop& loop);
  void follow(const stream::Exit& /*unused*/) { trace_.has_guessed = true; }
  void follow(const stream::Assume& assume);
  void follow(const stream::Estimate& code) { estimate(code.body); }
  void follow(const stream::Source& source);
  void follow(const stream::Iterations& part);
  void follow(const stream::Run& run);
  void follow(const stream::Checked& checked) { follow(checked.body); }
  void estimate(const stream::Block& block);
  void follow_until(const stream::Loop& loop, std::int64_t end);
  void follow_strips(const stream::Loop& loop, const stream::Strips& strips);

  void send(const Timeline::Instruction& instruction, const stream::Send& send);
  void write(Trace::Register& target, std::uint64_t contents, const stream::Send& send);
  void transfer(const isa::Transfer& instruction, const stream::Send& send);
  void load_microcode(const stream::Send& send);
  void run_kernel(const isa::RunKernel& instruction, const stream::Send& send);

  stream::Program program_;
  stream::Resources& resources_;
  Trace& trace_;
  const Machine& machine_;
  std::vector<Value> registers_;
  std::map<const StripLoop*, std::unique_ptr<Interpreter>> loops_;
  const isa::WriteAddressRegister* address_ = nullptr;  ///< The latest, which is that of the next transfer.
  double host_cycles_ = 0;                              ///< That are not yet on the timeline.
  bool is_estimating_ = false;
};

}  // namespace sf95c::plan
