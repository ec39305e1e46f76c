#pragma once

#include "backend/plan/stream_program/builder.h"
#include "backend/plan/stream_program/resources.h"

namespace sf95c::stream {

/// Lowers the transfers and kernel calls of one strip loop, with their registers and their dependences.
///
/// Every register is written, `if_changed`, just before it is used, so a value that is still there costs one
/// comparison. Dependences name resources: an instruction carries a tag for each register, buffer and
/// transfer that it is or uses, and waits for the tags of those that it conflicts with. They reach only
/// within the region; a barrier before its first stream instruction orders it after all others.
class StepLowering {
 public:
  StepLowering(const plan::StripLoop& loop, Resources& resources, Builder& code);

  /// A strip of the outer `level` axes, whose steps `write` lowers. Gives its turn: strips take the copies of
  /// buffers and registers in turn.
  Operand lower_strip(int level, const std::function<void()>& write);

  void lower(int step);
  void write_argument(int number, const ir::Expr& value);

  /// Brings it back to its home, and gives its value.
  Operand read_accumulator(const plan::Accumulator& accumulator);

  /// For steps that may not run, whose descriptors later steps cannot count on.
  void perhaps(const std::function<void()>& write);

  /// For the steps of an earlier strip of the innermost axis, which have descriptors of their own.
  void in_turn(Operand turn, const std::function<void()>& write);

 private:
  using Space = Resources::Space;

  isa::Tag tag(Resource resource, Operand index = no_operand) { return {resources_.tag(resource), index}; }
  isa::Tag transfer_tag(int loop, int step, Operand index = no_operand);
  std::string contents_of(int number) const;
  Operand copy_of(int number);
  Operand number_of(plan::Registers registers, int buffer, int file_size);
  void write_register(Resource written, Operand number, isa::StreamInstruction instruction,
                      const plan::Transfer* transfer = nullptr);
  Operand write_descriptor(const plan::Stream& stream);
  void uses_register(Resource written, Operand number, isa::Ordering& ordering);
  void uses_space(const Space& space, Operand carried, Operand awaited, bool writes, isa::Ordering& ordering);
  void takes_over(const Space& space, isa::Ordering& ordering);
  Operand uses_stream(const plan::Stream& stream, bool writes, isa::Ordering& ordering);
  void uses_memory(const plan::Transfer& transfer, int step, isa::Ordering& ordering);
  void keeps_step(bool is_transfer, isa::Ordering& ordering);
  void send_transfer(const plan::Transfer& transfer, int step);
  void send_kernel(const plan::KernelCall& call);

  const plan::StripLoop& loop_;
  Resources& resources_;
  const Machine& machine_;
  Builder& code_;
  std::vector<Space> buffers_;
  std::vector<Operand> turns_;                            ///< At each level.
  std::map<std::pair<int, int>, Operand> awaited_index_;  ///< By step and level of conflict.
  Operand latest_transfers_ = no_operand;                 ///< In lockstep: the last strip that has sent any.
  Operand earlier_transfers_ = no_operand;                ///< The same, when the present strip began.
  int next_descriptor_ = 0;
  std::map<int, Operand> written_;  ///< The descriptors that this strip has written, by `Registers::first`.
};

}  // namespace sf95c::stream
