#pragma once

// The directives that ask for a mapping: strip, tile, unroll and kernel. A pass that meets one narrows its
// choices.

#include <map>

#include "dc_matrix/obstacle.h"
#include "dc_matrix/schedule.h"

namespace sf95c::xform {

/// Which directives have been obeyed, and what stood in the way of the others.
class DirectiveOutcomes {
 public:
  void obeyed(const ir::Directive& directive) { outcomes_[&directive] = std::nullopt; }
  void hindered(const ir::Directive& directive, const dc::Obstacle& obstacle) {
    outcomes_.try_emplace(&directive, obstacle);
  }
  void refused(const ir::Directive& directive, const dc::Obstacle& obstacle) {
    outcomes_[&directive] = obstacle;
  }

  /// An error for each whose loops the program still has, and that no pass has obeyed.
  void report(const ir::Program& program, ir::Diagnostics& diagnostics) const;

 private:
  std::map<const ir::Directive*, std::optional<dc::Obstacle>> outcomes_;
};

/// Those that apply to a loop of the statements.
std::vector<const ir::Directive*> directives_on(const ir::Program& program, ir::Statements statements);

/// What the directives ask of each loop of a nest; 0 where they ask nothing.
struct Demands {
  std::vector<std::int64_t> tile;
  std::vector<std::int64_t> unroll;
  std::optional<std::int64_t> strip;
  bool is_one_kernel = false;
};

dc::Result<Demands> demands_on(const dc::Schedule& schedule, const ir::Program& program);

}  // namespace sf95c::xform
