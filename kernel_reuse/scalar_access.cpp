#include "kernel_reuse/scalar_access.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"

namespace sf95c::reuse {
namespace {

using ir::Expr;
using ir::Op;

bool is_known_before(const Expr& subscript, const ir::Program& program) {
  bool reads_memory = false;
  ir::for_each_node(subscript, [&](const Expr& node) { reads_memory = reads_memory || node.is_element(); });
  return !reads_memory && ir::is_safe(subscript, program).integer() == 1;
}

TouchedRows rows_around(const Expr& element, const Image& image, const xform::Context& context) {
  const Expr unit = wide(image.layout.is_flat() ? context.machine.block_words() : 1);
  const Expr row =
      ir::tidy(words_before(ir::address_of(element), context.program) / image.layout.width - image.first);
  const Expr first = row / unit * unit;
  return {first, image.layout.is_flat() ? ir::combine(Op::min, unit, image.rows - first) : unit,
          ir::both(ir::combine(Op::greater_equal, row, wide(0)), ir::combine(Op::less, row, image.rows))};
}

}  // namespace

std::optional<std::vector<TouchedRows>> rows_touched_by(const ir::Stmt& stmt, const Image& image,
                                                        const xform::Context& context) {
  if (stmt.as<ir::Assign>() == nullptr && stmt.as<ir::If>() == nullptr) return std::nullopt;
  std::vector<TouchedRows> all_touched;
  bool are_known = true;
  const Expr target = ir::target_of(stmt);
  const auto note = [&](const Expr& node) {
    const bool is_address = node.kind() == Expr::Kind::address;
    if ((!node.is_element() && !is_address) || node.variable() != image.layout.array) return;
    are_known = are_known && !is_address && std::ranges::all_of(node.operands(), [&](const Expr& each) {
                  return is_known_before(each, context.program);
                });
    if (!are_known) return;
    TouchedRows touched = rows_around(node, image, context);
    touched.is_written = target && node == target;
    if (touched.is_inside.integer() == 0) return;
    const auto same = std::ranges::find_if(all_touched, [&](const TouchedRows& each) {
      return each.first_row == touched.first_row && each.is_inside == touched.is_inside;
    });
    if (same == all_touched.end()) {
      all_touched.push_back(std::move(touched));
    } else {
      same->is_written = same->is_written || touched.is_written;
    }
  };
  if (target) ir::for_each_node(target, note);
  for (const Expr& input : ir::inputs_of(stmt)) ir::for_each_node(input, note);
  return are_known ? std::optional(std::move(all_touched)) : std::nullopt;
}

bool is_write_back_of_rows_cheaper(ir::Statements statements, const Image& image, std::int64_t words,
                                   const xform::Context& context) {
  const Machine& machine = context.machine;
  const double pace = machine.peak_memory_words_per_cycle();
  const auto row =
      static_cast<double>(image.layout.is_flat() ? machine.block_words()
                                                 : image.layout.width.integer().value_or(context.model.size));
  const double each = row / pace + context.model.memory.latency(false) + machine.host.cycles_per_instruction;
  double cycles = 0;
  for (const ir::Stmt& stmt : statements) {
    for (const TouchedRows& touched :
         rows_touched_by(stmt, image, context).value_or(std::vector<TouchedRows>{}))
      cycles += touched.is_written ? 2 * each : each;
  }
  return cycles < 2 * static_cast<double>(words) / pace;
}

}  // namespace sf95c::reuse
