#include "stream_xform/rewrite/vector_steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "stream_xform/fine/nest.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::VariableId;
using Scalars = std::set<VariableId>;

bool uses(const Block& block, VariableId scalar, const ir::Program& program) {
  bool is_used = false;
  ir::for_each_use(program, block, [&](const Expr& node) { is_used = is_used || node.variable() == scalar; });
  return is_used;
}

/// Whether the statements only add integers to it, or only take their greatest or least, in any order.
bool only_accumulate(const Block& body, VariableId scalar, const ir::Program& program) {
  const auto reads_it = [&](const Expr& each) { return ir::depends_on(program, each, scalar); };
  std::set<Op> operations;
  const auto does_more = [&](const Stmt& stmt) {
    const Expr target = ir::target_of(stmt);
    const auto* assign = stmt.as<ir::Assign>();
    if (assign == nullptr || target.variable() != scalar)
      return std::ranges::any_of(ir::inputs_of(stmt), reads_it) || (target && reads_it(target));
    const Expr& value = assign->value;
    const bool is_extreme = value.is(Op::max) || value.is(Op::min);
    operations.insert(is_extreme ? value.op() : Op::add);
    if (!is_extreme) return reads_it(ir::tidy(value - target));
    return std::ranges::count(value.operands(), target) != 1 ||
           std::ranges::count_if(value.operands(), reads_it) != 1;
  };
  return !isa::is_real(program.variables[scalar].type) && ir::find_stmt(body, does_more) == nullptr &&
         operations.size() == 1;
}

class StepWriter {
 public:
  StepWriter(const Stmt& loop, ir::Location inner, LoopPieces pieces, ir::Program& program,
             ir::Procedure& procedure)
      : loop_(loop),
        source_(*loop.as<ir::Do>()),
        inner_(inner),
        pieces_(std::move(pieces)),
        program_(program),
        procedure_(procedure) {}

  std::optional<dc::Obstacle> expand_scalars(const std::function<bool(ir::VariableId)>& is_read_later,
                                             ScratchArrays& arrays) {
    const Scalars carried = ir::exposed_in_block(program_, source_.body);
    const Scalars assigned = ir::assigned_scalars(source_.body);
    for (const VariableId id : assigned) {
      const std::string name = ir::name_for_user(id, program_);
      if (program_.variables[id].has_aliases)
        return dc::Obstacle{fmt::format("{} may have another name", name)};
      if (!carried.contains(id) && !is_read_later(id)) continue;
      const bool keeps_its_order = !uses(pieces_.step, id, program_) &&
                                   !(uses(pieces_.before, id, program_) && uses(pieces_.after, id, program_));
      if (!keeps_its_order && !(carried.contains(id) && only_accumulate(source_.body, id, program_))) {
        return dc::Obstacle{fmt::format(
            carried.contains(id)
                ? fmt::runtime(
                      "an iteration may read what an earlier one left in {}, and their order would change")
                : fmt::runtime(
                      "{} is read after the loop, and another iteration would be the last to set it"),
            name)};
      }
      shared_.insert(id);
    }
    Scalars own = ir::assigned_scalars(pieces_.before);
    own.merge(ir::assigned_scalars(pieces_.step));
    Scalars needed = ir::exposed_in_block(program_, pieces_.step);
    needed.merge(ir::exposed_in_block(program_, pieces_.after));
    if (pieces_.state) needed.insert(pieces_.state.variable());
    for (const VariableId id : needed) {
      if (!own.contains(id) || shared_.contains(id)) continue;
      const ir::Variable scalar = program_.variables[id];
      homes_[id] = add_vector(
          {.name = scalar.name,
           .type = scalar.type,
           .meaning = scalar.is_temporary ? ir::name_for_user(id, program_) : "the expanded " + scalar.name},
          arrays);
    }
    return std::nullopt;
  }

  Block run(const Expr& fewest_active, ScratchArrays& arrays) {
    Block result;
    Block first;
    const Scalars unset = ir::exposed_in_block(program_, with_saves(pieces_.before));
    for (const auto& [id, home] : homes_) {
      if (unset.contains(id))
        first.push_back(added(ir::Assign{program_.scalar(id), ir::constant(home.type(), 0)}));
    }
    std::ranges::move(with_saves(pieces_.before), std::back_inserter(first));
    add_counting_loop(result, std::move(first));

    const ir::LabelId too_few = procedure_.label_count++;
    Block step;
    if (pieces_.state)
      step.push_back(
          added(ir::If{ir::combine(Op::less, active_, fewest_active), {added(ir::Jump{too_few})}}));
    add_counting_loop(step, with_loads(with_saves(if_active(pieces_.state, pieces_.step))));
    result.push_back(repeated(pieces_.common, std::move(step)));
    if (pieces_.state) {
      result.push_back(added(ir::Assign{active_, ir::integer(0)}));
      result.push_back(added(ir::Label{too_few}));
      result.push_back(added(ir::If{ir::is_not_zero(active_), finish(arrays)}));
    }
    const auto has_effect = [&](const Stmt& each) {
      const Expr target = ir::target_of(each);
      return target && (target.is_element() || shared_.contains(target.variable()));
    };
    if (ir::find_stmt(pieces_.after, has_effect) != nullptr)
      result.push_back(over_all(with_loads(pieces_.after)));
    return result;
  }

