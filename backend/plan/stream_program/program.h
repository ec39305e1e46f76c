#pragma once

// The stream program: what the host computes and sends, as structured code over numbered registers. The time
// model interprets it, and code generation prints it as bytecode.

#include <optional>
#include <variant>
#include <vector>

#include "backend/plan/plan.h"

namespace sf95c::stream {

using isa::no_operand;
using isa::Operand;  // an index into `Program::registers`

struct Statement;
using Block = std::vector<Statement>;

/// Takes the value of one of the host's scalars or elements.
struct Read {
  Operand result = no_operand;
  ir::Expr place;
};

struct Write {
  ir::Expr place;
  Operand value = no_operand;
};

/// The address of a variable's storage, plus so many bytes. That of a view is in `base`.
struct Locate {
  Operand result = no_operand;
  ir::VariableId variable = ir::no_variable;
  std::int64_t offset = 0;
  Operand base = no_operand;
};

/// The host runs them as they are written.
struct Host {
  ir::Statements statements;
};

/// A stream instruction with its dependences, and the step that it is, if it is one.
struct Send {
  isa::Send what;
  const plan::Transfer* transfer = nullptr;
  const plan::KernelCall* call = nullptr;
  Operand records = no_operand;  ///< For the time model: those that the transfer is likely to move.
};

/// Runs the body if whether the condition is other than zero equals `when`.
struct If {
  Operand condition = no_operand;
  bool when = true;
  Block body;
};

/// What the time model needs to follow only a sample of a loop's strips.
struct Strips {
  enum class Work { alike, varied };

  Operand number = no_operand;  ///< Counts them.
  Operand size = no_operand;    ///< Of a full one.
  Operand inside = no_operand;  ///< The strips of inner axes in each.
  Work work = Work::alike;
  Block probe;                 ///< Computes the tests for the strip at hand.
  std::vector<Operand> tests;  ///< Strips that agree in them send the same transfers.
};

/// Runs at least once. The body computes `step`; counting, comparing and branching cost three operations.
struct Loop {
  Operand counter = no_operand;
  Operand begin = no_operand;
  Operand end = no_operand;
  Operand step = no_operand;
  Block body;
  std::optional<Strips> strips;
};

/// Leaves the innermost loop if the condition holds.
struct Exit {
  Operand condition = no_operand;
};

/// Another name for a value, which the time model takes as known: if it is not, it is `otherwise`, or else
/// the model's own guess.
struct Assume {
  enum class Risk { slight, spoils_prediction };

  Operand result = no_operand;
  Operand value = no_operand;
  std::optional<std::int64_t> otherwise;
  Risk risk = Risk::slight;
};

/// Code that only the time model runs, at no cost.
struct Estimate {
  Block body;
};

/// An IF or a loop of the source, with these in place of its blocks.
struct Source {
  const ir::Stmt* stmt = nullptr;
  std::vector<Block> blocks;
  std::vector<ir::Expr>
      tests;  ///< For the time model: those that the counter settles, and that guard strips.
};

/// The host runs the iterations [begin, end) of the loop's source.
struct Iterations {
  const plan::StripLoop* loop = nullptr;
  Operand begin = no_operand;
  Operand end = no_operand;
};

/// Runs the loop's own program: see strips.h. The time model never reaches most spare loops, so a loop is
/// lowered only when its program is wanted.
struct Run {
  const plan::StripLoop* loop = nullptr;
};

/// For --check: the body must do what the source of the cover does, or else that of the loop.
struct Checked {
  const plan::Cover* cover = nullptr;
  const plan::StripLoop* loop = nullptr;
  Block body;
};

/// A `Compute` costs the host one operation, unless it is a copy.
struct Statement {
  std::variant<isa::Compute, Read, Write, Locate, Host, Send, If, Loop, Exit, Assume, Estimate, Source,
               Iterations, Run, Checked>
      what;
};

/// It points into its plan, which must outlive it.
struct Program {
  std::vector<std::optional<isa::Constant>> registers;  ///< Those that are not constants start at zero.
  Block body;
};

/// Calls `visit` on each operand of an instruction, but not on its tags'. Some may be `no_operand`.
template <class Instruction, class Visit>
void for_each_operand(Instruction& instruction, Visit&& visit) {
  const auto all = [&](auto&... operands) { (visit(operands), ...); };
  if (auto* each = std::get_if<isa::WriteDescriptor>(&instruction))
    all(each->number, each->start, each->length);
  if (auto* each = std::get_if<isa::WriteAddressRegister>(&instruction))
    all(each->number, each->base, each->stride, each->record_words, each->index_limit);
  if (auto* each = std::get_if<isa::WriteArgument>(&instruction)) all(each->number, each->value);
  if (auto* each = std::get_if<isa::ReadResult>(&instruction)) all(each->result, each->number);
  if (auto* each = std::get_if<isa::Transfer>(&instruction))
    all(each->descriptor, each->address_register, each->index_descriptor);
  if (auto* each = std::get_if<isa::LoadMicrocode>(&instruction))
    all(each->staging_start, each->staging_length);
  if (auto* each = std::get_if<isa::RunKernel>(&instruction)) std::ranges::for_each(each->descriptors, visit);
}

template <class Ordering, class Visit>
void for_each_tag(Ordering& ordering, Visit&& visit) {
  for (auto* list : {&ordering.tags, &ordering.after_issue, &ordering.after_completion})
    std::ranges::for_each(*list, visit);
}

}  // namespace sf95c::stream
