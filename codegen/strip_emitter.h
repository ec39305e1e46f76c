#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/host_emitter.h"
#include "isa/program.h"
#include "stream_plan/plan.h"

namespace sf95c::codegen {

/// The names of a program's dependence tags.
class TagTable {
 public:
  explicit TagTable(std::vector<std::string>& names) : names_(names) {}
  isa::Tag operator()(const std::string& name, isa::Operand index = isa::no_operand);

 private:
  std::vector<std::string>& names_;
  std::map<std::string, int> numbers_;
};

/// What the strip loops of one region share.
struct RegionResources {
  const plan::Region& region;
  ir::Expr has_barrier;  ///< A scalar: whether this run of the region has sent its barrier.
  std::map<const isa::Kernel*, int> kernels;  ///< Their numbers in the program.
};

/// All that code generation for one procedure writes to.
struct Target {
  ir::Program& source;
  isa::Program& program;
  HostEmitter& host;
  TagTable& tags;
  const Machine& machine;
  bool writes_through =
      false;  ///< Stores go to memory even if a resident has their words, for the host to compare.
};

/// Emits the strips of one loop: its stream instructions, their registers and their dependences. Adds its
/// kernels to the program, and gives their numbers.
///
/// Every register is written, `if_changed`, just before it is used, so a value that is still there costs one
/// comparison. Dependences name resources: an instruction carries a tag for each register, buffer and
/// transfer that it is or uses, and waits for the tags of those that it conflicts with. They reach only
/// within the region; a barrier before its first stream instruction orders it after all others.
std::vector<int> emit_strips(const plan::StripLoop& loop, RegionResources& resources, Target& target);

}  // namespace sf95c::codegen
