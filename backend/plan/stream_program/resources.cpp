#include "backend/plan/stream_program/resources.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/footprint.h"

namespace sf95c::stream {
namespace {

/// The scoreboard seldom holds the instructions of so many loops.
constexpr int loops_in_a_group = 12;

/// A group and those on either side of it, of which the last is beside the first.
constexpr int near_groups = 3;

using Space = Resources::Space;

bool overlap(const Space& a, const Space& b) {
  return std::max(a.start, b.start) < std::min(a.end, b.end);
}

std::vector<Space> merged(std::vector<Space> spaces) {
  std::ranges::sort(spaces, {}, &Space::start);
  std::vector<Space> all;
  for (const Space& each : spaces) {
    if (all.empty() || each.start > all.back().end) all.push_back(each);
    all.back().end = std::max(all.back().end, each.end);
  }
  return all;
}

}  // namespace

Resources::Resources(const plan::Region& planned, const ir::Program& program, const Machine& target)
    : region(planned), source(program), machine(target) {
  std::multimap<const ir::Stmt*, int> by_source;
  for (const plan::StripLoop& loop : region.loops) by_source.emplace(loop.source, loop.id);
  int count = 0;
  ir::for_each_stmt(region.statements, [&](const ir::Stmt& stmt) {
    const auto [begin, end] = by_source.equal_range(&stmt);
    for (auto each = begin; each != end; ++each) loops_[each->second].group = count / loops_in_a_group;
    count += begin != end ? 1 : 0;
  });
  if (count > near_groups * loops_in_a_group)
    groups_.resize((count + loops_in_a_group - 1) / loops_in_a_group);

  for (const plan::StripLoop& loop : region.loops) {
    auto& [buffers, group] = loops_[loop.id];
    if (groups_.empty()) group.reset();
    for (int number = 0; const plan::Buffer& buffer : loop.buffers) {
      const std::int64_t words = buffer.depth * plan::buffer_words(buffer, loop, machine);
      buffers.push_back({Resource::buffer_write, loop.id, number++, buffer.start, buffer.start + words});
      (group ? groups_[*group].buffers : ungrouped_).push_back(buffers.back());
    }
  }
  for (int number = 0; const plan::Resident& resident : region.residents)
    ungrouped_.push_back({Resource::resident_write, number++, 0, resident.start, resident.end()});
  for (Group& each : groups_) each.words = merged(each.buffers);
}

bool Resources::are_far(int group, int other) const {
  const int distance = std::abs(group - other);
  return distance > 1 && std::ssize(groups_) - distance > 1;
}

std::optional<int> Resources::neighbourhood_of(int loop) {
  const std::optional<int> group = loops_.at(loop).group;
  return group ? std::optional(tag(Resource::neighbourhood, *group)) : std::nullopt;
}

std::optional<int> Resources::stand_in_for(int other, int loop) {
  const std::optional<int> own = loops_.at(loop).group;
  const std::optional<int> its = loops_.at(other).group;
  return own && its && are_far(*own, *its) ? neighbourhood_of(other) : std::nullopt;
}

std::vector<int> Resources::earlier_users(const Space& space, int loop) {
  std::vector<int> users;
  const auto add_each = [&](const std::vector<Space>& spaces) {
    for (const Space& other : spaces) {
      if (!overlap(space, other)) continue;
      const bool is_own = other.written == Resource::buffer_write
                              ? other.owner == loop
                              : other.written == space.written && other.owner == space.owner;
      if (is_own) continue;
      for (const Resource use : {other.written, readers_of(other.written)})
        users.push_back(tag(use, other.owner, other.part));
    }
  };
  const std::optional<int> own = loops_.at(loop).group;
  for (int number = 0; number < std::ssize(groups_); ++number) {
    if (!own || !are_far(*own, number)) {
      add_each(groups_[number].buffers);
    } else if (std::ranges::any_of(groups_[number].words,
                                   [&](const Space& each) { return overlap(space, each); })) {
      users.push_back(tag(Resource::neighbourhood, number));
    }
  }
  add_each(ungrouped_);
  return users;
}

int Resources::tag(Resource resource, int owner, int part) {
  const auto [entry, is_new] = tag_numbers_.try_emplace({resource, owner, part}, tags_.size());
  if (is_new) tags_.push_back(entry->first);
  return entry->second;
}

const std::string& Resources::name_of(int tag) {
  constexpr std::array patterns = {
      "descriptor_write",      "descriptor_use",       "address_write",    "address_use",
      "argument_write",        "argument_use",         "kernel",           "microcode",
      "loop{}_buffer{}_write", "loop{}_buffer{}_read", "resident{}_write", "resident{}_read",
      "loop{}_transfer{}",     "loop{}_strip",         "group{}"};
  while (std::ssize(names_) <= tag) {
    const auto [resource, owner, part] = tags_[names_.size()];
    names_.push_back(fmt::format(fmt::runtime(patterns.at(static_cast<int>(resource))), owner, part));
  }
  return names_[tag];
}

int Resources::number_of(const isa::Kernel& kernel) {
  return kernels_.try_emplace(&kernel, kernels_.size()).first->second;
}

}  // namespace sf95c::stream
