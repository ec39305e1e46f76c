#include "sf95/lower/statements.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/allocation.h"
#include "sf95/lower/assignment.h"
#include "sf95/lower/calls.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/declarations.h"
#include "sf95/lower/entered_blocks.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/input_output.h"
#include "sf95/lower/loops.h"
#include "sf95/lower/masked.h"
#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;
using syntax::Stmt;

class Lowering {
 public:
  explicit Lowering(Unit& unit) : unit_(unit), code_(unit.code) {}

  Expr taken_return;  ///< The number of an alternate return.

  ir::Block run() {
    find_targets(unit_.source.body);
    ir::Block body = code_.block([&] {
      if (unit_.has_alternate_returns) taken_return = code_.variable("return", ir::integer(0));
      if (unit_.entry != nullptr) jump(start_);
      lower(unit_.source.body);
      code_.add(ir::Label{end_}, Author::compiler);
    });
    drop_unused_labels(body);
    if (enters_a_block_) flatten_entered_blocks(code_, body);
    return body;
  }

 private:
  /// A construct that EXIT may leave.
  struct Construct {
    std::string name;
    bool is_loop = false;
    ir::LabelId after = 0;
    ir::LabelId next_trip = 0;
  };

  ir::LabelId new_label() { return *unused_.insert(code_.label_count++).first; }

  void jump(ir::LabelId target) {
    unused_.erase(target);
    code_.add(ir::Jump{target});
  }

  void drop_unused_labels(ir::Block& block) const {
    std::erase_if(block, [&](const ir::Stmt& stmt) {
      return stmt.as<ir::Label>() && unused_.contains(stmt.as<ir::Label>()->id);
    });
    for (ir::Stmt& stmt : block) {
      if (auto* loop = std::get_if<ir::Do>(&stmt.what)) drop_unused_labels(loop->body);
      if (auto* loop = std::get_if<ir::Forever>(&stmt.what)) drop_unused_labels(loop->body);
      if (auto* test = std::get_if<ir::If>(&stmt.what)) {
        drop_unused_labels(test->then_body);
        drop_unused_labels(test->else_body);
      }
    }
  }

  void lower(const syntax::Block& block) {
    labels_.emplace_back();
    for (const Stmt& stmt : block) {
      if (stmt.label != 0) labels_.back()[stmt.label] = label_of_.at(&stmt);
    }
    for (const Stmt& stmt : block) {
      code_.location = stmt.location;
      if (stmt.label != 0) code_.add(ir::Label{labels_.back().at(stmt.label)}, Author::compiler);
      const bool is_construct = stmt.as<syntax::Do>() != nullptr || stmt.as<syntax::Choice>() != nullptr ||
                                stmt.as<syntax::Scope>() != nullptr;
      if (is_construct)
        constructs_.push_back(
            {stmt.construct_name, stmt.as<syntax::Do>() != nullptr, new_label(), new_label()});
      attempt(unit_.world.diagnostics, [&] {
        code_.scope([&] { std::visit([&](const auto& what) { lower(what, stmt); }, stmt.what); });
      });
      if (!is_construct) continue;
      code_.add(ir::Label{constructs_.back().after}, Author::compiler);
      constructs_.pop_back();
    }
    labels_.pop_back();
  }

  /// Declarations have been read, and contained units have their own turn.
  template <class NotExecutable>
  void lower(const NotExecutable& /*what*/, const Stmt& /*stmt*/) {}

  void lower(const syntax::Assignment& what, const Stmt& stmt) {
    if (!unit_.statement_functions.contains(&stmt)) lower_assignment(unit_, what);
  }

  void lower(const syntax::Call& what, const Stmt& /*stmt*/) {
    Value taken;
    code_.scope([&] { taken = call_subroutine(unit_, what.procedure); });
    for (int number = 0; const syntax::Expr& argument : arguments_of(what.procedure)) {
      if (argument.kind != syntax::Expr::Kind::label) continue;
      if (!taken) fail(argument.location, "this subroutine has no * among its dummies");
      jump_if(ir::combine(Op::equal, taken.scalar(), ir::integer(++number)), argument.operands[0]);
    }
  }

