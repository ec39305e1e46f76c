#pragma once

// The cost model beside what others have measured. Each figure takes only the coefficients from the machine
// that it is given.

#include <array>

#include "driver/validation/figures.h"

namespace sf95c::validation {

std::vector<Figure> cost_figures();

/// At one node, the worst error of the model over CACTI's sizes: in area, energy to read and to write,
/// leakage and access time.
struct SramErrors {
  int node_nm = 0;
  bool is_fitted = false;
  std::array<double, 5> worst = {};
};

constexpr double sram_tolerance = 0.3;

std::vector<SramErrors> sram_errors(const Machine& machine);

}  // namespace sf95c::validation
