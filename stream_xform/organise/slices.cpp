#include "stream_xform/organise/slices.h"

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/layout.h"
#include "dc_matrix/over_fetch.h"
#include "stream_xform/organise/groups.h"
#include "stream_xform/organise/slice_boxes.h"
#include "stream_xform/organise/slice_walk.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;
using Kind = Slice::Kind;

class SliceFinder {
 public:
  SliceFinder(LoopBody& body, const dc::Schedule& schedule, MappedNest::Form form, dc::Matrix& matrix,
              Context& context)
      : body_(body),
        flow_(body.flow),
        schedule_(schedule),
        part_(schedule.parts.front()),
        matrix_(matrix),
        context_(context),
        program_(context.program),
        changes_(matrix.dependences.changes_in(*part_.loops.front())),
        are_lines_(form == MappedNest::Form::inner_loop) {}

  Result<Slices> run() {
    const std::vector<bool> live = body_.live_nodes();
    std::map<ir::VariableId, std::vector<NodeId>> by_array;
    for (NodeId id = 0; id < flow_.size(); ++id) {
      if (live[id] && (flow_[id].kind == Node::Kind::read || flow_[id].kind == Node::Kind::write))
        by_array[element_of(id).element.variable()].push_back(id);
    }
    std::map<const ir::Stmt*, std::set<ir::VariableId>> by_loop;
    for (const auto& [array, nodes] : by_array) {
      for (const NodeId id : nodes) {
        if (flow_[id].scope != whole_body) by_loop[body_.loops_around(flow_[id].scope).front()].insert(array);
      }
    }
    for (const auto& each : by_loop) arrays_ = std::max(arrays_, std::ssize(each.second));
    for (const auto& [array, nodes] : by_array) {
      std::vector<SliceBox> boxes = boxes_.boxes_of(array, nodes);
      for (SliceBox& box : boxes) {
        if (!boxes_.obstacle) add_slice(array, box);
      }
      if (boxes_.obstacle) return *boxes_.obstacle;
    }
    const Result<std::vector<Expr>> are_apart = dc::check_boxes(moved_boxes(), schedule_, matrix_);
    if (!are_apart) return are_apart.obstacle();
    result_.tests = std::move(boxes_.tests);
    result_.tests.insert(result_.tests.end(), are_apart->begin(), are_apart->end());
    return std::move(result_);
  }

 private:
  Element& element_of(NodeId id) { return body_.elements[flow_[id].access]; }

  /// Gives the stride of all its elements or records, for which it may take in the whole of its first
  /// subscripts.
  Expr even_out(const ir::Variable& array, SliceBox& box, int fields) {
    std::optional<std::size_t> before;
    Expr stride = array.dimensions[0].stride;
    for (std::size_t d = fields > 1 ? 1 : 0; d < box.spans.size(); ++d) {
      if (box.spans[d].count().integer() == 1) continue;
      if (!before) stride = array.dimensions[d].stride;
      if (before) {
        Span& span = box.spans[*before];
        const ir::Dimension& bounds = array.dimensions[*before];
        if (changes_.is_invariant(span.low)) span = SliceBoxes::whole(bounds);
        const Expr is_even = ir::combine(Op::equal, bounds.stride * span.count(), array.dimensions[d].stride);
        if (is_even.integer() == 0 || !changes_.is_invariant(span.low))
          boxes_.refuse(box, "are not evenly spaced");
        boxes_.tests.push_back(is_even);
      }
      before = d;
    }
    return stride;
  }

