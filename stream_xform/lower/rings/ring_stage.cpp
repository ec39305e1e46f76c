#include "stream_xform/lower/rings/ring_stage.h"

#include <fmt/format.h>

#include "dc_matrix/lags.h"

namespace sf95c::xform::stencil {
namespace {

std::string name_of_stream(const dc::Use& use, const std::string& ring, int dimensions) {
  if (use.stores || dimensions == 1) return use.stores ? "new " + ring : ring;
  if (dimensions == 2) return fmt::format("{} row {}", ring, dc::slice_of(use));
  return fmt::format("{} plane {} row {}", ring, dc::slice_of(use), dc::row_of(use));
}

}  // namespace

StageSource build_ring_stage(int part, const std::vector<ir::Expr>& starts, const ir::Expr& words,
                             const ir::Expr& step, const RingLayout& layout, const StripBuilder& strips) {
  const Grid& grid = *strips.nest.grid;
  const ir::Expr& pitch = grid.position.pitch;
  const ir::Expr& margin = layout.geometry.margin;
  const std::int64_t block = strips.context.machine.block_words();
  StageSource source{.kernel = {.shape = {.serial = {{}}, .words = words}, .body = strips.nest.body(part)},
                     .words = words};
  const std::vector<dc::Use>& uses = strips.schedule.parts[part].uses;
  for (int access = 0; access < std::ssize(uses); ++access) {
    const dc::Use& use = uses[access];
    Port& port = source.kernel.ports.emplace_back(Port{.ring = use.ring});
    if (!use.loads && !use.stores) continue;
    // From a slice's start to the block in which the stream's first word lies.
    const std::int64_t rows = dc::row_of(use);
    const ir::Expr first =
        rows == 0 ? wide(0) : (wide(rows) * pitch + margin) / wide(block) * wide(block) - margin;
    if (rows != 0 && layout.row_unit < block)
      port.first_round = (wide(rows) * pitch - first) / wide(strips.clusters);
    const StreamKey key{use.stores ? StreamKey::Kind::stored : StreamKey::Kind::loaded, access};
    const int buffer = layout.buffer_of.at(use.ring);
    source.streams[key] = {buffer, words + wide(std::min<std::int64_t>(rows, 0)) * pitch - first,
                           starts[access] + first};
    source.names[key] = name_of_stream(use, strips.loop.buffers[buffer].name, grid.stencil.dimensions);
  }
  for (int number = 0; const Reduction& each : source.kernel.body.reductions)
    source.streams[{StreamKey::Kind::total, number++}] = {layout.slots_of.at(each.log.value()), wide(block),
                                                          step * wide(block)};
  return source;
}

StageSource build_filling_stage(int buffer, const ir::Expr& words, const ir::Expr& value) {
  const StreamKey key{StreamKey::Kind::stored};
  StageSource source{.kernel = {.shape = {.serial = {{}}}, .ports = {{.ring = 0}}},
                     .streams = {{key, {buffer, words}}},
                     .names = {{key, "ring"}}};
  LoopBody& body = source.kernel.body;
  body.accesses.push_back({.stored = body.flow.invariant(value)});
  return source;
}

}  // namespace sf95c::xform::stencil
