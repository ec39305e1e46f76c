#pragma once

#include <vector>

#include "backend/time_model/memory_queues.h"
#include "backend/time_model/request_walk.h"
#include "core/machine/dram_gaps.h"

namespace sf95c::plan {

/// The requests that the queues hold at once, which the scheduler can sort by row and by direction.
class Batches {
 public:
  Batches(const std::vector<AccessPattern>& patterns, const Machine& machine);

  /// The DRAM cycles for which a request keeps its channel busy.
  double mean_service(const Stretch& stretch);

  /// Of the bytes that the requests so far have moved, the share that no transfer wanted.
  double wasted_share() const {
    return moved_bytes_ > 0 ? std::max(1 - wanted_bytes_ / moved_bytes_, 0.0) : 0;
  }

 private:
  struct Bank {
    std::int64_t open = -1;
    std::vector<std::int64_t> wanted;
    int accesses = 0;
    int stores = 0;
  };
  struct Channel {
    int accesses = 0;
    int stores = 0;
  };
  struct Walk {
    RequestWalk requests;
    std::int64_t due = 0;  ///< The position of its next request.
  };

  double next();
  Channel& add(const DramLocation& location, bool is_store);
  double serve(int number, bool is_full);

  const std::vector<AccessPattern>& patterns_;
  const Machine& machine_;
  const Machine::Memory& memory_;
  DramGaps gaps_;
  AddressMap map_;
  std::int64_t queued_loads_;  ///< The entries of a reorder buffer whose words are not already on their way.
  std::vector<Bank> banks_;
  std::vector<Channel> channels_;
  std::vector<int> group_accesses_;
  std::vector<Walk> walks_;
  std::int64_t position_ = 0;
  std::int64_t requests_ = 0;
  double wanted_bytes_ = 0;
  double moved_bytes_ = 0;
};

}  // namespace sf95c::plan
