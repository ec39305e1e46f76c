#pragma once

// What a run would take on an eased machine, from its counts alone. docs/results.md describes the method.

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "driver/report/advice/traffic.h"
#include "driver/report/result.h"

namespace sf95c::report {

/// Gives nothing if the kernel does not fit.
using Scheduler = std::function<std::optional<isa::Microcode>(const isa::KernelGraph&, const Machine&)>;

class Estimator {
 public:
  Estimator(const isa::Program& program, const Result& result, const Traffic& traffic);

  /// It errs on the low side, and credits no key that it does not know.
  double speedup_on(const Machine& eased);

  /// More units promise the bounds of a kernel's loops, which its LRFs may not allow. True if this, which
  /// takes longer, has lowered the speedup.
  bool schedule_kernels(const Machine& eased, const Scheduler& schedule);

 private:
  /// One way in which a loop ran, or all that lies outside the loops.
  struct Load {
    sim::Activity activity;
    double srf_words = 0;
    std::vector<int> kernels;
    bool has_full_strips = false;  ///< The SRF limits them.
    bool has_short_strips = false;
  };

  /// What each kind of work is multiplied by.
  struct Factors {
    double sending = 1;
    double scalar = 1;
    double memory = 1;
    double port = 1;
    double microcode = 1;
    double full_strips = 1;  ///< Their number.
    double starts = 1;       ///< Of kernels.
    double kernel_loops = 1;
  };

  double cycles_of(const Load& load, const Factors& factors) const;
  double scalar_factor(const Machine& eased) const;
  double microcode_factor(const Machine& eased) const;
  double memory_factor(const Machine& eased);
  double memory_cycles(const Machine& eased);
  double loop_factor(const Load& load, const Machine& eased);
  bool matters(int kernel) const;
  Machine with_units_of(const Machine& eased) const;
  double interval_factor(int kernel, const Machine& eased);

  const isa::Program& program_;
  const sim::Statistics& counted_;
  const Machine& machine_;
  std::vector<Load> loads_;
  std::vector<Traffic::Kind> kinds_;
  double transfers_at_once_ = 1;
  std::map<std::vector<int>, double> known_;  ///< Cycles and factors, by the numbers that they depend on.
  std::set<std::vector<int>> scheduled_;
};

}  // namespace sf95c::report
