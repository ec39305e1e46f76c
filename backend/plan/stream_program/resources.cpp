#include "backend/plan/stream_program/resources.h"

#include <fmt/format.h>

#include "backend/plan/footprint.h"

namespace sf95c::stream {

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
      "loop{}_transfer{}",     "loop{}_strip"};
  const auto [resource, owner, part] = tags_[tag];
  return fmt::format(fmt::runtime(patterns.at(static_cast<int>(resource))), owner, part);
}

int Resources::number_of(const isa::Kernel& kernel) {
  return kernels_.try_emplace(&kernel, kernels_.size()).first->second;
}

}  // namespace sf95c::stream
