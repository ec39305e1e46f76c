#include "core/isa/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/isa/program.h"
#include "core/isa/verifier/equivalence.h"
#include "core/isa/verifier/form.h"
#include "core/isa/verifier/lifetimes.h"
#include "core/isa/verifier/paths.h"

namespace sf95c::isa {
namespace {

std::vector<Objection> in_word_order(std::vector<Objection> objections) {
  std::ranges::stable_sort(objections, {}, &Objection::word);
  return objections;
}

std::vector<Objection> verify_among(const Microcode& microcode, const verifier::OtherKernels& others,
                                    const Machine& machine) {
  std::vector<Objection> objections = verifier::check_form(microcode, machine);
  if (!objections.empty()) return in_word_order(std::move(objections));
  const verifier::Paths paths = verifier::follow_paths(microcode, machine);
  return in_word_order(paths.conflicts.empty() ? verifier::check_lifetimes(microcode, paths, others, machine)
                                               : paths.conflicts);
}

}  // namespace

std::vector<Objection> verify(const Microcode& microcode, const Machine& machine) {
  return verify_among(microcode, {}, machine);
}

std::vector<Objection> verify(const Microcode& microcode, const KernelGraph& graph, const Machine& machine) {
  std::vector<Objection> objections = verifier::check_form(microcode, machine);
  if (objections.empty()) objections = verifier::follow_paths(microcode, machine).conflicts;
  if (objections.empty()) objections = verifier::check_equivalence(microcode, graph, machine);
  return in_word_order(std::move(objections));
}

std::vector<Objection> verify(const Program& program, int kernel, const Machine& machine) {
  const Kernel& checked = program.kernels.at(kernel);
  if (!checked.microcode) return {{0, "the kernel has not been scheduled"}};
  if (checked.graph) return verify(*checked.microcode, *checked.graph, machine);
  verifier::OtherKernels others;
  for (const Kernel& other : program.kernels) {
    if (&other != &checked && other.microcode) others.push_back(&*other.microcode);
  }
  return verify_among(*checked.microcode, others, machine);
}

void require_valid(std::span<const Kernel> kernels, const Machine& machine) {
  for (auto kernel = kernels.begin(); kernel != kernels.end(); ++kernel) {
    // The versions of a region repeat most of their kernels.
    const auto is_same = [&](const Kernel& other) {
      return other.graph == kernel->graph && other.microcode == kernel->microcode;
    };
    if (std::any_of(kernels.begin(), kernel, is_same)) continue;
    const std::vector<Objection> objections =
        verify(kernel->microcode.value(), kernel->graph.value(), machine);
    if (objections.empty()) continue;
    throw std::logic_error(fmt::format("the schedule of kernel {} is not valid on {}: word {}: {}",
                                       kernel->name, machine.name, objections.front().word,
                                       objections.front().message));
  }
}

}  // namespace sf95c::isa
