#include "sf95/interprocedural/reach.h"

#include <algorithm>
#include <utility>

#include "core/ir/affine.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Range;
using ir::VariableId;

/// After so many statements, calls are no longer followed.
constexpr int most_statements_followed = 2000;

/// More are taken together, since each is tested against each.
constexpr std::size_t most_touches = 4;

/// What is known on one way through the statements.
struct Knowledge {
  Expr condition = ir::integer(1);     ///< Holds whenever control comes this way.
  std::map<VariableId, Range> values;  ///< Of integer scalars, and of the first letters of texts.
};

/// Subscripts with which one variable is used.
struct UsedBox {
  Expr condition;
  ir::Placed placed;
  std::vector<Range> subscripts;
  bool includes_gaps = false;
};

ir::ByteLattice without_gaps(const ir::ByteLattice& bytes) {
  return {bytes.start, ir::tidy(bytes.end() - bytes.start)};
}

struct Findings {
  std::vector<UsedBox> boxes;
  std::optional<ir::Placed> whole;
  bool is_lost = false;
};

class ReachFinder {
 public:
  ReachFinder(const ir::Call& call, const Facts& facts, const ir::Program& program,
              const std::vector<ir::Procedure>& procedures, const std::vector<Summary>& summaries,
              const Associations& associations)
      : call_(call),
        facts_(facts),
        program_(program),
        procedures_(procedures),
        summaries_(summaries),
        associations_(associations) {}

  std::map<VariableId, Reach> run(const std::set<VariableId>& names) {
    for (const VariableId name : names) roots_[name] = {name};
    now_ = Knowledge{};
    follow(call_, [&](const Expr& leaf) { return in_caller(leaf); });
    std::map<VariableId, Reach> reaches;
    for (const VariableId name : names) reaches[name] = summed_up(findings_[name]);
    for (const Association& each : associations_.by_value(call_)) {
      const Range start = in_caller(each.address);
      const Expr size = ir::wide(isa::size_of(program_.variables[each.inner].type));
      reaches[each.inner] =
          start.is_exact() ? Reach(std::vector{Touch{ir::integer(1), {start.low, size}}}) : std::nullopt;
    }
    return reaches;
  }

 private:
  static Reach summed_up(const Findings& found) {
    const auto is_bounded = [](const ir::Dimension& each) { return static_cast<bool>(each.upper); };
    std::vector<Touch> touches;
    for (const UsedBox& box : found.boxes) {
      const ir::ByteLattice bytes = box.placed.bytes_at(box.subscripts);
      touches.push_back({box.condition, box.includes_gaps ? without_gaps(bytes) : bytes});
    }
    if (!found.is_lost && touches.size() <= most_touches) return touches;
    if (!found.whole) return std::nullopt;
    if (!found.is_lost && !std::ranges::all_of(found.whole->dimensions, is_bounded)) {
      if (const auto span = span_of_touches(touches)) return std::vector<Touch>{{ir::integer(1), *span}};
    }
    return std::vector<Touch>{{ir::integer(1), without_gaps(found.whole->bytes_at({}))}};
  }

  Range address(const Expr& element, const ir::RangeOfLeaf& of_leaf) const {
    const std::optional<ir::Placed> placed = ir::place_of(program_, element.variable(), of_leaf);
    return placed ? placed->address_of(subscripts_of(element, of_leaf)) : Range{};
  }

  static std::vector<Range> subscripts_of(const Expr& element, const ir::RangeOfLeaf& of_leaf) {
    std::vector<Range> subscripts;
    for (const Expr& each : element.operands()) subscripts.push_back(ir::range_of(each, of_leaf));
    return subscripts;
  }

  Range in_caller(const Expr& leaf) const {
    if (!leaf.is_read()) return address(leaf, [&](const Expr& each) { return in_caller(each); });
    const Expr known = facts_.shape(leaf);
    return program_.variables[leaf.variable()].is_text && !known.is_constant() ? Range{} : ir::exactly(known);
  }

  Range in_callee(const Expr& leaf) const {
    if (!leaf.is_read()) return address(leaf, here_);
    const ir::Variable& variable = program_.variables[leaf.variable()];
    if (variable.has_aliases) return {};
    const auto known = now_->values.find(leaf.variable());
    if (known != now_->values.end()) {
      const bool is_letter =
          variable.is_text && leaf.operands().size() == 1 && leaf.operands()[0].integer() == 1;
      return !leaf.is_element() || is_letter ? known->second : Range{};
    }
    // The element of a record may be part of a descriptor. Another could be out of bounds.
    const bool is_safe =
        !leaf.is_element() || variable.is_text || (variable.has_parts && leaf.operands().size() == 1);
    const bool is_steady = variable.storage == ir::Storage::global &&
                           std::ranges::all_of(leaf.operands(), &Expr::is_constant) &&
                           !associations_.writes(call_.procedure, leaf.variable());
    return is_safe && is_steady ? in_caller(leaf) : Range{};
  }