  void lower(const syntax::Scope& /*what*/, const Stmt& stmt) {
    with_declarations(unit_, stmt.body, [&] {
      lower(stmt.body);
      code_.add(ir::Label{constructs_.back().after}, Author::compiler);  // EXIT still frees its arrays
      constructs_.back().after = new_label();
    });
  }

  void lower(const syntax::Entry& /*what*/, const Stmt& stmt) {
    if (&stmt == unit_.entry) code_.add(ir::Label{start_}, Author::compiler);
  }

  void lower(const syntax::AssignLabel& what, const Stmt& /*stmt*/) {
    const Value variable = evaluate(unit_, what.variable);
    require_definable(unit_, variable);
    code_.assign(require_scalar(variable, Category::integer, "what holds a label"),
                 evaluate(unit_, what.label).scalar());
  }

  void lower(const syntax::Allocation& what, const Stmt& /*stmt*/) { lower_allocation(unit_, what); }
  void lower(const syntax::Forall& /*what*/, const Stmt& stmt) { lower_forall(unit_, stmt); }

  void lower(const syntax::Return& what, const Stmt& /*stmt*/) {
    if (what.alternate && taken_return)
      code_.scope(
          [&] { code_.assign(taken_return, evaluate_index(unit_, what.alternate, "an alternate return")); });
    jump(end_);
  }

  void lower(const syntax::Stop& what, const Stmt& /*stmt*/) {
    if (what.word != "stop") {
      const Value code = what.code ? evaluate(unit_, what.code) : Value{};
      const bool is_number = code && !code.type.is_text();
      const Expr status = is_number ? require_scalar(code, Category::integer, "a stop code") : ir::integer(1);
      write_notice(code_, what.word == "pause" ? "PAUSE" : "ERROR STOP", code);
      if (what.word == "error") code_.call(isa::Routine::exit, {status});
      return;
    }
    if (!what.code) {
      code_.call(isa::Routine::stop, {});
    } else if (const Value code = evaluate(unit_, what.code); code.type.is_text() && !code.is_array()) {
      code_.call(isa::Routine::stop_message, {code.scalar(), code.type.length});
    } else {
      code_.call(isa::Routine::stop_code, {require_scalar(code, Category::integer, "a stop code")});
    }
  }

  void lower(const syntax::Do& what, const Stmt& stmt) {
    const Construct loop = constructs_.back();
    const auto trip = [&] {
      lower(stmt.body);
      code_.add(ir::Label{loop.next_trip}, Author::compiler);
    };
    if (!what.concurrent.indices.empty()) {
      concurrent_loops(unit_, what.concurrent, trip);
      return;
    }
    if (what.counter) {
      counted_loop(unit_, what, trip);
      return;
    }
    code_.add(ir::Forever{code_.block([&] {
      if (what.condition)
        code_.when(
            condition(what.condition), [] {}, [&] { jump(loop.after); });
      trip();
    })});
  }

  /// After a mistake in it, the statements that it governs are still checked.
  Expr condition(const syntax::Expr& expr) {
    Expr value = ir::integer(0);
    attempt(unit_.world.diagnostics, [&] { value = evaluate_condition(unit_, expr); });
    return value;
  }

  void lower(const syntax::Choice& what, const Stmt& stmt) {
    if (what.word == "where") {
      lower_where(unit_, stmt);
      return;
    }
    std::vector<const Stmt*> branches;
    for (const Stmt& branch : stmt.body) branches.push_back(&branch);
    std::stable_partition(branches.begin(), branches.end(),
                          [](const Stmt* each) { return !tests_of(*each).empty(); });
    if (what.word == "if") {
      choose(branches, [&](const Stmt& branch) { return condition(tests_of(branch)[0]); });
      return;
    }
    std::map<const Stmt*, Expr> matches;
    code_.scope([&] {
      Value selector = hoisted(code_, evaluate(unit_, what.selector));
      if (selector.is_array() || selector.type.is(Category::real) || selector.type.is_complex() ||
          selector.type.is_derived()) {
        fail(selector.location, "SELECT CASE takes an INTEGER, LOGICAL or CHARACTER scalar", "use IF");
      }
      for (const Stmt* branch : branches) matches[branch] = is_case(selector, tests_of(*branch));
    });
    choose(branches, [&](const Stmt& branch) { return matches.at(&branch); });
  }

