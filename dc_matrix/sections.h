#pragma once

// The parts of variables that statements read and write, through their calls too.

#include <map>
#include <optional>
#include <vector>

#include "dc_matrix/region.h"

namespace sf95c::dc {

/// The values of one subscript, both ends included. An end is absent if it is not known, and otherwise reads
/// nothing that the statements change.
struct Range {
  ir::Expr low;
  ir::Expr high;
  bool operator==(const Range&) const = default;
};

struct Section {
  ir::VariableId variable = ir::no_variable;
  std::vector<Range> ranges;  ///< One for each dimension.
  bool is_written = false;
  bool operator==(const Section&) const = default;
};

/// Whether one of them writes an element that the other uses.
bool interfere(const Section& a, const Section& b);

/// Summarises each procedure once. A dummy's section becomes one of the actual argument at each call.
class Sections {
 public:
  explicit Sections(const ir::Program& program) : program_(program) {}

  /// Nothing if they call a run-time routine or a recursive procedure, or may reach some bytes by a second
  /// name.
  std::optional<std::vector<Section>> of(ir::Statements statements);

 private:
  bool gather(ir::Statements statements, Nest& loops, std::vector<Section>& found);
  bool gather_call(const ir::Call& call, const Nest& loops, std::vector<Section>& found);

  const ir::Program& program_;
  std::map<int, std::optional<std::vector<Section>>> summaries_;
};

}  // namespace sf95c::dc
