#pragma once

#include <boost/container_hash/hash.hpp>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "backend/plan/plan.h"
#include "core/machine/machine.h"

namespace sf95c::stream {

/// What a tag stands for. Each `_write` is followed by the tag of those who read the same thing.
enum class Resource {
  descriptor_write,
  descriptor_use,
  address_write,
  address_use,
  argument_write,
  argument_use,
  kernel,
  microcode,
  buffer_write,
  buffer_read,
  resident_write,
  resident_read,
  transfer,
  strip,
  neighbourhood,
};

inline Resource readers_of(Resource written) {
  return static_cast<Resource>(static_cast<int>(written) + 1);
}

/// What the stream programs of one region share: its tags, its kernels and the SRF.
class Resources {
 public:
  /// A buffer with all its copies, or a resident.
  struct Space {
    Resource written = Resource::buffer_write;
    int owner = 0;  ///< The `id` of a loop, or the number of a resident.
    int part = 0;   ///< The number of a buffer.
    std::int64_t start = 0;
    std::int64_t end = 0;
  };

  /// The region's loops have their places and their registers.
  Resources(const plan::Region& planned, const ir::Program& program, const Machine& target);

  const plan::Region& region;
  const ir::Program& source;
  const Machine& machine;

  /// For --check. Stores then go to memory even if a resident has their words, for the host to compare.
  bool checks = false;

  int tag(Resource resource, int owner = 0, int part = 0);
  const std::string& name_of(int tag);
  int number_of(const isa::Kernel& kernel);
  bool has_loop(int loop) const { return loops_.contains(loop); }
  const std::vector<Space>& buffers_of(int loop) const { return loops_.at(loop).buffers; }

  /// The tags of the other loops' buffers and the other residents that lie in its words at other times.
  std::vector<int> earlier_users(const Space& space, int loop);

  /// In a long region, the loops are grouped in the order of the source. A loop's kernels and transfers carry
  /// its group's tag, and those of far groups wait for that, which keeps their lists short. Absent in a short
  /// region.
  std::optional<int> neighbourhood_of(int loop);

  /// The tag that `loop` awaits in place of those of `other`, if that lies far from it.
  std::optional<int> stand_in_for(int other, int loop);

 private:
  using TagKey = std::tuple<Resource, int, int>;

  struct Loop {
    std::vector<Space> buffers;
    std::optional<int> group;
  };

  struct Group {
    std::vector<Space> buffers;
    std::vector<Space> words;  ///< Those of its buffers, merged.
  };

  bool are_far(int group, int other) const;

  std::vector<TagKey> tags_;
  std::deque<std::string> names_;  ///< Of the first tags.
  std::unordered_map<TagKey, int, boost::hash<TagKey>> tag_numbers_;
  std::map<const isa::Kernel*, int> kernels_;
  std::unordered_map<int, Loop> loops_;  ///< By `id`.
  std::vector<Group> groups_;
  std::vector<Space> ungrouped_;  ///< The residents, and the buffers of loops without a group.
};

}  // namespace sf95c::stream
