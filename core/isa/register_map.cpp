#include "core/isa/register_map.h"

namespace sf95c::isa {

RegisterMap::RegisterMap(const Machine& machine) {
  for (const Unit unit : functional_units(machine)) {
    Files& files = first_[static_cast<int>(unit.kind)].emplace_back();
    for (int input = 0; input < inputs_per_unit; ++input) {
      files[input] = size_;
      size_ += lrf_capacity(machine, {unit, input});
    }
  }
}

}  // namespace sf95c::isa
