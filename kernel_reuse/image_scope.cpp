#include "kernel_reuse/image_scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/footprint.h"
#include "backend/plan/srf_allocation.h"
#include "backend/time_model/history.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/array_liveness.h"
#include "kernel_reuse/extent.h"
#include "kernel_reuse/scalar_access.h"
#include "kernel_reuse/users.h"

namespace sf95c::reuse {
namespace {

using ir::both;
using ir::Expr;
using ir::Op;

class ImageCache {
 public:
  ImageCache(plan::Region& region, ir::Statements scope, const ImageShape& layout, xform::Context& context)
      : region_(region),
        scope_(scope),
        context_(context),
        program_(context.program),
        users_(region, layout, context),
        image_{.layout = layout, .resident = static_cast<int>(region.residents.size())} {}

  std::optional<Refusal> keep(std::int64_t words) {
    const std::vector<StatementGroup> groups = users_.groups_of(scope_);
    const std::optional<Accesses> accesses = users_.accesses_of(groups);
    if (!accesses || groups.front().role == Role::none || groups.front().role == Role::needs_memory)
      return Refusal::already_kept;
    if (!set_rows(*accesses, words)) return Refusal::too_few_words;
    is_valid_ = new_flag("is_valid", program_);
    is_dirty_ = new_flag("is_dirty", program_);
    region_.residents.push_back({.array = image_.layout.array,
                                 .scope = scope_,
                                 .words = words,
                                 .is_image = true,
                                 .when_warm = {setting(is_valid_, 1)}});
    region_.resident_copies.push_back(
        {.at = scope_.data(), .afterwards = {setting(is_valid_, 0), setting(is_dirty_, 0)}});

    const bool is_exposed = fill_first(groups);
    is_dead_ = accesses->is_written &&
               (!is_exposed || context_.model.history.count_runs(scope_.front(), region_.procedure) == 1) &&
               context_.array_liveness.is_dead_outside(image_.layout.array, scope_);
    if (accesses->is_written) plan_flush(accesses->written);
    visit(scope_);
    if (!do_relays_fit_) return Refusal::relay_does_not_fit;

    // It is stored as soon as it is final, while the rest of its users run.
    const auto writes = [&](const StatementGroup& group) {
      return ir::Changes(program_, group.statements).changes(image_.layout.array);
    };
    const auto last = std::find_if(groups.rbegin(), groups.rend(), writes);
    if (!is_dead_ && last != groups.rend() && last != groups.rbegin())
      flush(last->statements.back(), ir::integer(1), true);
    if (!is_dead_) flush(scope_.back(), ir::integer(1), true);
    region_.residents[image_.resident].remark = remark();
    return std::nullopt;
  }

 private:
  bool set_rows(const Accesses& accesses, std::int64_t words) {
    const Expr wanted = accesses.rows ? wide(accesses.rows->size()) : image_.layout.rows;
    image_.first = wide(accesses.rows ? accesses.rows->begin : 0);
    const std::optional<std::int64_t> most =
        context_.assumptions.bound(wanted * image_.layout.pitch, scope_.front());
    image_.holds_all = most && *most <= words;
    image_.rows = image_.holds_all ? wanted : ir::combine(Op::min, wanted, wide(words) / image_.layout.pitch);
    const plan::Values& guess = context_.model.values_at(scope_.front(), region_.procedure);
    image_.likely_share = static_cast<double>(guess.of(image_.rows).integer()) /
                          std::max(static_cast<double>(guess.of(wanted).integer()), 1.0);
    return image_.rows.integer() != 0;
  }

  std::string remark() const {
    const std::string name = ir::name_for_user(image_.layout.array, program_);
    return fmt::format("{}{} stays in the SRF {}{}", image_.holds_all ? "" : "the first part of ", name,
                       scope_.size() == 1
                           ? "through this loop"
                           : fmt::format("from here through line {}", scope_.back().location.line),
                       is_dead_ && image_.holds_all ? ", and is never stored" : "");
  }

