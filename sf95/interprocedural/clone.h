#pragma once

#include <map>

#include "sf95/interprocedural/call_graph.h"
#include "sf95/interprocedural/facts.h"

namespace sf95c::sf95 {

/// Makes a copy of a procedure with loops for each set of constant integer arguments, up to a few. It starts
/// with what all its calls know of the globals.
class Cloner {
 public:
  /// Takes the procedures as they are now. Each copy gets a summary too.
  Cloner(ir::Program& program, std::vector<Summary>& summaries, ir::Diagnostics& remarks)
      : program_(program), summaries_(summaries), remarks_(remarks), originals_(program.procedures) {}

  /// The procedure that the call should go to. The `lasting` facts hold until it returns.
  int version_for(const ir::Stmt& call, const Facts& facts, Facts lasting);

  /// Absent unless it is a copy. Later calls go to it only if they know as much.
  std::optional<Facts> settle_entry(int procedure);

 private:
  using Constants = std::map<ir::VariableId, std::int64_t>;

  struct Version {
    int original = 0;
    Constants constants;
    Facts globals;
    bool is_settled = false;
  };

  Constants constants_of(const ir::Call& call, const Facts& facts) const;

  ir::Program& program_;
  std::vector<Summary>& summaries_;
  ir::Diagnostics& remarks_;
  std::vector<ir::Procedure> originals_;
  std::map<int, Version> versions_;  ///< By their numbers among the procedures.
};

}  // namespace sf95c::sf95
