#include "dc_matrix/shifts.h"

#include <algorithm>
#include <limits>
#include <map>

#include "core/ir/affine.h"
#include "core/ir/edit.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::VariableId;

class ShiftFinder {
 public:
  ShiftFinder(const ir::Program& program, const Nest& loops, const ir::Stmt& last,
              const ir::Liveness& liveness, std::int64_t most_distance)
      : program_(program),
        loops_(loops),
        last_(last),
        liveness_(liveness),
        most_(most_distance),
        body_(ir::body_of(*loops.back())),
        changes_(program, {loops.front(), 1}) {}

  std::optional<Shifts> run() {
    const ir::Stmt* first = ir::find_stmt(body_, ir::is_loop);
    if (first == nullptr || first->as<ir::Do>() == nullptr || body_.size() < 2) return std::nullopt;
    result_.ends = {first->as<ir::Do>()->first, first->as<ir::Do>()->last};
    if (!std::ranges::all_of(body_, [&](const ir::Stmt& each) { return note(each); }) || has_second_names())
      return std::nullopt;
    for (const auto& [array, elements] : elements_) add_lines(array, elements);
    for (std::size_t number = 0; number < body_.size(); ++number) {
      if (!place(number)) return std::nullopt;
    }
    return find_steady_turns() ? std::optional(std::move(result_)) : std::nullopt;
  }

 private:
  struct Named {
    Expr element;
    std::size_t statement = 0;
    bool is_write = false;
  };

  struct Variables {
    std::set<VariableId> used;
    std::set<VariableId> written;
  };

  std::optional<NearEnd> near_an_end(const Expr& value, int likely) const {
    for (const int end : {likely, 1 - likely}) {
      const std::optional<std::int64_t> offset = ir::constant_difference(value, result_.ends[end]);
      if (offset && std::abs(*offset) <= most_) return NearEnd{end, *offset};
    }
    return std::nullopt;
  }

  bool note(const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Do>();
    const ir::Statements work = loop != nullptr ? ir::Statements(loop->body) : ir::Statements(&stmt, 1);
    if (!ir::is_closed(work) || ir::find_stmt(work, ir::is_loop) != nullptr) return false;
    const std::size_t number = result_.statements.size();
    Shifted& own = result_.statements.emplace_back();
    for (int end = 0; loop != nullptr && end < 2; ++end) {
      const Expr& bound = end == 0 ? loop->first : loop->last;
      const std::optional<NearEnd> turn = near_an_end(bound, end);
      if (!turn || turn->end != end || !changes_.is_invariant(bound) || loop->step.integer() != 1 ||
          loop->counter.type() != ir::Type::i32)
        return false;
      own.turns[end] = *turn;
    }
    Variables& variables = variables_.emplace_back();
    ir::for_each_use(program_, {&stmt, 1}, [&](const Expr& node) {
      if (node.variable() != ir::no_variable) variables.used.insert(node.variable());
      if (node.is_element()) elements_[node.variable()].push_back({node, number});
    });
    ir::for_each_stmt({&stmt, 1}, [&](const ir::Stmt& each) {
      const Expr target = ir::target_of(each);
      if (target) variables.written.insert(target.variable());
      if (target && target.is_element()) elements_[target.variable()].push_back({target, number, true});
    });
    carried_.merge(ir::exposed_scalars(program_, {&stmt, 1}));
    return true;
  }

  bool has_second_names() const {
    Variables all;
    for (Variables each : variables_) {
      all.used.merge(each.used);
      all.written.merge(each.written);
    }
    return std::ranges::any_of(all.written, [&](VariableId id) {
      return std::ranges::any_of(
          all.used, [&](VariableId other) { return other != id && ir::may_alias(program_, id, other); });
    });
  }

  /// Whether the host can tell its range, and it has one value in an iteration of the outer loops.
  bool is_steady(const Expr& subscript) const {
    return std::ranges::all_of(ir::affine_form(subscript).terms, [&](const ir::Affine::Term& term) {
      const auto counts = [&](const ir::Stmt* loop) { return loop->as<ir::Do>()->counter == term.atom; };
      return changes_.is_invariant(term.atom) || std::ranges::any_of(loops_, counts);
    });
  }

  const ir::Do* loop_of(const Named& named) const { return body_[named.statement].as<ir::Do>(); }