  /// Leaves out the rows that the first loops will write before anything reads them. Tells whether any are
  /// left.
  bool fill_first(const std::vector<StatementGroup>& groups) {
    const std::optional<std::int64_t> count = image_.rows.integer();
    const std::optional<Rows> written = count ? users_.written_first(groups) : std::nullopt;
    if (!written) return true;
    const std::int64_t first = image_.first.integer().value();
    const std::int64_t grain = image_.layout.is_flat() ? context_.machine.block_words() : 1;
    const std::int64_t end = written->end - first;
    bool fills_any = false;
    for (const Rows rest : {Rows{0, std::min(written->begin - first, *count)},
                            Rows{end < *count ? end / grain * grain : end, *count}}) {
      if (rest.size() <= 0) continue;
      const int loop =
          add_image_transfer(image_, false, wide(rest.begin), wide(rest.size()), region_, context_);
      region_.resident_copies.push_back({.at = scope_.data(), .loop = loop});
      fills_any = true;
    }
    region_.resident_copies.push_back({.at = scope_.data(), .afterwards = {setting(is_valid_, 1)}});
    return fills_any;
  }

  void plan_flush(std::optional<Rows> written) {
    Expr first = wide(0);
    flushed_rows_ = image_.rows;
    if (written) {
      const std::int64_t grain = image_.layout.is_flat() ? context_.machine.block_words() : 1;
      first = (wide(written->begin) - image_.first) / wide(grain) * wide(grain);
      flushed_rows_ = ir::combine(Op::min, wide(written->end) - image_.first, image_.rows) - first;
    }
    flush_loop_ = add_image_transfer(image_, true, first, flushed_rows_, region_, context_);
  }

  void flush(const ir::Stmt& at, const Expr& condition, bool is_after = false) {
    if (!flush_loop_ || condition.integer() == 0) return;
    region_.resident_copies.push_back(
        {.at = &at,
         .is_after = is_after,
         .condition = both(both(is_dirty_, condition), ir::combine(Op::greater, flushed_rows_, wide(0))),
         .loop = flush_loop_,
         .afterwards = {setting(is_dirty_, 0)},
         .is_unlikely = !condition.is_constant()});
  }

  /// The statement uses the array in memory, if the condition holds.
  void write_back_for(const ir::Stmt& at, const Expr& condition, bool writes) {
    flush(at, condition);
    if (writes && condition.integer() != 0)
      region_.resident_copies.push_back({.at = &at,
                                         .condition = condition,
                                         .afterwards = {setting(is_valid_, 0)},
                                         .is_unlikely = !condition.is_constant()});
  }

  /// Only some words go to memory and back, if the statement allows.
  bool write_back_rows_for(const ir::Stmt& at) {
    const std::optional<std::vector<TouchedRows>> all_touched = rows_touched_by(at, image_, context_);
    if (!all_touched) return false;
    for (const TouchedRows& touched : *all_touched) {
      const auto transfer = [&](bool is_store) {
        region_.resident_copies.push_back(
            {.at = &at,
             .is_after = !is_store,
             .condition = both(is_store ? is_dirty_ : is_valid_, touched.is_inside),
             .loop =
                 add_image_transfer(image_, is_store, touched.first_row, touched.rows, region_, context_)});
      };
      if (flush_loop_) transfer(true);
      if (touched.is_written) transfer(false);
    }
    return true;
  }

  void visit(ir::Statements block) {
    const bool may_write_back_rows =
        is_write_back_of_rows_cheaper(block, image_, region_.residents[image_.resident].words, context_);
    for (const StatementGroup& group : users_.groups_of(block)) visit(group, may_write_back_rows);
  }

