#include "driver/stream_input.h"

#include <fmt/format.h>

#include "backend/kernel_sched/schedule.h"
#include "core/isa/text.h"
#include "core/isa/verifier.h"
#include "driver/failure.h"

namespace sf95c::driver {
namespace {

/// On the wrong machine nearly every word draws an objection, and the first few tell why.
constexpr std::size_t shown_objections = 4;

/// Why the kernel's microcode cannot run on the machine, if it cannot.
std::optional<std::string> verify_kernel(const isa::Program& program, int index, const Machine& machine) {
  const isa::Kernel& kernel = program.kernels[index];
  const std::vector<isa::Objection> objections = isa::verify(program, index, machine);
  if (objections.empty()) return std::nullopt;
  std::string message =
      fmt::format("the microcode of kernel {} is not valid on {}\n", kernel.name, machine.name);
  for (std::size_t i = 0; i < std::min(objections.size(), shown_objections); ++i) {
    message += fmt::format("word {}: {}\n", objections[i].word, objections[i].message);
  }
  if (objections.size() > shown_objections)
    message += fmt::format("and {} more\n", objections.size() - shown_objections);
  return message + "run it on the machine that it was scheduled for, or compile it again for this one";
}

/// Why the kernel cannot be scheduled, if it cannot.
std::optional<std::string> schedule(isa::Kernel& kernel, const Machine& machine, int free_scratchpad) {
  for (const isa::Permutation& each : kernel.graph.value().permutations) {
    if (each.kind == isa::Permutation::Kind::table && std::ssize(each.table) != machine.clusters.count) {
      return fmt::format(
          "kernel {0} has a permutation for {1} clusters, and {2} has {3}\nset clusters.count = {1}",
          kernel.name, each.table.size(), machine.name, machine.clusters.count);
    }
    if (each.amount > std::numeric_limits<int>::max() - machine.clusters.count)
      return fmt::format("kernel {} has a permutation by {}\ngive an amount below clusters.count",
                         kernel.name, each.amount);
  }
  sched::Scheduled scheduled = sched::schedule_kernel(kernel.graph.value(), machine, free_scratchpad);
  if (!scheduled.code)
    return fmt::format("kernel {} does not fit {}\n{}", kernel.name, machine.name, scheduled.misfit);
  kernel.microcode = std::move(scheduled.code);
  isa::require_valid({&kernel, 1}, machine);
  return std::nullopt;
}

isa::Program parse(const ir::SourceFile& source) {
  try {
    return isa::from_text(source.text, source.name);
  } catch (const isa::TextError& error) {
    throw Failure(Exit::bad_input,
                  error_text(error.what(), {source.name, error.line, error.column}, {source}));
  }
}

}  // namespace

isa::Program load_stream_program(const ir::SourceFile& source, const Machine& machine) {
  isa::Program program = parse(source);
  const int free_scratchpad = isa::scratchpad_in_use(program, machine);
  for (int index = 0; index < std::ssize(program.kernels); ++index) {
    isa::Kernel& kernel = program.kernels[index];
    const auto problem = kernel.microcode ? verify_kernel(program, index, machine)
                                          : schedule(kernel, machine, free_scratchpad);
    if (problem)
      throw Failure(Exit::bad_input, error_text(*problem, source_place(program, kernel.place), {source}));
  }
  isa::place_kernels(program, machine);
  return program;
}

}  // namespace sf95c::driver
