#pragma once

// The pages of --html: data as JSON, and the scripts of assets/, which draw it. docs/pictures.md describes
// them.

#include "core/ir/diagnostics.h"
#include "driver/report/matrix.h"
#include "driver/report/page/history.h"
#include "driver/report/sweep/point.h"

namespace sf95c::report {

/// What the compiler had and said.
struct Compiled {
  const isa::Program& program;
  const std::vector<ir::SourceFile>& sources;
  const std::vector<ir::Diagnostic>& messages;
  const std::vector<Matrix>& matrices;
};

std::string run_page(const Result& result, const Compiled& compiled, History& history);

std::string sweep_page(const std::string& title, const std::vector<Point>& points,
                       const std::vector<std::string>& findings);

}  // namespace sf95c::report
