#include "sf95/interprocedural/propagate.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "sf95/interprocedural/clone.h"
#include "sf95/interprocedural/constant_shapes.h"
#include "sf95/interprocedural/inline.h"
#include "sf95/interprocedural/overlap_guard.h"
#include "sf95/interprocedural/results.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Stmt;
using ir::VariableId;
using Variables = std::set<VariableId>;

void add_addresses(const Expr& expr, Variables& variables) {
  ir::for_each_node(expr, [&](const Expr& node) {
    if (node.kind() == Expr::Kind::address) variables.insert(node.variable());
  });
}

/// As `if (next > n) next = 1`, whose test is then better put in terms of a loop's counter.
bool mends_a_subscript(const ir::If& test) {
  const auto* assign = test.then_body.size() == 1 ? test.then_body.front().as<ir::Assign>() : nullptr;
  return assign != nullptr && !assign->target.is_element() && !isa::is_real(assign->target.type()) &&
         std::ranges::count(test.condition.operands(), assign->target) > 0;
}

/// As `next = modulo(i, n) + 1` does, with a test of the compiler's own scalar.
bool mends_a_subscript(const ir::Assign& assign) {
  bool has_test = false;
  ir::for_each_node(assign.value, [&](const Expr& node) {
    has_test = has_test || (node.is(ir::Op::select) && !isa::is_real(node.type()) &&
                            ir::affine_form(node.operands()[1]).coefficient_of(node.operands()[2]) == 1 &&
                            node.operands()[2].is_read());
  });
  return has_test && !assign.target.is_element() && !isa::is_real(assign.target.type());
}

/// What holds of the whole program.
struct Setting {
  explicit Setting(const ir::Program& program) : summaries(summarise(program)), at_entry(program) {
    Variables used;
    Variables written;
    for (const ir::Procedure& procedure : program.procedures) {
      ir::for_each_stmt(procedure.body, [&](const Stmt& stmt) {
        if (const auto* assign = stmt.as<ir::Assign>()) add_addresses(assign->value, escaped);
      });
    }
    for (const Summary& summary : summaries) {
      used.insert(summary.used.begin(), summary.used.end());
      written.insert(summary.written.begin(), summary.written.end());
    }
    for (const VariableId id : used) {
      const ir::Variable& variable = program.variables[id];
      if (variable.storage != ir::Storage::global || variable.is_array() || variable.has_aliases ||
          written.contains(id))
        continue;
      isa::Bits bits = 0;
      std::memcpy(&bits, variable.initial.data(), variable.initial.size());
      at_entry.learn(program.scalar(id), ir::constant(variable.type, bits));
    }
  }

  std::vector<Summary> summaries;
  Facts at_entry;     ///< The globals that keep their initial values.
  Variables escaped;  ///< Those that may change under another name.
  ConstantShapes shapes;
};

class Propagator {
 public:
  Propagator(ir::Program& program, int procedure, Setting& setting, Inliner* inliner, Cloner* cloner,
             OverlapGuard* guard)
      : program_(program),
        procedure_(procedure),
        setting_(setting),
        inliner_(inliner),
        cloner_(cloner),
        guard_(guard),
        facts_(
            (cloner != nullptr ? cloner->settle_entry(procedure) : std::nullopt).value_or(setting.at_entry)) {
  }

  void run() {
    const ir::Block body = program_.procedures[procedure_].body;
    note_backward_jumps(body);
    ir::Block result = simplify(body);
    program_.procedures[procedure_].body = std::move(result);
  }

 private:
  void note_backward_jumps(const ir::Block& block) {
    std::set<ir::LabelId> passed;
    ir::for_each_stmt(block, [&](const Stmt& stmt) {
      if (const auto* label = stmt.as<ir::Label>()) passed.insert(label->id);
      if (const auto* jump = stmt.as<ir::Jump>(); jump != nullptr && passed.contains(jump->target)) {
        loop_heads_.insert(jump->target);
      }
    });
  }

  /// By the statement itself.
  void add_changes(const Stmt& stmt, Variables& changed) const {
    if (const Expr target = ir::target_of(stmt)) changed.insert(target.variable());
    const auto* call = stmt.as<ir::Call>();
    if (call == nullptr) {
      for (const Expr& input : ir::inputs_of(stmt)) add_addresses(input, changed);
      return;
    }
    const Summary& summary = setting_.summaries[call->procedure];
    changed.insert(summary.written.begin(), summary.written.end());
    for (std::size_t i = 0; i < call->arguments.size(); ++i) {
      if (summary.may_write_through(i)) add_addresses(call->arguments[i], changed);
    }
  }