  Range value(const Expr& expr) const { return ir::range_of(expr, here_); }

  /// An image of such an array in the SRF moves elements that no statement names, and the gaps between
  /// columns.
  bool may_be_moved_whole(VariableId variable, const ir::Placed& placed) const {
    return !placed.dimensions.empty() && placed.dimensions.front().stride.integer() == placed.size &&
           program_.variables[variable].dimensions.back().upper;
  }

  void touch(VariableId variable, const std::vector<Range>& subscripts) {
    const std::optional<ir::Placed> placed = ir::place_of(program_, variable, here_);
    for (const VariableId root : roots_.at(variable)) {
      Findings& found = findings_[root];
      if (found.boxes.empty() && !found.is_lost) found.whole = ir::place_of(program_, root, here_);
      if (variable == root && placed != found.whole) found.whole.reset();
      found.is_lost = found.is_lost || !placed;
      if (found.is_lost) continue;
      add_box(may_be_moved_whole(variable, *placed) ? UsedBox{ir::integer(1), *placed, {}, true}
                                                    : UsedBox{now_->condition, *placed, subscripts},
              found.boxes);
    }
  }

  static void add_box(UsedBox box, std::vector<UsedBox>& boxes) {
    box.subscripts.resize(box.placed.dimensions.size());
    const auto like = std::ranges::find_if(boxes, [&](const UsedBox& each) {
      return each.condition == box.condition && each.placed == box.placed;
    });
    if (like == boxes.end()) {
      boxes.push_back(std::move(box));
      return;
    }
    for (std::size_t d = 0; d < box.subscripts.size(); ++d)
      like->subscripts[d] = ir::hull(like->subscripts[d], box.subscripts[d]);
    like->includes_gaps = like->includes_gaps || box.includes_gaps;
  }

  /// An address that goes anywhere but to a call that is followed may lead to any element.
  void note_uses(const Expr& expr, bool counts_addresses) {
    ir::for_each_node(expr, [&](const Expr& node) {
      if (!roots_.contains(node.variable()) || (!node.is_read() && !counts_addresses)) return;
      std::vector<Range> subscripts = node.is_read() ? subscripts_of(node, here_) : std::vector<Range>{};
      if (program_.variables[node.variable()].is_mixed() && node.is_read()) {
        subscripts[0] =
            ir::hull(subscripts[0], subscripts[0] + ir::exactly(ir::wide(isa::size_of(node.type()) - 1)));
      }
      touch(node.variable(), subscripts);
    });
  }

  void forget_changes_by(const ir::Stmt& stmt) {
    const auto forget = [&](VariableId id) { now_->values[id] = {}; };
    if (const Expr target = ir::target_of(stmt)) forget(target.variable());
    if (const auto* call = stmt.as<ir::Call>()) {
      for (auto& [id, range] : now_->values) {
        if (program_.variables[id].storage != ir::Storage::local && associations_.writes(call->procedure, id))
          range = {};
      }
      for (const Association& each : associations_.of(*call)) {
        if (associations_.writes(call->procedure, each.inner)) forget(each.outer);
      }
      return;
    }
    for (const Expr& input : ir::inputs_of(stmt)) {
      ir::for_each_node(input, [&](const Expr& node) {
        if (node.kind() == Expr::Kind::address && !program_.variables[node.variable()].is_constant)
          forget(node.variable());
      });
    }
  }

  void forget_changes_in(ir::Statements statements) {
    ir::for_each_stmt(statements, [&](const ir::Stmt& stmt) { forget_changes_by(stmt); });
  }

