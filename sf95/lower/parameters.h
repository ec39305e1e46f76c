#pragma once

// --param: other values for the scalar PARAMETERs of the user's source.

#include <list>
#include <set>
#include <string>

#include "sf95/syntax/tree.h"

namespace sf95c::sf95 {

struct Symbol;
struct World;

class GivenParameters {
 public:
  /// Gives a scalar PARAMETER its value from the options, if they name it. Its type must be known.
  void apply_to(Symbol& symbol);

  /// Reports the options that have named none.
  void check_all_found(World& world) const;

 private:
  struct Replacement {
    std::string name;  ///< As it was given.
    const Symbol* symbol = nullptr;
    const syntax::Expr* original = nullptr;
    syntax::Expr value;
  };

  std::list<Replacement> replacements_;
  std::set<std::string> names_;  ///< Of all scalar PARAMETERs, with and without their units.
};

}  // namespace sf95c::sf95
