#include "dc_matrix/legality.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/colours.h"
#include "dc_matrix/lags.h"
#include "dc_matrix/overlap.h"

namespace sf95c::dc {
namespace {

using Kind = Dependence::Kind;
using ir::Expr;

/// As in a(i + n*j), each loop of a subscript must step over all that those with shorter steps cover.
bool is_one_to_one(const Access& access, const std::vector<Expr>& trips) {
  if (!access.symbolic.empty()) return true;  // a stride of zero is tested when it runs
  const auto has_own_subscript = [&](int loop) {
    for (int subscript = 0; subscript < access.rank(); ++subscript) {
      if (access.matrix(subscript, loop) != 0 && access.movers_of(subscript) == 1) return true;
    }
    return false;
  };
  for (int subscript = 0; subscript < access.rank(); ++subscript) {
    std::vector<std::pair<std::int64_t, int>> steps;
    for (int loop = 0; loop < access.loops(); ++loop) {
      if (access.matrix(subscript, loop) != 0 && !has_own_subscript(loop))
        steps.emplace_back(std::abs(access.matrix(subscript, loop)), loop);
    }
    std::ranges::sort(steps);
    for (std::size_t i = 1; i < steps.size(); ++i) {
      const std::optional<std::int64_t> count = trips[steps[i - 1].second].integer();
      if (!count || steps[i].first / steps[i - 1].first < *count) return false;
    }
  }
  return true;
}

/// Steps that are taken any number of times, up to their counts.
using Steps = std::vector<std::pair<Expr, Expr>>;

Steps steps_of(const Access& access, int subscript, const std::vector<Expr>& trips) {
  Steps steps;
  for (int loop = 0; loop < access.loops(); ++loop) {
    const Expr pace = ir::tidy(access.coefficient(subscript, loop));
    if (pace.integer() != 0) steps.emplace_back(ir::apply(ir::Op::abs, {pace}), trips[loop] - ir::wide(1));
  }
  return steps;
}

/// The same for steps that only the run knows: each is longer than all the shorter ones together.
Expr never_sum_alike(const Steps& steps, const ir::Program& program) {
  std::vector<Expr> tests;
  for (const auto& step : steps) {
    Expr covered = ir::wide(0);
    for (const auto& other : steps) {
      if (&other != &step)
        covered = covered + ir::select(ir::combine(ir::Op::less_equal, other.first, step.first),
                                       other.first * other.second, ir::wide(0));
    }
    tests.push_back(ir::apply(ir::Op::logical_or, {ir::combine(ir::Op::less_equal, step.second, ir::wide(0)),
                                                   ir::combine(ir::Op::greater, step.first, covered)}));
  }
  const Expr test = ir::all_of(tests);
  return ir::both(ir::is_safe(test, program), test);
}

void add_once(std::vector<Expr>& tests, const Expr& test) {
  if (test.integer() != 1 && std::ranges::count(tests, test) == 0) tests.push_back(test);
}

class DependenceFinder {
 public:
  DependenceFinder(Schedule& schedule, Matrix& matrix, Overlaps overlaps)
      : overlaps_(overlaps),
        schedule_(schedule),
        part_(schedule.parts.front()),
        nest_(nest_of(part_, schedule)),
        program_(matrix.program),
        dependences_(matrix.dependences) {}

  std::vector<Expr> run() {
    for (int store = 0; store < std::ssize(part_.uses); ++store) {
      // No schedule respects such a dependence, so those after it do not matter.
      const auto is_hopeless = [](const Dependence& each) {
        return each.kind == Kind::output && !each.distance;
      };
      if (std::ranges::any_of(schedule_.dependences, is_hopeless)) break;
      for (int other = 0; part_.uses[store].stores && other < std::ssize(part_.uses); ++other) {
        if (other == store) {
          with_itself(store);
        } else if (!(other < store && part_.uses[other].stores)) {
          between(store, other);
        }
      }
    }
    return std::move(tests_);
  }

 private:
  void add(Kind kind, int store, int other, std::optional<Vector> distance = {}) {
    schedule_.dependences.push_back({kind, {0, store}, {0, other}, std::move(distance)});
  }

