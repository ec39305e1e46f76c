#include "backend/codegen/host_emitter.h"

#include <utility>

namespace sf95c::codegen {
namespace {

using ir::Op;
using ir::Type;
using isa::no_operand;

/// Control costs one operation for each iteration, jump or call.
isa::Charge control_charge(Price price) {
  return price == Price::all ? isa::Charge::operation : isa::Charge::none;
}

/// A routine is given an address together with a length. Each of these is 0 where that length is.
std::vector<ir::Expr> addresses_in(const ir::CallRoutine& call) {
  std::vector<ir::Expr> addresses;
  for (std::size_t i = 0; i + 1 < call.arguments.size() && call.routine != isa::Routine::check_element; ++i) {
    const ir::Expr& address = call.arguments[i];
    if (address.type() != Type::i64 || address.is_constant()) continue;
    const ir::Expr has_bytes = ir::combine(Op::greater, call.arguments[i + 1], ir::integer(0));
    addresses.push_back(ir::select(has_bytes, address, ir::integer(0, Type::i64)));
  }
  return addresses;
}

}  // namespace

HostEmitter::HostEmitter(const ir::Program& program, const ir::Procedure& procedure, DataLayout& layout,
                         SourceLoops* loops)
    : program_(program),
      procedure_(procedure),
      layout_(layout),
      loops_(loops),
      code_(procedure.name, static_cast<int>(procedure.parameters.size())),
      expressions_(program, layout, code_),
      shared_(program, layout, code_, expressions_) {
  code_.locate(procedure.location);
  for (int i = 0; i < std::ssize(procedure.parameters); ++i) expressions_.receive(procedure.parameters[i], i);
}

void HostEmitter::emit(ir::Statements statements) {
  while (!statements.empty()) {
    const Assembler::Scope scope(code_);
    code_.locate(statements.front().location);
    std::size_t done = override_ ? override_(statements) : 0;
    if (done == 0) {
      emit_around(statements.front(),
                  [&](std::size_t block) { emit(*ir::blocks_of(statements.front())[block]); });
      done = 1;
    }
    statements = statements.subspan(done);
  }
}

/// Control may leave by a jump or a return, so those leave the region too.
void HostEmitter::emit_region(int region, ir::Statements statements, const std::function<void()>& body) {
  region_ = region;
  code_.emit(isa::EnterRegion{region});
  body();
  forget_labels(statements);
  region_ = isa::no_region;
  code_.emit(isa::EnterRegion{});
}

void HostEmitter::count_on_host(const ir::Stmt& stmt, const std::function<void()>& body) {
  const bool counts = loops_ != nullptr && ir::is_loop(stmt) && stmt.location.line > 0 && !stmt.costs_nothing;
  count_for(counts ? loops_->on_host(stmt) : loop_, body);
}

int HostEmitter::count_streamed(ir::Statements statements, const std::function<void()>& body) {
  const int loop = loops_->streamed(statements);
  count_for(loop, body);
  return loop;
}

/// A label and a return say which loop they are in, since control may come there from inside another.
void HostEmitter::count_for(int loop, const std::function<void()>& body) {
  const int outer = std::exchange(loop_, loop);
  if (loop != outer) code_.emit(isa::EnterLoop{loop});
  body();
  loop_ = outer;
  if (loop != outer) code_.emit(isa::EnterLoop{outer});
}

void HostEmitter::emit_copy(ir::Statements statements) {
  for (const ir::Stmt& copy : statements) {
    forget_labels({&copy, 1});
    emit({&copy, 1});
    forget_labels({&copy, 1});
  }
}

void HostEmitter::forget_labels(ir::Statements statements) {
  ir::for_each_stmt(statements, [&](const ir::Stmt& stmt) {
    if (const auto* inside = stmt.as<ir::Label>()) labels_.erase(inside->id);
  });
}

void HostEmitter::emit_if(const ir::Expr& condition, const std::function<void()>& body) {
  if (condition.integer() == 0) return;
  if (condition.is_constant()) return body();
  const bool is_negation = condition.is(Op::bit_xor) && condition.operands()[1].integer() == 1;
  shared_.only_if(shared_.value(is_negation ? condition.operands()[0] : condition), !is_negation, body);
}

isa::Procedure HostEmitter::finish() {
  emit_return();
  return code_.finish();
}

int HostEmitter::label(ir::LabelId id) {
  const auto [entry, is_new] = labels_.try_emplace(id, 0);
  if (is_new) entry->second = code_.new_label();
  return entry->second;
}

void HostEmitter::emit_around(const ir::Stmt& stmt, const Inside& inside) {
  code_.locate(stmt.location);
  const Price price = stmt.costs_nothing || ir::only_observes(stmt) ? Price::free : Price::all;
  const bool is_shared = stmt.is_added && price == Price::all;
  if (const auto* assign = stmt.as<ir::Assign>(); assign != nullptr && is_shared) {
    expressions_.store(assign->target, shared_.value(assign->value), price);
  } else if (assign != nullptr) {
    expressions_.assign(assign->target, assign->value, price);
  } else if (const auto* test = stmt.as<ir::If>()) {
    const isa::Operand condition =
        is_shared ? shared_.value(test->condition) : expressions_.value(test->condition, price);
    shared_.across([&] { emit_test(*test, condition, inside); });
  } else if (const auto* loop = stmt.as<ir::Do>()) {
    count_on_host(stmt, [&] { shared_.across([&] { emit_do(*loop, price, inside); }); });
  } else if (stmt.as<ir::Forever>() != nullptr) {
    count_on_host(stmt, [&] {
      const int top = code_.new_label();
      code_.bind(top);
      inside(0);
      code_.emit(isa::Jump{top}, control_charge(price));
    });
  } else if (const auto* here = stmt.as<ir::Label>()) {
    code_.bind(label(here->id));
    if (region_ == isa::no_region) code_.emit(isa::EnterRegion{});
    if (loops_ != nullptr) code_.emit(isa::EnterLoop{loop_});
  } else if (const auto* jump = stmt.as<ir::Jump>()) {
    code_.emit(isa::Jump{label(jump->target)}, control_charge(price));
  } else if (stmt.as<ir::Return>() != nullptr) {
    emit_return();
  } else {
    emit_call(stmt, price);
  }
}

void HostEmitter::emit_test(const ir::If& test, isa::Operand condition, const Inside& inside) {
  const int otherwise = code_.new_label();
  const int done = code_.new_label();
  code_.emit(isa::Branch{condition, false, otherwise});
  inside(0);
  if (!test.else_body.empty()) code_.emit(isa::Jump{done});
  code_.bind(otherwise);
  inside(1);
  code_.bind(done);
}

/// Counts the trips down, so that the counter may wrap after the last one.
void HostEmitter::emit_do(const ir::Do& loop, Price price, const Inside& inside) {
  const auto compute = [&](Op op, Type type, isa::Operand result, isa::Operand a, isa::Operand b) {
    code_.emit(isa::Compute{op, type, result, {a, b, no_operand}});
  };
  const Type type = loop.counter.type();
  const isa::Operand left = code_.scratch_register();
  const isa::Operand first = expressions_.value(loop.first, price);
  compute(Op::subtract, Type::i64, left, expressions_.value(loop.last, price), first);
  isa::Operand step = expressions_.value(loop.step, price);
  if (!loop.step.is_constant()) {  // the body may change the variable that it came from
    const isa::Operand kept = code_.scratch_register();
    compute(Op::copy, type, kept, step, no_operand);
    step = kept;
  }
  compute(Op::add, Type::i64, left, left, step);
  if (loop.step.integer() != 1) compute(Op::divide, Type::i64, left, left, step);
  compute(Op::max, Type::i64, left, left, code_.integer(0));
  expressions_.store(loop.counter, first);

  const int top = code_.new_label();
  const int done = code_.new_label();
  code_.emit(isa::Branch{left, false, done});
  code_.bind(top);
  inside(0);
  expressions_.update(loop.counter, Op::add, step);
  compute(Op::subtract, Type::i64, left, left, code_.integer(1));
  code_.emit(isa::Branch{left, true, top}, control_charge(price));
  code_.bind(done);
}

void HostEmitter::emit_call(const ir::Stmt& stmt, Price price) {
  const auto* routine = stmt.as<ir::CallRoutine>();
  if (routine != nullptr && isa::is_input_output(routine->routine)) price = Price::free;
  for (const ir::Expr& address : routine != nullptr ? addresses_in(*routine) : stmt.as<ir::Call>()->trusted)
    expressions_.check_subscripts(address);
  std::vector<isa::Operand> arguments;
  for (const ir::Expr& argument : routine != nullptr ? routine->arguments : stmt.as<ir::Call>()->arguments)
    arguments.push_back(expressions_.value(argument, price));
  if (routine != nullptr && routine->routine <= isa::Routine::try_allocate)  // padding is the heap's work
    arguments[0] = expressions_.value(layout_.bytes_to_allocate(routine->arguments[0]), Price::free);
  const ir::Expr target = ir::target_of(stmt);
  const isa::Operand result = target ? code_.scratch_register() : no_operand;
  if (routine != nullptr) {
    code_.emit(isa::CallRoutine{routine->routine, std::move(arguments), result});
  } else {
    code_.emit(isa::Call{stmt.as<ir::Call>()->procedure, std::move(arguments), result},
               control_charge(price));
  }
  if (target) expressions_.store(target, result);
}

void HostEmitter::emit_return() {
  if (region_ != isa::no_region) code_.emit(isa::EnterRegion{});
  if (loop_ != isa::callers_loop) code_.emit(isa::EnterLoop{});
  const bool has_result = procedure_.result != ir::no_variable;
  code_.emit(isa::Return{has_result ? expressions_.value(program_.scalar(procedure_.result)) : no_operand});
}

}  // namespace sf95c::codegen
