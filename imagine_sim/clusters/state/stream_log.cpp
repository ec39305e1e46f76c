#include "imagine_sim/clusters/state/stream_log.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace sf95c::sim {

StreamLog::Use indexed_use(std::span<const std::int32_t> indices, std::int64_t length,
                           const Machine& machine) {
  constexpr int usual_clusters = 16;
  const int column_mask = machine.block_words() - 1;
  boost::container::small_vector<std::int32_t, usual_clusters> distinct;
  int turns = 0;
  for (const std::int32_t index : indices) {
    if (index < 0 || index >= length || std::ranges::find(distinct, index) != distinct.end()) continue;
    distinct.push_back(index);
    const auto shares_column = [&](std::int32_t other) { return ((other ^ index) & column_mask) == 0; };
    turns = std::max(turns, static_cast<int>(std::ranges::count_if(distinct, shares_column)));
  }
  return {static_cast<std::uint8_t>(turns), static_cast<std::uint8_t>(distinct.size())};
}

}  // namespace sf95c::sim
