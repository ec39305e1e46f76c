#include "sf95/lower/loops.h"

#include <list>
#include "sf95/error.h"
#include "sf95/lower/expressions.h"

namespace sf95c::sf95 {

namespace {

void add_loop(Code& code, ir::Do loop, Author author) {
  ir::Stmt stmt{std::move(loop), code.location, author == Author::compiler};
  hoist_component_views(code, stmt);
  code.append({std::move(stmt)});
}

/// Fortran 77 counts the trips first, and then adds the step up.
void real_loop(Unit& unit, const Value& counter, const syntax::Do& header, const Code::Work& body,
               Author author) {
  Code& code = unit.code;
  const auto bound = [&](const syntax::Expr& expr) {
    return code.remember(
        require_scalar(converted(code, evaluate(unit, expr), counter.type), Category::real, "a bound"),
        author);
  };
  const ir::Expr first = bound(header.first);
  const ir::Expr last = bound(header.last);
  const ir::Expr step = header.step ? bound(header.step) : ir::real(1, first.type());
  code.assign(counter.scalar(), first, author);
  ir::Block trip = code.block([&] {
    body();
    code.assign(counter.scalar(), counter.scalar() + step, author);
  });
  code.loop(code.temporary("trip", ir::Type::i32), ir::convert((last - first + step) / step, ir::Type::i32),
            std::move(trip), author);
}

}  // namespace

void concurrent_loops(Unit& unit, const syntax::Forall& header, const Code::Work& body) {
  Code& code = unit.code;
  std::vector<ir::Do> loops;
  for (const syntax::Expr& index : header.indices) {
    const auto part = [&](int i) {
      const syntax::Expr& expr = index.operands[0].operands[i];
      return expr ? code.settle([&] { return evaluate_index(unit, expr, "a bound"); }) : ir::integer(1);
    };
    loops.push_back({code.temporary(index.text, ir::Type::i32), part(0), part(1), part(2)});
  }
  std::list<Binding> indices;
  for (std::size_t i = 0; i < loops.size(); ++i)
    indices.emplace_back(unit, counter_of(header.indices[i]), loops[i].counter);
  ir::Block inner = code.block(
      [&] { code.when(header.mask ? evaluate_condition(unit, header.mask) : ir::integer(1), body); });
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    loop->body = std::move(inner);
    inner = code.block([&] { add_loop(code, std::move(*loop), Author::source); });
  }
  code.append(std::move(inner));
}

void counted_loop(Unit& unit, const syntax::Do& header, const Code::Work& body, Author author) {
  Code& code = unit.code;
  ir::Do loop;
  const Symbol* symbol = nullptr;
  bool is_real = false;
  attempt(unit.world.diagnostics, [&] {
    const Value counter = evaluate(unit, header.counter);
    require_definable(unit, counter);
    is_real = counter.type.is(Category::real) && !counter.is_array();
    if (is_real) {
      real_loop(unit, counter, header, body, author);
      return;
    }
    loop.counter = require_scalar(counter, Category::integer, "a counter");
    const auto bound = [&](const syntax::Expr& expr) {
      return code.settle([&] {
        return require_scalar(converted(code, evaluate(unit, expr), counter.type), Category::integer,
                              "a bound");
      });
    };
    loop.first = bound(header.first);
    loop.last = bound(header.last);
    loop.step = header.step ? bound(header.step) : ir::integer(1, loop.counter.type());
    if (loop.step.integer() == 0) fail(header.step.location, "the step of this loop is zero");
    symbol = counter.place->symbol;
  });
  if (is_real) return;
  unit.active_counters.insert(symbol);
  attempt(unit.world.diagnostics, [&] { loop.body = code.block(body); });
  unit.active_counters.erase(symbol);
  if (symbol != nullptr) add_loop(code, std::move(loop), author);
}

}  // namespace sf95c::sf95
