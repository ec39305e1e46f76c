#include "driver/shared_work.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/machine/parameters.h"

namespace sf95c::driver {
namespace {

/// A sweep's last key changes fastest, and seldom has more values.
constexpr std::size_t most_machines = 8;

}  // namespace

/// Machines share a cache if they agree in every key that starts with none of the `unread`.
template <class Cache>
std::shared_ptr<Cache> SharedWork::find(Shelf<Cache>& shelf, const Machine& machine,
                                        const std::vector<std::string_view>& unread) {
  std::vector<std::string> values = {std::to_string(machine.cycles_per_block())};
  for (const Parameter& each : parameters_of(machine)) {
    const auto names_it = [&](std::string_view start) { return each.key.starts_with(start); };
    if (each.only_prices || std::ranges::any_of(unread, names_it)) continue;
    std::visit(
        [&]<class Value>(const Value& value) {
          if constexpr (fmt::is_formattable<Value>::value) values.push_back(fmt::format("{}", value));
        },
        each.value);
  }
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(shelf, values, &Shelf<Cache>::value_type::first);
  if (found != shelf.end()) return found->second;
  if (shelf.size() == most_machines) shelf.pop_front();
  return shelf.emplace_back(std::move(values), std::make_shared<Cache>()).second;
}

std::shared_ptr<xform::KernelCache> SharedWork::kernels(const Machine& machine) {
  return find(kernels_, machine, {"name", "srf.size", "memory.", "host.", "controller."});
}

std::shared_ptr<plan::SharedSpeeds> SharedWork::speeds(const Machine& machine) {
  return find(speeds_, machine, {"name", "srf.size", "latency.", "microcontroller.", "host.", "controller."});
}

}  // namespace sf95c::driver
