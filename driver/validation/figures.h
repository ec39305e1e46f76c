#pragma once

#include <cmath>
#include <functional>
#include <string_view>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c::validation {

/// A figure that others have measured, and how to measure it here.
struct Figure {
  std::string name;
  std::string_view unit;
  double published = 0;
  double tolerance = 0;  ///< A share of the published figure; 0 if it is only shown.
  std::function<double(const Machine&)> measure;
  std::string_view standing = {};  ///< As in "fitted", if it is no plain check.

  bool accepts(double measured) const {
    return tolerance == 0 || std::abs(measured - published) <= published * tolerance;
  }
};

/// Measured on the chip by Ahn et al., ISCA 2004.
std::vector<Figure> chip_figures();

/// Reported by Stanford's own simulator, for `imagine-500`.
std::vector<Figure> application_figures();

/// Given by DRAMsim3 for one channel with the preset's timings.
std::vector<Figure> dram_figures();

/// The machine on which those are measured: it refreshes no more often than DRAMsim3's did.
Machine one_channel(Machine machine);

double gigabytes_per_second(double words_per_cycle, const Machine& machine);

}  // namespace sf95c::validation
