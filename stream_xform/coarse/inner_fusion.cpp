#include "stream_xform/coarse/inner_fusion.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/shifts.h"
#include "stream_xform/fine/inner_loops.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;

/// Makes a row of loops and statements of a body that has loops over fields, or steady IFs, around them.
class Flattener {
 public:
  Flattener(const ir::Stmt& outermost, const ir::Program& program)
      : changes_(program, {&outermost, 1}), labels_(spare_labels(outermost)) {}

  Block run(const Block& block) {
    Block result;
    for (const ir::Stmt& stmt : block) {
      const auto* test = stmt.as<ir::If>();
      if (is_over_fields(stmt)) {
        add_copies(*stmt.as<ir::Do>(), stmt.location, result);
      } else if (test != nullptr && changes_.is_invariant(test->condition) && has_no_jumps(stmt)) {
        add_under(test->condition, test->then_body, result);
        add_under(ir::logical_not(test->condition), test->else_body, result);
      } else {
        result.push_back(stmt);
      }
    }
    return result;
  }

 private:
  static bool has_no_jumps(const ir::Stmt& stmt) {
    return ir::find_stmt({&stmt, 1}, [](const ir::Stmt& each) { return each.as<ir::Jump>() != nullptr; }) ==
           nullptr;
  }

  void add_copies(const ir::Do& loop, ir::Location location, Block& result) {
    Expr counter = loop.first;
    for (std::int64_t left = ir::trip_count(loop.first, loop.last, loop.step).integer().value(); left > 0;
         --left) {
      Block copy = ir::copy_of(loop.body, labels_);
      ir::substitute(copy, loop.counter, std::exchange(counter, counter + loop.step));
      std::ranges::move(run(copy), std::back_inserter(result));
    }
    result.push_back({ir::Assign{loop.counter, counter}, location, true});
  }

  void add_under(const Expr& condition, const Block& block, Block& result) {
    for (ir::Stmt& stmt : run(block)) {
      auto* loop = std::get_if<ir::Do>(&stmt.what);
      const ir::Stmt guarded{ir::If{condition, loop != nullptr ? loop->body : Block{stmt}}, stmt.location};
      if (loop != nullptr) loop->body = {guarded};
      result.push_back(loop != nullptr ? stmt : guarded);
    }
  }

  ir::Changes changes_;
  ir::Procedure labels_;
};

class InnerFusion {
 public:
  InnerFusion(const IndependentLoops& outer, dc::Shifts shifts, ir::Program& program)
      : outer_(outer),
        shifts_(std::move(shifts)),
        program_(program),
        body_(ir::body_of(*outer.loops.back())),
        labels_(spare_labels(*outer.loops.front())),
        location_(ir::find_stmt(body_, ir::is_loop)->location) {
    for (dc::Line& line : shifts_.lines) {
      if (is_stored(line)) take_whole_records(line);
    }
  }

