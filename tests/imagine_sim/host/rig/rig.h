#pragma once

#include <string>

#include "core/machine/presets.h"
#include "imagine_sim/simulate.h"

namespace sf95c::test {

struct Ending {
  std::string output;
  std::string errors;
  std::string fault;  ///< "LINE: MESSAGE" if the run failed.
  sim::Outcome outcome;

  Cycles cycles() const { return outcome.statistics.total.cycles(); }
};

/// Runs the text of a .stream file, which is called test.stream.
struct StreamRig {
  Machine machine = preset("imagine");
  sim::Settings settings;
  std::string input;

  /// Schedules the plain kernels, and places them all.
  isa::Program load(const std::string& text) const;

  Ending run(const isa::Program& program) const;
  Ending run(const std::string& text) const { return run(load(text)); }
};

/// A program whose main procedure starts on line 3, and is followed by the declarations.
std::string program_of(const std::string& main_body, const std::string& declarations = "");

/// Throws unless `from` stands in the text exactly once.
std::string replaced(std::string text, const std::string& from, const std::string& to);

}  // namespace sf95c::test

#define EXPECT_SAYS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