  /// The subscript that every loop walks, if all others are steady.
  std::optional<std::size_t> walked_subscript(const std::vector<Named>& elements) const {
    const auto in_loop = std::ranges::find_if(elements, [&](const Named& each) { return loop_of(each); });
    if (in_loop == elements.end()) return std::nullopt;
    const std::vector<Expr>& subscripts = in_loop->element.operands();
    const std::size_t walked =
        std::ranges::find_if_not(subscripts, [&](const Expr& each) { return is_steady(each); }) -
        subscripts.begin();
    const auto follows = [&](const Named& named) {
      for (std::size_t d = 0; d < subscripts.size(); ++d) {
        const Expr& own = named.element.operands()[d];
        if (!(d != walked                 ? is_steady(own)
              : loop_of(named) != nullptr ? ir::constant_difference(own, loop_of(named)->counter).has_value()
                                          : near_an_end(own, 0).has_value()))
          return false;
      }
      return named.element.is_read();
    };
    return walked < subscripts.size() && std::ranges::all_of(elements, follows) ? std::optional(walked)
                                                                                : std::nullopt;
  }

  /// Nothing if they may or may not be.
  static std::optional<bool> is_in(const Line& line, const Expr& element, bool has_fields) {
    std::optional<bool> answer = true;
    for (std::size_t d = has_fields ? 1 : 0; d < element.operands().size(); ++d) {
      if (d == line.subscript) continue;
      const auto gap = ir::constant_difference(element.operands()[d], line.element.operands()[d]);
      if (gap.value_or(0) != 0) return false;
      if (!gap) answer.reset();
    }
    return answer;
  }

  /// An array that is not made of lines counts as one variable.
  void add_lines(VariableId array, const std::vector<Named>& elements) {
    const std::optional<std::size_t> walked = walked_subscript(elements);
    if (!walked || changes_.moves(array)) return;
    const bool is_written = std::ranges::any_of(elements, &Named::is_write);
    const bool has_fields = std::ranges::all_of(
        elements, [&](const Named& each) { return *walked > 0 && each.element.operands()[0].is_constant(); });
    std::vector<Line> lines;
    const auto line_of = [&](const Named& named) {
      return std::ranges::find_if(
          lines, [&](const Line& each) { return is_in(each, named.element, has_fields) == true; });
    };
    for (const Named& each : elements) {
      const auto may_meet = [&](const Line& line) {
        return !is_in(line, each.element, has_fields).has_value();
      };
      if (is_written && std::ranges::any_of(lines, may_meet)) return;
      if (loop_of(each) != nullptr && line_of(each) == lines.end()) lines.push_back({each.element, *walked});
    }
    if (std::ranges::any_of(elements, [&](const Named& each) { return line_of(each) == lines.end(); }))
      return;
    for (const Named& each : elements) {
      const auto line = line_of(each);
      const std::int64_t field = has_fields ? each.element.operands()[0].integer().value() : 0;
      if (has_fields) line->fields.insert(field);
      line->is_written = line->is_written || each.is_write;
      result_.statements[each.statement].touches.push_back(
          {each.element, result_.lines.size() + (line - lines.begin()), field, 0, each.is_write});
    }
    std::ranges::move(lines, std::back_inserter(result_.lines));
    for (Variables& each : variables_) each.written.erase(array);
  }

  /// Whether the two pass a value in a variable that has no lines, or leave one in it.
  bool share_a_variable(std::size_t a, std::size_t b) const {
    const auto writes_for = [&](const Variables& one, const Variables& other) {
      return std::ranges::any_of(one.written, [&](VariableId id) {
        return other.used.contains(id) && (program_.variables[id].is_array() || carried_.contains(id) ||
                                           liveness_.is_live_after(last_, id));
      });
    };
    return writes_for(variables_[a], variables_[b]) || writes_for(variables_[b], variables_[a]);
  }

