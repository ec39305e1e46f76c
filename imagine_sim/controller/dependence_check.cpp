#include "imagine_sim/controller/dependence_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "imagine_sim/run_error.h"
#include "imagine_sim/srf/srf_usage.h"

namespace sf95c::sim {
namespace {

bool is_unordered(const Instruction& issuing, const Instruction& other) {
  return &other != &issuing && (other.is_issued || other.serial < issuing.serial);
}

/// Whether two strided transfers of one stride use different bytes of each period, as the fields of an array
/// of records do, or tiles in different rows.
bool interleave(const Transfer& a, const Transfer& b) {
  const std::int64_t period = std::abs(a.access.stride);
  if (a.access.stride != b.access.stride || period == 0) return false;
  const std::int64_t offset = ((b.access.base % period - a.access.base % period) % period + period) % period;
  return offset >= a.access.record_words * a.access.element_bytes &&
         period - offset >= b.access.record_words * b.access.element_bytes;
}

}  // namespace

void DependenceCheck::check_registers(const Instruction& issuing, const Scoreboard& scoreboard,
                                      const ControllerRegisters& registers) const {
  const Instruction::Source* source = registers.changed_source(issuing);
  if (source == nullptr) return;
  const std::string name = registers.name_of(source->slot);
  for (const Instruction* other : scoreboard.instructions()) {
    if (other->serial == source->writer) object(issuing, *other, name);
  }
  throw RunError(
      fmt::format("missing dependence: stream instruction {} wrote {} out of order, before {} read it\n"
                  "make each write of a register wait for its earlier readers and writers",
                  registers.writer_of(source->slot), name, describe(issuing, program_)),
      issuing.command.place);
}

void DependenceCheck::check_srf(const Instruction& issuing, const Scoreboard& scoreboard) const {
  for (const Instruction* other : scoreboard.instructions()) {
    if (!is_unordered(issuing, *other)) continue;
    for (int i = 0; i < std::ssize(issuing.streams); ++i) {
      for (int j = 0; j < std::ssize(other->streams); ++j) {
        const isa::Descriptor a = issuing.streams[i];
        const isa::Descriptor b = other->streams[j];
        if (overlap(a, b) && (issuing.writes(i) || other->writes(j))) {
          object(issuing, *other,
                 fmt::format("SRF words {} to {}", std::max(a.start, b.start),
                             std::min(end_of(a), end_of(b)) - 1));
        }
      }
    }
  }
}

void DependenceCheck::check_memory(const Instruction& issuing, const Scoreboard& scoreboard) {
  const Transfer& a = issuing.transfer;
  for (const Instruction* other : scoreboard.instructions()) {
    if (!other->uses_memory() || !is_unordered(issuing, *other)) continue;
    const Transfer& b = other->transfer;
    if (!(a.is_store || b.is_store) || !a.covers(b.low, b.high) || interleave(a, b)) continue;
    if (b.access.indexed && !other->is_issued) continue;  // its indices may not exist yet
    if (const std::optional<isa::Address> address = shared_address(issuing, *other)) {
      object(issuing, *other, fmt::format("memory address {}", *address));
    }
  }
}

void DependenceCheck::list_extents(const Instruction& instruction, std::vector<Extent>& extents) {
  const Transfer& transfer = instruction.transfer;
  extents.clear();
  for (std::int64_t record = 0; record < transfer.records; ++record) {
    const isa::Address begin =
        transfer.start_of(transfer.access.indexed ? instruction.indices[record] : record);
    extents.push_back({begin, begin + transfer.words_in(record) * transfer.access.element_bytes});
  }
  if (transfer.access.indexed || transfer.access.stride < 0) std::ranges::sort(extents, {}, &Extent::begin);
}

std::optional<isa::Address> DependenceCheck::shared_address(const Instruction& a, const Instruction& b) {
  list_extents(a, first_);
  list_extents(b, second_);
  auto x = first_.begin();
  auto y = second_.begin();
  while (x != first_.end() && y != second_.end()) {
    if (x->end <= y->begin) {
      ++x;
    } else if (y->end <= x->begin) {
      ++y;
    } else {
      return std::max(x->begin, y->begin);
    }
  }
  return std::nullopt;
}

void DependenceCheck::object(const Instruction& a, const Instruction& b, const std::string& what) const {
  const Instruction& earlier = a.serial < b.serial ? a : b;
  const Instruction& later = a.serial < b.serial ? b : a;
  throw RunError(
      fmt::format("missing dependence: {} does not wait for {}, though both use {} and one writes\n"
                  "give the earlier one a tag, and make the later one wait for its completion",
                  describe(later, program_), describe(earlier, program_), what),
      later.command.place);
}

}  // namespace sf95c::sim