  bool is_promised(int loop) const {
    return program_.directive(ir::Directive::Kind::independent, *part_.loops[loop]) != nullptr;
  }

  bool repeats(const Access& access) const {
    for (int loop = 0; loop < access.loops(); ++loop) {
      if (!access.moves_with(loop)) return true;
    }
    return false;
  }

  void with_itself(int number) {
    const Use& use = part_.uses[number];
    if (use.kind == Use::Kind::ordered) add(Kind::order, number, number);
    if (use.is_fixed()) return;
    if (use.access.is_indirect()) {
      const bool may_repeat = !is_promised(schedule_.depth() - 1) && use.kind != Use::Kind::updated;
      add(use.loads && may_repeat ? Kind::flow : Kind::order, number, number);
      return;
    }
    if (!use.access.symbolic.empty() && schedule_.depth() > 1) {
      for (int subscript = 0; subscript < use.access.rank(); ++subscript)
        add_once(tests_, never_sum_alike(steps_of(use.access, subscript, part_.trips), program_));
    } else if (!is_one_to_one(use.access, part_.trips)) {
      add(Kind::output, number, number);
    }
    if (repeats(use.access)) add(Kind::repeat, number, number);
    if (use.loads) add(Kind::anti, number, number, Vector(schedule_.depth()));
  }

  /// Whether its stream may move elements that the source skips.
  bool overreaches(const Use& use) const {
    const auto names_it = [&](const Expr& node) {
      return node.is_read() && node.variable() == use.element.variable();
    };
    const auto uses_it = [&](const ir::Stmt& stmt) {
      const Expr target = ir::target_of(stmt);
      return (target && names_it(target)) || std::ranges::any_of(ir::inputs_of(stmt), [&](const Expr& each) {
               return ir::depends_on(program_, each, use.element.variable());
             });
    };
    const auto skips_it = [&](const ir::Stmt& stmt) {
      const auto* test = stmt.as<ir::If>();
      return stmt.as<ir::Jump>() != nullptr ||
             (test != nullptr && (ir::find_stmt(test->then_body, uses_it) != nullptr ||
                                  ir::find_stmt(test->else_body, uses_it) != nullptr));
    };
    return !use.access.is_indirect() && ir::find_stmt({part_.loops.back(), 1}, skips_it) != nullptr;
  }

  bool carried(const Use& earlier, const Use& later) {
    const Reference a{earlier.element, true, nest_};
    const Reference b{later.element, false, nest_};
    return std::ranges::any_of(part_.loops, [&](const ir::Stmt* loop) {
      const bool has_promise = program_.directive(ir::Directive::Kind::independent, *loop) != nullptr;
      return has_promise && (overreaches(earlier) || overreaches(later))
                 ? dependences_.may_be_carried_by(*loop, a, b)
                 : dependences_.carried_by(*loop, a, b);
    });
  }

  bool together(const Use& a, const Use& b) {
    return dependences_.within_iteration(*nest_.back(), {a.element, true, nest_}, {b.element, false, nest_});
  }

  /// As in the butterflies a(i*n + k) and a(i*n + half + k): two walks that are alike never meet, if the
  /// distance between them is as good as a step of a further loop.
  Expr test_of_interleaving(const Use& a, const Use& b) const {
    if (!walk_alike(a.access, b.access) || (a.access.symbolic.empty() && !b.stores)) return {};
    for (int subscript = 0; subscript < a.access.rank(); ++subscript) {
      const Expr gap = ir::tidy(a.access.offsets[subscript] - b.access.offsets[subscript]);
      if (gap.integer() == 0 || (gap.is_constant() && a.access.symbolic.empty())) continue;
      Steps steps = steps_of(a.access, subscript, part_.trips);
      steps.emplace_back(ir::apply(ir::Op::abs, {gap}), ir::wide(1));
      return never_sum_alike(steps, program_);
    }
    return {};
  }