  /// By how many turns the statement must be put off to follow those before it; nothing if none would do.
  std::optional<std::int64_t> least_lag(std::size_t number) const {
    const Shifted& own = result_.statements[number];
    std::int64_t lag = 0;
    for (std::size_t before = 0; before < number; ++before) {
      const Shifted& other = result_.statements[before];
      for (const Shifted::Touch& a : other.touches) {
        for (const Shifted::Touch& b : own.touches) {
          if (a.line == b.line && a.field == b.field && (a.is_write || b.is_write))
            lag = std::max(lag, b.distance - a.distance);
        }
      }
      if (!share_a_variable(before, number)) continue;
      if (other.turns[1].end > own.turns[0].end) return std::nullopt;
      if (other.turns[1].end == own.turns[0].end)
        lag = std::max(lag, other.turns[1].offset - own.turns[0].offset);
    }
    return lag;
  }

  const Expr& walked_by(const Shifted::Touch& touch) const {
    return touch.element.operands()[result_.lines[touch.line].subscript];
  }

  bool place(std::size_t number) {
    Shifted& own = result_.statements[number];
    const auto* loop = body_[number].as<ir::Do>();
    const Expr origin = loop != nullptr       ? loop->counter
                        : own.touches.empty() ? Expr{}
                                              : walked_by(own.touches[0]);
    if (loop == nullptr) own.turns.fill(origin ? near_an_end(origin, 0).value() : NearEnd{0, -1});
    for (Shifted::Touch& each : own.touches) {
      const std::optional<std::int64_t> distance = ir::constant_difference(walked_by(each), origin);
      if (!distance || std::abs(*distance) > most_) return false;
      each.distance = *distance;
    }
    if (!origin && !least_lag(number)) own.turns.fill({1, 1});
    const std::optional<std::int64_t> lag = least_lag(number);
    if (!lag || (loop != nullptr && outlives_its_loop(loop->counter.variable()))) return false;
    own.lag = *lag;
    for (NearEnd& each : own.turns) each.offset += *lag;
    for (Shifted::Touch& each : own.touches) each.distance -= *lag;
    return true;
  }

  bool outlives_its_loop(VariableId counter) const {
    return carried_.contains(counter) || liveness_.is_live_after(last_, counter);
  }

  /// Takes one end of the range further out, or with `sign` -1 further in.
  static void move_out(std::array<std::int64_t, 2>& range, int end, std::int64_t to, int sign = 1) {
    range[end] = (end == 1) == (sign > 0) ? std::max(range[end], to) : std::min(range[end], to);
  }

  bool find_steady_turns() {
    constexpr std::int64_t far = std::numeric_limits<int>::max();
    result_.steady = {-far, far};
    for (Line& line : result_.lines) line.window = line.reach = {far, -far};
    for (const bool takes_loops : {true, false}) {
      for (std::size_t number = 0; number < body_.size(); ++number) {
        if (ir::is_loop(body_[number]) == takes_loops) include(result_.statements[number], takes_loops);
      }
    }
    const auto is_narrow = [&](const Line& line) { return line.window[1] - line.window[0] <= most_; };
    return !result_.lines.empty() && std::ranges::all_of(result_.lines, is_narrow) &&
           result_.steady[0] <= 2 * most_ && result_.steady[1] >= -2 * most_;
  }

  void include(const Shifted& own, bool is_loop) {
    for (const auto [end, turn] : own.turns) {
      const int inwards = end == 0 ? 1 : -1;
      move_out(result_.steady, end, is_loop ? turn : turn + inwards, -1);
      for (const Shifted::Touch& each : own.touches) {
        Line& line = result_.lines[each.line];
        move_out(line.reach, end, turn + each.distance);
        if (is_loop) move_out(line.window, end, each.distance);
        if (!is_loop)
          move_out(result_.steady, end, turn + each.distance - line.window[1 - end] + inwards, -1);
      }
    }
  }

  const ir::Program& program_;
  const Nest& loops_;
  const ir::Stmt& last_;
  const ir::Liveness& liveness_;
  std::int64_t most_;
  const ir::Block& body_;
  ir::Changes changes_;
  std::map<VariableId, std::vector<Named>> elements_;
  std::vector<Variables> variables_;  ///< By statement.
  std::set<VariableId> carried_;      ///< The scalars that some statement reads before it assigns them.
  Shifts result_;
};

}  // namespace

std::optional<Shifts> least_shifts(const ir::Program& program, const Nest& loops, const ir::Stmt& last,
                                   const ir::Liveness& liveness, std::int64_t most_distance) {
  return ShiftFinder(program, loops, last, liveness, most_distance).run();
}

}  // namespace sf95c::dc
