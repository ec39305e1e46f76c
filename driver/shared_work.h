#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "backend/time_model/memory_model.h"
#include "stream_xform/kernel_cache.h"

namespace sf95c::driver {

/// What one compilation has worked out that serves the next, on any thread. It changes no result.
class SharedWork {
 public:
  /// One for machines that differ only in the SRF's size, the memory, the controller or the host.
  std::shared_ptr<xform::KernelCache> kernels(const Machine& machine);

  /// One for those that differ only in the SRF's size, the latencies, the two controllers or the host.
  std::shared_ptr<plan::SharedSpeeds> speeds(const Machine& machine);

 private:
  template <class Cache>
  using Shelf = std::deque<std::pair<std::vector<std::string>, std::shared_ptr<Cache>>>;

  template <class Cache>
  std::shared_ptr<Cache> find(Shelf<Cache>& shelf, const Machine& machine,
                              const std::vector<std::string_view>& unread);

  std::mutex mutex_;
  Shelf<xform::KernelCache> kernels_;
  Shelf<plan::SharedSpeeds> speeds_;
};

}  // namespace sf95c::driver