  bool forget(Facts& facts, const Variables& changed) const {
    return facts.forget([&](VariableId id) {
      const ir::Variable& variable = program_.variables[id];
      return changed.contains(id) || std::ranges::any_of(ir::descriptor_of(variable), [&](const Expr& part) {
               return part.is_read() && changed.contains(part.variable());
             });
    });
  }

  bool is_steady(const Expr& expr) const {
    bool steady = true;
    ir::for_each_node(expr, [&](const Expr& node) {
      steady = steady && (!node.is_read() || (!setting_.escaped.contains(node.variable()) &&
                                              !program_.variables[node.variable()].has_aliases));
    });
    return steady;
  }

  ir::Block simplify(const ir::Block& block) {
    ir::Block result;
    for (const Stmt& stmt : block) {
      if (const auto* label = stmt.as<ir::Label>())
        arrive_at(label->id, {&stmt, block.data() + block.size()});
      if (facts_) add(stmt, result);
    }
    return result;
  }

  void join(std::optional<Facts>& into, const std::optional<Facts>& other) {
    if (into && other) into->meet(*other);
    if (!into) into = other;
  }

  /// `rest` is the block from the label on. A loop of jumps keeps what it does not change, unless it has
  /// another entry.
  void arrive_at(ir::LabelId label, ir::Statements rest) {
    join(facts_, waiting_[label]);
    if (!loop_heads_.contains(label)) return;
    std::size_t end = 1;
    const auto goes_back = [&](const Stmt& jump) {
      return jump.as<ir::Jump>() != nullptr && std::ranges::any_of(rest.first(end), [&](const Stmt& each) {
               return each.as<ir::Label>() != nullptr &&
                      each.as<ir::Label>()->id == jump.as<ir::Jump>()->target;
             });
    };
    for (std::size_t at = 1; at < rest.size(); ++at) {
      if (ir::find_stmt(rest.subspan(at, 1), goes_back) != nullptr) end = at + 1;
    }
    rest = rest.first(end);
    const auto is_entry = [&](const Stmt& each) {
      return each.as<ir::Label>() != nullptr && waiting_[each.as<ir::Label>()->id];
    };
    if (!facts_ || ir::find_stmt(rest.subspan(1), is_entry) != nullptr) {
      facts_ = setting_.at_entry;
      return;
    }
    Variables changed;
    ir::for_each_stmt(rest, [&](const Stmt& each) { add_changes(each, changed); });
    forget(*facts_, changed);
  }

  void add(const Stmt& source, ir::Block& result) {
    Facts& facts = facts_.value();
    setting_.shapes.note_accesses(source, facts, program_);
    const auto known = [&](const Expr& expr) {
      return source.is_added ? facts.shape(expr) : facts.value(expr);
    };
    const auto place = [&](const Expr& target) {
      return target && target.is_element() ? facts.value(target) : target;
    };
    Stmt stmt{{}, source.location, source.is_added};
    if (const auto* test = source.as<ir::If>()) {
      add_test(source, mends_a_subscript(*test) ? facts.shape(test->condition) : known(test->condition),
               result);
      return;
    }
    if (ir::is_loop(source)) {
      add_loop(source, result);
      return;
    }
    stmt.what = source.what;
    if (auto* assign = std::get_if<ir::Assign>(&stmt.what)) {
      const Expr formula = facts.shape(assign->value);
      *assign = {place(assign->target),
                 formula.is_constant() || mends_a_subscript(*assign) ? formula : known(assign->value)};
      if (!assign->target.is_element() || facts.has_copies()) forget(facts, {assign->target.variable()});
      if (!assign->target.is_element() && is_steady(assign->target) && is_steady(formula)) {
        facts.learn(assign->target, formula);
        // In a loop the scalar would be one that changes, in place of an element that does not.
        if (depth_ == 0) facts.learn_copy(assign->target, formula);
      }
      result.push_back(std::move(stmt));
      return;
    }
    if (auto* call = std::get_if<ir::CallRoutine>(&stmt.what)) {
      const bool is_check = ir::is_check(stmt);
      for (Expr& argument : call->arguments)
        argument = is_check ? facts.shape(argument) : facts.value(argument);
      if (is_check && ir::settle_inequalities(call->arguments.front()).integer() == 0) return;
    }
    if (auto* call = std::get_if<ir::Call>(&stmt.what)) {
      for (Expr& argument : call->arguments) {
        argument = argument.is(ir::Op::select) ? facts.shape(argument) : facts.value(argument);
      }
      for (Expr& address : call->trusted) address = facts.shape(address);
      add_call(std::move(stmt), *source.as<ir::Call>(), result);
      return;
    }
    Variables changed;
    add_changes(stmt, changed);
    forget(facts, changed);
    if (const auto* call = stmt.as<ir::CallRoutine>();
        call != nullptr && call->routine == isa::Routine::allocate) {
      facts.learn_is_not_zero(call->result);
    }
    if (const auto* jump = stmt.as<ir::Jump>())
      join(waiting_[jump->target], std::exchange(facts_, std::nullopt));
    const auto* label = stmt.as<ir::Label>();
    if (label == nullptr || waiting_[label->id] || loop_heads_.contains(label->id))
      result.push_back(std::move(stmt));
  }

