#include "stream_xform/body/tables.h"

#include <fmt/format.h>

#include <limits>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "core/ir/conditions.h"
#include "dc_matrix/layout.h"

namespace sf95c::xform {
namespace {

using ir::Op;
using Way = BodyAccess::Way;

void watch_index(const BodyAccess& access, LoopBody& body, ir::Program& program) {
  Dataflow& flow = body.flow;
  const NodeId last = flow.invariant(ir::convert(access.index_limit, ir::Type::i32) - ir::integer(1));
  const NodeId signs = flow.apply(Op::bit_or, {access.index, flow.apply(Op::subtract, {last, access.index})});
  const ir::Expr seen = program.scalar(program.add({.name = "signs", .is_temporary = true}));
  body.reductions.push_back({seen, Op::bit_or, signs});
  body.watches.push_back({seen, ir::combine(Op::less, seen, ir::integer(0)), access.element.location(),
                          fmt::format("a subscript of {} is out of bounds\n"
                                      "keep the subscript within the bounds, or make the array larger",
                                      program.variables[access.element.variable()].name)});
}

const Node& shift_of(const BodyAccess& access, const LoopBody& body) {
  return body.flow[access.subscripts.front()];
}

class TableChooser {
 public:
  TableChooser(LoopBody& body, const dc::Nest& loops, TableSizes& sizes, const Context& context)
      : body_(body),
        only_loop_(loops.size() == 1 && body.effects.empty() ? loops[0]->as<ir::Do>() : nullptr),
        sizes_(sizes),
        program_(context.program),
        machine_(context.machine),
        srf_words_(machine_.srf.indexed ? plan::stream_capacity(machine_) / 2 : 0) {
    for (const ir::Stmt* each : loops) {
      const ir::Do& loop = *each->as<ir::Do>();
      trips_ = trips_ * ir::trip_count(loop.first, loop.last, loop.step);
    }
  }

  void choose(int number) {
    BodyAccess& access = body_.accesses[number];
    for (int other = 0; other < number; ++other) {
      const BodyAccess& table = body_.accesses[other];
      const bool is_whole = table.way == Way::scratchpad || table.way == Way::in_srf;
      if (is_whole && table.base == access.base && table.index_limit == access.index_limit)
        return look_up(access, table.way, other, body_.flow[table.loaded].offset);
    }
    const std::int64_t clusters = machine_.clusters.count;
    const std::int64_t room = (machine_.clusters.scratchpad_words - body_.table_words) / clusters * clusters;
    const std::int64_t size = access.index_limit.integer().value_or(0);
    const bool pays = trips_.integer().value_or(size) >= size;
    // A table is loaded with its gaps, which in a section may belong to another array.
    const ir::Expr is_its_own = ir::apply(
        Op::logical_or, {dc::is_contiguous(program_.variables[access.element.variable()]), access.is_dense});
    const auto fits = [&](std::int64_t most) {
      return (access.table_words = sizes_.fit(access.index_limit, most, is_its_own).value_or(0)) > 0;
    };
    if (pays && (size > 0 || srf_words_ == 0) && !(size == 0 && has_window(access)) && fits(room)) {
      take_scratchpad(number, Way::scratchpad);
    } else if (room / clusters / 2 * clusters > std::max<std::int64_t>(clusters, 2) && has_window(access)) {
      access.table_words = room / clusters / 2 * clusters;  // the rest is for other tables and for spills
      take_scratchpad(number, Way::window);
      require_window_inside(access);
    } else if (pays && fits(srf_words_)) {
      srf_words_ -= access.table_words;
      look_up(access, Way::in_srf, number, 0);
    }
  }

 private:
  bool has_window(const BodyAccess& access) const {
    if (only_loop_ == nullptr || access.subscripts.size() != 1 || access.guard != no_node) return false;
    const Node& shift = shift_of(access, body_);
    if (!(shift.is(Op::shift_right) || shift.is(Op::shift_right_signed)) || shift.type != ir::Type::i32)
      return false;
    const Node& shifted = body_.flow[shift.operands[0]];
    const Node& count = body_.flow[shift.operands[1]];
    const std::int64_t bits = count.is_invariant() ? count.expr.integer().value_or(0) : 0;
    return shifted.is_linear() && (shifted.slope * only_loop_->step).integer() == 1 &&
           bits >= plan::thresholds::least_window_shift && bits < std::numeric_limits<std::int32_t>::digits &&
           program_.variables[access.element.variable()].dimensions[0].upper;
  }

  void require_window_inside(const BodyAccess& access) {
    const ir::Dimension& dimension = program_.variables[access.element.variable()].dimensions[0];
    for (const ir::Expr& trip : {ir::integer(0), trips_ - ir::integer(1)}) {
      const ir::Expr subscript = window_subscript(access, body_, only_loop_->first + trip * only_loop_->step);
      body_.conditions.push_back(both(is_safe(subscript, program_), is_within(subscript, dimension)));
    }
  }

  void take_scratchpad(int number, Way way) {
    BodyAccess& access = body_.accesses[number];
    const int clusters = machine_.clusters.count;
    look_up(access, way, number, body_.table_words);
    body_.table_words += static_cast<int>((access.table_words + clusters - 1) / clusters * clusters);
  }

  void look_up(BodyAccess& access, Way way, int table, int first_word) {
    access.way = way;
    access.is_conditional = false;
    Node& node = body_.flow.edit(access.loaded);
    node.kind = Node::Kind::operation;
    node.access = table;
    node.offset = first_word;
    node.operands = {way == Way::window ? access.subscripts.front() : access.index};
  }

  LoopBody& body_;
  const ir::Do* only_loop_;
  ir::Expr trips_ = ir::wide(1);
  TableSizes& sizes_;
  const ir::Program& program_;
  const Machine& machine_;
  std::int64_t srf_words_;  ///< That tables may still take.
};

}  // namespace

void use_tables(LoopBody& body, const dc::Nest& loops, const ir::Changes& changes, TableSizes& sizes,
                const Context& context) {
  const std::vector<bool> live = body.live_nodes();
  TableChooser chooser(body, loops, sizes, context);
  for (int number = 0; number < std::ssize(body.accesses); ++number) {
    const BodyAccess& access = body.accesses[number];
    if (access.is_indexed() && access.loaded != no_node && live[access.loaded] &&
        !body.flow[access.loaded].is_inner_gather() && !changes.changes(access.element.variable()))
      chooser.choose(number);
  }
}

void watch_indices(LoopBody& body, ir::Program& program) {
  if (body.exit != no_node) return;  // such an index is an exit
  for (const BodyAccess& access : body.accesses) {
    if (access.way >= Way::scratchpad && access.way != Way::window && access.way != Way::marked)
      watch_index(access, body, program);
  }
}

ir::Expr window_subscript(const BodyAccess& access, const LoopBody& body, const ir::Expr& counter) {
  const Node& shift = shift_of(access, body);
  const ir::Expr shifted = with_value(body.flow[shift.operands[0]].expr, body.flow[0].expr, counter);
  return ir::apply(shift.op, {shifted, body.flow[shift.operands[1]].expr});
}

ir::Expr window_words(const BodyAccess& access, const LoopBody& body, const ir::Expr& iterations) {
  return ir::apply(Op::shift_right, {iterations, body.flow[shift_of(access, body).operands[1]].expr}) +
         ir::integer(2);
}

std::int64_t window_iterations(const BodyAccess& access, const LoopBody& body) {
  return ((access.table_words - 1) << body.flow[shift_of(access, body).operands[1]].expr.bits()) - 1;
}

}  // namespace sf95c::xform
