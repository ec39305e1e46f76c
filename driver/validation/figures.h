#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c::validation {

/// A figure that others have measured for Imagine, and how to measure it here.
struct Figure {
  std::string_view name;
  std::string_view unit;
  double published = 0;
  double tolerance = 0;  ///< A share of the published figure.
  std::function<double(const Machine&)> measure;

  bool accepts(double measured) const {
    return measured >= published * (1 - tolerance) && measured <= published * (1 + tolerance);
  }
};

/// Measured on the chip by Ahn et al., ISCA 2004.
std::vector<Figure> chip_figures();

/// Given by DRAMsim3 for one channel with the preset's timings.
std::vector<Figure> dram_figures();

/// The machine on which those are measured: it refreshes no more often than DRAMsim3's did.
Machine one_channel(Machine machine);

double gigabytes_per_second(double words_per_cycle, const Machine& machine);

}  // namespace sf95c::validation
