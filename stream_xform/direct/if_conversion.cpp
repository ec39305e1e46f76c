#include "stream_xform/direct/if_conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "core/ir/print.h"
#include "stream_xform/body/recipes.h"
#include "stream_xform/body/truth.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/legality.h"
#include "stream_xform/direct/obstacle.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

/// Something that the body can assign: an entry of `LoopBody::scalars` or of `LoopBody::accesses`.
struct Slot {
  bool is_scalar = false;
  int index = 0;
  auto operator<=>(const Slot&) const = default;
};

/// One way through the body so far.
struct Path {
  NodeId taken = no_node;  ///< Whether the iteration goes this way.
  std::map<Slot, NodeId> assigned;
};

class IfConversion {
 public:
  IfConversion(const Context& context, const std::vector<const ir::Stmt*>& loops, const ir::Changes& changes,
               bool is_irregular)
      : context_(context),
        program_(context.program),
        loops_(loops),
        loop_(*loops.back()->as<ir::Do>()),
        changes_(changes),
        is_irregular_(is_irregular),
        flow_(body_.flow) {}

  LoopBody run() {
    for (const ir::Stmt* loop : loops_) {
      const Expr& counter = loop->as<ir::Do>()->counter;
      flow_.add({.kind = Node::Kind::counter,
                 .type = counter.type(),
                 .expr = counter,
                 .slope = ir::integer(1, Type::i64)});
    }
    ir::for_each_stmt(loop_.body, [&](const ir::Stmt& stmt) { survey(stmt); });
    path_ = Path{flow_.invariant(ir::integer(1))};
    if (may_end_early_) body_.exit = flow_.invariant(ir::integer(0));
    execute(loop_.body);
    if (!path_) throw Obstacle("it always ends in its first iteration");
    if (may_end_early_) spare_later_elements();
    for (const auto& [slot, value] : path_.value().assigned) {
      (slot.is_scalar ? body_.scalars[slot.index].final : body_.accesses[slot.index].stored) = value;
    }
    for (const auto& [location, is_zero] : zero_divisors_) watch_division(location, is_zero);
    return std::move(body_);
  }

 private:
  /// Finds the scalars, the labels, and the statements that no kernel can have.
  void survey(const ir::Stmt& stmt) {
    if (const auto* assign = stmt.as<ir::Assign>()) {
      const Expr& target = assign->target;
      const bool stays = std::ranges::all_of(target.operands(),
                                             [&](const Expr& each) { return changes_.is_invariant(each); });
      if (stays && !scalar_slot(target)) {
        const NodeId initial =
            flow_.add({.kind = Node::Kind::carried, .type = target.type(), .expr = target});
        body_.scalars.push_back({target, initial, initial});
      }
    } else if (const auto* label = stmt.as<ir::Label>()) {
      passed_.insert(label->id);
    } else if (stmt.as<ir::Jump>() != nullptr && passed_.contains(stmt.as<ir::Jump>()->target)) {
      throw Obstacle("it jumps back, so it holds a loop that is made of GO TO",
                     "written as a DO with a counter, that inner loop could be streamed", {stmt.location});
    } else if (const auto* call = stmt.as<ir::CallRoutine>()) {
      const bool ends = call->routine >= isa::Routine::stop && call->routine <= isa::Routine::fail;
      if (!ends || !may_search())
        throw Obstacle(ends ? "it may stop the program" : "it allocates memory or works on text", {},
                       {stmt.location});
      may_end_early_ = true;
    } else if (stmt.as<ir::Return>() != nullptr ||
               (stmt.as<ir::Jump>() != nullptr && !has_label(stmt.as<ir::Jump>()->target))) {
      if (!may_search()) throw early_exit(stmt);
      may_end_early_ = true;
    }
  }

  bool may_search() const { return is_irregular_ && context_.passes.has(Pass::searches); }

  bool has_label(ir::LabelId id) const {
    return ir::find_stmt(loop_.body, [id](const ir::Stmt& each) {
             return each.as<ir::Label>() != nullptr && each.as<ir::Label>()->id == id;
           }) != nullptr;
  }

