#include "backend/plan/stream_program/control.h"

#include <algorithm>
#include <set>

#include "backend/plan/stream_program/builder.h"
#include "core/ir/edit.h"

namespace sf95c::stream {
namespace {

using isa::Op;

class ControlLowering {
 public:
  explicit ControlLowering(Resources& resources)
      : resources_(resources),
        region_(resources.region),
        code_(resources.source),
        has_barrier_(code_.variable()) {}

  Program lower(ir::Statements statements) {
    if (!region_.loops.empty()) code_.assign(has_barrier_, code_.constant(0));
    lower_block(statements);
    return code_.finish();
  }

 private:
  using BlockLowering = void (ControlLowering::*)(ir::Statements);

  void lower_block(ir::Statements statements) {
    while (!statements.empty()) {
      const plan::Cover* cover = region_.first_cover_at(statements.front());
      const ir::Statements unit = statements.first(cover != nullptr ? cover->statements.size() : 1);
      lower_resident_copies(unit.front(), false);
      lower_alternatives(unit);
      lower_resident_copies(unit.back(), true);
      statements = statements.subspan(unit.size());
    }
  }

  /// The statements of a cover come this way again for the case that its condition fails.
  void lower_alternatives(ir::Statements statements) {
    while (!statements.empty()) {
      const ir::Stmt& stmt = statements.front();
      const auto cover = std::ranges::find_if(region_.covers, [&](const plan::Cover& each) {
        return each.statements.data() == &stmt && tried_.insert(&each).second;
      });
      if (cover != region_.covers.end()) {
        lower_cover(*cover);
      } else if (const plan::StripLoop* loop = region_.direct_loop(stmt)) {
        lower_direct(*loop);
      } else if (!ir::is_optional(stmt)) {
        lower_source(stmt, &ControlLowering::lower_block);
      }
      statements = statements.subspan(cover != region_.covers.end() ? cover->statements.size() : 1);
    }
  }

  void lower_on_host(ir::Statements statements) {
    for (const ir::Stmt& stmt : statements) lower_source(stmt, &ControlLowering::lower_on_host);
  }

  void lower_source(const ir::Stmt& stmt, BlockLowering lower_inside) {
    const auto is_inside = [&](const plan::ResidentCopy& each) {
      return each.at != &stmt && ir::holds({&stmt, 1}, *each.at);
    };
    if (ir::find_stmt({&stmt, 1}, ir::is_loop) == nullptr &&
        std::ranges::none_of(region_.resident_copies, is_inside))
      return code_.run_on_host({&stmt, 1});
    if (const auto* test = stmt.as<ir::If>()) tests_.push_back(test->condition);
    const std::size_t outer_tests = tests_.size();
    Source source{&stmt};
    code_.forget_all();
    for (const ir::Block* block : ir::blocks_of(stmt))
      source.blocks.push_back(code_.nest(Builder::Scope::plain, [&] { (this->*lower_inside)(*block); }));
    const auto* loop = stmt.as<ir::Do>();
    for (const ir::Expr& test : std::span(tests_).subspan(outer_tests)) {
      if (loop != nullptr && ir::depends_on(resources_.source, test, loop->counter.variable()))
        source.tests.push_back(test);
    }
    code_.add({std::move(source)});
  }

  void lower_resident_copies(const ir::Stmt& stmt, bool after) {
    for (const plan::ResidentCopy& copy : region_.resident_copies) {
      if (copy.at != &stmt || copy.is_after != after) continue;
      tests_.push_back(copy.condition);
      const Operand is_due = code_.term(copy.condition);
      code_.only_if(copy.is_unlikely ? code_.assumed(is_due, 0) : is_due, true, [&] {
        if (copy.loop) run(region_.loop(*copy.loop));
        code_.run_on_host(copy.afterwards);
      });
    }
  }

  void run(const plan::StripLoop& loop) {
    code_.only_if(has_barrier_, false, [&] {
      code_.send({{isa::Barrier{}}});
      code_.assign(has_barrier_, code_.constant(1));
    });
    code_.add({Run{&loop}});
    if (!loop.axes.empty() || !loop.setup.empty() || !loop.afterwards.empty()) code_.forget_all();
  }

  void checked(const plan::Cover* cover, const plan::StripLoop& loop, const std::function<void()>& write) {
    if (!resources_.checks || loop.stop) return write();
    code_.forget_all();
    code_.add({Checked{cover, &loop, code_.nest(Builder::Scope::plain, write)}});
  }

