#include "stream_xform/lower/strips/indexed_streams.h"

#include <fmt/format.h>

#include "stream_xform/body/tables.h"
#include "stream_xform/lower/kernel/update_kernel.h"
#include "stream_xform/lower/strips/stages.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::wide;
using Key = StreamKey::Kind;
using Way = BodyAccess::Way;

std::string role_of(const BodyAccess& access) {
  switch (access.way) {
    case Way::packed: return "packed by a conditional stream";
    case Way::added: return "by scatter-add";
    case Way::scratchpad: return "as a table for the scratchpad";
    case Way::window: return "as a window for the scratchpad";
    case Way::in_srf: return "as a table in the indexed SRF";
    case Way::private_tables: return "as a table, with a copy in each cluster's scratchpad";
    case Way::shared_table: return "as a table that the scratchpads share";
    case Way::marked: return "by index, with marks that find repeated indices";
    default:
      if (!access.more_indices.empty())
        return fmt::format("and {} more by index", access.more_indices.size());
      return access.is_conditional ? "by index, where its condition holds" : "by index";
  }
}

}  // namespace

Expr IndexedStreams::first_counter() const {
  return xform::first_counter(strips_.schedule.parts.front(), 0, {Vector(1), Vector(1)}, strips_);
}

void IndexedStreams::describe_tables(KernelSource& kernel) const {
  for (std::size_t number = 0; number < body_.accesses.size(); ++number) {
    const BodyAccess& access = body_.accesses[number];
    Port& port = kernel.ports[number];
    port.table_words = access.way == Way::window
                           ? window_words(access, body_, ir::convert(length(), ir::Type::i32))
                           : access.index_limit;
    if (access.way == Way::window) port.table_first = window_subscript(access, body_, first_counter());
  }
}

std::string IndexedStreams::name_of(StreamKey key) const {
  std::string reference = strips_.name_of(body_.accesses[key.number].element);
  switch (key.kind) {
    case Key::index: return "index of " + reference;
    case Key::input: return fmt::format("input {} of {}", key.part + 1, reference);
    case Key::mark: return "mark of " + reference;
    default: return reference;
  }
}

plan::Stream IndexedStreams::stream_of(StreamKey key, bool is_input) {
  if (is_input && !streams_.contains(key)) fetch(key);
  if (!streams_.contains(key)) streams_.emplace(key, add_buffer(key));
  return streams_.at(key);
}

void IndexedStreams::fetch(StreamKey key) {
  const BodyAccess& access = body_.accesses[key.number];
  if (key.kind == Key::table && access.way != Way::marked) return add_table_transfer(key.number, false);
  if (key.kind == Key::loaded && access.is_update()) return add_update(key.number, true);
  add_transfer(key, false);
}

void IndexedStreams::pick(int number, plan::Transfer& slice) {
  slice.indices = stream_of({Key::index, number}, false);
  slice.index_limit = body_.accesses[number].index_limit;
  slice.stride = ir::integer(slice.element_bytes);
  slice.role += ", by index";
}

void IndexedStreams::add_stores() {
  for (int number = 0; number < std::ssize(body_.accesses); ++number) {
    const BodyAccess& access = body_.accesses[number];
    if (access.is_update() && !streams_.contains({Key::table, number})) add_update(number, false);
    if (access.stored == no_node || !access.is_indexed()) continue;
    if (access.is_update() && access.way != Way::marked) {
      add_table_transfer(number, true);
    } else {
      add_transfer({Key::stored, number}, true);
    }
  }
}

/// To find repeated indices among too many elements for the chip, each iteration scatters its number into the
/// array itself, and gathers the one that has won. That is the last, so its word of the final scatter wins
/// too.
void IndexedStreams::add_update(int number, bool returns_old_values) {
  const BodyAccess& access = body_.accesses[number];
  const Machine& machine = strips_.context.machine;
  if (access.way == Way::marked) {
    limit_strips(std::int64_t{machine.clusters.count} * machine.clusters.scratchpad_words);
    add_transfer({Key::table, number}, false);
    add_transfer({Key::input, number, static_cast<int>(access.inputs.size()) - 1}, true);
  }
  place_(
      build_update_kernel(body_, number, returns_old_values, ir::convert(length(), ir::Type::i32), machine));
}

