#pragma once

// Compiles and simulates a source, for tests that count what the machine did.

#include <sstream>

#include "core/machine/machine_file.h"
#include "driver/pipeline.h"
#include "imagine_sim/simulate.h"

namespace sf95c {

struct Outcome {
  sim::Statistics counted;
  std::string output;
  std::string messages;
  std::vector<isa::Region> regions;

  Cycles cycles() const { return counted.total.cycles(); }
  std::int64_t words() const { return counted.memory_words; }
  bool says(std::string_view text) const { return messages.find(text) != std::string::npos; }
  const isa::StripLoop& first_loop() const { return regions.at(0).strip_loops.at(0); }
};

struct Setting {
  std::vector<std::string_view> disabled;
  std::vector<Override> overrides;
  std::string machine = "imagine";
  driver::CompileOptions options;
};

/// Its input is "200". It runs under the checker, as a `.stream` file would.
inline Outcome outcome_of(const std::string& text, Setting setting = {}) {
  const Machine machine = load_machine(setting.machine, setting.overrides);
  for (const std::string_view name : setting.disabled) setting.options.passes.disable(name);
  ir::Diagnostics diagnostics;
  std::vector<ir::SourceFile> files = {{"test.f95", text}};
  const std::optional<isa::Program> program =
      driver::compile(files, machine, setting.options, diagnostics).program;
  Outcome outcome;
  for (const ir::Diagnostic& each : diagnostics.sorted()) outcome.messages += ir::render(each, files);
  if (!program) return outcome;
  std::istringstream input("200");
  std::ostringstream output;
  outcome.counted =
      sim::simulate(*program, machine, {.check_streams = true}, {input, output, output}).statistics;
  outcome.output = output.str();
  outcome.regions = program->regions;
  return outcome;
}

}  // namespace sf95c
