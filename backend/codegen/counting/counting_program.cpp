#include "backend/codegen/counting/counting_program.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "backend/codegen/counting/counts.h"
#include "backend/codegen/counting/needs.h"
#include "core/ir/liveness.h"

namespace sf95c::codegen {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;
using isa::Routine;

bool stops(const Stmt& stmt) {
  const auto* call = stmt.as<ir::CallRoutine>();
  return call != nullptr && call->routine >= Routine::stop && call->routine <= Routine::exit;
}

/// Cuts the slice again and again, until what it keeps needs nothing that it has left out.
class Slicer {
 public:
  explicit Slicer(const ir::Program& source)
      : source_(source),
        classes_(source),
        needs_(source, classes_),
        liveness_(source),
        slices_(source.procedures.size()),
        matters_(source.procedures.size()) {}

  /// The body of each procedure; empty unless it is needed.
  std::vector<Block> run() {
    do {
      states_.assign(source_.procedures.size(), State::waiting);
      visit(source_.main);
      needs_.add_input_output();
    } while (needs_.has_grown() || std::exchange(has_grown_, false));
    return std::move(slices_);
  }

 private:
  enum class State { waiting, begun, done };

  void visit(int number) {
    if (states_[number] != State::waiting) return;
    states_[number] = State::begun;
    const ir::Procedure& procedure = source_.procedures[number];
    ir::for_each_stmt(procedure.body, [&](const Stmt& stmt) {
      if (const auto* call = stmt.as<ir::Call>()) visit(call->procedure);
    });
    present_ = number;
    slices_[number] = slice(procedure.body);
    states_[number] = State::done;
    if (slices_[number].empty() || matters_[number]) return;
    matters_[number] = has_grown_ = true;
  }

  /// Goes backwards, as needs do.
  Block slice(const Block& block) {
    std::vector<Block> pieces(block.size());
    for (std::size_t i = block.size(); i-- > 0;) pieces[i] = slice(block[i]);
    keep_jumps(block, pieces);
    Block result;
    for (Block& piece : pieces) {
      for (Stmt& stmt : piece) append(result, std::move(stmt));
    }
    return result;
  }

  /// A jump is needed if it skips or repeats anything that is kept. RETURN jumps to the end of its procedure,
  /// and so does STOP in the main program.
  void keep_jumps(const Block& block, const std::vector<Block>& pieces) {
    std::map<ir::LabelId, std::size_t> labels;
    std::vector<int> kept_before = {0};
    for (std::size_t i = 0; i < block.size(); ++i) {
      const auto* label = block[i].as<ir::Label>();
      if (label != nullptr) labels[label->id] = i;
      kept_before.push_back(kept_before.back() + (label != nullptr || pieces[i].empty() ? 0 : 1));
    }
    const bool is_body = &block == &source_.procedures[present_].body;
    for (std::size_t from = 0; (is_body || !labels.empty()) && from < block.size(); ++from) {
      ir::for_each_stmt({&block[from], 1}, [&](const Stmt& stmt) {
        const auto* jump = stmt.as<ir::Jump>();
        if (jump != nullptr ? !labels.contains(jump->target) : !is_body || !leaves(stmt)) return;
        const std::size_t to = jump != nullptr ? labels.at(jump->target) : block.size() - 1;
        if (kept_before[std::max(from, to) + 1] == kept_before[std::min(from, to)]) return;
        has_grown_ = jumps_.insert(&stmt).second || has_grown_;
        if (jump != nullptr) labels_.emplace(present_, jump->target);
      });
    }
  }

  bool leaves(const Stmt& stmt) const {
    return stmt.as<ir::Return>() != nullptr || (stops(stmt) && present_ == source_.main);
  }

  Block slice(const Stmt& stmt) {
    Block result;
    const Expr flops = flops_of(stmt);
    needs_.add(flops);
    append_count(result, flops, stmt.location);
    std::visit([&](const auto& what) { add(what, stmt, result); }, stmt.what);
    return result;
  }

  void add(const ir::Assign& assign, const Stmt& stmt, Block& result) {
    if (!needs_.has(assign.target.variable())) return;
    needs_.add(assign.target);
    needs_.add(assign.value);
    result.push_back(stmt);
  }

  void add(const ir::If& test, const Stmt& stmt, Block& result) {
    Block if_true = slice(test.then_body);
    Block if_false = slice(test.else_body);
    if (if_true.empty() && if_false.empty()) return;
    const Expr amount = if_true.size() == 1 && if_false.size() == 1 ? amount_of(if_true.front()) : Expr{};
    if (amount && amount == amount_of(if_false.front())) return append_count(result, amount, stmt.location);
    needs_.add(test.condition);
    result.push_back({ir::If{test.condition, std::move(if_true), std::move(if_false)}, stmt.location});
  }