  /// Whether a test when the loops start can tell the two apart, which is then added.
  bool is_tested(const Use& a, const Use& b) {
    const bool has_room = tests_.size() < plan::thresholds::most_overlap_tests;
    Expr test;
    if (a.element.variable() != b.element.variable()) {
      test = has_room && overlaps_ == Overlaps::of_parts
                 ? test_of_aliasing(a.element, b.element, part_.loops,
                                    dependences_.changes_in(*part_.loops[0]), program_)
                 : test_of_aliasing(a.element, b.element, program_);
    } else if (has_room && !a.is_fixed() && !b.is_fixed()) {
      const Expr differ = in_other_planes(a.access, b.access);
      test = ir::both(ir::is_safe(differ, program_), differ);
      if (test.integer() == 0) test = test_of_interleaving(a, b);
    }
    if (!test || test.integer() == 0) return false;
    add_once(tests_, test);
    return true;
  }

  /// Of a single loop: the load is some way ahead of the store, or too far behind to meet it. Absent unless
  /// only the run knows their distance.
  Expr test_of_distance(const Use& store, const Use& load) const {
    const Access& written = store.access;
    const Access& read = load.access;
    if (schedule_.depth() > 1 || written.array != read.array || written.is_indirect() || read.is_indirect() ||
        written.matrix != read.matrix || !written.symbolic.empty() || !read.symbolic.empty() ||
        !written.moves_with(0))
      return {};
    const int subscript = written.subscript_of(0);
    const std::int64_t pace = written.matrix(subscript, 0);
    const Expr gap =
        ir::tidy((read.offsets[subscript] - written.offsets[subscript]) * ir::wide(pace > 0 ? 1 : -1));
    const Expr test = ir::apply(
        ir::Op::logical_or,
        {ir::combine(ir::Op::greater_equal, gap, ir::wide(store.first_write < load.last_read ? 1 : 0)),
         ir::combine(ir::Op::less_equal, gap, part_.trips[0] * ir::wide(-std::abs(pace)))});
    return gap.is_constant() ? Expr{} : ir::both(ir::is_safe(test, program_), test);
  }

  /// Whether the load's scan gives it just the element that it names.
  bool is_passed_on(const Use& store, const Use& load) const {
    if (load.kind != Use::Kind::scanned || load.stores || store.is_fixed() || store.is_indexed) return false;
    const ir::Do& loop = *part_.loops.back()->as<ir::Do>();
    const Expr earlier = loop.counter - loop.step * ir::integer(load.delay, loop.step.type());
    return ir::same_element(load.element, ir::with_value(store.element, loop.counter, earlier));
  }

  /// A filter may write into the array that it reads, if it starts no further on. Absent for any other two.
  Expr test_of_packing(const Use& store, const Use& load) const {
    if (!store.first_place || load.is_fixed() || load.stores || load.access.array != store.access.array ||
        load.access.is_indirect() || !load.access.symbolic.empty() || load.access.matrix(0, 0) < 1 ||
        load.last_read > store.first_write)
      return {};
    const Expr test = ir::combine(ir::Op::less_equal, store.first_place, load.access.offsets[0]);
    return ir::both(ir::is_safe(test, program_), test);
  }

  /// As where an elimination updates the next row: each element is stored by `first`, and some iterations
  /// later by `second`.
  void between_stores(int first, int second) {
    const Use& earlier = part_.uses[first];
    const Use& later = part_.uses[second];
    const bool are_plain = earlier.kind == Use::Kind::plain && later.kind == Use::Kind::plain &&
                           !repeats(earlier.access) && earlier.access.is_separable();
    const std::optional<Vector> ahead = are_plain ? distance(later.access, earlier.access) : std::nullopt;
    add(Kind::output, first, second, ahead);
    if (ahead && later.loads) add(Kind::flow, first, second, ahead);
    if (ahead && earlier.loads) add(Kind::anti, second, first, ahead);
  }