 private:
  template <class What>
  Stmt added(What what) const {
    return {std::move(what), inner_, true};
  }

  Stmt over_all(Block body) const {
    return {ir::Do{source_.counter, source_.first, source_.last, source_.step, std::move(body)},
            loop_.location, loop_.is_added};
  }

  Stmt repeated(std::optional<ir::Do> counted, Block body) const {
    if (!counted) return added(ir::Forever{std::move(body)});
    counted->body = std::move(body);
    return added(std::move(*counted));
  }

  Block if_active(const Expr& state, Block block) const {
    if (!state) return block;
    return {added(ir::If{ir::combine(Op::equal, state, ir::integer(0)), std::move(block)})};
  }

  Block with_saves(Block block) const {
    const Scalars assigned = ir::assigned_scalars(block);
    for (const auto& [id, home] : homes_) {
      if (assigned.contains(id)) block.push_back(added(ir::Assign{home, program_.scalar(id)}));
    }
    return block;
  }

  Block with_loads(Block block) const {
    const Scalars exposed = ir::exposed_in_block(program_, block);
    for (const auto& [id, home] : homes_) {
      if (exposed.contains(id)) block.insert(block.begin(), added(ir::Assign{program_.scalar(id), home}));
    }
    return block;
  }

  /// It counts the iterations that are in the inner loop afterwards.
  void add_counting_loop(Block& block, Block body) const {
    if (pieces_.state) {
      block.push_back(added(ir::Assign{active_, ir::integer(0)}));
      body.push_back(
          added(ir::Assign{active_, active_ + ir::combine(Op::equal, pieces_.state, ir::integer(0))}));
    }
    block.push_back(over_all(std::move(body)));
  }

  Expr add_vector(ir::Variable array, ScratchArrays& arrays) const {
    if (const std::int64_t room = room_for_trips(loop_, program_); room <= std::numeric_limits<int>::max())
      array.room[0] = room;
    return ir::read(arrays.add(array, {{source_.first, source_.last}}), array.type, {source_.counter});
  }

  /// A filter lists the iterations that are left, so that the host need not look at the others.
  Block finish(ScratchArrays& arrays) const {
    const Expr list = add_vector({.name = "left", .meaning = "the list of unfinished iterations"}, arrays);
    Block result;
    ir::Builder code(program_, result, inner_);
    const Expr end = code.temporary("end", ir::Type::i32);
    const Expr place = code.temporary("place", ir::Type::i32);
    const Expr own = code.temporary("iteration", ir::Type::i32);
    const Expr one = ir::integer(1);
    code.assign(end, source_.first);
    result.push_back(over_all(if_active(
        homes_.at(pieces_.state.variable()),
        {added(ir::Assign{list.with_operands({end}), source_.counter}), added(ir::Assign{end, end + one})})));
    Block rest = rest_on_host();
    ir::substitute(rest, source_.counter, own);
    rest.insert(rest.begin(), added(ir::Assign{own, list.with_operands({place})}));
    code.add(ir::If{
        ir::integer(0), {}, {added(ir::Do{place, source_.first, end - one, one, std::move(rest)})}, true});
    return result;
  }

  /// The steps that one iteration has left.
  Block rest_on_host() const {
    const ir::LabelId end = procedure_.label_count++;
    Block step = ir::copy_of(pieces_.step, procedure_);
    step.push_back(added(ir::If{ir::is_not_zero(pieces_.state), {added(ir::Jump{end})}}));
    std::optional<ir::Do> rest = pieces_.common;
    if (rest) {
      rest->first = rest->counter;
      rest->counter =
          program_.scalar(program_.add({.name = "step", .type = rest->first.type(), .is_temporary = true}));
      ir::substitute(step, rest->first, rest->counter);
    }
    const Stmt is_inside = added(ir::Assign{pieces_.state, ir::integer(0)});
    return with_loads(with_saves({is_inside, repeated(rest, std::move(step)), added(ir::Label{end})}));
  }

  const Stmt& loop_;
  const ir::Do& source_;
  ir::Location inner_;
  LoopPieces pieces_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  Expr active_ = program_.scalar(program_.add({.name = "active", .is_temporary = true}));
  Scalars shared_;                    ///< By all iterations.
  std::map<VariableId, Expr> homes_;  ///< The element that keeps a scalar between the pieces.
};

}  // namespace

dc::Result<Block> in_vector_steps(const Stmt& loop, ir::Location inner, const LoopPieces& pieces,
                                  const Expr& fewest_active, ScratchArrays& arrays,
                                  const std::function<bool(ir::VariableId)>& is_read_later,
                                  ir::Program& program, ir::Procedure& procedure) {
  StepWriter writer(loop, inner, pieces, program, procedure);
  if (std::optional<dc::Obstacle> obstacle = writer.expand_scalars(is_read_later, arrays)) return *obstacle;
  return writer.run(fewest_active, arrays);
}

}  // namespace sf95c::xform
