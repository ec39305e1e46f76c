#pragma once

// Which descriptor and address register each instruction of a strip uses.
//
// A register can be written again only when its users have issued, and a store issues only after its kernel.
// So a load that needs the register of the last strip's store cannot overlap that strip's kernel.

#include "backend/plan/plan.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

/// Hands registers out in turn, so that loops in one time step keep theirs for as long as there are enough.
class RegisterChooser {
 public:
  explicit RegisterChooser(const Machine& machine) : machine_(machine) {}

  void choose(StripLoop& loop);

 private:
  void choose_descriptors(StripLoop& loop);
  void choose_address_registers(StripLoop& loop);

  const Machine& machine_;
  int next_descriptor_ = 0;
  int next_address_register_ = 0;
};

void choose_registers(Region& region, const Machine& machine);

/// Whether the loop has more streams than the machine has descriptors.
bool lacks_descriptors(const StripLoop& loop, const Machine& machine);

}  // namespace sf95c::plan
