#include "core/ir/liveness.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <unordered_map>

#include "core/ir/walk.h"

namespace sf95c::ir {
namespace {

/// A bit for each scalar that the procedure assigns. Inlining can make them thousands.
using Live = boost::dynamic_bitset<>;

/// Backward flow over one procedure, repeated until the sets at its loop heads and labels stop growing.
class Flow {
 public:
  Flow(const Program& program, int procedure, const std::set<VariableId>& addressed)
      : program_(program), procedure_(program.procedures[procedure]) {
    std::set<VariableId> assigned;
    for_each_stmt(procedure_.body, [&](const Stmt& stmt) {
      if (const Expr target = target_of(stmt); target && !target.is_element())
        assigned.insert(target.variable());
    });
    for (const VariableId id : assigned) {
      const bool is_local = program.variables[id].storage == Storage::local;
      bits_[id] = scalars_.size();
      scalars_.push_back(id);
      seen_by_callees_.push_back(!is_local || addressed.contains(id));
      seen_by_caller_.push_back((!is_local && procedure != program.main) || id == procedure_.result);
    }
  }

  /// Adds what is live after each DO loop, in order.
  void solve(std::map<const Stmt*, std::vector<VariableId>>& after) {
    do {
      grew_ = false;
      before(procedure_.body, seen_by_caller_);
    } while (grew_);
    for (const auto& [loop, live] : after_) {
      std::vector<VariableId>& ids = after[loop];
      for (std::size_t bit = live.find_first(); bit != Live::npos; bit = live.find_next(bit))
        ids.push_back(scalars_[bit]);
    }
  }

 private:
  Live& at_head(const Stmt& loop) { return heads_.try_emplace(&loop, scalars_.size()).first->second; }
  Live& at_label(LabelId label) { return labels_.try_emplace(label, scalars_.size()).first->second; }

  void merge(Live& into, const Live& more) {
    grew_ = grew_ || !more.is_subset_of(into);
    into |= more;
  }

  void mark(VariableId id, bool is_live, Live& live) const {
    if (const auto bit = bits_.find(id); bit != bits_.end()) live[bit->second] = is_live;
  }

  void use(const Expr& expr, Live& live) const {
    for_each_node(expr, [&](const Expr& node) {
      if (node.variable() == no_variable) return;
      mark(node.variable(), true, live);
      use_descriptor(node.variable(), live);
    });
  }

  void use_descriptor(VariableId id, Live& live) const {
    for (const Expr& part : descriptor_of(program_.variables[id])) use(part, live);
  }

  Live before(const Block& block, Live live) {
    for (auto stmt = block.rbegin(); stmt != block.rend(); ++stmt) {
      live = before_inside(*stmt, std::move(live));
      if (const Expr target = target_of(*stmt)) {
        mark(target.variable(), false, live);
        use_descriptor(target.variable(), live);
      }
      if (stmt->as<Call>() != nullptr) live |= seen_by_callees_;
      for (const Expr& input : inputs_of(*stmt)) use(input, live);
    }
    return live;
  }

  /// What is live once the statement has evaluated its inputs and assigned its target.
  Live before_inside(const Stmt& stmt, Live live) {
    if (const auto* test = stmt.as<If>()) {
      Live either = before(test->then_body, live);
      either |= before(test->else_body, std::move(live));
      return either;
    }
    if (is_loop(stmt)) {
      Live& head = at_head(stmt);
      if (stmt.as<Do>() != nullptr) merge(head, after_[&stmt] = live);
      merge(head, before(body_of(stmt), head));
      return head;
    }
    if (const auto* label = stmt.as<Label>()) merge(at_label(label->id), live);
    if (const auto* jump = stmt.as<Jump>()) return at_label(jump->target);
    if (stmt.as<Return>() != nullptr) return seen_by_caller_;
    return live;
  }

  const Program& program_;
  const Procedure& procedure_;
  std::vector<VariableId> scalars_;
  std::unordered_map<VariableId, std::size_t> bits_;
  std::map<const Stmt*, Live> after_;
  Live seen_by_callees_;
  Live seen_by_caller_;
  std::map<const Stmt*, Live> heads_;
  std::map<LabelId, Live> labels_;
  bool grew_ = false;
};

}  // namespace

Liveness::Liveness(const Program& program) : program_(program) {
  const std::set<VariableId> addressed = addressed_variables(program);
  for (int procedure = 0; procedure < std::ssize(program.procedures); ++procedure) {
    Flow(program, procedure, addressed).solve(after_);
  }
}

bool Liveness::is_live_after(const Stmt& loop, VariableId scalar) const {
  return program_.variables[scalar].has_aliases || std::ranges::binary_search(after_.at(&loop), scalar);
}

}  // namespace sf95c::ir