  void add_slice(ir::VariableId id, SliceBox& box) {
    const ir::Variable array = program_.variables[id];  // the program gains scalars below
    const bool is_private = body_.privates.contains(id);
    const auto lies_between = [&](const dc::Reference& each) {
      return dc::are_interleaved(program_, id, each.element.variable());
    };
    if (array.is_mixed() || std::ranges::any_of(matrix_.region.references, lies_between))
      return boxes_.refuse(box, "lie among components of other types");
    Slice slice{.kind = Kind::work, .element = boxes_.name_of(box), .pick = box.pick, .words = wide(1)};
    if (!is_private) {
      const auto is_long = [](const Span& span) { return span.count().integer() != 1; };
      if (std::any_of(box.spans.begin() + 1, box.spans.end(), is_long))
        slice.fields = boxes_.fields_of(array, box);
      if (slice.fields > 1) box.spans[0] = SliceBoxes::whole(array.dimensions[0]);
      slice.stride = even_out(array, box, slice.fields);
    }
    std::vector<Expr> pitches;
    for (const Span& span : box.spans) {
      pitches.push_back(slice.words);
      slice.words = slice.words * span.count();
      boxes_.tests.push_back(ir::combine(Op::greater, span.count(), wide(0)));
    }
    const std::optional<std::int64_t> bound = bound_of(slice.words, array, box);
    slice.most_words = slice.words.integer().value_or(std::min(bound.value_or(share()), share()));
    if (!is_private) place_in_memory(slice, id, box);
    const bool is_filled = is_written_whole(box, pitches, slice.words);
    for (const NodeId node : box.nodes) {
      give_index(node, box, pitches, slice);
      slice.is_loaded =
          slice.is_loaded || (!is_private && (flow_[node].kind == Node::Kind::read || !is_filled));
      if (flow_[node].scope != whole_body && !slice.words.is_constant())
        boxes_.tests.push_back(
            ir::combine(Op::greater_equal, body_.loops[flow_[node].scope].span(), wide(0)));
    }
    require_two_ends(slice, box);
    if (bound != slice.most_words || slice.most_words > context_.machine.clusters.scratchpad_words)
      make_room(slice, bound, box);
    if (slice.ends_with_a_tile() && schedule_.runs_rounds() && !boxes_.obstacle) {
      boxes_.refuse(box, "let a kernel call take only one tile");
      boxes_.obstacle.value().is_incidental = true;
    }
    boxes_.tests.push_back(ir::combine(Op::less_equal, slice.words, wide(slice.most_words)));
    result_.slices.push_back(std::move(slice));
  }

  /// No single word that counts from the end may be one that counts from the start.
  void require_two_ends(const Slice& slice, const SliceBox& box) {
    std::int64_t from_start = 0;
    std::int64_t from_end = 0;
    for (const NodeId id : box.nodes) {
      const Element& element = element_of(id);
      if (element.from_end) {
        from_end = std::max(from_end, *element.from_end);
      } else if (flow_[id].scope == whole_body) {
        from_start = std::max(from_start, element.word + 1);
      }
    }
    if (from_end > 0)
      boxes_.tests.push_back(ir::combine(Op::greater_equal, slice.words, wide(from_start + from_end)));
  }

  /// Of the scratchpad.
  std::int64_t share() const { return context_.machine.clusters.scratchpad_words / arrays_; }

  /// For one cluster's line.
  std::int64_t share_of_srf() const {
    return context_.machine.srf_words() / context_.machine.clusters.count /
           (plan::thresholds::buffers_for_a_line * arrays_);
  }

  /// The most words that it can have, by the version's assumptions or its array's bounds.
  std::optional<std::int64_t> bound_of(const Expr& words, const ir::Variable& array, const SliceBox& box) {
    if (const auto known = context_.assumptions.bound(words, schedule_.statements.front())) return known;
    Expr declared = wide(1);
    for (std::size_t d = 0; d < box.spans.size(); ++d) {
      const Span bounds = SliceBoxes::whole(array.dimensions[d]);
      if (box.spans[d].count().integer() != 1) declared = declared * (bounds.high ? bounds.count() : words);
    }
    return declared.integer();
  }