  /// `outside` gives what the caller has.
  void follow(const ir::Call& call, const ir::RangeOfLeaf& outside) {
    const ir::Procedure& callee = procedures_[call.procedure];
    std::map<VariableId, Range> given;
    for (std::size_t i = 0; i < callee.parameters.size(); ++i)
      given[callee.parameters[i]] = ir::range_of(call.arguments[i], outside);
    for (const Association& each : associations_.of(call)) {
      const ir::Variable& dummy = program_.variables[each.inner];
      const bool is_one_value = dummy.dimensions.size() == (dummy.is_text ? 1 : 0);
      const ir::Variable& actual = program_.variables[each.outer];
      if (!is_one_value || !each.address || each.address.kind() != Expr::Kind::address ||
          (actual.type != dummy.type && !actual.is_mixed()))
        continue;
      given[each.inner] = ir::range_of(ir::read(each.outer, dummy.type, each.address.operands()), outside);
    }
    for (auto& [id, range] : given) now_->values[id] = std::move(range);
    active_.insert(call.procedure);
    auto waiting = std::exchange(waiting_, {});
    walk(callee.body);
    waiting_ = std::move(waiting);
    active_.erase(call.procedure);
  }

  void walk_call(const ir::Stmt& stmt, const ir::Call& call) {
    const bool follows = !active_.contains(call.procedure) && statements_ < most_statements_followed;
    for (const Expr& argument : call.arguments) note_uses(argument, !follows);
    const auto outer_roots = roots_;
    for (const Association& each : associations_.of(call)) {
      if (!outer_roots.contains(each.outer)) continue;
      const std::optional<ir::Placed> placed = ir::place_of(program_, each.outer, here_);
      if (!follows || (placed && may_be_moved_whole(each.outer, *placed)))
        touch(each.outer, {});  // if inlined
      if (follows)
        roots_[each.inner].insert(outer_roots.at(each.outer).begin(), outer_roots.at(each.outer).end());
    }
    forget_changes_by(stmt);
    const std::set<VariableId>& used = summaries_[call.procedure].used;
    const auto is_used = [&](const auto& entry) { return used.contains(entry.first); };
    if (follows && std::ranges::any_of(roots_, is_used)) {
      const Knowledge after = *now_;
      follow(call, here_);
      now_ = after;
    }
    roots_ = outer_roots;
    for (const auto& entry : roots_) {
      if (!follows && is_used(entry) && is_common_to_all(program_, entry.first)) touch(entry.first, {});
    }
    if (call.result) note_uses(call.result, false);
  }

  /// `chooses_other`, if it is given, tells the two ways apart.
  void join(std::optional<Knowledge> other, const Expr& chooses_other = {}) {
    if (!now_) std::swap(now_, other);
    if (!other) return;
    for (const auto& entry : other->values) now_->values.try_emplace(entry.first);
    for (auto& [id, ours] : now_->values) {
      const Range& theirs = other->values[id];
      if (ours == theirs) continue;
      ours = chooses_other && ours.is_exact() && theirs.is_exact()
                 ? ir::exactly(ir::select(chooses_other, theirs.low, ours.low))
                 : ir::hull(ours, theirs);
    }
    if (now_->condition != other->condition) now_->condition = ir::or_else(other->condition, now_->condition);
    if (ir::is_too_long(now_->condition)) now_->condition = ir::integer(1);
  }

  void walk_test(const ir::If& test) {
    const Range outcome = value(test.condition);
    const Expr holds = outcome.is_exact() ? ir::compare(ir::Op::not_equal, outcome.low, ir::wide(0)) : Expr{};
    if (holds && holds.is_constant()) return walk(holds.bits() != 0 ? test.then_body : test.else_body);
    const Knowledge before = *now_;
    const auto walk_if = [&](const ir::Block& body, const Expr& condition) {
      now_ = before;
      const Expr both = ir::combine(ir::Op::logical_and, before.condition, condition);
      if (!ir::is_too_long(both)) now_->condition = both;
      walk(body);
      return std::exchange(now_, std::nullopt);
    };
    std::optional<Knowledge> if_true = walk_if(test.then_body, holds ? holds : ir::integer(1));
    now_ = walk_if(test.else_body, holds ? ir::logical_not(holds) : ir::integer(1));
    const bool both_end = if_true && now_;
    join(std::move(if_true), holds);
    if (both_end) now_->condition = before.condition;
  }

  static bool has_jump_to(ir::Statements statements, ir::LabelId label) {
    return ir::find_stmt(statements, [label](const ir::Stmt& each) {
             return each.as<ir::Jump>() != nullptr && each.as<ir::Jump>()->target == label;
           }) != nullptr;
  }

  /// Whether an iteration runs this statement of the body once at most, and nothing else changes its target.
  static bool is_only_change(const ir::Block& body, const ir::Stmt& change) {
    const VariableId id = ir::target_of(change).variable();
    for (std::size_t at = 0; &body[at] != &change; ++at) {
      const auto* label = body[at].as<ir::Label>();
      if (label != nullptr && has_jump_to(std::span(body).subspan(at), label->id)) return false;
    }
    return ir::find_stmt(body, [&](const ir::Stmt& each) {
             const Expr target = ir::target_of(each);
             return each.as<ir::Call>() != nullptr ||
                    (each.as<ir::CallRoutine>() != nullptr && !ir::is_check(each)) ||
                    (&each != &change && target && target.variable() == id);
           }) == nullptr;
  }

