#include "sf95/lower/masked.h"

#include <fmt/format.h>

#include <algorithm>

#include "sf95/error.h"
#include "sf95/lower/assignment.h"
#include "sf95/lower/conformance.h"
#include "sf95/lower/designators.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/overlap.h"
#include "sf95/lower/pointers.h"
#include "sf95/lower/tape.h"

namespace sf95c::sf95 {
namespace {

using Assignments = std::vector<const syntax::Assignment*>;

void gather_assignments(const syntax::Stmt& stmt, Assignments& found) {
  if (const auto* assignment = stmt.as<syntax::Assignment>()) found.push_back(assignment);
  for (const syntax::Stmt& inner : stmt.body) gather_assignments(inner, found);
}

Assignments assignments_in(const syntax::Stmt& stmt) {
  Assignments found;
  gather_assignments(stmt, found);
  return found;
}

bool is_where(const syntax::Stmt& stmt) {
  return stmt.as<syntax::Choice>() != nullptr && stmt.as<syntax::Choice>()->word == "where";
}

/// Lowers each statement of a body with `lower`, which tells whether such a statement may stand there.
void for_each_in_body(Unit& unit, const syntax::Block& body,
                      const std::function<bool(const syntax::Stmt&)>& lower) {
  for (const syntax::Stmt& stmt : body) {
    attempt(unit.world.diagnostics, [&] {
      unit.code.scope([&] {
        unit.code.location = stmt.location;
        if (stmt.as<syntax::Continue>() == nullptr && !lower(stmt)) {
          fail(stmt.location, "this statement cannot be in WHERE or FORALL", "use DO loops and IF");
        }
      });
    });
  }
}

Value evaluate_mask(Unit& unit, const syntax::Expr& expr) {
  Value mask = evaluate(unit, expr);
  if (!mask.is_array() || !mask.type.is(Category::logical)) {
    fail(expr.location, "the mask of WHERE must be a LOGICAL array", "for a scalar, use IF");
  }
  return mask;
}

/// The elements of `outer`, which may be absent, at which `mask` is as wanted.
Value narrowed(Code& code, const Value& outer, const Value& mask, bool wanted) {
  const Exprs extents = common_extents(code, {outer, mask});
  return {{Category::logical},
          extents,
          [=, &code](const Exprs& indices) {
            return code.connect(ir::Op::logical_and, outer ? outer.at(indices) : ir::integer(1), [&] {
              return wanted ? mask.at(indices) : ir::logical_not(mask.at(indices));
            });
          },
          mask.location};
}

Value evaluate_target(Unit& unit, const Symbol& symbol, const syntax::Assignment& assignment) {
  Value target = designate(unit, symbol, assignment.target);
  require_definable(unit, target);
  require_known_size(target);
  return target;
}

/// A construct with one assignment has no need to keep its masks.
void lower_branches(Unit& unit, const syntax::Stmt& where, Value pending, bool keeps_masks) {
  Code& code = unit.code;
  for (const syntax::Stmt& branch : where.body) {
    code.location = branch.location;
    Value control = pending;
    if (const syntax::Exprs& tests = branch.as<syntax::Branch>()->tests; !tests.empty()) {
      control = narrowed(code, pending, evaluate_mask(unit, tests[0]), true);
      if (keeps_masks) control = materialised(code, control);
      pending = narrowed(code, pending, control, false);
    }
    for_each_in_body(unit, branch.body, [&](const syntax::Stmt& stmt) {
      if (is_where(stmt)) lower_branches(unit, stmt, control, keeps_masks);
      const auto* assignment = stmt.as<syntax::Assignment>();
      if (assignment == nullptr) return is_where(stmt);
      const Value target = evaluate_target(unit, assigned_symbol(unit, *assignment), *assignment);
      const Value source = evaluate(unit, assignment->value);
      if (!assign_by_interface(unit, target, source, control)) assign(code, target, source, control);
      return !assignment->is_pointer;
    });
  }
}

/// Makes a nest of loops for each assignment, with all the headers and masks that are around it.
class Forall {
 public:
  explicit Forall(Unit& unit) : unit_(unit), code_(unit.code) {}

