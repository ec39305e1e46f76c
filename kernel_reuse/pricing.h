#pragma once

// What a candidate gains as a resident, at the size that suits it best.

#include <map>
#include <utility>

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

/// By the closed form, which leaves out filling and emptying the residents, and so is hopeful.
double rough_cycles(const plan::Region& region, ir::Statements scope, plan::Model& model);

/// By the timeline, with a charge for the traffic. It gives the loops their places and registers.
double traced_cost(plan::Region& region, ir::Statements statements, plan::Model& model);

struct Offer {
  plan::Region region;            ///< With the resident, if it gains anything.
  double gain = 0;                ///< Cycles.
  bool is_marginal = false;       ///< All of it gains, but less than the closed form may be wrong by.
  bool is_doubtful = false;       ///< The same of the size that is best.
  bool is_slight = false;         ///< It gains only a small part of that.
  bool loses_as_a_whole = false;  ///< All of it fits, but gains nothing.
};

/// The closed form sifts a candidate's sizes, and the timeline prices the rest.
class Pricer {
 public:
  Pricer(plan::Region& region, xform::Context& context) : region_(region), context_(context) {}

  /// Whole if that fits and pays, and otherwise at a few shares of the room that is left.
  Offer best_offer(const Candidate& candidate);

  /// Makes its region the one with which later candidates are compared.
  void adopt(Offer trial);

 private:
  /// The search for one candidate's size.
  struct Search {
    const Candidate& candidate;
    ir::Statements statements;  ///< The outermost ones of the region that hold its scope.
    double runs = 1;            ///< Of its scope, in one run of those.
    double rough = 0;           ///< Of its scope as it is, by the closed form.
    std::int64_t room = 0;
    Offer best;

    /// The cycles by which the closed form may be wrong.
    double doubt() const;
  };

  bool could_matter(const Search& search) const;
  void try_a_third(Search& search);
  void try_parts(Search& search);
  double gain_with(std::int64_t words, Search& search, const plan::Region* sized_as = nullptr);
  double present_cost(ir::Statements statements);
  void log(const Search& search, std::int64_t words, const char* how, double cycles) const;

  plan::Region& region_;
  xform::Context& context_;
  std::map<std::pair<const ir::Stmt*, std::size_t>, double> costs_;  ///< Of the region as it is.
  int trials_ = 0;
};

}  // namespace sf95c::reuse
