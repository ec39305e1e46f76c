#include "backend/plan/stream_program/builder.h"

#include <algorithm>
#include <utility>

#include "core/ir/edit.h"

namespace sf95c::stream {

using ir::Expr;
using isa::Op;
using isa::Type;

// Terms

/// The first number of a `Form`, where it is not an operation's.
enum Leaf { constant_leaf = isa::op_count, scalar_leaf, storage_leaf, assumption };

Operand Builder::add_term(Term term) {
  terms_.push_back(std::move(term));
  return static_cast<Operand>(terms_.size()) - 1;
}

Operand Builder::intern(const Form& form, Term term) {
  const auto [entry, is_new] = numbers_.try_emplace(form);
  if (is_new) entry->second = add_term(std::move(term));
  return entry->second;
}

Operand Builder::constant(std::int64_t value, Type type) {
  const auto [entry, is_new] = numbers_.try_emplace({constant_leaf, static_cast<int>(type), value});
  if (is_new)
    entry->second =
        add_term({.definition = isa::Constant{type, static_cast<isa::Bits>(value)}, .is_ready = true});
  return entry->second;
}

std::optional<std::int64_t> Builder::integer(Operand term) const {
  const auto* found = term == no_operand ? nullptr : std::get_if<isa::Constant>(&terms_[term].definition);
  return found != nullptr ? std::optional(static_cast<std::int64_t>(found->bits)) : std::nullopt;
}

Operand Builder::term(const Expr& expr) {
  if (!expr) return no_operand;
  if (expr.is_constant()) return constant(static_cast<std::int64_t>(expr.bits()), expr.type());
  if (expr.is_read()) return read(expr);
  if (const auto found = seen_.find(expr.identity()); found != seen_.end()) return found->second.second;
  const auto operand = [&](std::size_t i) {
    return i < expr.operands().size() ? term(expr.operands()[i]) : no_operand;
  };
  Operand result = no_operand;
  if (expr.kind() == Expr::Kind::address) {
    result = address(expr);
  } else {
    const std::array in = {operand(0), operand(1), operand(2)};
    result = apply(expr.op(), in[0], in[1], in[2], expr.operation_type());
  }
  if (terms_[result].depth != never) seen_.try_emplace(expr.identity(), expr, result);
  return result;
}

Operand Builder::binding_of(ir::VariableId scalar) const {
  for (auto each = bindings_.rbegin(); each != bindings_.rend(); ++each) {
    if (each->first == scalar) return each->second;
  }
  return no_operand;
}

/// A transfer may change an element at any time. A scalar that is a view may be an absent argument, which
/// must not be read early.
Operand Builder::read(const Expr& place) {
  if (const Operand bound = binding_of(place.variable()); bound != no_operand) return bound;
  if (place.is_element() || source_.variables[place.variable()].storage == ir::Storage::view)
    return add_term({Read{.place = place}, never, true});
  return intern({scalar_leaf, place.variable()}, {Read{.place = place}});
}

/// The address of the array's first element, and then each dimension's part.
Operand Builder::address(const Expr& element) {
  const ir::Variable& array = source_.variables[element.variable()];
  Operand offset = constant(0);
  for (std::size_t d = 0; d < element.operands().size(); ++d) {
    const Operand subscript = term(element.operands()[d]);
    const Operand index = apply(Op::subtract, subscript, term(array.dimensions.at(d).lower));
    offset = apply(Op::add, offset, apply(Op::multiply, index, term(array.dimensions[d].stride)));
  }
  Locate start{.variable = element.variable()};
  if (array.storage == ir::Storage::view) start.base = term(array.base);
  if (array.storage == ir::Storage::global)
    std::tie(offset, start.offset) = without_offset(offset, Type::i64);
  const Term base = start.base != no_operand ? terms_[start.base] : Term{};
  const Operand located =
      intern({storage_leaf, start.variable, start.offset, start.base}, {start, base.depth, base.may_fault});
  return offset == no_operand ? located : apply(Op::add, located, offset);
}

/// x and c of x + c. A constant has no x.
std::pair<Operand, std::int64_t> Builder::without_offset(Operand term, Type type) const {
  if (const std::optional<std::int64_t> value = integer(term)) return {no_operand, *value};
  const auto* sum = std::get_if<isa::Compute>(&terms_[term].definition);
  if (sum == nullptr || sum->op != Op::add || sum->type != type || !integer(sum->operands[1]))
    return {term, 0};
  return {sum->operands[0], integer(sum->operands[1]).value_or(0)};
}

/// By the identities of integers, or `no_operand`. Not both operands are constants.
Operand Builder::simplified(Op op, Operand a, Operand b, Type type) {
  if (integer(a) && isa::is_commutative(op, type)) return apply(op, b, a, no_operand, type);
  if (op == Op::subtract && a == b) return constant(0, type);
  const std::optional<std::int64_t> right = integer(b);
  if (!right) return no_operand;
  if (op == Op::subtract)
    return apply(Op::add, a, apply(Op::negate, b, no_operand, no_operand, type), no_operand, type);
  if (op == Op::add) {
    const auto [rest, offset] = without_offset(a, type);
    if (offset == 0) return right == 0 ? a : no_operand;
    return apply(op, rest, apply(op, constant(offset, type), b, no_operand, type), no_operand, type);
  }
  if (op == Op::multiply || op == Op::logical_and) return right == 1 ? a : right == 0 ? b : no_operand;
  if (op == Op::logical_or) return right == 0 ? a : b;
  if (op == Op::remainder && right == 1) return constant(0, type);
  return op == Op::divide && right == 1 ? a : no_operand;
}

Operand Builder::apply(Op op, Operand a, Operand b, Operand c, Type type) {
  if (op == Op::select && integer(a)) return integer(a) != 0 ? b : c;
  const isa::Compute compute{op, type, no_operand, {a, b, c}};
  Term result{compute, 0, may_divide_by_zero(compute)};
  if (!result.may_fault && integer(a) && (b == no_operand || integer(b)) && (c == no_operand || integer(c))) {
    const auto bits = [&](Operand each) { return static_cast<isa::Bits>(integer(each).value_or(0)); };
    return constant(static_cast<std::int64_t>(isa::evaluate(op, type, bits(a), bits(b), bits(c))),
                    isa::result_type(op, type));
  }
  if (op == Op::to_i64 && !isa::is_real(type)) return a;  // a narrow integer serves as a wider one
  if (!isa::is_real(type) && isa::operand_count(op) == 2) {
    if (const Operand simpler = simplified(op, a, b, type); simpler != no_operand) return simpler;
  }
  if (op == Op::power) result = {compute, never, true};
  for (const Operand each : compute.operands) {
    if (each == no_operand) continue;
    result.depth = std::max(result.depth, terms_[each].depth);
    result.may_fault = result.may_fault || terms_[each].may_fault;
  }
  return intern({static_cast<int>(op), static_cast<int>(type), a, b, c}, result);
}

Operand Builder::assumed(Operand term, std::optional<std::int64_t> otherwise, Assume::Risk risk) {
  if (integer(term)) return term;
  return intern({assumption, term, otherwise.has_value(), otherwise.value_or(0), static_cast<int>(risk)},
                {Assume{no_operand, term, otherwise, risk}, terms_[term].depth, terms_[term].may_fault});
}

// Their code

bool Builder::may_divide_by_zero(const isa::Compute& compute) const {
  return (compute.op == Op::divide || compute.op == Op::remainder) && !isa::is_real(compute.type) &&
         integer(compute.operands[1]).value_or(0) == 0;
}

/// The block in which it is computed. Nothing leaves an estimate, which the host does not run.
std::size_t Builder::home_of(Operand term) const {
  std::size_t home = blocks_.size() - 1;
  for (int block = static_cast<int>(home); block > terms_[term].depth; --block) {
    if (blocks_[block].scope == Scope::estimate) return blocks_.size() - 1;
    if (blocks_[block].scope == Scope::strips) home = block - 1;
  }
  return home;
}

/// Whether it may be computed though it is not needed.
bool Builder::is_safe(Operand term) const {
  if (term == no_operand || !terms_[term].may_fault || terms_[term].is_ready ||
      home_of(term) + 1 < blocks_.size())
    return true;
  if (const auto* assume = std::get_if<Assume>(&terms_[term].definition)) return is_safe(assume->value);
  const auto* compute = std::get_if<isa::Compute>(&terms_[term].definition);
  return compute != nullptr && !may_divide_by_zero(*compute) && compute->op != Op::power &&
         std::ranges::all_of(compute->operands, [&](Operand each) { return is_safe(each); });
}

Operand Builder::use(Operand term) {
  if (term == no_operand || terms_[term].is_ready) return term;
  const std::size_t home = home_of(term);
  auto definition = terms_[term].definition;
  if (auto* compute = std::get_if<isa::Compute>(&definition)) {
    compute->result = term;
    write_operation(*compute, home);
  } else if (const auto* locate = std::get_if<Locate>(&definition)) {
    const Operand base = use(locate->base);
    blocks_[home].body.push_back({Locate{term, locate->variable, locate->offset, base}});
  } else if (const auto* assume = std::get_if<Assume>(&definition)) {
    const Operand value = use(assume->value);
    blocks_[home].body.push_back({Assume{term, value, assume->otherwise, assume->risk}});
  } else {
    // Subscripts are part of the access, so they read the host's own variables.
    const Expr& place = std::get<Read>(definition).place;
    for (std::size_t i = 0; terms_[term].may_fault && i < bindings_.size(); ++i) {
      const auto [scalar, value] = bindings_[i];
      if (binding_of(scalar) == value && ir::depends_on(source_, place, scalar))
        add({Write{source_.scalar(scalar), use(value)}});
    }
    blocks_[home].body.push_back({Read{term, place}});
  }
  terms_[term].is_ready = true;
  blocks_[home].ready.push_back(term);
  return term;
}

void Builder::write_operation(isa::Compute compute, std::size_t home) {
  const auto [a, b, c] = compute.operands;
  const Op op = compute.op;
  if ((op == Op::select || op == Op::logical_and || op == Op::logical_or) && !(is_safe(b) && is_safe(c))) {
    const auto choose = [&](Operand test, bool when, Operand arm) {
      only_if(test, when, [&] {
        add({isa::Compute{Op::select, compute.type, compute.result, {use(test), use(arm), arm}}});
      });
    };
    choose(use(a), true, op == Op::logical_or ? a : b);
    choose(a, false, op == Op::logical_and ? a : op == Op::select ? c : b);
    return;
  }
  if (home + 1 < blocks_.size() && may_divide_by_zero(compute)) {  // if so, no strip will want the quotient
    const Operand is_zero = apply(Op::equal, b, constant(0, compute.type), no_operand, compute.type);
    compute.operands[1] = apply(Op::select, is_zero, constant(1, compute.type), b, compute.type);
  }
  for (const Operand each : compute.operands) use(each);
  blocks_[home].body.push_back({compute});
}

// Statements

Operand Builder::variable() {
  return add_term({.depth = static_cast<int>(blocks_.size()) - 1, .is_ready = true});
}

void Builder::assign(Operand variable, Operand term) {
  add({isa::Compute{Op::copy, Type::i64, variable, {use(term), no_operand, no_operand}}});
}

Operand Builder::copy(Operand term) {
  if (integer(term)) return term;
  const Operand result = variable();
  assign(result, term);
  return result;
}

void Builder::forget_all() {
  for (OpenBlock& block : blocks_) {
    for (const Operand each : std::exchange(block.ready, {})) terms_[each].is_ready = false;
  }
}

bool Builder::is_stale(const Term& term, const ir::Changes& changes) const {
  const auto is_lost = [&](Operand each) { return each != no_operand && !terms_[each].is_ready; };
  if (const auto* read = std::get_if<Read>(&term.definition)) return changes.changes(read->place.variable());
  if (const auto* locate = std::get_if<Locate>(&term.definition)) return is_lost(locate->base);
  if (const auto* assume = std::get_if<Assume>(&term.definition)) return is_lost(assume->value);
  return std::ranges::any_of(std::get<isa::Compute>(term.definition).operands, is_lost);
}

void Builder::run_on_host(ir::Statements statements) {
  if (statements.empty()) return;
  add({Host{statements}});
  if (std::ranges::any_of(statements, [](const ir::Stmt& each) { return each.as<ir::Label>() != nullptr; }))
    return forget_all();
  const ir::Changes changes(source_, statements);
  for (OpenBlock& block : blocks_)
    std::erase_if(block.ready,
                  [&](Operand each) { return !(terms_[each].is_ready = !is_stale(terms_[each], changes)); });
}

void Builder::bind(const Expr& scalar, Operand term) {
  bindings_.emplace_back(scalar.variable(), term);
  if (!seen_.empty()) seen_.clear();
}

void Builder::send(Send send) {
  for_each_operand(send.what.instruction, [&](Operand each) { use(each); });
  for_each_tag(send.what.ordering, [&](const isa::Tag& each) { use(each.index); });
  add({std::move(send)});
}

void Builder::only_if(Operand condition, bool when, const std::function<void()>& write) {
  if (integer(condition)) return (integer(condition) != 0) == when ? write() : void();
  const auto* negation = std::get_if<isa::Compute>(&terms_[condition].definition);
  if (negation != nullptr && negation->op == Op::bit_xor && integer(negation->operands[1]) == 1)
    return only_if(negation->operands[0], !when, write);
  add({If{use(condition), when, nest(Scope::plain, write)}});
}

void Builder::estimate(const std::function<void()>& write) {
  if (Block body = nest(Scope::estimate, write); !body.empty()) add({Estimate{std::move(body)}});
}

Block Builder::nest(Scope scope, const std::function<void()>& write) {
  const std::size_t outer_bindings = bindings_.size();
  blocks_.push_back({scope});
  write();
  OpenBlock block = std::move(blocks_.back());
  blocks_.pop_back();
  for (const Operand each : block.ready) terms_[each].is_ready = false;
  if (bindings_.size() > outer_bindings) seen_.clear();
  bindings_.resize(outer_bindings);
  return std::move(block.body);
}

Program Builder::finish() {
  Program program{.body = std::move(blocks_.front().body)};
  for (const Term& each : terms_) {
    const auto* value = std::get_if<isa::Constant>(&each.definition);
    program.registers.push_back(value != nullptr ? std::optional(*value) : std::nullopt);
  }
  return program;
}

}  // namespace sf95c::stream
