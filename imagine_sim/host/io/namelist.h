#pragma once

#include <vector>

#include "imagine_sim/host/io/format.h"
#include "imagine_sim/host/io/item.h"
#include "imagine_sim/host/io/records.h"

namespace sf95c::sim::io {

/// A namelist group, a variable in one, or a component of one element of such a variable.
struct NamedObject {
  struct Bounds {
    std::int64_t lower = 1;
    std::int64_t upper = 0;
    std::int64_t extent() const { return std::max<std::int64_t>(upper - lower + 1, 0); }
  };

  std::string name;  ///< In capitals.
  std::vector<Bounds> shape;
  std::vector<Item> items;         ///< Its elements, if it has an intrinsic type.
  std::vector<NamedObject> parts;  ///< Otherwise the components of each element in turn.

  std::int64_t size() const {
    std::int64_t count = 1;
    for (const Bounds& each : shape) count *= each.extent();
    return count;
  }
  std::span<const NamedObject> parts_of(std::int64_t element) const {
    const std::size_t each = parts.size() / size();
    return std::span(parts).subspan(element * each, each);
  }
};

// Both may throw `IoError`.
void write_namelist(RecordWriter& file, const NamedObject& group, const Modes& modes, bool is_one_record);
void read_namelist(RecordReader& file, const NamedObject& group, const Modes& modes);

}  // namespace sf95c::sim::io
