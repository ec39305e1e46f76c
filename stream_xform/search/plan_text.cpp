#include "stream_xform/search/plan_text.h"

#include <fmt/ranges.h>

#include "core/isa/outline.h"
#include "dc_matrix/print.h"

namespace sf95c::xform {
namespace {

std::string sizes_of(const plan::StripLoop& loop) {
  std::vector<std::int64_t> sizes;
  for (const plan::Axis& axis : loop.axes) {
    if (axis.is_parallel) sizes.push_back(axis.size);
  }
  std::string text =
      fmt::format("  strips  {}\n", fmt::join(loop.time_tile ? loop.time_tile->shape : sizes, " x "));
  for (const plan::KernelCall* call : loop.calls()) {
    const isa::MicroLoop* main = isa::main_loop(call->code());
    if (!call->is_relay && main != nullptr)
      text += fmt::format("  kernel  {}, interval {}\n", call->kernel->name, main->interval);
  }
  dc::Table cells = {{"buffer", "copies", "stays in the SRF"}};
  for (const plan::Buffer& buffer : loop.buffers)
    cells.push_back({buffer.name, std::to_string(buffer.depth), buffer.in_resident ? "yes" : "no"});
  return text + "\n" + (loop.buffers.empty() ? "" : dc::aligned(cells, 2) + "\n");
}

}  // namespace

std::string to_string(const plan::Plan& plan, const std::map<int, std::string>& schedules,
                      const ir::Program& program) {
  std::string text;
  for (const plan::Region& region : plan) {
    text += dc::heading(region.statements, region.procedure, program) + "\n\n";
    for (const plan::StripLoop& loop : region.loops) {
      if (loop.axes.empty()) continue;  // it fills or empties a resident
      const auto schedule = schedules.find(loop.id);
      text += fmt::format("{} at line {}{}\n", schedule != schedules.end() ? "Schedule" : "Remainder",
                          loop.source->location.line, loop.is_spare ? ", if another's test fails" : "");
      text += (schedule != schedules.end() ? schedule->second : "") + sizes_of(loop);
    }
  }
  return text;
}

}  // namespace sf95c::xform
