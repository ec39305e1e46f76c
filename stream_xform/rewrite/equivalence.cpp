#include "stream_xform/rewrite/equivalence.h"

#include <algorithm>
#include <map>

#include <tuple>
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::VariableId;

class ArrayJoiner {
 public:
  explicit ArrayJoiner(ir::Program& program) : program_(program) {}

  void run(ir::Block& block, ir::Procedure& procedure) {
    for (ir::Stmt& stmt : block) {
      if (stmt.as<ir::Do>() != nullptr && dc::is_innermost(*dc::perfect_loops(stmt).back()) &&
          dc::is_plain({&stmt, 1})) {
        join_in(stmt, procedure);
        continue;
      }
      for (ir::Block* inner : ir::blocks_of(stmt)) run(*inner, procedure);
    }
  }

 private:
  bool has_a_fixed_place(VariableId id) const {
    const ir::Variable& array = program_.variables[id];
    return array.home && array.has_aliases && array.is_array() && !array.has_parts && !array.is_text &&
           array.home->offset % isa::size_of(array.type) == 0;
  }

  /// The bytes of the array, of those that overlap it, of those that overlap them, and so on.
  ir::Home cluster_of(VariableId id) const {
    ir::Home whole = program_.variables[id].home.value();
    for (std::int64_t known = 0; known != whole.bytes;) {
      known = whole.bytes;
      for (const ir::Variable& each : program_.variables) {
        if (!each.home || each.home->block != whole.block) continue;
        const std::int64_t begin = std::min(whole.offset, each.home->offset);
        const std::int64_t end = std::max(whole.offset + whole.bytes, each.home->offset + each.home->bytes);
        if (end - begin < whole.bytes + each.home->bytes) whole = {whole.block, begin, end - begin};
      }
    }
    return whole;
  }

  /// Its subscripts count the elements from the start of the block.
  VariableId vector_of(VariableId id) {
    const ir::Variable array = program_.variables[id];
    const ir::Home whole = cluster_of(id);
    const auto [entry, is_new] = vectors_.try_emplace({whole.block, whole.offset, array.type});
    if (!is_new) return entry->second;
    const int size = isa::size_of(array.type);
    const std::int64_t first = (whole.offset + size - 1) / size;
    const std::int64_t end = (whole.offset + whole.bytes) / size;
    return entry->second =
               program_.add({.name = array.name + "_storage",
                             .type = array.type,
                             .dimensions = {{ir::integer(first), ir::integer(end - 1), ir::wide(size)}},
                             .storage = ir::Storage::global,
                             .home = ir::Home{whole.block, first * size, (end - first) * size},
                             .has_aliases = true});
  }

  /// The vector has other bounds, so the nest must be known to keep within those of the arrays.
  Expr stays_in_bounds(const ir::Stmt& nest, const std::map<VariableId, VariableId>& joined) const {
    std::vector<Expr> tests;
    for (const dc::Reference& each : dc::region_of(program_, {&nest, 1}).references) {
      for (std::size_t d = 0; joined.contains(each.element.variable()) && d < each.element.operands().size();
           ++d) {
        for (const int side : {-1, 1}) {
          const Expr end = dc::extreme(each.element.operands()[d], each.nest, side);
          if (!end || !ir::Changes(program_, {&nest, 1}).is_invariant(end)) return ir::integer(0);
          tests.push_back(
              ir::both(ir::is_safe(end, program_),
                       ir::is_within(end, program_.variables[each.element.variable()].dimensions[d])));
        }
      }
    }
    return ir::all_of(tests);
  }

  void join_in(ir::Stmt& nest, ir::Procedure& procedure) {
    ir::Block copy = {nest};
    ir::Block& body = std::get<ir::Do>(copy.front().what).body;
    std::set<VariableId> arrays;
    ir::for_each_use(program_, body, [&](const Expr& node) {
      if (node.is_element() && has_a_fixed_place(node.variable())) arrays.insert(node.variable());
    });
    const ir::Changes changes(program_, body);
    const auto meets = [&](VariableId a, VariableId b) {
      return a != b && ir::may_alias(program_, a, b) && changes.changes(a) &&
             program_.variables[a].type == program_.variables[b].type;
    };
    std::set<VariableId> vectors;
    for (const VariableId id : arrays) {
      if (std::ranges::any_of(arrays, [&](VariableId other) { return meets(id, other); }))
        vectors.insert(vector_of(id));
    }
    if (vectors.empty()) return;
    std::map<VariableId, VariableId> joined;
    for (const VariableId id : arrays) {
      if (const VariableId vector = vector_of(id); vectors.contains(vector)) joined[id] = vector;
    }
    const Expr is_in_bounds = stays_in_bounds(nest, joined);
    if (is_in_bounds.integer() == 0) return;
    ir::rewrite(body, [&](const Expr& node) {
      if (!node.is_element() || !joined.contains(node.variable())) return node;
      const ir::Variable& array = program_.variables[node.variable()];
      const int size = isa::size_of(array.type);
      Expr index = ir::integer(array.home.value().offset / size);
      for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
        const ir::Dimension& each = array.dimensions[d];
        index = index + (node.operands()[d] - each.lower) * ir::integer(each.stride.integer().value() / size);
      }
      return ir::read(joined.at(node.variable()), array.type, {ir::tidy(index)}, node.location());
    });
    nest = is_in_bounds.is_constant()
               ? copy.front()
               : ir::Stmt{ir::If{is_in_bounds, ir::copy_of(copy, procedure), {nest}}, nest.location, true};
  }

  ir::Program& program_;
  std::map<std::tuple<int, std::int64_t, ir::Type>, VariableId> vectors_;
};

}  // namespace

void join_equivalent_arrays(ir::Program& program) {
  ArrayJoiner joiner(program);
  for (ir::Procedure& procedure : program.procedures) joiner.run(procedure.body, procedure);
}

}  // namespace sf95c::xform