  /// The host runs this iteration again, so it needs the scalars that the path has not yet assigned.
  void leave() {
    body_.exit = flow_.either(body_.exit, path_.value().taken);
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, loop_.body);
    for (int number = 0; number < std::ssize(body_.scalars); ++number) {
      Scalar& scalar = body_.scalars[number];
      scalar.is_needed = scalar.is_needed || !path_.value().assigned.contains({true, number}) ||
                         exposed.contains(scalar.home.variable());
    }
    path_.reset();
    ++jumps_;
  }

  void spare_later_elements() {
    const Expr stopped =
        context_.program.scalar(context_.program.add({.name = "stopped", .is_temporary = true}));
    const NodeId before = flow_.add({.kind = Node::Kind::carried, .expr = stopped});
    body_.scalars.push_back({.home = stopped,
                             .initial = before,
                             .final = flow_.either(before, body_.exit),
                             .start = ir::integer(0)});
    body_.goes_on = flow_.opposite(body_.scalars.back().final);
    for (auto& [slot, value] : path_.value().assigned) {
      if (slot.is_scalar) continue;
      value = flow_.select(body_.goes_on, value, value_on({}, slot));
    }
  }

  void watch_division(ir::Location location, NodeId is_zero) {
    const Expr home =
        context_.program.scalar(context_.program.add({.name = "by_zero", .is_temporary = true}));
    const NodeId before = flow_.add({.kind = Node::Kind::carried, .expr = home});
    body_.scalars.push_back(
        {.home = home, .initial = before, .final = flow_.either(before, is_zero), .is_needed = true});
    body_.divisions.push_back({home, location});
  }

  /// The clusters never trap, so the host must learn of a zero in another way.
  void check_divisor(NodeId& divisor, NodeId guard) {
    const Node node = flow_[divisor];
    if (node.is_invariant()) {
      // It has the same value, but is not safe to evaluate if that is zero, which leaves the loop to the
      // host.
      if (node.expr.integer().value_or(0) == 0)
        divisor = flow_.invariant(
            ir::select(is_not_zero(node.expr), node.expr, ir::integer(1, node.type) / node.expr));
      return;
    }
    const NodeId is_zero =
        flow_.both(guard, flow_.apply(Op::equal, {divisor, flow_.invariant(ir::integer(0, node.type))}));
    if (may_end_early_) {
      body_.exit = flow_.either(body_.exit, is_zero);
    } else if (!zero_divisors_.empty() && zero_divisors_.back().first == location_) {
      zero_divisors_.back().second = flow_.either(zero_divisors_.back().second, is_zero);
    } else {
      zero_divisors_.emplace_back(location_, is_zero);
    }
  }

  static Obstacle early_exit(const ir::Stmt& stmt) {
    return Obstacle(
        "it may end early, and a kernel runs all its iterations",
        "a loop that runs to its end, with the test in a reduction such as ANY, could be streamed",
        {stmt.location});
  }

  void execute(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      location_ = stmt.location;
      if (const auto* label = stmt.as<ir::Label>()) {
        for (Path& jump : waiting_[label->id]) join(jump.taken, std::move(jump));
      } else if (!path_) {
        continue;
      } else if (const auto* assign = stmt.as<ir::Assign>()) {
        execute_assignment(*assign);
      } else if (const auto* test = stmt.as<ir::If>()) {
        execute_test(*test);
      } else {
        const auto* jump = stmt.as<ir::Jump>();
        if (jump == nullptr || !has_label(jump->target)) {
          leave();
          continue;
        }
        waiting_[jump->target].push_back(std::move(*path_));
        path_.reset();
        ++jumps_;
      }
    }
  }

  void execute_test(const ir::If& test) {
    const Path before = path_.value();
    const NodeId condition = evaluate(test.condition, before.taken);
    const int jumps_before = jumps_;
    path_->taken = flow_.both(before.taken, condition);
    execute(test.then_body);
    std::optional<Path> if_true = std::exchange(path_, before);
    path_->taken = flow_.both(before.taken, flow_.opposite(condition));
    execute(test.else_body);
    if (if_true) join(condition, std::move(*if_true));
    if (jumps_ == jumps_before) path_->taken = before.taken;
  }

  /// Merges `other` into the present path; `chooses_other` tells them apart.
  void join(NodeId chooses_other, Path&& other) {
    if (!path_) {
      path_ = std::move(other);
      return;
    }
    std::set<Slot> slots;
    for (const auto& entry : other.assigned) slots.insert(entry.first);
    for (const auto& entry : path_->assigned) slots.insert(entry.first);
    for (const Slot slot : slots) {
      const NodeId theirs = value_on(other, slot);
      path_->assigned[slot] = flow_.select(chooses_other, theirs, value_on(*path_, slot));
    }
    path_->taken = flow_.either(other.taken, path_->taken);
  }

  NodeId value_on(const Path& path, Slot slot) {
    if (const auto found = path.assigned.find(slot); found != path.assigned.end()) return found->second;
    if (slot.is_scalar) return body_.scalars[slot.index].initial;
    Access& access = body_.accesses[slot.index];
    if (access.is_indexed() && access.first_write >= 0 && !is_irregular_)
      throw conditional_scatter(access.element, program_);
    if (access.loaded == no_node) {
      Node node{.kind = Node::Kind::load, .type = access.element.type(), .access = slot.index};
      if (access.is_indexed()) {
        node.kind = Node::Kind::gather;
        node.operands = {access.index};
      }
      access.loaded = flow_.add(std::move(node));
    }
    return access.loaded;
  }

  void execute_assignment(const ir::Assign& assign) {
    const NodeId taken = path_.value().taken;
    const NodeId value = evaluate(assign.value, taken);
    const std::optional<Slot> slot = locate(assign.target, taken, true);
    if (!slot) {
      throw Obstacle(
          fmt::format("every iteration writes the same element, {}", ir::to_string(assign.target, program_)),
          "a scalar in its place could be reduced", {assign.target.location()});
    }
    if (!slot->is_scalar && body_.accesses[slot->index].first_write < 0) {
      body_.accesses[slot->index].first_write = position_++;
    }
    path_->assigned[*slot] = value;
  }

  /// `guard` is whether the source evaluates the expression in this iteration.
  NodeId evaluate(const Expr& expr, NodeId guard) {
    if (expr.is_constant()) return flow_.invariant(expr);
    if (expr.is_read()) return evaluate_read(expr, guard);
    if (expr.kind() == Expr::Kind::address) throw Obstacle("it computes addresses");
    std::vector<NodeId> operands;
    for (const Expr& operand : expr.operands()) {
      NodeId inner = guard;
      if (!operands.empty() && (expr.is(Op::select) || expr.is(Op::logical_and) || expr.is(Op::logical_or))) {
        const bool if_false = expr.is(Op::logical_or) || operands.size() == 2;
        inner = flow_.both(guard, if_false ? flow_.opposite(operands[0]) : operands[0]);
      }
      operands.push_back(evaluate(operand, inner));
    }
    if ((expr.is(Op::divide) || expr.is(Op::remainder)) && !isa::is_real(expr.type()) &&
        !(flow_[operands[0]].is_invariant() && flow_[operands[1]].is_invariant()))
      check_divisor(operands[1], guard);
    const plan::Recipe recipe = recipe_for(expr, operands);
    if (recipe.empty()) return flow_.apply(expr.op(), std::move(operands));
    if (isa::is_real(expr.type())) body_.approximations.push_back({expr, recipe});
    return plan::follow(
        recipe, operands, [&](const Expr& constant) { return flow_.invariant(constant); },
        [&](Op op, std::vector<NodeId> inputs) { return flow_.apply(op, std::move(inputs)); });
  }

  plan::Recipe recipe_for(const Expr& expr, const std::vector<NodeId>& operands) const {
    if (std::ranges::all_of(operands, [&](NodeId id) { return flow_[id].is_invariant(); })) return {};
    if (isa::is_real(expr.type())) {
      return context_.passes.has(Pass::functions) && !context_.strict_fp
                 ? function_recipe(expr.op(), expr.type())
                 : plan::Recipe{};
    }
    const Node& divisor = flow_[operands.back()];
    const bool is_by_constant = (expr.is(Op::divide) || expr.is(Op::remainder)) && divisor.is_invariant() &&
                                divisor.expr.is_constant();
    return is_by_constant && context_.passes.has(Pass::division) ? division_recipe(expr.op(), divisor.expr)
                                                                 : plan::Recipe{};
  }

  NodeId evaluate_read(const Expr& read, NodeId guard) {
    for (NodeId counter = 0; counter < std::ssize(loops_); ++counter) {
      if (read == flow_[counter].expr) return counter;
    }
    const std::optional<Slot> slot = locate(read, guard, false);
    if (!slot) return flow_.invariant(body_.fixed_reads.back());
    if (!slot->is_scalar) body_.accesses[slot->index].last_read = position_++;
    return value_on(path_.value(), *slot);
  }

  std::optional<Slot> scalar_slot(const Expr& read) const {
    for (int i = 0; i < std::ssize(body_.scalars); ++i) {
      if (ir::same_element(body_.scalars[i].home, read)) return Slot{true, i};
    }
    return std::nullopt;
  }

  /// The slot of a scalar or an element. One that has none does not change, and is added to `fixed_reads`.
  std::optional<Slot> locate(const Expr& read, NodeId guard, bool to_write) {
    if (changes_.moves(read.variable())) {
      throw Obstacle(fmt::format("it changes where {} is", program_.variables[read.variable()].name), {},
                     {read.location()});
    }
    Access access;
    std::vector<Expr> closed_forms;
    for (const Expr& subscript : read.operands()) {
      access.subscripts.push_back(evaluate(subscript, guard));
      const Node& node = flow_[access.subscripts.back()];
      closed_forms.push_back(node.is_linear() ? node.expr : subscript);
    }
    access.element = read.with_operands(std::move(closed_forms));
    const auto all_are = [&](bool (Node::*test)() const) {
      return std::ranges::all_of(access.subscripts, [&](NodeId id) { return (flow_[id].*test)(); });
    };
    if (all_are(&Node::is_invariant)) {
      const std::optional<Slot> slot = scalar_slot(access.element);
      if (!slot) body_.fixed_reads.push_back(access.element);
      return slot;
    }
    if (!all_are(&Node::is_linear)) {
      compute_index(access);
      if (is_irregular_) return guarded_slot(std::move(access), guard);
      if (!to_write) access.index = flow_.select(guard, access.index, flow_.invariant(ir::integer(0)));
    }
    return access_slot(std::move(access));
  }

  /// All references to an element that the loop writes are one access, made if any of them is.
  Slot guarded_slot(Access access, NodeId guard) {
    if (may_end_early_) guard = leave_if_outside(access, guard);
    for (int number = 0; number < std::ssize(body_.accesses); ++number) {
      Access& other = body_.accesses[number];
      if (other.element.variable() != access.element.variable() || other.subscripts != access.subscripts)
        continue;
      if (implies(flow_, guard, other.guard)) return {false, number};
      if (!changes_.changes(access.element.variable())) continue;
      other.guard = flow_.either(other.guard, guard);
      return {false, number};
    }
    access.guard = guard;
    body_.accesses.push_back(std::move(access));
    return {false, static_cast<int>(body_.accesses.size()) - 1};
  }

  /// The clusters run iterations past the exit too, so an index out of range is left to the host, as an exit
  /// is. Gives the guard that remains.
  NodeId leave_if_outside(const Access& access, NodeId guard) {
    const NodeId limit = flow_.invariant(ir::convert(access.index_limit, Type::i32));
    const NodeId is_inside =
        flow_.both(flow_.apply(Op::greater_equal, {access.index, flow_.invariant(ir::integer(0))}),
                   flow_.apply(Op::less, {access.index, limit}));
    body_.exit = flow_.either(body_.exit, flow_.both(guard, flow_.opposite(is_inside)));
    return flow_.both(guard, is_inside);
  }

  Slot access_slot(Access access) {
    const auto known = std::ranges::find_if(body_.accesses, [&](const Access& other) {
      if (other.index != access.index || other.element.variable() != access.element.variable()) return false;
      return access.is_indexed() ? other.subscripts == access.subscripts
                                 : ir::same_element(other.element, access.element);
    });
    const Slot slot{false, static_cast<int>(known - body_.accesses.begin())};
    if (known == body_.accesses.end()) body_.accesses.push_back(std::move(access));
    return slot;
  }

  NodeId is_outside(NodeId subscript, const ir::Dimension& bounds) {
    const auto passes = [&](Op test, const Expr& bound) {
      return flow_.apply(test, {subscript, flow_.invariant(ir::convert(bound, flow_[subscript].type))});
    };
    const NodeId is_below = passes(Op::less, bounds.lower);
    return flow_.either(is_below, passes(Op::greater, bounds.upper));
  }

  /// Numbers the elements that the access can reach from the lowest address, since strides may be negative.
  void compute_index(Access& access) {
    const ir::Variable& array = program_.variables[access.element.variable()];
    std::vector<Expr> lowest = access.element.operands();
    Expr offset = ir::integer(0);
    Expr limit = ir::integer(1, Type::i64);
    Expr elements = limit;
    NodeId index = flow_.invariant(offset);
    NodeId strays = index;
    std::optional<std::size_t> previous;
    for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
      NodeId subscript = access.subscripts[d];
      if (flow_[subscript].is_invariant()) continue;
      // The limit of the index keeps only the last of these subscripts within its bounds.
      if (previous)
        strays = flow_.either(strays, is_outside(access.subscripts[*previous], array.dimensions[*previous]));
      previous = d;
      const auto& [lower, upper, bytes] = array.dimensions[d];
      const Expr stride = ir::convert(bytes / ir::integer(isa::size_of(array.type)), Type::i32);
      lowest[d] = upper ? ir::select(ir::combine(Op::less, stride, ir::integer(0)),
                                     ir::convert(upper, Type::i32), ir::convert(lower, Type::i32))
                        : ir::convert(lower, Type::i32);
      offset = offset + lowest[d] * stride;
      const Expr extent = upper ? ir::combine(Op::max, ir::convert(upper, Type::i64) - lower, ir::integer(-1))
                                : ir::integer(std::numeric_limits<std::int32_t>::max());
      limit = limit + extent * ir::apply(Op::abs, {stride});
      elements = elements * (ir::convert(extent, Type::i64) + ir::integer(1));
      if (flow_[subscript].type != Type::i32) subscript = flow_.apply(Op::to_i32, {subscript});
      index = flow_.apply(Op::add, {index, flow_.apply(Op::multiply, {subscript, flow_.invariant(stride)})});
    }
    access.index = flow_.apply(Op::subtract, {index, flow_.invariant(offset)});
    access.index = flow_.select(
        strays, flow_.invariant(ir::integer(std::numeric_limits<std::int32_t>::min())), access.index);
    access.is_dense = ir::combine(Op::equal, ir::tidy(elements - limit), ir::integer(0));
    access.base = ir::address_of(access.element.with_operands(std::move(lowest)));
    access.index_limit = ir::combine(Op::min, limit, ir::integer(std::numeric_limits<std::int32_t>::max()));
  }

  const Context& context_;
  const ir::Program& program_;
  const std::vector<const ir::Stmt*>& loops_;
  const ir::Do& loop_;
  const ir::Changes& changes_;
  bool is_irregular_;
  bool may_end_early_ = false;
  LoopBody body_;
  Dataflow& flow_;

  std::optional<Path> path_;      ///< Absent after a jump.
  std::set<ir::LabelId> passed_;  ///< By the survey.
  std::map<ir::LabelId, std::vector<Path>> waiting_;
  ir::Location location_;  ///< Of the present statement.
  std::vector<std::pair<ir::Location, NodeId>> zero_divisors_;
  int jumps_ = 0;
  int position_ = 0;
};

}  // namespace

LoopBody convert_body(const Context& context, const std::vector<const ir::Stmt*>& loops,
                      const ir::Changes& changes) {
  return IfConversion(context, loops, changes, false).run();
}

LoopBody convert_irregular_body(const Context& context, const ir::Stmt& loop, const ir::Changes& changes) {
  return IfConversion(context, {&loop}, changes, true).run();
}

}  // namespace sf95c::xform