  /// For one that may be too large for the scratchpad. Unless it can stay in the SRF, the nest runs only
  /// where it turns out to fit.
  void make_room(Slice& slice, std::optional<std::int64_t> bound, const SliceBox& box) {
    Slice streamed = slice;
    if (slice.kind == Kind::table && is_record(slice)) streamed.kind = Kind::long_table;
    if ((bound || are_lines_) && can_be_streamed(streamed, static_cast<int>(result_.slices.size()), body_)) {
      slice = std::move(streamed);
      const std::int64_t room = share_of_srf() / slice.padded_rounds.value_or(slice.fields) * slice.fields;
      const bool is_capped = are_lines_ && !slice.words.is_constant() && bound.value_or(room + 1) > room;
      slice.most_words = is_capped ? room : bound.value();
      slice.is_capped = is_capped;
      if (is_capped) result_.most_words = room;
    } else if (!slice.words.is_constant()) {
      result_.most_words = share();
      slice.is_capped = true;
      if (schedule_.copies_of(schedule_.across()) > 1)
        boxes_.refuse(box, "may need all the room that a jam would share out");
      if (in_typical_iteration(slice.words, schedule_.host_loops).integer() > share())
        boxes_.refuse(box, "are mostly too many for the scratchpad");
    }
  }

  bool is_record(const Slice& slice) const {
    const ir::Variable& array = program_.variables[slice.element.variable()];
    return slice.words.integer() == 1 || slice.stride.integer() == isa::size_of(array.type) ||
           (!slice.stride.is_constant() && slice.stride == array.dimensions[0].stride);
  }

  void place_in_memory(Slice& slice, ir::VariableId id, const SliceBox& box) {
    dc::Access& corner = slice.corner = boxes_.corner_of(id, box, &Span::low);
    slice.is_stored = boxes_.is_written(box.nodes);
    for (const dc::Collapse& each : schedule_.collapses) {
      if (ir::constant_difference(corner.stride(each.inner, program_) * each.inner_trips,
                                  corner.stride(each.outer, program_)) != 0)
        boxes_.refuse(box, "do not follow those of the iteration before");
      corner.matrix.col(each.outer).setZero();
    }
    if (box.pick) require_picked_record(slice, box);
    slice.kind = !corner.moves_with(schedule_.across()) && !box.pick ? Kind::table
                 : is_record(slice)                                  ? Kind::record
                                                                     : Kind::column;
    if (slice.kind == Kind::table && slice.is_stored) boxes_.refuse(box, "may be those of another");
    if (slice.fields > 1) require_rows_of_records(slice, box);
    if (slice.kind == Kind::column && slice.fields == 1 &&
        !is_contiguous(corner, schedule_.across(), program_))
      boxes_.refuse(box, "are not adjacent in memory, and nor are those of neighbouring iterations");
    slice.origin = origin_of(id, box);
  }

  /// The records of a tile make one row of a transfer, which must take as many rounds in every tile. A row
  /// that fits in a block is padded to that.
  void require_rows_of_records(Slice& slice, const SliceBox& box) {
    const Machine& machine = context_.machine;
    if (slice.kind != Kind::column || slice.corner.stride(schedule_.across(), program_).integer() !=
                                          slice.fields * isa::size_of(slice.element.type()))
      return boxes_.refuse(box, "are not evenly spaced");
    if (schedule_.takes_whole_tiles() ||
        schedule_.trips[schedule_.across()].integer().value_or(1) % machine.clusters.count == 0)
      return;
    slice.padded_rounds = machine.block_words() / machine.clusters.count;
    const int widest = machine.block_words() / slice.fields;
    if (widest < machine.clusters.count)
      result_.widest_tile = std::min(result_.widest_tile.value_or(widest), widest);
    if (2 * widest < machine.clusters.count)
      boxes_.refuse(box, "are records too long for a tile that does not fill the clusters");
  }