  void lower(const syntax::Stmt& construct) {
    const std::size_t outside = guards_.size();
    struct Leave {
      std::vector<Guard>& guards;
      std::size_t size;
      ~Leave() { guards.resize(size); }
    } const leave{guards_, outside};

    if (const auto* header = construct.as<syntax::Forall>()) {
      syntax::Expr all{.kind = syntax::Expr::Kind::constructor, .operands = header->indices};
      all.operands.push_back(header->mask);
      enter({.header = header, .reads = std::move(all)}, construct);
      lower_body(construct.body);
      return;
    }
    for (const syntax::Stmt& branch : construct.body) {
      if (guards_.size() > outside) guards_.back().wanted = false;
      for (const syntax::Expr& test : branch.as<syntax::Branch>()->tests) enter({.reads = test}, construct);
      lower_body(branch.body);
    }
  }

 private:
  /// A FORALL header, or else the mask of a WHERE.
  struct Guard {
    const syntax::Forall* header = nullptr;
    syntax::Expr reads;
    bool wanted = true;
    std::vector<Symbol> snapshots;  ///< Of what it reads and the construct assigns.
    std::optional<Tape> tape;       ///< Where those would not do.
  };

  /// What the loops around an assignment have made so far.
  struct Nest {
    const syntax::Expr& target;
    std::function<void(const Value& mask)> body;
    Exprs counters;
  };

  /// Another array with the same name and bounds.
  Symbol twin_of(const Symbol& symbol) {
    Symbol twin = symbol;
    twin.descriptor.reset();
    twin.variable = new_array(code_, symbol.type, symbol.shape).place->variable;
    return twin;
  }

  void copy_whole(const Symbol& to, const Symbol& from) {
    copy(code_, value_of(unit_, to, {}), value_of(unit_, from, {}));
  }

  void enter(Guard guard, const syntax::Stmt& construct) {
    const Assignments assignments = assignments_in(construct);
    const auto is_hidden = [&](const syntax::Assignment* each) {
      const Symbol& symbol = assigned_symbol(unit_, *each);
      return may_read_unseen(unit_, guard.reads, symbol) ||
             (symbol.form == Form::assumed_size && mentions(guard.reads, symbol.name));
    };
    if (assignments.size() > 1 && std::ranges::any_of(assignments, is_hidden)) {
      guards_.push_back(std::move(guard));
      const syntax::Expr none;
      Nest nest{none, [](const Value&) {}};
      guards_.back().tape.emplace().record(code_, [&] { open(nest, 0, {}); });
      return;
    }
    for (const syntax::Assignment* assignment : assignments) {
      const syntax::Expr& name = base_of(assignment->target);
      if (assignments.size() == 1 || !mentions(guard.reads, name.text) ||
          std::ranges::count(guard.snapshots, name.text, &Symbol::name) > 0) {
        continue;
      }
      const Symbol& symbol = assigned_symbol(unit_, *assignment);
      require_definable(unit_, value_of(unit_, symbol, name.location));
      guard.snapshots.push_back(twin_of(symbol));
      guard.snapshots.back().name = name.text;
      copy_whole(guard.snapshots.back(), symbol);
    }
    guards_.push_back(std::move(guard));
  }

  void lower_body(const syntax::Block& body) {
    for_each_in_body(unit_, body, [&](const syntax::Stmt& stmt) {
      if (const auto* assignment = stmt.as<syntax::Assignment>()) {
        lower_assignment(*assignment);
      } else if (is_where(stmt) || stmt.as<syntax::Forall>() != nullptr) {
        lower(stmt);
      } else {
        return false;
      }
      return true;
    });
  }

