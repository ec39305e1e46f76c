#pragma once

// The directives that ask for a mapping: strip, tile, unroll and kernel. A pass that meets one narrows its
// choices.

#include <map>

#include "backend/plan/plan.h"

namespace sf95c::xform {

struct Nest;
struct Mapping;

/// Which directives have been obeyed, and what stood in the way of the others.
class Obedience {
 public:
  void obeyed(const ir::Directive& directive) { outcomes_[&directive] = std::nullopt; }
  void hindered(const ir::Directive& directive, const std::string& cause) {
    outcomes_.try_emplace(&directive, cause);
  }

  void refused(const ir::Directive& directive, const std::string& cause) { outcomes_[&directive] = cause; }

  /// An error for each whose loops the program still has, and that no pass has obeyed.
  void report(const ir::Program& program, ir::Diagnostics& diagnostics) const;

 private:
  std::map<const ir::Directive*, std::optional<std::string>> outcomes_;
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

/// Throws an `Obstacle` if they do not fit the nest.
Demands demands_on(const Nest& nest, const ir::Program& program);

/// Gives the mapping with the unrolling that is asked for, or nothing if it cannot have that.
std::optional<Mapping> unrolled(Mapping mapping, const Demands& demands);

}  // namespace sf95c::xform