  void lower_cover(const plan::Cover& cover) {
    code_.run_on_host(cover.preparation);
    const Operand holds = code_.copy(code_.assumed(code_.term(cover.condition), 1));
    code_.only_if(holds, true, [&] {
      checked(&cover, region_.loop(cover.loops.front()), [&] {
        for (const int id : cover.loops)
          code_.only_if(has_strips(region_.loop(id)), true, [&] { run(region_.loop(id)); });
        code_.run_on_host(cover.afterwards);
      });
    });
    code_.only_if(holds, false, [&] { lower_alternatives(cover.statements); });
  }

  Operand has_strips(const plan::StripLoop& loop) {
    Operand all = code_.constant(1);
    for (const plan::Axis& axis : loop.axes) {
      if (loop.time_tile) break;  // its setup gives the extents
      const Operand some = code_.assumed(code_.term(ir::combine(Op::less, axis.begin, axis.end)), 1);
      all = code_.apply(Op::logical_and, all, some, no_operand, isa::Type::i32);
    }
    return all;
  }

  /// The host takes the iterations before the strips' and after them; or all, unless there is a spare.
  void lower_direct(const plan::StripLoop& loop) {
    const plan::Coverage& coverage = loop.coverage.value();
    const plan::StripLoop* spare = region_.direct_loop(*loop.source, &loop);
    code_.run_on_host(coverage.bounds);
    // A short run should not pay for the other tests.
    const Operand may_pay = coverage.min_trips > 1 ? is_long(coverage.trips, coverage) : code_.constant(1);
    Operand is_streamed = code_.constant(0);
    if (code_.integer(may_pay)) {
      if (code_.integer(may_pay) != 0) is_streamed = lower_strips_of(loop, spare != nullptr);
    } else {
      is_streamed = code_.variable();
      code_.assign(is_streamed, code_.constant(0));
      code_.only_if(may_pay, true,
                    [&] { code_.assign(is_streamed, lower_strips_of(loop, spare != nullptr)); });
    }
    code_.forget_all();
    code_.only_if(is_streamed, false, [&] {
      spare != nullptr ? lower_direct(*spare) : lower_on_host({loop.source, 1});
    });
  }

  Operand is_long(const ir::Expr& trips, const plan::Coverage& coverage) {
    return code_.assumed(code_.term(ir::combine(Op::greater_equal, trips, ir::integer(coverage.min_trips))),
                         1);
  }

  /// Gives whether they have run.
  Operand lower_strips_of(const plan::StripLoop& loop, bool has_spare) {
    const plan::Coverage& coverage = loop.coverage.value();
    const Operand may_stream =
        code_.assumed(code_.term(coverage.condition), 1,
                      has_spare ? Assume::Risk::spoils_prediction : Assume::Risk::slight);
    const Operand is_streamed =
        code_.copy(code_.apply(Op::logical_and, may_stream, is_long(coverage.end - coverage.begin, coverage),
                               no_operand, isa::Type::i32));
    code_.only_if(is_streamed, true, [&] {
      Operand rest = code_.copy(code_.term(coverage.end));
      leave_to_host(loop, code_.constant(0), code_.term(coverage.begin));
      checked(nullptr, loop, [&] { run(loop); });
      if (loop.stop)
        rest = code_.apply(Op::select, code_.term(loop.stop->is_reached), code_.term(loop.stop->iteration),
                           rest);
      leave_to_host(loop, rest, code_.term(coverage.trips));
      const ir::Expr& counter = loop.source->as<ir::Do>()->counter;
      const ir::Expr last = ir::convert(coverage.first + coverage.trips * coverage.step, counter.type());
      code_.add({Write{counter, code_.use(code_.term(last))}});
    });
    return is_streamed;
  }

  void leave_to_host(const plan::StripLoop& loop, Operand begin, Operand end) {
    if (code_.integer(code_.apply(Op::less, begin, end)) == 0) return;
    code_.add({Iterations{&loop, code_.use(begin), code_.use(end)}});
    code_.forget_all();
  }

  Resources& resources_;
  const plan::Region& region_;
  Builder code_;
  Operand has_barrier_;  ///< Whether this run of the region has sent its barrier.
  std::set<const plan::Cover*> tried_;
  std::vector<ir::Expr> tests_;  ///< All so far that decide whether some loop runs.
};

}  // namespace

Program lower_control(ir::Statements statements, Resources& resources) {
  return ControlLowering(resources).lower(statements);
}

}  // namespace sf95c::stream
