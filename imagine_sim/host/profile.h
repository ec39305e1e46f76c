#pragma once

#include <vector>

#include "imagine_sim/host/decoder.h"
#include "imagine_sim/observer.h"

namespace sf95c::sim {

/// How often each step of one procedure has run. A straight run of steps costs two additions.
class Profile {
 public:
  explicit Profile(const DecodedProcedure& procedure)
      : procedure_(&procedure), changes_(procedure.steps.size()) {}

  /// The steps from `first` up to, but not, `end` have run so many more times.
  void count(const Step* first, const Step* end, std::int64_t times = 1) {
    changes_[first - procedure_->steps.data()] += times;
    changes_[end - procedure_->steps.data()] -= times;
  }

  void tell(Observer& observer) const {
    const std::vector<Step>& steps = procedure_->steps;
    std::int64_t runs = 0;
    for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
      runs += changes_[i];
      const Cycles cycles = runs * (steps[i + 1].before.cycles - steps[i].before.cycles);
      if (cycles > 0) observer.scalar_code_took(procedure_->source->code[i].place, cycles);
    }
  }

 private:
  const DecodedProcedure* procedure_;
  std::vector<std::int64_t> changes_;  ///< From each step's count to the next's.
};

}  // namespace sf95c::sim