  void between(int store, int number) {
    const Use& written = part_.uses[store];
    const Use& other = part_.uses[number];
    if (!(other.loads || other.stores) || is_passed_on(written, other)) return;
    if (const Expr test = test_of_packing(written, other)) return add_once(tests_, test);
    if (!dependences_.in_one_run(schedule_.statements, {written.element, true, nest_},
                                 {other.element, false, nest_}))
      return;
    // Bounds may keep two planes apart, which needs no test.
    const bool is_forward = carried(written, other);
    const bool is_backward = carried(other, written);
    const bool is_together = together(written, other);
    if (!(is_forward || is_backward || is_together) || is_tested(written, other)) return;
    if (other.is_fixed() || written.is_fixed()) return add(Kind::output, store, number);
    if (other.stores)
      return is_together || is_forward == is_backward ? add(Kind::output, store, number)
             : is_forward                             ? between_stores(store, number)
                                                      : between_stores(number, store);

    const bool is_flow = is_forward || (is_together && written.first_write < other.last_read);
    if (const Expr test = is_flow ? test_of_distance(written, other) : Expr{}) {
      add_once(tests_, test);
      return schedule_.dependences.push_back({Kind::anti, {0, store}, {0, number}, std::nullopt, true});
    }
    std::optional<Vector> ahead = distance(written.access, other.access);
    if (repeats(written.access) || ahead == Vector(schedule_.depth())) ahead.reset();
    if (is_flow && ahead && have_other_colours(part_, *ahead, program_))
      return add(Kind::either, store, number, std::move(ahead));
    for (std::size_t loop = 0; ahead && is_flow && loop < ahead->size(); ++loop) (*ahead)[loop] *= -1;
    add(is_flow ? Kind::flow : Kind::anti, store, number, std::move(ahead));
  }

