#include "backend/plan/stream_program/resources.h"

#include <fmt/format.h>

#include "backend/plan/footprint.h"

namespace sf95c::stream {
namespace {

/// The scoreboard seldom holds the instructions of so many loops.
constexpr int loops_in_a_group = 12;

/// A group and those on either side of it, of which the last is beside the first.
constexpr int near_groups = 3;

}  // namespace

Resources::Resources(const plan::Region& planned, const ir::Program& program, const Machine& target)
    : region(planned), source(program), machine(target) {
  for (const plan::StripLoop& loop : region.loops) {
    for (int number = 0; number < std::ssize(loop.buffers); ++number) {
      const plan::Buffer& buffer = loop.buffers[number];
      const std::int64_t words = buffer.depth * plan::buffer_words(buffer, loop, machine);
      spaces_.push_back({Resource::buffer_write, loop.id, number, buffer.start, buffer.start + words});
    }
  }
  for (int number = 0; const plan::Resident& resident : region.residents)
    spaces_.push_back({Resource::resident_write, number++, 0, resident.start, resident.end()});

  std::multimap<const ir::Stmt*, int> by_source;
  for (const plan::StripLoop& loop : region.loops) by_source.emplace(loop.source, loop.id);
  int count = 0;
  ir::for_each_stmt(region.statements, [&](const ir::Stmt& stmt) {
    const auto [begin, end] = by_source.equal_range(&stmt);
    for (auto each = begin; each != end; ++each) groups_[each->second] = count / loops_in_a_group;
    count += begin != end ? 1 : 0;
  });
  group_count_ = (count + loops_in_a_group - 1) / loops_in_a_group;
  if (group_count_ <= near_groups) groups_.clear();
}

std::optional<int> Resources::neighbourhood_of(int loop) {
  const auto group = groups_.find(loop);
  return group != groups_.end() ? std::optional(tag(Resource::neighbourhood, group->second)) : std::nullopt;
}

std::optional<int> Resources::stand_in_for(int other, int loop) {
  if (!groups_.contains(other) || !groups_.contains(loop)) return std::nullopt;
  const int distance = std::abs(groups_.at(other) - groups_.at(loop));
  return std::min(distance, group_count_ - distance) > 1 ? neighbourhood_of(other) : std::nullopt;
}

int Resources::tag(Resource resource, int owner, int part) {
  const auto [entry, is_new] = tag_numbers_.try_emplace({resource, owner, part}, tags_.size());
  if (is_new) tags_.push_back(entry->first);
  return entry->second;
}

std::string Resources::name_of(int tag) const {
  constexpr std::array patterns = {
      "descriptor_write",      "descriptor_use",       "address_write",    "address_use",
      "argument_write",        "argument_use",         "kernel",           "microcode",
      "loop{}_buffer{}_write", "loop{}_buffer{}_read", "resident{}_write", "resident{}_read",
      "loop{}_transfer{}",     "loop{}_strip",         "group{}"};
  const auto [resource, owner, part] = tags_[tag];
  return fmt::format(fmt::runtime(patterns.at(static_cast<int>(resource))), owner, part);
}

int Resources::number_of(const isa::Kernel& kernel) {
  return kernels_.try_emplace(&kernel, kernels_.size()).first->second;
}

}  // namespace sf95c::stream
