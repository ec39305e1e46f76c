#include "backend/time_model/access_pattern.h"

#include "core/machine/address_map.h"

namespace sf95c::plan {

AccessPattern pattern_of(const isa::AddressRegister& access, std::int64_t records, bool is_store, bool adds,
                         const Machine& machine) {
  const std::int64_t record = access.record_words;
  AccessPattern pattern{record, std::abs(access.stride) / access.element_bytes, 1, 0, is_store};
  if (access.dealing == isa::Dealing::by_record && record > 1)
    pattern.interleaved = std::min<std::int64_t>(machine.clusters.count, records);

  if (machine.memory.has_bursts()) {
    pattern.is_narrow = access.element_bytes < machine.word_bytes();
    pattern.adds = adds;
  }

  // Whole rows of the DRAM lie between the jumps of long records.
  const bool is_one_run =
      (pattern.stride == record && !access.indexed) || records == 1 || record >= page_words(machine);
  if (is_one_run && pattern.interleaved == 1) pattern.record_words = pattern.stride = 1;
  if (access.indexed && !(is_one_run && record > 1))
    pattern.scattered_over = std::max<std::int64_t>(access.index_limit, 1);
  return pattern;
}

}  // namespace sf95c::plan