  std::vector<Expr> tests() const {
    std::vector<Expr> tests = {
        ir::is_safe(shifts_.ends[0], program_), ir::is_safe(shifts_.ends[1], program_),
        ir::combine(ir::Op::less_equal, at(0, shifts_.steady[0]), at(1, shifts_.steady[1]))};
    const ir::Changes changes(program_, {outer_.loops.front(), 1});
    for (const dc::Line& line : shifts_.lines) {
      for (const std::int64_t field : fields_of(line)) {
        for (const int end : {0, 1}) {
          const Expr element = element_of(line, field, at(end, line.reach[end]));
          const ir::Variable& array = program_.variables[element.variable()];
          tests.push_back(ir::exists(array, program_));
          // The slices of the other arrays test the subscripts that the outer loops move.
          for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
            const Expr& subscript = element.operands()[d];
            if (changes.is_invariant(subscript)) {
              tests.push_back(ir::both(ir::is_safe(subscript, program_),
                                       ir::can_be_reached(subscript, array, d, program_)));
            } else if (is_private(line)) {
              tests.push_back(ir::integer(0));
            }
          }
        }
      }
    }
    return tests;
  }

  /// A subscript is known by its distance from the present turn's origin: the first steady turn before the
  /// loop, the counter in it, and the turn after the last one behind it. The windows pass from each to the
  /// next.
  Block run() {
    const std::int64_t first = shifts_.steady[0];
    const std::int64_t last = shifts_.steady[1];
    Block result;
    load(result, at(0, first), [&](const dc::Line& line) {
      return Range{line.reach[0] - first, line.window[1] - 1};
    });
    add_turns(result, 0, first);
    store(result, at(0, first), [&](const dc::Line& line) {
      return Range{line.reach[0] - first, line.window[0] - 1};
    });

    ir::Builder code(program_, result, location_);
    ir::Do loop{code.temporary("turn", ir::Type::i32), at(0, first), at(1, last), ir::integer(1)};
    load(loop.body, loop.counter, [](const dc::Line& line) { return Range{line.window[1], line.window[1]}; });
    for (std::size_t number = 0; number < body_.size(); ++number) {
      if (ir::is_loop(body_[number])) add_turn(loop.body, number, loop.counter, 0);
    }
    store(loop.body, loop.counter, [](const dc::Line& line) {
      return Range{line.window[0], line.window[0]};
    });
    slide_windows(loop.body);
    result.push_back({std::move(loop), location_});

    load(result, at(1, last + 1), [&](const dc::Line& line) {
      return Range{line.window[1], line.reach[1] - last - 1};
    });
    add_turns(result, 1, last + 1);
    store(result, at(1, last + 1), [&](const dc::Line& line) {
      return Range{line.window[0], line.reach[1] - last - 1};
    });
    return result;
  }

 private:
  using Range = std::array<std::int64_t, 2>;
  using RangeOf = std::function<Range(const dc::Line&)>;

  Expr at(int end, std::int64_t offset) const { return ir::tidy(shifts_.ends[end] + ir::integer(offset)); }

  bool is_private(const dc::Line& line) const { return outer_.privates.contains(line.element.variable()); }
  bool is_stored(const dc::Line& line) const { return line.is_written && !is_private(line); }

  /// A stream has to store every word of a record.
  void take_whole_records(dc::Line& line) const {
    const ir::Dimension& bounds = program_.variables[line.element.variable()].dimensions.front();
    if (line.fields.empty() || !bounds.lower.is_constant() || !bounds.upper.is_constant()) return;
    const std::int64_t first = bounds.lower.integer().value();
    const std::int64_t last = bounds.upper.integer().value();
    for (std::int64_t field = first; field <= last && last - first < plan::thresholds::most_fields; ++field)
      line.fields.insert(field);
  }

  static std::set<std::int64_t> fields_of(const dc::Line& line) {
    return line.fields.empty() ? std::set<std::int64_t>{0} : line.fields;
  }

  static Expr element_of(const dc::Line& line, std::int64_t field, const Expr& subscript) {
    std::vector<Expr> subscripts = line.element.operands();
    if (!line.fields.empty()) subscripts[0] = ir::integer(field, subscripts[0].type());
    subscripts[line.subscript] = subscript;
    return line.element.with_operands(std::move(subscripts));
  }

  Expr scalar_of(std::size_t line, std::int64_t field, std::int64_t distance) {
    Expr& scalar = scalars_[{line, field, distance}];
    if (scalar) return scalar;
    const Expr& element = shifts_.lines[line].element;
    return scalar = program_.scalar(program_.add({.name = program_.variables[element.variable()].name,
                                                  .type = element.type(),
                                                  .is_temporary = true}));
  }

  /// Calls `visit` with the line, the scalar and the element, in the order of memory.
  template <class Visit>
  void for_each_element(const Expr& origin, const RangeOf& range_of, const Visit& visit) {
    for (std::size_t number = 0; number < shifts_.lines.size(); ++number) {
      const dc::Line& line = shifts_.lines[number];
      for (std::int64_t distance = range_of(line)[0]; distance <= range_of(line)[1]; ++distance) {
        for (const std::int64_t field : fields_of(line))
          visit(line, scalar_of(number, field, distance),
                element_of(line, field, ir::tidy(origin + ir::integer(distance))));
      }
    }
  }

  void load(Block& block, const Expr& origin, const RangeOf& range_of) {
    ir::Builder code(program_, block, location_);
    for_each_element(origin, range_of, [&](const dc::Line& line, const Expr& scalar, const Expr& element) {
      code.assign(scalar, is_private(line) ? ir::constant(scalar.type(), 0) : element);
    });
  }

  void store(Block& block, const Expr& origin, const RangeOf& range_of) {
    ir::Builder code(program_, block, location_);
    for_each_element(origin, range_of, [&](const dc::Line& line, const Expr& scalar, const Expr& element) {
      if (is_stored(line)) code.assign(element, scalar);
    });
  }

  void slide_windows(Block& block) {
    ir::Builder code(program_, block, location_);
    for (std::size_t number = 0; number < shifts_.lines.size(); ++number) {
      const dc::Line& line = shifts_.lines[number];
      for (std::int64_t distance = line.window[0]; distance < line.window[1]; ++distance) {
        for (const std::int64_t field : fields_of(line))
          code.assign(scalar_of(number, field, distance), scalar_of(number, field, distance + 1));
      }
    }
  }

  void add_turn(Block& block, std::size_t number, const Expr& turn, std::int64_t from_origin) {
    const dc::Shifted& shifted = shifts_.statements[number];
    const auto* loop = body_[number].as<ir::Do>();
    Block copy = ir::copy_of(loop != nullptr ? ir::Statements(loop->body) : ir::Statements(&body_[number], 1),
                             labels_);
    ir::rewrite(copy, [&](const Expr& node) {
      const auto touch = std::ranges::find(shifted.touches, node, &dc::Shifted::Touch::element);
      return touch == shifted.touches.end()
                 ? node
                 : scalar_of(touch->line, touch->field, touch->distance + from_origin);
    });
    if (loop != nullptr) ir::substitute(copy, loop->counter, ir::tidy(turn - ir::integer(shifted.lag)));
    std::ranges::move(copy, std::back_inserter(block));
  }

  /// Those before the steady ones, or after.
  void add_turns(Block& block, int end, std::int64_t origin) {
    std::multimap<std::int64_t, std::size_t> turns;
    for (std::size_t number = 0; number < body_.size(); ++number) {
      const auto [first, last] = shifts_.statements[number].turns;
      if (first.end > end || last.end < end) continue;
      for (std::int64_t turn = first.end == end ? first.offset : origin;
           turn <= (last.end == end ? last.offset : origin - 1); ++turn)
        turns.emplace(turn, number);
    }
    for (const auto& [turn, number] : turns) add_turn(block, number, at(end, turn), turn - origin);
  }

  const IndependentLoops& outer_;
  dc::Shifts shifts_;
  ir::Program& program_;
  const Block& body_;
  ir::Procedure labels_;
  ir::Location location_;
  std::map<std::tuple<std::size_t, std::int64_t, std::int64_t>, Expr> scalars_;
};

}  // namespace

