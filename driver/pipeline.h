#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/time_model/search_log.h"
#include "core/ir/diagnostics.h"
#include "core/ir/program.h"
#include "core/isa/program.h"
#include "core/machine/machine.h"
#include "dc_matrix/integer_set.h"
#include "driver/report/matrix.h"
#include "driver/shared_work.h"
#include "sf95/options.h"
#include "stream_xform/passes.h"
#include "stream_xform/rewrite/measure.h"
#include "strip_mining/strategy.h"

namespace sf95c::driver {

struct CompileOptions {
  sf95::Options source;
  bool direct = false;     ///< Stream whatever is legal, whether or not that pays.
  bool host_only = false;  ///< Stream nothing, whatever else is asked.
  xform::Passes passes;
  bool strict_fp = false;  ///< Never reorder real arithmetic.
  bool check = false;  ///< Run each streamed loop on the host too, and compare. The cycles then mean nothing.
  std::optional<std::int64_t> strip_size;
  strips::Strategy strategy = strips::Strategy::optimal;
  xform::Measure measure;
  unsigned long solver_budget = dc::Solver::usual_budget;
  plan::SearchLog log;
  std::shared_ptr<SharedWork> shared = std::make_shared<SharedWork>();
  bool keeps_matrices = false;
  bool dump_ir = false;
  bool dump_dc = false;
  bool dump_plan = false;
};

struct Compilation {
  std::optional<isa::Program>
      program;  ///< Absent after an error. Kernels have their graph and their microcode.
  std::string ir_dump;
  std::string dc_dump;
  std::string plan_dump;
  std::vector<report::Matrix> matrices;
  bool lacks_srf = false;  ///< Some loop is on the host because not even its shortest strips fit.
};

/// From Fortran to a program that the machine can run. Remarks go to `diagnostics` with the other messages,
/// and included files to `files`.
Compilation compile(std::vector<ir::SourceFile>& files, const Machine& machine, const CompileOptions& options,
                    ir::Diagnostics& diagnostics);

/// The same from the front end's output.
Compilation compile_translated(ir::Program program, const Machine& machine, const CompileOptions& options,
                               ir::Diagnostics& diagnostics);

}  // namespace sf95c::driver
