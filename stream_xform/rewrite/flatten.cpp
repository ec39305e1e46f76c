#include "stream_xform/rewrite/flatten.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <iterator>

#include "backend/plan/thresholds.h"
#include "stream_xform/rewrite/flat_loops.h"
#include "stream_xform/rewrite/ragged_fusion.h"
#include "stream_xform/rewrite/rewrite_profit.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

void append(Block& block, Block more) {
  std::ranges::move(more, std::back_inserter(block));
}

class NestFinder {
 public:
  NestFinder(Probe& probe, int procedure, ir::Diagnostics& remarks)
      : probe_(probe), program_(probe.program()), procedure_(procedure), remarks_(remarks) {}

  Block run(ir::Statements rest) {
    Block result;
    while (!rest.empty()) {
      std::size_t done = flatten_first(rest, result);
      if (done == 0) done = search_first(rest, result);
      rest = rest.subspan(done);
    }
    return result;
  }

 private:
  /// A loop around the present statement, and the code that keeps shapes through it.
  struct Scope {
    ir::Statements statements;  ///< With the labels that its exits go to.
    Block before;
    Block after;
  };

  /// Gives the number of statements that it has added to `result`.
  std::size_t search_first(ir::Statements rest, Block& result) {
    const Stmt& source = rest.front();
    std::size_t count = 1;
    while (ir::is_loop(source) && count < rest.size() && rest[count].as<ir::Label>() != nullptr) ++count;
    if (ir::is_loop(source)) scopes_.push_back({rest.first(count)});
    Block copy(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(count));
    const bool is_closed_off =
        (source.as<ir::If>() != nullptr && source.as<ir::If>()->is_fallback) ||
        (ir::is_loop(source) && program_.directive(ir::Directive::Kind::host, source) != nullptr);
    const auto inside = ir::blocks_of(source);
    for (std::size_t i = 0; i < inside.size() && !is_closed_off; ++i)
      *ir::blocks_of(copy.front())[i] = run(*inside[i]);
    if (ir::is_loop(source)) {
      copy = joined(std::array{scopes_.back().before, copy, scopes_.back().after});
      scopes_.pop_back();
    }
    append(result, std::move(copy));
    return count;
  }

  /// Takes as many neighbouring nests as share a shape. Gives their number.
  std::size_t flatten_first(ir::Statements rest, Block& result) {
    std::vector<RaggedNest> groups;
    for (const Stmt& stmt : rest) {
      std::optional<RaggedNest> nest = ragged_nest_of(stmt, program_);
      if (nest && has_short_rows(*nest, stmt)) break;
      if (nest && !groups.empty())
        nest = join_nests(groups.back(), *nest, liveness_after(stmt), program_, probe_.solver());
      if (!nest) break;
      groups.push_back(std::move(*nest));
    }
    for (std::size_t count = groups.size(); count > 0; --count) {
      RaggedNest fused = groups[count - 1];
      if (fuse_inner_loops(fused, liveness_after(rest[count - 1]), program_, probe_.solver()) &&
          !flatten(fused, groups[count - 1].loops.size(), rest.first(count), result))
        return count;
      const std::optional<Obstacle> obstacle =
          flatten(groups[count - 1], groups[count - 1].loops.size(), rest.first(count), result);
      if (!obstacle) return count;
      if (count == 1)
        remarks_.add({ir::Severity::remark,
                      rest.front().location,
                      "this ragged nest is not flattened",
                      {obstacle->cause}});
    }
    return 0;
  }

  /// Whether the arrays that it walks keep every row so short that a cluster can take it whole.
  bool has_short_rows(const RaggedNest& nest, const Stmt& loop) {
    const auto is_contiguous = [](const RaggedLoop& each) {
      return static_cast<bool>(each.contiguous_first);
    };
    if (std::ranges::any_of(nest.loops, is_contiguous)) return false;
    dc::Matrix matrix(program_, dc::region_of(program_, {&loop, 1}), probe_.solver());
    const Result<IndependentLoops> outer = find_independent_loops(loop, matrix, probe_.context());
    return outer &&
           probe_.has_room_for(*outer, matrix, probe_.machine().clusters.scratchpad_words).integer() == 1;
  }

  std::function<bool(ir::VariableId)> liveness_after(const Stmt& loop) const {
    return [this, &loop](ir::VariableId id) { return probe_.liveness().is_live_after(loop, id); };
  }

