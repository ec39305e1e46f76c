#include "stream_xform/search/bounds.h"

#include <algorithm>

#include "dc_matrix/footprint.h"

namespace sf95c::xform {

double least_cycles(const ir::Stmt& loop, const std::set<ir::VariableId>& privates, const dc::Matrix& matrix,
                    const Machine& machine) {
  std::map<std::pair<ir::VariableId, bool>, std::int64_t> words;  // by array, and whether it is written
  for (const dc::Column* column : matrix.columns()) {
    const auto own = std::ranges::find(column->nest, &loop);
    if (own == column->nest.end()) continue;
    dc::Tile tile = dc::trips_of(column->nest);
    std::fill_n(tile.begin(), own - column->nest.begin(), 1);
    for (const auto& [array, cell] : column->cells) {
      for (const dc::Cell::Entry& entry : cell.entries) {
        if (privates.contains(array) || !(entry.is_read || entry.is_written) || !entry.access.is_separable())
          continue;
        std::int64_t& most = words[{array, entry.is_written}];
        most =
            std::max(most, dc::footprint({dc::by_iteration(entry.access, column->nest)}, tile).value_or(0));
      }
    }
  }
  double sum = 0;
  for (const auto& each : words) sum += static_cast<double>(each.second);
  return sum / machine.peak_memory_words_per_cycle();
}

}  // namespace sf95c::xform
