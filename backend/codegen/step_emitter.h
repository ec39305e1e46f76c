#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "backend/codegen/host_emitter.h"
#include "backend/plan/plan.h"
#include "backend/plan/strip_operands.h"
#include "core/isa/program.h"

namespace sf95c::codegen {

/// The names of a program's dependence tags.
class TagTable {
 public:
  explicit TagTable(std::vector<std::string>& names) : names_(names) {}
  isa::Tag operator()(const std::string& name, isa::Operand index = isa::no_operand);

 private:
  std::vector<std::string>& names_;
  std::map<std::string, int> numbers_;
};

/// What the strip loops of one region share.
struct RegionResources {
  const plan::Region& region;
  ir::Expr has_barrier;  ///< A scalar: whether this run of the region has sent its barrier.
  std::map<const isa::Kernel*, int> kernels;  ///< Their numbers in the program.
};

/// All that code generation for one procedure writes to.
struct Target {
  ir::Program& source;
  isa::Program& program;
  HostEmitter& host;
  TagTable& tags;
  const Machine& machine;

  /// Stores go to memory even if a resident has their words, for the host to compare.
  bool writes_through = false;

  plan::StripOperands* operands = nullptr;  ///< Of the strip loop at hand, for the functions below.

  ir::Expr temporary(const char* name) {
    return source.scalar(source.add({.name = name, .type = ir::Type::i64, .is_temporary = true}));
  }
  isa::Operand value(const ir::Expr& expr) { return host.shared().value(operands->folded(expr)); }
  void assign(const ir::Expr& scalar, const ir::Expr& expr) {
    host.expressions().store(scalar, value(ir::convert(expr, scalar.type())));
  }
  void emit_if(const ir::Expr& condition, const std::function<void()>& body) {
    host.emit_if(operands->folded(condition), body);
  }
};

/// Emits the transfers and kernel calls of one strip loop, with their registers and their dependences.
///
/// Every register is written, `if_changed`, just before it is used, so a value that is still there costs one
/// comparison. Dependences name resources: an instruction carries a tag for each register, buffer and
/// transfer that it is or uses, and waits for the tags of those that it conflicts with. They reach only
/// within the region; a barrier before its first stream instruction orders it after all others.
class StepEmitter {
 public:
  StepEmitter(const plan::StripLoop& loop, RegionResources& resources, Target& target);

  /// Unless this run of the region has sent one.
  void emit_barrier();

  /// Of the outer `level` axes.
  void begin_strip(int level);

  /// Strips take the copies of buffers and registers in turn.
  void add_turns(int level, int count);

  void emit_transfer(const plan::Transfer& transfer, int step);
  void emit_kernel(const plan::KernelCall& call);
  void write_argument(int register_number, isa::Operand argument);
  void read_accumulator(const plan::Accumulator& accumulator);
  void emit_if(const ir::Expr& condition, const std::function<void()>& body);

  /// For the steps of another strip, which have descriptors of their own.
  void emit_apart(const std::function<void()>& body);
  void forget_descriptors() { written_.clear(); }

  /// Their numbers in the program.
  const std::vector<int>& kernels() const { return kernels_; }

 private:
  void send(isa::StreamInstruction instruction, isa::Ordering ordering,
            const std::vector<plan::Stream>& streams = {});
  std::string contents_of(int number) const;
  ir::Expr turn_among(int copies, int buffer) const;
  ir::Expr copy_of(int number) const;
  isa::Operand number_of(plan::Registers registers, int buffer, int file_size);
  isa::Operand write_descriptor(const plan::Stream& stream);
  isa::Ordering rewrite(const std::string& file, isa::Operand number);
  void uses_register(const std::string& file, isa::Operand number, isa::Ordering& ordering);
  void uses_space(const std::string& space, const ir::Expr& part, const ir::Expr& when, bool writes,
                  isa::Ordering& ordering);
  void keeps_step(bool is_transfer, isa::Ordering& ordering);
  void takes_over(std::int64_t start, std::int64_t end, std::optional<std::size_t> own_resident,
                  isa::Ordering& ordering);
  isa::Operand uses_stream(const plan::Stream& stream, bool writes, isa::Ordering& ordering);
  isa::Tag transfer_tag(int loop, int step, isa::Operand index = isa::no_operand);
  void uses_memory(const plan::Transfer& transfer, int step, isa::Ordering& ordering);
  isa::Operand write_address_register(const plan::Transfer& transfer);
  void emit_memory_transfer(const plan::Transfer& transfer, int step);
  void load_microcode(int kernel);

  const plan::StripLoop& loop_;
  const plan::Region& region_;
  RegionResources& resources_;
  Target& target_;
  Assembler& code_;
  TagTable& tag_;
  std::vector<ir::Expr> turns_;                            ///< The strips so far, at each level.
  std::map<std::pair<int, int>, ir::Expr> awaited_index_;  ///< By step and level of conflict.
  ir::Expr latest_transfers_;                              ///< In lockstep: the last strip that has sent any.
  ir::Expr earlier_transfers_;                             ///< The same, when the present strip began.
  int next_descriptor_ = 0;
  std::map<int, isa::Operand>
      written_;  ///< The descriptors that this strip has written, by `Registers::first`.
  std::vector<int> kernels_;
};

}  // namespace sf95c::codegen
