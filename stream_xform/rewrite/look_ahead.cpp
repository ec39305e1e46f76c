#include "stream_xform/rewrite/look_ahead.h"

#include <algorithm>
#include <map>

#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

bool is_event(const Stmt& stmt) {
  return stmt.as<ir::Return>() != nullptr;
}

class Foresight {
 public:
  Foresight(const StepHalves& halves, const ir::Program& program)
      : samples_(halves.samples), program_(program), changes_(program, halves.ahead) {
    std::size_t known = 0;
    do {
      known = unforeseen_.size();
      spread(halves.ahead, false);
    } while (known < unforeseen_.size());
  }

  /// Whether it needs nothing that the nests compute.
  bool foresees(const Expr& expr) const {
    bool does = true;
    ir::for_each_node(expr, [&](const Expr& node) {
      does = does &&
             !(node.is_element() ? changes_.changes(node.variable()) : unforeseen_.contains(node.variable()));
    });
    return does;
  }

  Block foreseen_of(const Block& block) const {
    Block kept;
    for (Stmt stmt : block) {
      const Expr target = ir::target_of(stmt);
      auto* test = std::get_if<ir::If>(&stmt.what);
      if (test != nullptr ? !foresees(test->condition) : !is_event(stmt) && !(target && foresees(target)))
        continue;
      for (Block* branch : ir::blocks_of(stmt)) *branch = foreseen_of(*branch);
      add_safely(std::move(stmt), kept);
    }
    return kept;
  }

  /// Without the events that are foreseen, since no step with one runs ahead.
  Block ahead_of(const Block& block, bool is_foreseen) const {
    Block kept;
    for (Stmt stmt : block) {
      const Expr target = ir::target_of(stmt);
      bool is_tested = is_foreseen;
      if (auto* test = std::get_if<ir::If>(&stmt.what)) {
        is_tested = is_foreseen && foresees(test->condition);
        for (Block* branch : ir::blocks_of(stmt)) *branch = ahead_of(*branch, is_tested);
        if (test->then_body.empty() && test->else_body.empty()) continue;
      } else if (!is_event(stmt)) {  // the tile tests what its statements need
        is_tested = stmt.as<ir::Assign>() == nullptr || target.is_element() ||
                    samples_.contains(target.variable()) || foresees(target);
      } else if (is_foreseen) {
        continue;
      }
      is_tested ? kept.push_back(std::move(stmt)) : add_safely(std::move(stmt), kept);
    }
    return kept;
  }

 private:
  void spread(const Block& block, bool is_unforeseen) {
    for (const Stmt& stmt : block) {
      const bool is_late =
          is_unforeseen || ir::is_loop(stmt) || stmt.as<ir::CallRoutine>() != nullptr ||
          !std::ranges::all_of(ir::inputs_of(stmt), [&](const Expr& each) { return foresees(each); });
      if (const Expr target = ir::target_of(stmt); target && is_late) unforeseen_.insert(target.variable());
      for (const Block* inner : ir::blocks_of(stmt)) spread(*inner, is_late);
    }
  }

  void add_safely(Stmt stmt, Block& block) const {
    auto* test = std::get_if<ir::If>(&stmt.what);
    auto* assign = std::get_if<ir::Assign>(&stmt.what);
    if (Expr* value = test != nullptr ? &test->condition : assign != nullptr ? &assign->value : nullptr) {
      const Expr is_safe = ir::is_safe(*value, program_);
      if (is_safe.integer() != 1) {
        block.push_back({ir::If{ir::logical_not(is_safe), {{ir::Return{}, stmt.location}}}, stmt.location});
        *value = ir::select(is_safe, *value, ir::constant(value->type(), 0));
      }
    }
    block.push_back(std::move(stmt));
  }

  const std::set<ir::VariableId>& samples_;
  const ir::Program& program_;
  ir::Changes changes_;
  std::set<ir::VariableId> unforeseen_;
};

}  // namespace

bool LookAhead::speculates() const {
  return ir::find_stmt(ahead, is_event) != nullptr;
}

std::optional<LookAhead> look_ahead(const StepHalves& halves, const Expr& step, ir::Location location,
                                    ir::Program& program) {
  const ir::Changes changes(program, halves.ahead);
  const std::set<ir::VariableId> exposed = ir::exposed_scalars(program, halves.ahead);
  std::map<ir::VariableId, Expr> copies;
  bool is_hidden = false;
  ir::for_each_use(program, halves.ahead, [&](const Expr& node) {
    const ir::VariableId id = node.variable();
    if (id == ir::no_variable || program.variables[id].is_array() || !changes.changes(id)) return;
    is_hidden = is_hidden || program.variables[id].has_aliases;
    copies[id];
  });
  // The descriptor of a temporary array is set afresh in each step, and so needs no copy.
  ir::for_each_use(program, halves.ahead, [&](const Expr& node) {
    if (node.variable() == ir::no_variable || !changes.moves(node.variable())) return;
    const ir::Variable& array = program.variables[node.variable()];
    std::erase_if(copies, [&](const auto& entry) {
      const bool locates_it = ir::depends_on(program, ir::read(node.variable(), array.type), entry.first);
      is_hidden =
          is_hidden ||
          (locates_it && (exposed.contains(entry.first) || !program.variables[entry.first].is_temporary));
      return locates_it;
    });
  });
  if (is_hidden) return std::nullopt;
  for (auto& [id, copy] : copies) {
    const ir::Variable source = program.variables[id];
    copy = program.scalar(program.add({.name = source.name,
                                       .type = source.type,
                                       .is_temporary = source.is_temporary,
                                       .meaning = source.meaning}));
  }

  const Foresight foresight(halves, program);
  LookAhead result;
  ir::Builder start(program, result.start, location);
  for (const ir::VariableId id : exposed) {
    if (!copies.contains(id)) continue;
    const Expr scalar = program.scalar(id);
    start.assign(copies.at(id),
                 ir::select(ir::is_safe(scalar, program), scalar, ir::constant(scalar.type(), 0)));
    if (!foresight.foresees(scalar)) continue;
    const Expr entry = add_table_of(scalar, step, program);
    ir::Builder(program, result.foreseen, location).assign(entry, scalar);
    ir::Builder(program, result.ahead, location).assign(scalar, entry);
  }
  std::ranges::move(foresight.foreseen_of(halves.ahead), std::back_inserter(result.foreseen));
  std::ranges::move(foresight.ahead_of(halves.ahead, true), std::back_inserter(result.ahead));
  for (Block* block : {&result.foreseen, &result.ahead}) {
    ir::rewrite(*block, [&](const Expr& node) {
      return node.is_read() && copies.contains(node.variable()) ? copies.at(node.variable()) : node;
    });
  }
  return result;
}

}  // namespace sf95c::xform::stencil
