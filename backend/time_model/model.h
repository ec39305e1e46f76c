#pragma once

#include <limits>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "backend/plan/placement.h"
#include "backend/time_model/history.h"
#include "backend/time_model/memory_model.h"
#include "backend/time_model/search_log.h"
#include "core/ir/program.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

/// What a loop's extent, or any integer, is taken to be if nothing is known of it.
constexpr std::int64_t typical_extent = 300;

/// The iterations of a host loop that ends by a test, or whose bounds are not known.
constexpr std::int64_t typical_steps = 100;

/// What every prediction for one program shares.
struct Model {
  const ir::Program& program;
  const Machine& machine;
  Placement placement;
  SearchLog log;
  SharedSpeeds* shared_speeds = nullptr;
  MemoryModel memory{machine, true, shared_speeds};
  History history{program};
  std::int64_t size = typical_extent;  ///< What an unknown integer is taken to be in the present version.
  bool is_size_certain =
      false;  ///< The extents of loops follow from it, and are not those that were planned for.
  std::map<std::tuple<const ir::Stmt*, int, std::int64_t>, Values> known_values;
  std::map<const ir::Block*, std::set<ir::VariableId>> carried_scalars;  ///< By the bodies of host loops.

  /// The nodes of expressions that forecasts may still evaluate for the present plan. Searches for a better
  /// one end with it.
  std::int64_t allowance = std::numeric_limits<std::int64_t>::max();

  /// Every trial of a plan starts from these, so they are worked out once.
  const Values& values_at(const ir::Stmt& stmt, int procedure) {
    const std::tuple key(&stmt, procedure, size);
    const auto found = known_values.find(key);
    if (found != known_values.end()) return found->second;
    return known_values.emplace(key, history.values_before(stmt, procedure, {size})).first->second;
  }
};

/// While it lives, the time model takes the unknown integers to be surely of one size.
class AtSize {
 public:
  AtSize(Model& model, std::int64_t size) : model_(model), before_(std::exchange(model.size, size)) {
    model_.is_size_certain = true;
  }
  AtSize(const AtSize&) = delete;
  AtSize& operator=(const AtSize&) = delete;
  ~AtSize() {
    model_.size = before_;
    model_.is_size_certain = false;
  }

 private:
  Model& model_;
  std::int64_t before_;
};

}  // namespace sf95c::plan