  void add(const ir::Do& whole, const Stmt& stmt, Block& result) {
    ir::Do loop{whole.counter, whole.first, whole.last, whole.step, slice(whole.body)};
    const ir::VariableId counter = loop.counter.variable();
    const bool ends_needed = needs_.has(counter) && liveness_.is_live_after(stmt, counter);
    if (loop.body.empty() && !ends_needed) return;
    for (const Expr& each : {loop.first, loop.last, loop.step, ir::address_of(loop.counter)})
      needs_.add(each);
    std::optional<Block> closed = closed_form(loop, stmt.location, source_, classes_);
    if (!closed) return result.push_back({std::move(loop), stmt.location});
    for (Stmt& each : *closed) append(result, std::move(each));
    if (!ends_needed) return;
    const Expr end = loop.first + ir::trip_count(loop.first, loop.last, loop.step) * loop.step;
    result.push_back({ir::Assign{loop.counter, ir::convert(end, loop.counter.type())}, stmt.location});
  }

  void add(const ir::Forever& loop, const Stmt& stmt, Block& result) {
    Block body = slice(loop.body);
    if (!body.empty()) result.push_back({ir::Forever{std::move(body)}, stmt.location});
  }

  void add(const ir::Label& label, const Stmt& stmt, Block& result) {
    if (labels_.contains({present_, label.id})) result.push_back(stmt);
  }

  /// A jump or a return.
  template <class Transfer>
  void add(const Transfer& /*what*/, const Stmt& stmt, Block& result) {
    if (jumps_.contains(&stmt)) result.push_back(stmt);
  }

  void add(const ir::Call& call, const Stmt& stmt, Block& result) {
    const ir::Procedure& callee = source_.procedures[call.procedure];
    const bool gives = call.result && callee.result != ir::no_variable && needs_.has(call.result.variable());
    if (gives) {
      needs_.add(source_.scalar(callee.result));
      needs_.add(call.result);
    } else if (!matters_[call.procedure]) {
      return;
    } else if (const Block& body = slices_[call.procedure]; states_[call.procedure] == State::done &&
                                                            body.size() == 1 && amount_of(body.front()) &&
                                                            amount_of(body.front()).is_constant()) {
      return append(result, body.front());
    }
    ir::Call kept{call.procedure, {}, gives ? call.result : Expr{}};
    for (std::size_t i = 0; i < std::min(call.arguments.size(), callee.parameters.size()); ++i) {
      const Expr& argument = call.arguments[i];
      kept.arguments.push_back(needs_.has(callee.parameters[i]) ? argument
                                                                : ir::constant(argument.type(), 0));
      needs_.add(kept.arguments.back());
    }
    result.push_back({std::move(kept), stmt.location});
  }

  /// A run that fails has no result, so the tests for faults are left out.
  void add(const ir::CallRoutine& call, const Stmt& stmt, Block& result) {
    if (stops(stmt)) {
      if (!leaves(stmt) || jumps_.contains(&stmt))
        result.push_back({ir::CallRoutine{Routine::stop}, stmt.location});
    } else if (call.routine == Routine::begin_measure || call.routine == Routine::end_measure ||
               needs_.has(stmt)) {
      needs_.add(stmt);
      result.push_back(stmt);
    }
  }

  const ir::Program& source_;
  StorageClasses classes_;
  Needs needs_;
  ir::Liveness liveness_;
  std::vector<Block> slices_;
  std::vector<State> states_;
  int present_ = 0;

  // These only grow.
  std::vector<bool> matters_;  ///< The procedure's slice is not empty.
  std::set<const Stmt*> jumps_;
  std::set<std::pair<int, ir::LabelId>> labels_;  ///< With their procedure.
  bool has_grown_ = false;
};

}  // namespace

ir::Program counting_program(ir::Program source) {
  // The machine's run has tested the subscripts, and an inlined dummy against the bounds of its actual.
  for (ir::Variable& variable : source.variables) {
    if (variable.storage != ir::Storage::view) continue;
    for (ir::Dimension& dimension : variable.dimensions) dimension.upper = {};
  }
  std::vector<Block> slices = Slicer(source).run();

  // Procedures are numbered as calls reach them, and the others are dropped.
  std::vector<int> order = {std::exchange(source.main, 0)};
  std::vector<ir::Procedure> kept;
  const std::function<void(Block&)> finish = [&](Block& block) {
    for (Stmt& stmt : block) {
      stmt.costs_nothing = true;
      for (Block* inner : ir::blocks_of(stmt)) finish(*inner);
      auto* call = std::get_if<ir::Call>(&stmt.what);
      if (call == nullptr) continue;
      if (std::ranges::count(order, call->procedure) == 0) order.push_back(call->procedure);
      call->procedure = static_cast<int>(std::ranges::find(order, call->procedure) - order.begin());
    }
  };
  while (kept.size() < order.size()) {
    const int number = order[kept.size()];
    kept.push_back(std::move(source.procedures[number]));
    finish(kept.back().body = std::move(slices[number]));
  }
  source.procedures = std::move(kept);
  return source;
}

}  // namespace sf95c::codegen
