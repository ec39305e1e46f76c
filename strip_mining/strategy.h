#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace sf95c::strips {

/// docs/strips.md describes them.
enum class Strategy { model, empirical, long_stream, optimal };

/// In the order of `Strategy`.
inline std::vector<std::string_view> strategy_names() {
  return {"model", "empirical", "long-stream", "optimal"};
}

inline Strategy strategy_named(std::string_view name) {
  const std::vector<std::string_view> names = strategy_names();
  return static_cast<Strategy>(std::ranges::find(names, name) - names.begin());
}

}  // namespace sf95c::strips
