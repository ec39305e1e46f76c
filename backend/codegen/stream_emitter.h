#pragma once

#include <map>
#include <string>

#include "backend/codegen/host_emitter.h"
#include "backend/plan/stream_program/program.h"
#include "backend/plan/stream_program/resources.h"

namespace sf95c::codegen {

/// All that code generation for one procedure writes to.
struct Target {
  ir::Program& source;
  isa::Program& program;
  HostEmitter& host;
  const DataLayout& layout;
  std::map<std::string, int>& tags;           ///< Their numbers in the program.
  std::map<const isa::Kernel*, int> kernels;  ///< Likewise, for the present version of a region.
};

/// Prints a stream program as bytecode. Adds its kernels and tags to the program, and its strip loops to the
/// description of the region with that number.
void emit_stream_program(const stream::Program& program, stream::Resources& resources, int region,
                         Target& target);

}  // namespace sf95c::codegen