  /// Two iterations that picked one slice would both write some one element of it, so they would not be
  /// independent.
  void require_picked_record(const Slice& slice, const SliceBox& box) {
    const auto stays = [&](const Span& span) { return changes_.is_invariant(span.low); };
    const auto is_common_write = [&](NodeId id) {
      const auto is_linear = [&](NodeId subscript) { return flow_[subscript].is_linear(); };
      return flow_[id].kind == Node::Kind::write && element_of(id).is_certain &&
             std::ranges::all_of(element_of(id).subscripts, is_linear) &&
             std::ranges::all_of(boxes_.box_of(id).spans, stays);
    };
    if (!is_record(slice) || !std::ranges::all_of(box.spans, stays))
      boxes_.refuse(box, "are picked by an index, and are no record");
    if (!slice.is_stored) return;
    const auto write = std::ranges::find_if(box.nodes, is_common_write);
    if (write == box.nodes.end()) return boxes_.refuse(box, "may be those of another");
    for (const ir::Stmt* loop : body_.loops_around(flow_[*write].scope)) {
      const Expr trips = dc::part_of({loop}).trips.front();
      if (!changes_.is_invariant(trips)) return boxes_.refuse(box, "may be those of another");
      boxes_.tests.push_back(ir::combine(Op::greater, trips, wide(0)));
    }
  }

  std::vector<dc::MovedBox> moved_boxes() const {
    std::vector<dc::MovedBox> boxes;
    for (const Slice& slice : result_.slices) {
      if (slice.kind == Kind::work) continue;
      dc::Nest nest = schedule_.host_loops;
      nest.insert(nest.end(), slice.origin.loops.begin(), slice.origin.loops.end());
      boxes.push_back({slice.element, {slice.origin.element, slice.is_stored, nest, slice.pick.has_value()}});
    }
    return boxes;
  }

  plan::Origin origin_of(ir::VariableId array, const SliceBox& box) {
    plan::Origin origin{{}, part_.loops};
    std::vector<Expr> subscripts;
    for (const Span& span : box.spans) {
      if (span.count().integer() == 1) {
        subscripts.push_back(span.low);
        continue;
      }
      const Expr counter = subscripts.emplace_back(context_.program.scalar(
          context_.program.add({.name = ":", .type = ir::Type::i64, .is_temporary = true})));
      origin.loops.push_back(
          &matrix_.adopt({ir::Do{counter, span.low, span.high, wide(1)}, part_.loops.back()->location}));
    }
    origin.element = ir::read(array, program_.variables[array].type, std::move(subscripts),
                              boxes_.name_of(box).location());
    return origin;
  }

  /// The word of an element in the first iteration of its loops, and what each of those adds in an iteration.
  struct Walk {
    Expr start = wide(0);
    std::vector<std::pair<int, Expr>> paces;  ///< By inner loop, the outermost first.
    NodeId rest = no_node;                    ///< From its subscripts that are not linear.
  };

  Walk walk_of(NodeId id, const SliceBox& box, const std::vector<Expr>& pitches) {
    Walk walk;
    for (int scope = flow_[id].scope; scope != whole_body; scope = body_.loops[scope].scope)
      walk.paces.insert(walk.paces.begin(), {scope, wide(0)});
    const std::vector<NodeId> subscripts = element_of(id).subscripts;
    for (std::size_t d = 0; d < subscripts.size(); ++d) {
      Expr first = flow_[subscripts[d]].is_linear() ? flow_[subscripts[d]].expr : wide(0);
      for (auto& [scope, pace] : walk.paces) {
        const ir::Do& loop = *body_.loops[scope].source->as<ir::Do>();
        pace = pace + pitches[d] * loop.step * wide(ir::affine_form(first).coefficient_of(loop.counter));
        first = ir::with_value(first, loop.counter, loop.first);
      }
      walk.start = walk.start + ir::tidy(first - box.spans[d].low) * pitches[d];
      if (flow_[subscripts[d]].is_linear() && changes_.is_invariant(ir::tidy(first - box.spans[d].low)))
        continue;
      if (flow_[subscripts[d]].is_linear()) boxes_.refuse(box, "lie at no fixed places among them");
      NodeId term = subscripts[d];
      if (flow_[term].type != ir::Type::i32) term = flow_.apply(Op::to_i32, {term});
      term = flow_.apply(Op::multiply, {term, flow_.invariant(ir::convert(pitches[d], ir::Type::i32))});
      walk.rest = walk.rest == no_node ? term : flow_.apply(Op::add, {walk.rest, term});
    }
    return walk;
  }

