#include "kernel_reuse/in_place.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::reuse {
namespace {

bool stays_behind(const std::vector<isa::KernelStep>& body, std::size_t output, std::size_t input) {
  int lead = 0;
  return std::ranges::all_of(body, [&](const isa::KernelStep& step) {
    const auto* op = std::get_if<isa::KernelOp>(&step);
    if (op == nullptr) return stays_behind(std::get<isa::KernelLoop>(step).body, output, input);
    if (op->action == isa::Action::read && op->immediate == input) ++lead;
    if (op->action == isa::Action::write && op->immediate == output) --lead;
    return lead >= 0;
  });
}

bool have_same_elements(const plan::Transfer& a, const plan::Transfer& b) {
  const auto same = [](const ir::Expr& x, const ir::Expr& y) { return ir::constant_difference(x, y) == 0; };
  return a.dealing == b.dealing && same(a.base, b.base) && same(a.stride, b.stride) &&
         same(a.record_words, b.record_words) && same(a.records, b.records);
}

}  // namespace

bool can_overwrite(const plan::Transfer& store, const plan::Transfer& load, const plan::StripLoop& loop) {
  const auto shares_load = [&](const plan::Transfer* other) {
    return other != &load && other->data.buffer == load.data.buffer;
  };
  if (!have_same_elements(store, load) || loop.level_of(load) < std::ssize(loop.axes) ||
      std::ranges::any_of(loop.transfers(), shares_load))
    return false;
  bool is_overwritten = false;
  for (const plan::KernelCall* call : loop.calls()) {
    const std::vector<plan::Stream>& streams = call->streams;
    if (call->is_relay) continue;
    if (is_overwritten && std::ranges::count(streams, load.data.buffer, &plan::Stream::buffer) > 0)
      return false;
    for (std::size_t output = 0; output < streams.size(); ++output) {
      if (streams[output].buffer != store.data.buffer) continue;
      is_overwritten = true;
      for (std::size_t input = 0; input < streams.size(); ++input) {
        const bool is_safe = streams[input].offset == streams[output].offset &&
                             stays_behind(call->kernel->graph.value().body, output, input);
        if (streams[input].buffer == load.data.buffer && !is_safe) return false;
      }
    }
  }
  return true;
}

}  // namespace sf95c::reuse