  /// `loops` is the number of inner ones in the source.
  std::optional<Obstacle> flatten(const RaggedNest& nest, std::size_t loops, ir::Statements source,
                                  Block& result) {
    RaggedShape shape(nest, program_);
    Result<Block> flat =
        flat_loops_of(nest, shape, liveness_after(source.back()), probe_, program_.procedures[procedure_]);
    if (!flat) return flat.obstacle();
    if (saving_per_entry(nest) <= 0) {
      keep_on_host(source, result);
      return std::nullopt;
    }
    Scope own;
    Scope* const keeper = outermost_keeper(nest);
    Scope& scope = keeper != nullptr ? *keeper : own;
    append(scope.before, shape.forget());
    append(scope.after, shape.release());
    append(result, own.before);
    append(result, shape.find(least_entries(nest)));
    result.push_back({ir::If{shape.is_usable(), std::move(*flat),
                             ir::copy_of(source, program_.procedures[procedure_]), true},
                      nest.location});
    append(result, own.after);

    std::vector<std::string> notes = {
        "its entries run as one stream, in which a bit marks the end of each row",
        fmt::format("with fewer than {} entries it runs on the host", least_entries(nest))};
    if (keeper != nullptr)
      notes.push_back(fmt::format("its shape is found once for the loop at line {}",
                                  keeper->statements.front().location.line));
    if (source.size() > 1)
      notes.push_back(fmt::format("the {} nests from here on have that shape, and share it", source.size()));
    if (nest.loops.size() < loops)
      notes.push_back(fmt::format("{} inner loops are fused into {}", loops, nest.loops.size()));
    remarks_.add({ir::Severity::remark, nest.location, "this ragged nest is flattened", std::move(notes)});
    return std::nullopt;
  }

  /// As a fallback, so that no later pass takes it apart.
  void keep_on_host(ir::Statements source, Block& result) {
    const ir::Location location = source.front().location;
    result.push_back(
        {ir::If{ir::integer(0), {}, ir::copy_of(source, program_.procedures[procedure_]), true}, location});
    remarks_.add({ir::Severity::remark,
                  location,
                  "this ragged nest stays on the host",
                  {"the host runs it faster than the clusters would, at any length"}});
  }

  double saving_per_entry(const RaggedNest& nest) const {
    double saving = 1;
    for (const RaggedLoop& each : nest.loops)
      saving += saving_per_trip({&each.stmt, 1}, plan::thresholds::streams_to_flatten, program_,
                                probe_.machine(), false);
    return saving;
  }

  std::int64_t least_entries(const RaggedNest& nest) const {
    return std::llround(std::ceil(static_cast<double>(plan::thresholds::instructions_to_flatten) *
                                  probe_.machine().host.cycles_per_instruction / saving_per_entry(nest)));
  }

  /// The outermost loop that leaves the shape alone, and that control can leave only at its end; or null.
  Scope* outermost_keeper(const RaggedNest& nest) {
    const Expr any_row =
        program_.scalar(program_.add({.name = "row", .type = nest.row.type(), .is_temporary = true}));
    std::vector<Expr> inputs = {nest.first_row, nest.last_row, nest.at_row(nest.length, any_row)};
    for (const RaggedLoop& each : nest.loops) {
      if (each.contiguous_first) inputs.push_back(nest.at_row(each.contiguous_first, any_row));
    }
    const auto is_opaque = [](const Stmt& stmt) {
      return stmt.as<ir::Call>() != nullptr || stmt.as<ir::Return>() != nullptr;
    };
    for (Scope& scope : scopes_) {
      const ir::Changes changes(program_, scope.statements);
      if (ir::is_closed(scope.statements) && ir::find_stmt(scope.statements, is_opaque) == nullptr &&
          std::ranges::all_of(inputs, [&](const Expr& each) { return changes.is_invariant(each); }))
        return &scope;
    }
    return nullptr;
  }

  Probe& probe_;
  ir::Program& program_;
  int procedure_;
  ir::Diagnostics& remarks_;
  std::deque<Scope> scopes_;  ///< Outermost first.
};

}  // namespace

void flatten_ragged_nests(Probe& probe, ir::Diagnostics& remarks) {
  std::vector<ir::Procedure>& procedures = probe.program().procedures;
  for (int number = 0; number < std::ssize(procedures); ++number) {
    Block body = NestFinder(probe, number, remarks).run(procedures[number].body);
    procedures[number].body = std::move(body);
  }
}

}  // namespace sf95c::xform