  /// If the loops could read what they store, they store into a twin, which is then copied back.
  void lower_assignment(const syntax::Assignment& assignment) {
    const Symbol& symbol = assigned_symbol(unit_, assignment);
    Place stored;
    const auto compute_into = [&](const Symbol& array) {
      Nest nest{assignment.target, [&](const Value& mask) {
                  if (assignment.is_pointer) {
                    lower_pointer_assignment(unit_, array, assignment);
                    stored = {.variable = array.variable};
                    return;
                  }
                  const Value target = evaluate_target(unit_, array, assignment);
                  const Value source = evaluate(unit_, assignment.value);
                  if (!assign_by_interface(unit_, target, source, mask)) assign(code_, target, source, mask);
                  stored = *target.place;
                }};
      open(nest, 0, {});
      return nest.counters;
    };
    Exprs counters;
    ir::Block direct = code_.block([&] { counters = compute_into(symbol); });
    const Overlap overlap = find_overlap(code_.program, direct, stored.variable, counters, false);
    const bool is_in_symbol = stored.variable == symbol.variable;
    if (overlap.order == Order::any && overlap.condition.integer() == 1) {
      code_.append(std::move(direct));
      return;
    }
    if (!is_in_symbol || symbol.form == Form::assumed_size) {
      assign_through_list(symbol, assignment);
      return;
    }
    const std::string& name = base_of(assignment.target).text;
    const auto reads_it = [&](const syntax::Expr& expr) {
      return mentions(expr, name) || may_read_unseen(unit_, expr, symbol);
    };
    const bool chooses_by_itself = symbol.type.is_derived() ||
                                   std::ranges::any_of(arguments_of(assignment.target), reads_it) ||
                                   std::ranges::any_of(guards_, reads_it, &Guard::reads);
    const Symbol twin = twin_of(symbol);
    if (chooses_by_itself) copy_whole(twin, symbol);
    compute_into(twin);
    if (chooses_by_itself) {
      copy_whole(symbol, twin);
      return;
    }
    Nest back{assignment.target, [&](const Value& mask) {
                assign(code_, designate(unit_, symbol, assignment.target),
                       designate(unit_, twin, assignment.target), mask);
              }};
    open(back, 0, {});
  }

  /// A twin of a record would not hold what its components point at. So the elements are counted, listed with
  /// their addresses, and then stored.
  void assign_through_list(const Symbol& symbol, const syntax::Assignment& assignment) {
    Type type;
    const ir::Expr count = code_.temporary("count", ir::Type::i32);
    const auto for_each_element =
        [&](const std::function<void(const Value& target, const Exprs& indices)>& work) {
          code_.assign(count, ir::integer(0));
          Nest nest{assignment.target, [&](const Value& mask) {
                      const Value target = evaluate_target(unit_, symbol, assignment);
                      type = target.type;
                      for_each_index(code_, target.extents, [&](const Exprs& indices) {
                        code_.when(mask ? mask.at(indices) : ir::integer(1), [&] {
                          code_.assign(count, count + ir::integer(1));
                          work(target, indices);
                        });
                      });
                    }};
          open(nest, 0, {});
        };
    const ir::Expr longest = code_.variable("longest", ir::integer(0));
    for_each_element([&](const Value& target, const Exprs&) {
      if (type.is_text()) code_.assign(longest, ir::combine(ir::Op::max, longest, target.type.length));
    });
    if (type.is_text()) type.length = longest;
    const Value lengths = type.is_text() ? new_temporary(code_, {}, {count}) : Value{};
    const Value values = new_temporary(code_, type, {count});
    const Value addresses = new_temporary(code_, {Category::integer, 8}, {count});
    for_each_element([&](const Value& target, const Exprs& indices) {
      if (lengths) code_.assign(lengths.at({count}), target.type.length);
      copy(code_, element_of(values, {count}),
           element_of(converted(code_, evaluate(unit_, assignment.value), type), indices));
      code_.assign(addresses.at({count}), address_of(element_of(target, indices)));
    });
    code_.loop(count, [&](const ir::Expr& k) {
      if (lengths) type.length = lengths.at({k});
      const Value element = view_of(code_, code_.remember(addresses.at({k})), type, {});
      code_.program.variables[element.place->variable].has_aliases = true;
      copy(code_, element, element_of(values, {k}));
    });
  }