  OverlapGuard::Test test_of_overlap(ir::Call call, const ir::Call& source) const {
    if (guard_ == nullptr) return {};
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {  // it must see the variables, not their values
      if (source.arguments[i].is_read()) call.arguments[i] = source.arguments[i];
    }
    return guard_->test_for(call, procedure_, facts_.value());
  }

  void add_call(Stmt stmt, const ir::Call& source, ir::Block& result) {
    const OverlapGuard::Test test = test_of_overlap(*stmt.as<ir::Call>(), source);

    // A loop could not stream if it had to read a scalar argument anew, so that waits for the test.
    const bool tests_first = !test.references.empty() && !test.may_inline &&
                             setting_.summaries[source.procedure].computes_in_loops;
    if (!tests_first && add_inlined(stmt, test, result)) return;

    const Facts before = facts_.value();
    Variables changed;
    add_changes(stmt, changed);
    const ir::Location location = stmt.location;
    ir::If choice{test.are_apart};
    if (test.are_apart.integer() != 1) {
      choice.else_body = {guard_->careful_call(stmt, test)};
      add_changes(choice.else_body.front(), changed);
    }
    Facts after = before;
    forget(after, changed);
    if (test.are_apart.integer() != 0 && !(tests_first && add_inlined(stmt, {}, choice.then_body))) {
      if (cloner_ != nullptr)
        std::get<ir::Call>(stmt.what).procedure = cloner_->version_for(stmt, before, after);
      choice.then_body = {std::move(stmt)};
    }
    facts_ = std::move(after);
    if (test.are_apart.is_constant()) {
      std::ranges::move(test.are_apart.bits() != 0 ? choice.then_body : choice.else_body,
                        std::back_inserter(result));
    } else {
      result.push_back({std::move(choice), location, true});
    }
  }

  bool add_inlined(const Stmt& call, const OverlapGuard::Test& overlap, ir::Block& result) {
    if (inliner_ == nullptr || (guard_ != nullptr && guard_->renames_for(*call.as<ir::Call>(), procedure_)))
      return false;
    const auto body = inliner_->expand(call, procedure_, facts_.value(), depth_ > 0, overlap);
    if (!body) return false;
    note_backward_jumps(*body);
    std::ranges::move(simplify(*body), std::back_inserter(result));
    return true;
  }

  void add_test(const Stmt& source, const Expr& condition, ir::Block& result) {
    const ir::If& test = *source.as<ir::If>();
    const Expr outcome = facts_.value().shape(condition);
    if (outcome.is_constant() && !test.is_fallback) {
      std::ranges::move(simplify(outcome.bits() != 0 ? test.then_body : test.else_body),
                        std::back_inserter(result));
      return;
    }
    const std::optional<Facts> before = facts_;
    ir::If simpler{condition, simplify(test.then_body), {}, test.is_fallback, test.is_nearly_sure};
    const std::optional<Facts> if_true = std::exchange(facts_, before);
    simpler.else_body = simplify(test.else_body);
    join(facts_, if_true);
    result.push_back({std::move(simpler), source.location, source.is_added});
  }

  /// Supposes that what the body assigns only under an IF keeps its value, and starts again if it does not.
  /// That is how an array that could be reallocated in a time step keeps its bounds.
  void add_loop(const Stmt& source, ir::Block& result) {
    Facts head = facts_.value();
    Stmt stmt{ir::Forever{{}, ir::runs_ahead(source)}, source.location, source.is_added};
    if (const auto* loop = source.as<ir::Do>()) {
      ir::Do counted{loop->counter, head.shape(loop->first), head.shape(loop->last), head.shape(loop->step)};
      const Expr last = counted.last;
      const bool is_clamped = last.is(ir::Op::max) && last.operands()[1].integer() == 0;
      if (is_clamped && counted.first.integer() >= 1 && counted.step.integer() > 0)
        counted.last = last.operands()[0];
      stmt.what = std::move(counted);
    }
    Variables changed;
    add_changes(stmt, changed);
    add_sure_changes(ir::body_of(source), changed);
    forget(head, changed);
    ir::Block& body = *ir::blocks_of(stmt).front();
    ++depth_;
    do {
      facts_ = head;
      body = simplify(ir::body_of(source));
      ir::for_each_stmt(body, [&](const Stmt& each) { add_changes(each, changed); });
    } while (forget(head, changed));
    --depth_;
    facts_ = head;
    result.push_back(std::move(stmt));
  }