  Overlaps overlaps_;
  Schedule& schedule_;
  const Part& part_;
  Nest nest_;
  const ir::Program& program_;
  Dependences& dependences_;
  std::vector<Expr> tests_;
};

/// An element that several iterations write must see them in their order. It waits in the LRFs through the
/// serial loop, and in memory between the iterations of the host's.
bool writes_in_order(const Access& store, const Schedule& schedule) {
  const int along = schedule.along();
  for (int loop = 0; loop < schedule.depth(); ++loop) {
    if (store.moves_with(loop) || schedule.trips[loop].integer() == 1) continue;
    if (!schedule.has(loop, Role::host) && (loop != along || schedule.runs_rounds() || schedule.skew > 0))
      return false;
    if (along != no_loop && !store.moves_with(along) && loop > along) return false;
  }
  return true;
}

/// For a dependence that stays within one iteration of the host's loops.
bool kernel_respects(Kind kind, const Vector& distance, const Schedule& schedule) {
  const int along = schedule.along();
  if (schedule.runs_rounds() || along == no_loop) return kind == Kind::anti;
  if (schedule.jammed() != no_loop && distance[schedule.jammed()] != 0) return false;
  const std::int64_t lanes = distance[schedule.across()];
  const std::int64_t delay = schedule.skew * lanes + distance[along];
  if (lanes < 0 || (lanes > 0 && schedule.skew == 0)) return false;
  return kind == Kind::anti ? delay >= 0
                            : lanes <= 1 && delay > 0 && delay <= plan::thresholds::longest_delay;
}

/// The iterations that fill no tile run after all the others, through all the host's loops. So a dependence
/// must not lead back across the clusters.
bool host_respects(const Vector& distance, const Schedule& schedule) {
  return schedule.on_host(distance) > 0 && !(schedule.takes_whole_tiles() && distance[schedule.across()] < 0);
}

bool respects(const Dependence& dependence, const Schedule& schedule) {
  if (schedule.lags) return slack_of(dependence, *schedule.lags) >= 0;
  switch (dependence.kind) {
    case Kind::output: return dependence.distance && host_respects(*dependence.distance, schedule);
    case Kind::either: return schedule.runs_rounds();
    case Kind::order: return schedule.is_in_source_order();
    case Kind::repeat: return writes_in_order(schedule.use(dependence.store).access, schedule);
    case Kind::feed: return schedule.runs_rounds() && schedule.on_host(dependence.distance.value()) == 0;
    default: break;
  }
  if (!dependence.distance) return dependence.kind == Kind::anti && schedule.is_in_source_order();
  return schedule.on_host(*dependence.distance) != 0
             ? host_respects(*dependence.distance, schedule)
             : kernel_respects(dependence.kind, *dependence.distance, schedule);
}

/// Without those that repeat an earlier one in the same loops.
std::vector<Reference> distinct(std::vector<Reference> references) {
  std::vector<Reference> kept;
  for (Reference& each : references) {
    const auto is_same = [&](const Reference& other) {
      return other.element == each.element && other.is_write == each.is_write && other.nest == each.nest;
    };
    if (std::ranges::none_of(kept, is_same)) kept.push_back(std::move(each));
  }
  return kept;
}

Obstacle overlap_of(const Expr& written, const Expr& other, const ir::Program& program) {
  const std::string name = ir::to_source(written, program);
  const std::string other_name = ir::to_source(other, program);
  return {name == other_name
              ? fmt::format("several iterations, or statements, may write {}", name)
              : fmt::format("it writes {}, which may be the same element as {}", name, other_name),
          "loop bounds that keep the two apart, or a loop for each, would let it run on the clusters",
          {written.location(), other.location()}};
}

}  // namespace

std::vector<Expr> find_dependences(Schedule& schedule, Matrix& matrix, Overlaps overlaps) {
  return DependenceFinder(schedule, matrix, overlaps).run();
}

Result<std::vector<Expr>> check_independence(const ir::Stmt& loop, Matrix& matrix) {
  const ir::Program& program = matrix.program;
  const ir::Changes& changes = matrix.dependences.changes_in(loop);
  const std::vector<Reference> references = distinct(matrix.references_in(loop));
  std::vector<Expr> tests;
  // A value that flows explains more than an overlap, and the source's data more than its work arrays
  // or the compiler's.
  std::optional<Obstacle> weaker;
  std::set<ir::VariableId> privates;
  for (const Reference& write : references) {
    const ir::VariableId array = write.element.variable();
    if (!write.is_write || privates.contains(array)) continue;
    for (const Reference& other : references) {
      const bool has_two_names = array != other.element.variable();
      if ((has_two_names && !ir::may_alias(program, array, other.element.variable())) ||
          (weaker && other.is_write) || have_own_elements(write, other, loop.as<ir::Do>()->counter, changes))
        continue;
      if (const Expr test = has_two_names ? test_of_aliasing(write.element, other.element, program) : Expr{};
          test && changes.is_invariant(test)) {
        add_once(tests, test);
        continue;
      }
      const bool is_forward = matrix.dependences.carried_by(loop, write, other);
      if (!is_forward && !has_two_names && !matrix.dependences.carried_by(loop, other, write)) continue;
      const auto [privacy, condition] = matrix.privacy_of(array, loop);
      if (privacy == Privacy::is_private) {
        if (!condition.is_constant()) add_once(tests, condition);
        privates.insert(array);
        break;
      }
      if (privacy == Privacy::is_read_later && (!weaker || !program.variables[array].is_temporary)) {
        weaker = {
            fmt::format("each iteration fills {}, and the program may read what the last one leaves there",
                        ir::to_source(write.element, program)),
            "a work array that only this loop uses would let it run on the clusters",
            {write.element.location()}};
      }
      if (privacy == Privacy::is_read_later) break;
      const bool flows = is_forward && !other.is_write;
      const auto works_for = [&](const ir::Stmt* inner) {
        return ir::holds(ir::body_of(loop), *inner) && matrix.is_private(array, *inner);
      };
      const bool is_named =
          !program.variables[array].is_temporary && std::ranges::none_of(write.nest, works_for);
      if (flows && is_named) return flow_between(write.element, other.element, program);
      if (!weaker || is_named)
        weaker = (flows ? flow_between : overlap_of)(write.element, other.element, program);
    }
  }
  if (weaker) return *weaker;
  return tests;
}

Result<std::vector<Expr>> check_merge(ir::Statements loops, std::size_t depth, Matrix& matrix) {
  const ir::Program& program = matrix.program;
  const ir::Changes& changes = matrix.dependences.changes_in(loops);
  const Nest common = perfect_loops(loops.front());
  std::vector<Expr> tests;
  const auto are_apart = [&](const Reference& a, const ir::Stmt& first, const Reference& b,
                             const ir::Stmt& second) {
    const ir::VariableId array = a.element.variable();
    if (!(a.is_write || b.is_write) || !ir::may_alias(program, array, b.element.variable())) return true;
    if (array != b.element.variable()) {
      const Expr test = test_of_aliasing(a.element, b.element, program);
      if (test) add_once(tests, test);
      return test && changes.is_invariant(test);
    }
    const auto keeps_its_own = [&](const ir::Stmt* loop) {
      return have_own_elements(a, b, loop->as<ir::Do>()->counter, changes);
    };
    const auto is_work_array = [&](const ir::Stmt& loop) {
      return matrix.is_private(array, *perfect_loops(loop)[depth - 1]);
    };
    return std::ranges::all_of(std::span(common).first(depth), keeps_its_own) ||
           (is_work_array(first) && is_work_array(second));
  };
  std::vector<std::vector<Reference>> references;
  for (const ir::Stmt& loop : loops) references.push_back(distinct(matrix.references_in(loop)));
  for (std::size_t second = 1; second < loops.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      for (const Reference& a : references[first]) {
        for (const Reference& b : references[second]) {
          if (!are_apart(a, loops[first], b, loops[second]))
            return overlap_of(a.is_write ? a.element : b.element, a.is_write ? b.element : a.element,
                              program);
        }
      }
    }
  }
  return tests;
}