  void visit(const StatementGroup& group, bool may_write_back_rows) {
    const ir::Stmt& first = group.statements.front();
    if (group.role == Role::user) {
      use(group);
      return;
    }
    const bool leaves = !is_dead_ && leaves_scope(group.statements);
    const bool looks_inside = group.role == Role::around_users ||
                              ((leaves || group.role == Role::needs_memory) && first.as<ir::If>() != nullptr);
    if (looks_inside) {
      if (users_.is_read_by(first) && !(may_write_back_rows && write_back_rows_for(first)))
        write_back_for(first, ir::integer(1), false);
      for (const ir::Block* block : ir::blocks_of(first)) visit(*block);
    } else if (leaves ||
               (group.role == Role::needs_memory && !(may_write_back_rows && write_back_rows_for(first)))) {
      write_back_for(first, ir::integer(1),
                     ir::Changes(program_, group.statements).changes(image_.layout.array));
    }
  }

  bool leaves_scope(ir::Statements statements) const {
    return ir::find_stmt(statements, [&](const ir::Stmt& each) {
             const auto* jump = each.as<ir::Jump>();
             const auto is_target = [&](const ir::Stmt& other) {
               return other.as<ir::Label>() != nullptr && other.as<ir::Label>()->id == jump->target;
             };
             return each.as<ir::Return>() != nullptr ||
                    (jump != nullptr && ir::find_stmt(scope_, is_target) == nullptr);
           }) != nullptr;
  }

  void use(const StatementGroup& group) {
    const ir::Stmt& at = group.statements.front();
    const bool writes = ir::Changes(program_, group.statements).changes(image_.layout.array);
    const Expr streams = group.is_all_streamed;
    write_back_for(at, ir::logical_not(streams), writes);
    if (!fill_loop_) fill_loop_ = add_image_transfer(image_, false, wide(0), image_.rows, region_, context_);
    const Expr has_rows = ir::combine(Op::greater, image_.rows, wide(0));
    region_.resident_copies.push_back({.at = &at,
                                       .condition = both(both(ir::logical_not(is_valid_), streams), has_rows),
                                       .loop = fill_loop_,
                                       .afterwards = {setting(is_valid_, 1)}});
    if (writes)
      region_.resident_copies.push_back(
          {.at = &at, .condition = both(is_valid_, streams), .afterwards = {setting(is_dirty_, 1)}});

    // A cover runs all or none of its strips, but the host may take a part of a direct loop.
    const bool may_have_gaps = !context_.assumptions.assume(image_.layout.is_contiguous, at).is_constant();
    for (const int id : group.loops) {
      plan::StripLoop& loop = region_.loop(id);
      const bool may_lack_image = may_have_gaps || (loop.coverage && !streams.is_constant());
      do_relays_fit_ = do_relays_fit_ &&
                       attach(image_, may_lack_image ? is_valid_ : ir::integer(1), loop, region_, context_);
    }
  }

  plan::Region& region_;
  ir::Statements scope_;
  xform::Context& context_;
  ir::Program& program_;
  Users users_;
  Image image_;
  Expr is_valid_;
  Expr is_dirty_;
  bool is_dead_ = false;
  bool do_relays_fit_ = true;
  std::optional<int> fill_loop_;
  std::optional<int> flush_loop_;
  Expr flushed_rows_;
};

class ScopeFinder {
 public:
  ScopeFinder(const plan::Region& region, const ImageShape& layout, xform::Context& context,
              std::vector<Candidate>& candidates)
      : region_(region),
        shape_(layout),
        context_(context),
        users_(region, layout, context),
        guesses_(context.model.values_at(region.statements.front(), region.procedure)),
        candidates_(candidates) {}

  void run(ir::Statements block) {
    const std::vector<StatementGroup> groups = users_.groups_of(block);
    std::vector<std::size_t> stretch;
    for (std::size_t at = 0; at <= groups.size(); ++at) {
      if (at == groups.size() || groups[at].role == Role::needs_memory) {
        if (stretch.size() > 2)
          propose(std::span(groups).subspan(stretch.front(), stretch.back() + 1 - stretch.front()));
        stretch.clear();
      } else if (groups[at].role != Role::none) {
        if (!stretch.empty())
          propose(std::span(groups).subspan(stretch.back(), at + 1 - stretch.back()),
                  groups[at].role == Role::user && groups[stretch.back()].role == Role::user);
        stretch.push_back(at);
      }
      if (at == groups.size() || groups[at].role != Role::around_users) continue;
      if (ir::is_loop(groups[at].statements.front())) propose({&groups[at], 1});
      for (const ir::Block* inner : ir::blocks_of(groups[at].statements.front())) run(*inner);
    }
  }