  /// Whether one write takes every word, or several that each take a stretch.
  bool is_written_whole(const SliceBox& box, const std::vector<Expr>& pitches, const Expr& words) {
    std::vector<Span> stretches;
    for (const NodeId id : box.nodes) {
      if (flow_[id].kind != Node::Kind::write) continue;
      const Walk walk = walk_of(id, box, pitches);
      Span stretch{walk.start, walk.start};
      bool is_dense = walk.rest == no_node;
      for (auto level = walk.paces.rbegin(); level != walk.paces.rend(); ++level) {
        const Expr& pace = level->second;
        const bool falls = pace.integer().value_or(0) < 0;
        is_dense = is_dense && ir::constant_difference(falls ? wide(0) - pace : pace, stretch.count()) == 0;
        Expr& end = falls ? stretch.low : stretch.high;
        end = end + pace * (body_.loops[level->first].trips - wide(1));
      }
      if (is_dense) stretches.push_back(stretch);
    }
    Expr next = wide(0);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (Span& each : stretches) {
        if (!each.low || !(ir::constant_difference(next, each.low) >= 0)) continue;
        if (ir::constant_difference(each.high, next).value_or(0) >= 0) next = each.high + wide(1);
        each.low = {};
        has_grown = true;
      }
    }
    return ir::constant_difference(next, words) == 0;
  }

  /// References that walk alike share one index, so that the kernel scheduler can tell them apart.
  void give_index(NodeId id, const SliceBox& box, const std::vector<Expr>& pitches, const Slice& slice) {
    const Walk walk = walk_of(id, box, pitches);
    Element& element = element_of(id);
    element.slice = static_cast<int>(result_.slices.size());
    element.word = ir::affine_form(walk.start).constant;
    if (element.word < 0 || element.word >= slice.most_words) element.word = 0;
    if (walk.paces.empty() && walk.rest == no_node && !slice.words.is_constant())
      element.from_end = ir::constant_difference(slice.words, walk.start);
    NodeId index = flow_.invariant(ir::convert(ir::tidy(walk.start - wide(element.word)), ir::Type::i32));
    for (const auto& [scope, pace] : walk.paces) {
      if (pace.integer() != 0)
        index = cursor(scope, index, flow_.invariant(ir::convert(pace, ir::Type::i32)));
    }
    if (walk.rest != no_node) index = flow_.apply(Op::add, {index, walk.rest});
    std::vector<NodeId>& operands = flow_.edit(id).operands;
    operands.erase(operands.begin(), operands.begin() + std::ssize(element.subscripts));
    if (!flow_.is_integer(index, 0)) operands.insert(operands.begin(), index);
  }

  NodeId cursor(int scope, NodeId first, NodeId pace) {
    const auto [entry, is_new] = cursors_.try_emplace({scope, first, pace});
    if (is_new)
      entry->second = flow_.add(
          {.kind = Node::Kind::counter, .operands = {first}, .scope = scope, .step = flow_[pace].expr});
    return entry->second;
  }

  LoopBody& body_;
  Dataflow& flow_;
  const dc::Schedule& schedule_;
  const dc::Part& part_;
  dc::Matrix& matrix_;
  Context& context_;
  const ir::Program& program_;
  const ir::Changes& changes_;
  bool are_lines_;           ///< They are likely to be too long for the scratchpad.
  std::int64_t arrays_ = 1;  ///< The most that one inner loop walks. A kernel may be cut between two loops.
  std::map<std::tuple<int, NodeId, NodeId>, NodeId> cursors_;
  SliceBoxes boxes_{body_, schedule_, are_lines_, changes_, context_};
  Slices result_;
};

}  // namespace

Result<Slices> find_slices(LoopBody& body, const dc::Schedule& schedule, MappedNest::Form form,
                           dc::Matrix& matrix, Context& context) {
  return SliceFinder(body, schedule, form, matrix, context).run();
}

}  // namespace sf95c::xform
