#include "ir/liveness.h"

#include "ir/walk.h"

namespace sf95c::ir {
namespace {

using Live = std::set<VariableId>;

/// Backward flow over one procedure, repeated until the sets at its loop heads and labels stop growing.
class Flow {
 public:
  Flow(const Program& program, int procedure, const Live& addressed, std::map<const Stmt*, Live>& after)
      : program_(program), procedure_(program.procedures[procedure]), after_(after) {
    for_each_stmt(procedure_.body, [&](const Stmt& stmt) {
      const Expr target = target_of(stmt);
      if (!target || target.is_element()) return;
      const VariableId id = target.variable();
      const bool is_local = program.variables[id].storage == Storage::local;
      assigned_.insert(id);
      if (!is_local || addressed.contains(id)) seen_by_callees_.insert(id);
      if ((!is_local && procedure != program.main) || id == procedure_.result) seen_by_caller_.insert(id);
    });
  }

  void solve() {
    do {
      grew_ = false;
      before(procedure_.body, seen_by_caller_);
    } while (grew_);
  }

 private:
  void merge(Live& into, const Live& more) {
    const std::size_t size = into.size();
    into.insert(more.begin(), more.end());
    grew_ = grew_ || into.size() != size;
  }

  void use(const Expr& expr, Live& live) const {
    for_each_node(expr, [&](const Expr& node) {
      if (node.variable() == no_variable) return;
      if (assigned_.contains(node.variable())) live.insert(node.variable());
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
        live.erase(target.variable());
        use_descriptor(target.variable(), live);
      }
      if (stmt->as<Call>() != nullptr) live.insert(seen_by_callees_.begin(), seen_by_callees_.end());
      for (const Expr& input : inputs_of(*stmt)) use(input, live);
    }
    return live;
  }

  /// What is live once the statement has evaluated its inputs and assigned its target.
  Live before_inside(const Stmt& stmt, Live live) {
    if (const auto* test = stmt.as<If>()) {
      Live either = before(test->then_body, live);
      either.merge(before(test->else_body, std::move(live)));
      return either;
    }
    if (is_loop(stmt)) {
      Live& head = heads_[&stmt];
      if (stmt.as<Do>() != nullptr) merge(head, after_[&stmt] = live);
      merge(head, before(body_of(stmt), head));
      return head;
    }
    if (const auto* label = stmt.as<Label>()) merge(labels_[label->id], live);
    if (const auto* jump = stmt.as<Jump>()) return labels_[jump->target];
    if (stmt.as<Return>() != nullptr) return seen_by_caller_;
    return live;
  }

  const Program& program_;
  const Procedure& procedure_;
  std::map<const Stmt*, Live>& after_;
  Live assigned_;
  Live seen_by_callees_;
  Live seen_by_caller_;
  std::map<const Stmt*, Live> heads_;
  std::map<LabelId, Live> labels_;
  bool grew_ = false;
};

}  // namespace

Liveness::Liveness(const Program& program) : program_(program) {
  const Live addressed = addressed_variables(program);
  for (int procedure = 0; procedure < std::ssize(program.procedures); ++procedure) {
    Flow(program, procedure, addressed, after_).solve();
  }
}

bool Liveness::is_live_after(const Stmt& loop, VariableId scalar) const {
  return program_.variables[scalar].has_aliases || after_.at(&loop).contains(scalar);
}

}  // namespace sf95c::ir