 private:
  void propose(std::span<const StatementGroup> groups, bool can_be_partial = true) {
    const ir::Statements scope(groups.front().statements.data(), &groups.back().statements.back() + 1);
    const std::optional<Accesses> accesses = users_.accesses_of(groups);
    if (!accesses || is_entered(scope) || ir::Changes(context_.program, scope).moves(shape_.array)) return;
    Candidate candidate{.kind = ImageCandidate{shape_},
                        .array = shape_.array,
                        .scope = scope,
                        .is_whole_stream = accesses->is_same_for_all,
                        .can_be_partial = can_be_partial};
    const Expr rows = accesses->rows ? wide(accesses->rows->size()) : shape_.rows;
    if (const auto most = context_.assumptions.bound(rows * shape_.pitch, scope.front()))
      candidate.words = plan::whole_blocks(*most, context_.machine);
    candidate.likely_words =
        std::clamp<std::int64_t>(guesses_.of(shape_.rows * shape_.pitch).integer(), 1, std::int64_t{1} << 40);
    double most = 0;
    for (const auto& [transfer, loop] : accesses->transfers) {
      candidate.saved_cycles += cycles_spent(*transfer, *loop, scope, context_.model);
      most = std::max(most, cycles_spent(*transfer, *loop, {}, context_.model));
    }
    candidate.saved_cycles -= most;
    candidates_.push_back(std::move(candidate));
  }

  /// Whether some jump from outside may land in it.
  bool is_entered(ir::Statements scope) const {
    return std::ranges::any_of(scope, [&](const ir::Stmt& stmt) {
      const auto comes_in = [&](const ir::Stmt& each) {
        return each.as<ir::Jump>() != nullptr && each.as<ir::Jump>()->target == stmt.as<ir::Label>()->id &&
               !ir::holds(scope, each);
      };
      return stmt.as<ir::Label>() != nullptr &&
             ir::find_stmt(context_.program.procedures[region_.procedure].body, comes_in) != nullptr;
    });
  }

  const plan::Region& region_;
  ImageShape shape_;
  xform::Context& context_;
  Users users_;
  plan::Values guesses_;
  std::vector<Candidate>& candidates_;
};

}  // namespace

std::vector<Candidate> image_candidates(const plan::Region& region, xform::Context& context) {
  std::map<ir::VariableId, bool> has_rectangles;
  for (const plan::StripLoop& loop : region.loops) {
    for (const plan::Transfer* transfer : loop.transfers()) {
      if (!loop.is_spare) has_rectangles[transfer->array()] |= is_rectangle(*transfer, context.program);
    }
  }
  std::vector<Candidate> candidates;
  for (const auto& [array, has_rows] : has_rectangles) {
    if (const std::optional<ImageShape> layout =
            image_shape_of(array, has_rows, context.program, context.machine))
      ScopeFinder(region, *layout, context, candidates).run(region.statements);
  }
  return candidates;
}

std::optional<Refusal> add_resident(const ImageCandidate& kind, const Candidate& candidate,
                                    std::int64_t words, plan::Region& region, xform::Context& context) {
  const auto is_in_the_way = [&](const plan::Resident& other) {
    return other.array == candidate.array && other.is_image &&
           plan::do_scopes_meet(other.scope, candidate.scope);
  };
  if (std::ranges::any_of(region.residents, is_in_the_way)) return Refusal::already_kept;
  return ImageCache(region, candidate.scope, kind.layout, context).keep(words);
}

}  // namespace sf95c::reuse