void IndexedStreams::limit_strips(std::int64_t iterations) {
  plan::Axis& limited = strips_.axis(strips_.schedule.across());
  limited.most = limited.scratchpad_holds = std::min(limited.most, iterations / limited.unit * limited.unit);
}

plan::Stream IndexedStreams::add_buffer(StreamKey key) {
  const BodyAccess& access = body_.accesses[key.number];
  const int depth = strips_.schedule.depth();
  if (key.kind != Key::table || access.way == Way::marked) {
    const ir::Expr together = wide(1 + std::ssize(access.more_indices));
    const Run fields{.count = together * access.repeats, .most = together * wide(access.most_repeats)};
    return strips_.add_buffer(name_of(key),
                              passing_rectangle({Vector(depth), Vector(depth)}, fields, strips_), depth);
  }
  if (access.way != Way::window) {  // it stays for all strips
    plan::Stream stream = strips_.add_buffer(
        name_of(key), {.records = {.count = access.index_limit, .most = wide(access.table_words)}}, 0);
    strips_.loop.buffers.back().depth = 1;
    return stream;
  }
  const Expr step =
      strips_.loop.coverage ? strips_.loop.coverage->step : wide(strips_.schedule.parts[0].transform(0, 0));
  const Expr last = window_subscript(access, body_, first_counter() + (length() - wide(1)) * step);
  const Run words{.count = last - window_subscript(access, body_, first_counter()) + wide(1),
                  .most = window_words(access, body_, length())};
  return strips_.add_buffer(name_of(key), {.records = words}, depth);
}

plan::Transfer IndexedStreams::transfer_of(StreamKey key, bool is_store) {
  const BodyAccess& access = body_.accesses[key.number];
  const int bytes = isa::size_of(access.element.type());
  const plan::Stream data = stream_of(key, false);
  return {.is_store = is_store,
          .data = data,
          .base = access.base,
          .stride = ir::integer(bytes),
          .record_words = ir::integer(1),
          .element_bytes = bytes,
          .role = role_of(access),
          .records = data.length,
          .typical_stride = bytes};
}

void IndexedStreams::add_table_transfer(int number, bool is_store) {
  const BodyAccess& access = body_.accesses[number];
  plan::Transfer transfer = transfer_of({Key::table, number}, is_store);
  transfer.reach = plan::Transfer::Reach::table;
  if (access.way == Way::window) {
    limit_strips(window_iterations(access, body_));
    transfer.base =
        ir::address_of(access.element.with_operands({window_subscript(access, body_, first_counter())}));
    transfer.stride = strips_.context.program.variables[access.element.variable()].dimensions[0].stride;
    transfer.records = window_words(access, body_, length());
  }
  strips_.add_transfer(std::move(transfer), {{0, number}});
}

void IndexedStreams::add_transfer(StreamKey key, bool is_store) {
  const BodyAccess& access = body_.accesses[key.number];
  plan::Transfer transfer = transfer_of(key, is_store);
  transfer.indices = stream_of({Key::index, key.number}, false);
  transfer.index_limit = access.index_limit;
  transfer.is_in_order = follows_a_counter(access.index);
  transfer.is_conditional = access.is_conditional;
  if (access.is_conditional) transfer.records = (length() + wide(1)) / wide(2);
  if (access.way == Way::added) transfer.adds = access.element.type();
  strips_.add_transfer(std::move(transfer), {{0, key.number}});
}

/// Whether the index is a running counter, but for an offset and a guard.
bool IndexedStreams::follows_a_counter(NodeId index) const {
  const Node& node = body_.flow[index];
  if (node.kind == Node::Kind::position || (node.kind == Node::Kind::scan && node.op == ir::Op::add))
    return true;
  if (node.is(ir::Op::select)) return follows_a_counter(node.operands[1]);
  return (node.is(ir::Op::add) || node.is(ir::Op::subtract)) && body_.flow[node.operands[1]].is_invariant() &&
         follows_a_counter(node.operands[0]);
}

}  // namespace sf95c::xform