const Dependence* check(const Schedule& schedule) {
  for (const Dependence& each : schedule.dependences) {
    if (!respects(each, schedule)) return &each;
  }
  return nullptr;
}

const Dependence* check_parallel(const Schedule& schedule) {
  const auto is_serial = [](const Dependence& each) {
    return each.kind != Kind::anti && each.kind != Kind::either;
  };
  const auto found = std::ranges::find_if(schedule.dependences, is_serial);
  return found != schedule.dependences.end() ? &*found : nullptr;
}

Obstacle explain(const Dependence& dependence, const Schedule& schedule, const ir::Program& program) {
  const Expr& store = schedule.use(dependence.store).element;
  const Expr& other = schedule.use(dependence.other).element;
  const std::string name = ir::to_source(store, program);
  const std::vector<ir::Location> places = {store.location(), other.location()};
  if (dependence.store.part != dependence.other.part) {
    return {fmt::format("{} and {} may be one element, at no constant distance that a strip could span", name,
                        ir::to_source(other, program)),
            "", places};
  }
  switch (dependence.kind) {
    case Kind::order:
      return {fmt::format("what it leaves in {} depends on the order of its iterations", name), "", places};
    case Kind::either:
    case Kind::anti:
      return {fmt::format("{} must be read before a later iteration writes it as {}",
                          ir::to_source(other, program), name),
              "writing to a second array would let the loop run on the clusters", places};
    case Kind::flow:
      if (dependence.store != dependence.other) return flow_between(store, other, program);
      return {fmt::format("it updates {}, and two iterations may pick the same element", name),
              "if they never do, !$sf95 independent before the loop says so", places};
    default: return overlap_of(store, other, program);
  }
}

Obstacle flow_between(const Expr& write, const Expr& read, const ir::Program& program) {
  const std::string reader = ir::to_source(read, program);
  const std::string writer = ir::to_source(write, program);
  return {reader == writer
              ? fmt::format("an iteration may read what an earlier one left in {}", reader)
              : fmt::format("{} may read an element that an earlier iteration wrote as {}", reader, writer),
          "if it should see the old values, writing to a second array would let the loop run on the clusters",
          {write.location(), read.location()}};
}

bool is_independent(const ir::Stmt& loop, const ir::Program& program, Solver& solver) {
  if (!is_plain({&loop, 1})) return false;
  Matrix matrix(program, region_of(program, {&loop, 1}), solver);
  return static_cast<bool>(check_independence(loop, matrix));
}

}  // namespace sf95c::dc