  void add_sure_changes(const ir::Block& block, Variables& changed) const {
    for (const Stmt& stmt : block) {
      if (stmt.is_added && stmt.as<ir::If>() != nullptr) continue;
      if (const Expr target = ir::target_of(stmt)) changed.insert(target.variable());
      for (const ir::Block* inner : ir::blocks_of(stmt)) add_sure_changes(*inner, changed);
    }
  }

  ir::Program& program_;
  int procedure_;
  Setting& setting_;
  Inliner* inliner_;
  Cloner* cloner_;
  OverlapGuard* guard_;
  std::optional<Facts> facts_;  ///< Absent where control cannot come.
  std::map<ir::LabelId, std::optional<Facts>> waiting_;
  std::set<ir::LabelId> loop_heads_;
  int depth_ = 0;
};

/// Tells whether it removed any. A statement that reads an element stays, since it may end the run.
bool remove_unread(ir::Block& block, const ir::Program& program, const Variables& read) {
  bool removed = false;
  for (Stmt& stmt : block) {
    for (ir::Block* inner : ir::blocks_of(stmt)) removed = remove_unread(*inner, program, read) || removed;
  }
  const auto is_useless = [&](const Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    if (assign == nullptr || assign->target.is_element() || read.contains(assign->target.variable()))
      return false;
    const ir::Variable& variable = program.variables[assign->target.variable()];
    bool may_fault = variable.storage == ir::Storage::view;
    ir::for_each_node(assign->value, [&](const Expr& node) { may_fault = may_fault || node.is_element(); });
    return !may_fault && !variable.has_aliases;
  };
  return std::erase_if(block, is_useless) > 0 || removed;
}

void remove_unread_scalars(ir::Program& program) {
  for (bool removed = true; removed;) {
    Variables read;
    for (const ir::Procedure& procedure : program.procedures) {
      read.insert(procedure.result);
      ir::for_each_stmt(procedure.body, [&](const Stmt& stmt) {
        if (ir::blocks_of(stmt).empty()) {
          read.merge(ir::exposed_scalars(program, {&stmt, 1}));
          return;
        }
        for (const Expr& input : ir::inputs_of(stmt)) {
          const Stmt test{ir::If{input}};
          read.merge(ir::exposed_scalars(program, {&test, 1}));
        }
      });
    }
    removed = false;
    for (ir::Procedure& procedure : program.procedures)
      removed = remove_unread(procedure.body, program, read) || removed;
  }
}

/// An array that DATA fills and nothing changes is as good as a PARAMETER.
void mark_unchanged_tables(ir::Program& program) {
  std::set<ir::VariableId> changed = ir::addressed_variables(program);
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_stmt(procedure.body, [&](const Stmt& stmt) {
      if (const Expr target = ir::target_of(stmt)) changed.insert(target.variable());
    });
  }
  for (ir::VariableId id = 0; id < std::ssize(program.variables); ++id) {
    ir::Variable& table = program.variables[id];
    if (table.is_array() && table.storage == ir::Storage::global && !table.initial.empty() && !table.home &&
        !table.has_aliases && !changed.contains(id))
      table.is_constant = true;
  }
}

}  // namespace

void propagate(ir::Program& program, Calls calls, ir::Diagnostics& remarks) {
  Setting setting(program);
  Cloner cloner(program, setting.summaries, remarks);
  Inliner inliner(program, setting.summaries, remarks);
  std::optional<OverlapGuard> guard;
  if (calls.guards) guard.emplace(program, setting.summaries, remarks);
  std::set<int> done;
  for (std::vector<int> waiting = {program.main}; !waiting.empty();) {
    // Callers come first, so that a copy has heard from all its calls.
    const auto next = std::ranges::max_element(
        waiting, {}, [&](int each) { return setting.summaries[each].callees.size(); });
    const int number = *next;
    waiting.erase(next);
    if (!done.insert(number).second) continue;
    Propagator(program, number, setting, calls.inlines ? &inliner : nullptr, calls.clones ? &cloner : nullptr,
               guard ? &*guard : nullptr)
        .run();
    merge_results(program.procedures[number], inliner.takers_of_results, program);
    ir::for_each_stmt(program.procedures[number].body, [&](const Stmt& stmt) {
      if (const auto* call = stmt.as<ir::Call>()) waiting.push_back(call->procedure);
    });
  }
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    if (!done.contains(number)) program.procedures[number].body.clear();
  }
  setting.shapes.settle(program);
  mark_unchanged_tables(program);
  remove_unread_scalars(program);
}

}  // namespace sf95c::sf95
