#include "stream_xform/coarse/grid/hulls.h"

#include <utility>

#include "core/ir/affine.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

/// Works along one axis.
class HullFinder {
 public:
  HullFinder(Stencil& stencil, int axis, const ir::Program& program)
      : stencil_(stencil), fields_(stencil.fields), axis_(axis), program_(program) {}

  void run() {
    for (int field = 0; field < std::ssize(fields_); ++field) enclose(field);
    align_starts();
    Expr& extent = stencil_.extents[axis_] = wide(1);
    for (const Field& field : fields_) {
      if (field.subscripts[axis_] == no_subscript) continue;
      const Expr own = stencil_.extent_of(field, axis_);
      const std::optional<std::int64_t> more = ir::constant_difference(own, extent);
      extent = extent.integer() == 1 || more > 0 ? own : more ? extent : ir::combine(Op::max, extent, own);
    }
    if (axis_ == x) std::ranges::for_each(fields_, [&](Field& each) { align_end(each); });
  }

 private:
  void require_order(const Expr& a, const Expr& b) {
    stencil_.time_loop.conditions.push_back(ir::combine(Op::less_equal, ir::tidy(a - b), wide(0)));
  }

  /// The ends come from the statements along the axis. Those that cannot be compared with them, as of an edge
  /// or a source in the middle, are tested at run time.
  void enclose(int field) {
    std::vector<Interval> touched;
    for (const std::vector<FieldAccess>& uses : stencil_.uses) {
      for (const FieldAccess& use : uses) {
        if (use.field == field) touched.push_back(use.box[axis_]);
      }
    }
    Interval& hull = fields_[field].hull[axis_] = std::ranges::max(touched, {}, [](const Interval& each) {
      return ir::constant_difference(each.high, each.low).value_or(std::numeric_limits<std::int64_t>::max());
    });
    for (const auto& [low, high] : touched) {
      if (ir::constant_difference(hull.low, low) > 0) hull.low = low;
      if (ir::constant_difference(high, hull.high) > 0) hull.high = high;
    }
    for (const auto& [low, high] : touched) {
      require_order(hull.low, low);
      require_order(high, hull.high);
    }
  }

  /// The median of what the field's subscript exceeds that of a settled one by, in a statement that stores
  /// one of the two; plus the other's start.
  Expr start_in_line(int field, const std::vector<Expr>& starts) const {
    for (std::size_t statement = 0; statement < stencil_.uses.size(); ++statement) {
      const std::vector<FieldAccess>& uses = stencil_.uses[statement];
      std::vector<Expr> found;
      for (int own = 0; own < std::ssize(uses); ++own) {
        for (int other = 0; uses[own].field == field && other < std::ssize(uses); ++other) {
          const auto leads = [&](int access) {
            return stencil_.time_loop.statements[statement].stores(access) ||
                   access == stencil_.anchors[statement];
          };
          const int settled = uses[other].field;
          if (settled < 0 || !starts[settled] || fields_[settled].subscripts[axis_] == no_subscript ||
              (!leads(own) && !leads(other)))
            continue;
          found.push_back(ir::tidy(uses[own].place[axis_] - uses[other].place[axis_] + starts[settled]));
        }
      }
      const auto lead = [&](const Expr& each) {
        return ir::constant_difference(each, fields_[field].hull[axis_].low);
      };
      std::erase_if(found, [&](const Expr& each) { return !lead(each); });
      std::ranges::sort(found, {}, lead);
      if (!found.empty()) return found[found.size() / 2];
    }
    return {};
  }

  void align_starts() {
    std::vector<Expr> starts(fields_.size());
    for (auto next = starts.begin(); next != starts.end();
         next = std::ranges::find(starts, false, &Expr::operator bool)) {
      *next = fields_[next - starts.begin()].hull[axis_].low;
      for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (int field = 0; field < std::ssize(fields_); ++field) {
          if (starts[field]) continue;
          starts[field] = start_in_line(field, starts);
          if (starts[field]) has_grown = true;
        }
      }
    }
    std::int64_t excess = 0;
    for (std::size_t field = 0; field < fields_.size(); ++field)
      excess =
          std::max(excess, ir::constant_difference(starts[field], fields_[field].hull[axis_].low).value());
    for (std::size_t number = 0; number < fields_.size(); ++number) {
      Field& field = fields_[number];
      const Expr start = ir::tidy(starts[number] - wide(excess));
      if (field.subscripts[axis_] == no_subscript ||
          ir::constant_difference(start, field.hull[axis_].low) == 0)
        continue;
      if (!is_on_chip(field) && !(ir::constant_difference(start, bounds_of(field).lower) >= 0)) continue;
      field.hull[axis_].low = start;
      field.is_loaded = field.is_loaded || field.is_stored;
    }
  }

  /// Short rows must be stored one by one, which in three dimensions does not pay.
  void align_end(Field& field) {
    if (field.subscripts[x] == no_subscript || !field.is_loaded || !field.is_stored) return;
    const Expr end = ir::tidy(field.hull[x].low + stencil_.extents[x] - wide(1));
    const Expr& upper = bounds_of(field).upper;
    if (!upper) return;
    const std::optional<std::int64_t> room = ir::constant_difference(upper, end);
    if (room ? *room < 0 : stencil_.dimensions < std::ssize(axes)) return;
    require_order(end, upper);
    field.hull[x].high = end;
  }

  static bool is_on_chip(const Field& field) { return !field.is_loaded && !field.is_stored; }

  const ir::Dimension& bounds_of(const Field& field) const {
    return program_.variables[field.array()].dimensions[field.subscripts[axis_]];
  }

  Stencil& stencil_;
  std::vector<Field>& fields_;
  int axis_;
  const ir::Program& program_;
};

}  // namespace

void find_hulls(Stencil& stencil, const ir::Program& program) {
  for (const int axis : axes) HullFinder(stencil, axis, program).run();
}

}  // namespace sf95c::xform::stencil
