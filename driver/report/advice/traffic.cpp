#include "driver/report/advice/traffic.h"

#include <algorithm>
#include <bit>

namespace sf95c::report {

void Traffic::task_ends(const sim::Task& task) {
  for (const isa::Descriptor stream : task.streams) srf_words_[1 + task.loop] += stream.length;
  const bool is_store = task.kind == sim::Task::Kind::store;
  if ((!is_store && task.kind != sim::Task::Kind::load) || task.words == 0) return;
  const std::int64_t records = std::max<std::int64_t>(task.words / task.access.record_words, 1);
  const plan::AccessPattern pattern = plan::pattern_of(task.access, records, is_store, task.adds, machine_);
  plan::AccessPattern rough = pattern;
  for (std::int64_t* part : {&rough.record_words, &rough.stride, &rough.scattered_over})
    *part = std::bit_width(static_cast<std::uint64_t>(*part));
  Kind& kind = kinds_.try_emplace(rough, Kind{pattern}).first->second;
  ++kind.transfers;
  kind.words += task.words;
  kind.cycles += task.end - task.start;
}

std::vector<Traffic::Kind> Traffic::kinds() const {
  std::vector<Kind> all;
  all.reserve(kinds_.size());
  for (const auto& [rough, kind] : kinds_) all.push_back(kind);
  std::ranges::stable_sort(all, {}, [](const Kind& each) { return -each.cycles; });
  return all;
}

}  // namespace sf95c::report
