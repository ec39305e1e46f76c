#include "tests/imagine_sim/host/rig/rig.h"

#include <sstream>

#include "backend/kernel_sched/schedule.h"
#include "core/isa/text.h"
#include "imagine_sim/run_error.h"

namespace sf95c::test {

isa::Program StreamRig::load(const std::string& text) const {
  isa::Program program = isa::from_text(text, "test.stream");
  const int taken = isa::scratchpad_in_use(program, machine);
  for (isa::Kernel& kernel : program.kernels) {
    if (kernel.graph) kernel.microcode = sched::schedule_kernel(*kernel.graph, machine, taken).code.value();
  }
  isa::place_kernels(program, machine);
  return program;
}

Ending StreamRig::run(const isa::Program& program) const {
  std::istringstream given(input);
  std::ostringstream output;
  std::ostringstream errors;
  Ending ending;
  try {
    ending.outcome = sim::simulate(program, machine, settings, {given, output, errors});
  } catch (const sim::RunError& error) {
    ending.fault = std::to_string(error.place.line) + ": " + error.what();
  }
  ending.output = output.str();
  ending.errors = errors.str();
  return ending;
}

std::string program_of(const std::string& main_body, const std::string& declarations) {
  return "stream 1\nprocedure main\n" + main_body + "\nreturn\nend\n" + declarations;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  if (at == std::string::npos || at != text.rfind(from)) throw std::logic_error("not there once: " + from);
  return text.replace(at, from.size(), to);
}

}  // namespace sf95c::test