  static const syntax::Exprs& tests_of(const Stmt& branch) { return branch.as<syntax::Branch>()->tests; }

  /// Each branch lies in the ELSE of the one before, but those of a long list would nest too deeply for the
  /// passes.
  void choose(std::span<const Stmt* const> branches, const std::function<Expr(const Stmt&)>& test) {
    constexpr std::size_t most_nested = 100;
    if (branches.empty()) return;
    if (branches.size() > most_nested) {
      const ir::LabelId after = code_.label_count++;
      for (const Stmt* branch : branches) {
        code_.location = branch->location;
        code_.when(tests_of(*branch).empty() ? ir::integer(1) : test(*branch), [&] {
          lower(branch->body);
          code_.add(ir::Jump{after}, Author::compiler);
        });
      }
      code_.add(ir::Label{after}, Author::compiler);
      return;
    }
    const Stmt& first = *branches.front();
    code_.location = first.location;
    code_.when(
        tests_of(first).empty() ? ir::integer(1) : test(first), [&] { lower(first.body); },
        [&] { choose(branches.subspan(1), test); });
  }

  Expr is_case(const Value& selector, const syntax::Exprs& cases) {
    const auto holds = [&](Op op, const syntax::Expr& bound) {
      if (!bound) return ir::integer(1);
      if (const Type type = fold(unit_, bound).type; type.category != selector.type.category) {
        fail(bound.location,
             fmt::format("this case is {}, and the selector is {}", type.name(), selector.type.name()));
      }
      return compare(code_, op, selector, evaluate(unit_, bound), bound.location).scalar();
    };
    Expr any = ir::integer(0);
    for (const syntax::Expr& each : cases) {
      const Expr fits = each.kind != syntax::Expr::Kind::range
                            ? holds(Op::equal, each)
                            : ir::combine(Op::logical_and, holds(Op::greater_equal, each.operands[0]),
                                          holds(Op::less_equal, each.operands[1]));
      any = ir::combine(Op::logical_or, any, fits);
    }
    return any;
  }

  void lower(const syntax::Leave& what, const Stmt& stmt) {
    for (auto each = constructs_.rbegin(); each != constructs_.rend(); ++each) {
      const bool is_meant = what.construct.empty() ? each->is_loop : each->name == what.construct;
      if (is_meant && (what.is_exit || each->is_loop)) {
        jump(what.is_exit ? each->after : each->next_trip);
        return;
      }
    }
    fail(stmt.location, what.construct.empty()
                            ? "this is not inside a DO loop"
                            : fmt::format("this is not inside a loop named '{}'", what.construct));
  }

  ir::LabelId target_of(const syntax::Expr& label) {
    if (label.kind != syntax::Expr::Kind::integer) fail(label.location, "expected a label");
    for (auto block = labels_.rbegin(); block != labels_.rend(); ++block) {
      const auto found = block->find(static_cast<int>(fold_integer(unit_, label)));
      if (found != block->end()) return found->second;
    }
    const auto found = outermost_.find(static_cast<int>(fold_integer(unit_, label)));
    if (found == outermost_.end())
      fail(label.location, fmt::format("no statement that can be jumped to has the label {}", label.text));
    enters_a_block_ = true;
    return found->second;
  }

  /// WHERE and FORALL are lowered as wholes.
  void find_targets(const syntax::Block& block) {
    for (const Stmt& stmt : block) {
      const auto* choice = stmt.as<syntax::Choice>();
      if (stmt.as<syntax::Heading>() != nullptr) continue;
      if (stmt.as<syntax::Forall>() == nullptr && (choice == nullptr || choice->word != "where"))
        find_targets(stmt.body);
      if (stmt.label != 0 && stmt.as<syntax::Branch>() == nullptr)
        label_of_[&stmt] = outermost_[stmt.label] = new_label();
    }
  }

  void jump_if(const Expr& test, const syntax::Expr& label) {
    code_.when(test, [&] { jump(target_of(label)); });
  }