bool is_over_fields(const ir::Stmt& stmt) {
  const auto* loop = stmt.as<ir::Do>();
  if (loop == nullptr || !loop->first.is_constant() || loop->step.integer().value_or(0) == 0 ||
      !ir::is_closed(loop->body))
    return false;
  const std::optional<std::int64_t> trips = ir::trip_count(loop->first, loop->last, loop->step).integer();
  return trips && *trips <= plan::thresholds::longest_short_loop;
}

std::optional<FusedInside> with_inner_loops_fused(const IndependentLoops& source, const Context& context) {
  const auto depth = static_cast<int>(source.loops.size());
  ir::Stmt flat = *source.loops.front();
  body_at(flat, depth) = Flattener(flat, context.program).run(body_at(flat, depth));
  IndependentLoops outer = source;
  outer.loops = dc::perfect_loops(flat);
  outer.loops.resize(depth);
  std::optional<dc::Shifts> shifts = dc::least_shifts(context.program, outer.loops, outer.source.back(),
                                                      context.liveness, plan::thresholds::longest_delay);
  if (!shifts) return std::nullopt;
  InnerFusion fusion(outer, std::move(*shifts), context.program);
  FusedInside result{flat, fusion.tests()};
  const Block& body = body_at(result.stand_in, depth) = fusion.run();
  if (ir::count_statements(body) > plan::thresholds::most_fused_inner_statements) return std::nullopt;
  return result;
}

}  // namespace sf95c::xform