  void walk_loop(const ir::Stmt& stmt) {
    const ir::Block& body = ir::body_of(stmt);
    const auto* loop = stmt.as<ir::Do>();
    const Range counter = loop != nullptr ? ir::range_of_counter(*loop, here_) : Range{};
    const Range trip = loop != nullptr ? ir::range_of_trip(*loop, here_) : Range{};
    Knowledge before = *now_;
    forget_changes_in({&stmt, 1});
    const Knowledge after = *now_;

    std::map<VariableId, Range> rising;  // as ix does in ix = ix + incx
    for (const ir::Stmt& each : body) {
      const auto* assign = each.as<ir::Assign>();
      if (assign == nullptr || assign->target.is_element() || isa::is_real(assign->target.type())) continue;
      const VariableId id = assign->target.variable();
      const Range range = before.values[id] + trip * value(ir::tidy(assign->value - assign->target));
      if (range && is_only_change(body, each)) rising[id] = range;
    }
    for (const auto& [id, range] : rising) now_->values[id] = range;
    if (loop != nullptr) now_->values[loop->counter.variable()] = counter;
    walk(body);
    now_ = after;
  }

  void walk(const ir::Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      const ir::Stmt& stmt = block[at];
      if (const auto* label = stmt.as<ir::Label>()) arrive_at(label->id, std::span(block).subspan(at));
      if (now_) walk_statement(stmt);
    }
  }

  void arrive_at(ir::LabelId label, ir::Statements rest) {
    for (Knowledge& jump : std::exchange(waiting_[label], {})) join(std::move(jump));
    if (!has_jump_to(rest, label)) return;

    // The jump back may come by a way that has not yet been seen.
    for (const auto& [later, jumps] : waiting_) {
      for (const Knowledge& jump : jumps) join(jump);
    }
    if (now_) forget_changes_in(rest);
  }

  void walk_statement(const ir::Stmt& stmt) {
    ++statements_;
    if (const auto* call = stmt.as<ir::Call>()) return walk_call(stmt, *call);
    for (const Expr& input : ir::inputs_of(stmt)) note_uses(input, true);
    if (const Expr target = ir::target_of(stmt)) note_uses(target, false);
    if (const auto* test = stmt.as<ir::If>()) return walk_test(*test);
    if (ir::is_loop(stmt)) return walk_loop(stmt);
    if (const auto* jump = stmt.as<ir::Jump>()) {
      waiting_[jump->target].push_back(std::move(*now_));
      now_.reset();
      return;
    }
    const auto* assign = stmt.as<ir::Assign>();
    const Range assigned = assign != nullptr && !assign->target.is_element() ? value(assign->value) : Range{};
    forget_changes_by(stmt);
    if (assigned) now_->values[assign->target.variable()] = assigned;
  }

  const ir::Call& call_;
  const Facts& facts_;
  const ir::Program& program_;
  const std::vector<ir::Procedure>& procedures_;
  const std::vector<Summary>& summaries_;
  const Associations& associations_;
  const ir::RangeOfLeaf here_ = [this](const Expr& leaf) { return in_callee(leaf); };

  std::optional<Knowledge> now_;  ///< Absent where control cannot come.
  std::map<ir::LabelId, std::vector<Knowledge>> waiting_;
  std::map<VariableId, std::set<VariableId>>
      roots_;  ///< The names in question that a variable now stands for.
  std::map<VariableId, Findings> findings_;
  std::set<int> active_;
  int statements_ = 0;
};

}  // namespace

std::optional<ir::ByteLattice> span_of_touches(const std::vector<Touch>& touches) {
  std::vector<ir::ByteLattice> lattices;
  lattices.reserve(touches.size());
  for (const Touch& each : touches) lattices.push_back(each.bytes);
  return ir::span_of_all(lattices);
}

std::map<VariableId, Reach> reach_of(const ir::Call& call, const std::set<VariableId>& names,
                                     const Facts& facts, const ir::Program& program,
                                     const std::vector<ir::Procedure>& procedures,
                                     const std::vector<Summary>& summaries,
                                     const Associations& associations) {
  return ReachFinder(call, facts, program, procedures, summaries, associations).run(names);
}

}  // namespace sf95c::sf95