  void jump_to_assigned(const Expr& selector) {
    for_each_statement(unit_.source.body, [&](const Stmt& stmt) {
      const auto* assign = stmt.as<syntax::AssignLabel>();
      const int label = assign != nullptr ? static_cast<int>(fold_integer(unit_, assign->label)) : 0;
      if (outermost_.contains(label) && !unit_.formats.contains(label))
        jump_if(ir::combine(Op::equal, selector, ir::integer(label)), assign->label);
    });
    fail_at_run_time(code_, "this variable holds no label");
  }

  void lower(const syntax::GoTo& what, const Stmt& /*stmt*/) {
    if (!what.selector) {
      jump(target_of(what.labels[0]));
      return;
    }
    const Expr selector = code_.reuse(code_.settle([&] {
      const Value value = evaluate(unit_, what.selector);
      const bool may_be_real = what.is_arithmetic_if && value.type.is(Category::real);
      return require_scalar(value, may_be_real ? Category::real : Category::integer, "what chooses a label");
    }));
    if (what.is_assigned) {
      jump_to_assigned(selector);
      return;
    }
    if (what.is_arithmetic_if) {
      jump_if(ir::combine(Op::less, selector, ir::integer(0)), what.labels[0]);
      jump_if(ir::combine(Op::equal, selector, ir::integer(0)), what.labels[1]);
      jump(target_of(what.labels[2]));
      return;
    }
    for (int i = 0; i < std::ssize(what.labels); ++i) {
      jump_if(ir::combine(Op::equal, selector, ir::integer(i + 1)), what.labels[i]);
    }
  }

  void lower(const syntax::InputOutput& what, const Stmt& stmt) {
    IoOutcome outcome;
    code_.scope([&] { outcome = lower_input_output(unit_, what, stmt.location); });
    if (outcome.at_end) jump_if(ir::combine(Op::equal, outcome.status, ir::integer(-1)), outcome.at_end);
    if (outcome.at_end_of_record)
      jump_if(ir::combine(Op::equal, outcome.status, ir::integer(-2)), outcome.at_end_of_record);
    if (outcome.on_error) jump_if(ir::combine(Op::greater, outcome.status, ir::integer(0)), outcome.on_error);
  }

  Unit& unit_;
  Code& code_;
  std::set<ir::LabelId> unused_;
  ir::LabelId start_ = new_label();  ///< Of an ENTRY.
  ir::LabelId end_ = new_label();

  std::vector<std::map<int, ir::LabelId>> labels_;  ///< Of each block that is open.
  std::map<const Stmt*, ir::LabelId> label_of_;
  std::map<int, ir::LabelId> outermost_;  ///< Loops that share a label each have a copy.
  bool enters_a_block_ = false;
  std::vector<Construct> constructs_;
};

}  // namespace

void lower_procedure(Unit& unit) {
  Code& code = unit.code;
  code.location = unit.source.location;
  Lowering lowering(unit);
  ir::Block body = lowering.run();
  if (unit.progress == Progress::failed) return;

  ir::Procedure procedure{.name = unit.heading.name ? unit.heading.name.text : "main",
                          .location = unit.source.location,
                          .label_count = code.label_count};
  std::vector<Symbol*> passed = unit.dummies;
  if (unit.result != nullptr) passed.push_back(unit.result);
  for (const Symbol* each : passed) {
    for (const Expr& parameter : each->parameters) procedure.parameters.push_back(parameter.variable());
  }
  procedure.body = code.block([&] {
    for (const Symbol& symbol : unit.symbols) {
      for (const Expr& parameter : symbol.is_foreign ? symbol.parameters : Exprs{})
        code.assign(parameter, ir::integer(0), Author::compiler);
    }
    code.append(std::move(unit.prologue));
    code.append(std::move(body));
    if (lowering.taken_return) procedure.result = lowering.taken_return.variable();
    if (unit.result != nullptr && unit.result->parameters.empty()) {
      const Value result = value_of(unit, *unit.result, {});
      procedure.result =
          code.variable("result", unit.returned.empty() ? result.scalar() : address_of(result)).variable();
    }
    code.append(std::move(unit.epilogue));
  });
  code.program.procedures[unit.procedure] = std::move(procedure);
}

}  // namespace sf95c::sf95