  /// What `work` gave when the guard was reached.
  Value as_it_was(const Guard& guard, const std::function<Value()>& work) {
    std::list<Binding> bindings;
    for (const Symbol& snapshot : guard.snapshots) bindings.emplace_back(unit_, snapshot);
    return guard.tape ? guard.tape->pass(code_, work()) : work();
  }

  void open(Nest& nest, std::size_t level, const Value& mask) {
    for (const Guard& each : guards_) {
      if (level == 0 && each.tape) each.tape->rewind(code_);
    }
    if (level == guards_.size()) {
      nest.body(mask);
      return;
    }
    const Guard& guard = guards_[level];
    if (guard.header == nullptr) {
      const Value own = as_it_was(guard, [&] { return evaluate_mask(unit_, guard.reads); });
      open(nest, level + 1, narrowed(code_, mask, own, guard.wanted));
      return;
    }
    const bool keeps_order = std::any_of(guards_.begin() + level, guards_.end(),
                                         [](const Guard& each) { return each.tape.has_value(); });
    std::vector<ir::Do> loops;
    std::list<Binding> indices;
    const std::vector<const syntax::Expr*> order =
        innermost_first(guard.header->indices, keeps_order ? syntax::Expr{} : nest.target);
    for (const syntax::Expr* index : order) {
      const auto part = [&](int i) {
        const syntax::Expr& expr = index->operands[0].operands[i];
        return !expr ? ir::integer(1) : as_it_was(guard, [&] {
                                          return scalar_value({}, evaluate_index(unit_, expr, "a bound"));
                                        }).scalar();
      };
      loops.push_back({code_.temporary(index->text, ir::Type::i32), part(0), part(1), part(2)});
      if (loops.back().step.integer() == 0) fail(index->location, "the step of this index is zero");
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      indices.emplace_back(unit_, counter_of(*order[i]), loops[i].counter);
      nest.counters.push_back(loops[i].counter);
    }
    ir::Block body = code_.block([&] {
      const syntax::Expr& test = guard.header->mask;
      code_.when(
          !test
              ? ir::integer(1)
              : as_it_was(guard,
                          [&] { return scalar_value({Category::logical}, evaluate_condition(unit_, test)); })
                    .scalar(),
          [&] { open(nest, level + 1, mask); });
    });
    for (ir::Do& loop : loops) {
      loop.body = std::move(body);
      body = code_.block([&] { code_.add(std::move(loop)); });
    }
    code_.append(std::move(body));
  }

  /// The order of the indices has no meaning, so the loops follow the target's layout.
  static std::vector<const syntax::Expr*> innermost_first(const syntax::Exprs& indices,
                                                          const syntax::Expr& target) {
    std::vector<const syntax::Expr*> order;
    for (const syntax::Expr& index : indices) order.push_back(&index);
    const std::span<const syntax::Expr> subscripts = arguments_of(target);
    std::ranges::stable_sort(order, {}, [&](const syntax::Expr* index) {
      return std::ranges::find_if(subscripts,
                                  [&](const syntax::Expr& each) { return mentions(each, index->text); }) -
             subscripts.begin();
    });
    return order;
  }

  Unit& unit_;
  Code& code_;
  std::vector<Guard> guards_;
};

}  // namespace

void lower_where(Unit& unit, const syntax::Stmt& where) {
  lower_branches(unit, where, {}, assignments_in(where).size() > 1);
}

void lower_forall(Unit& unit, const syntax::Stmt& forall) {
  Forall(unit).lower(forall);
}

}  // namespace sf95c::sf95
