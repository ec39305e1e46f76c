#include "stream_xform/organise/slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/layout.h"
#include "stream_xform/organise/groups.h"
#include "stream_xform/organise/slice_walk.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;
using Kind = Slice::Kind;

/// The values of one subscript in one iteration, as i64. They may read the counters of the schedule's loops.
struct Span {
  Expr low;
  Expr high;
  Expr below = wide(0);  ///< How far `hull` has taken each end from that of the first reference.
  Expr above = wide(0);

  Expr count() const { return ir::tidy(high - low + wide(1)); }
};

/// The nodes that read or write one slice.
struct SliceBox {
  std::vector<Span> spans;
  std::vector<NodeId> nodes;
  std::optional<int> pick;
};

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
      std::vector<SliceBox> boxes = boxes_of(array, nodes);
      for (SliceBox& box : boxes) {
        if (!obstacle_) add_slice(array, box);
      }
      if (obstacle_) return *obstacle_;
    }
    return std::move(result_);
  }

 private:
  Element& element_of(NodeId id) { return body_.elements[flow_[id].access]; }

  /// A reference in an inner loop stands for more of the box than any other.
  const Expr& name_of(const SliceBox& box) {
    const auto inner =
        std::ranges::find_if(box.nodes, [&](NodeId id) { return flow_[id].scope != whole_body; });
    return element_of(inner != box.nodes.end() ? *inner : box.nodes.front()).element;
  }

  void refuse(const SliceBox& box, std::string_view why) {
    const Expr& element = name_of(box);
    obstacle_ = {
        fmt::format("the elements of {} that one iteration uses {}", ir::to_source(element, program_), why),
        {},
        {element.location()}};
  }

  bool is_written(const std::vector<NodeId>& nodes) const {
    return std::ranges::any_of(nodes, [&](NodeId id) { return flow_[id].kind == Node::Kind::write; });
  }

  static Span whole(const ir::Dimension& bounds) {
    return {ir::convert(bounds.lower, ir::Type::i64),
            bounds.upper ? ir::convert(bounds.upper, ir::Type::i64) : Expr{}};
  }

  SliceBox box_of(NodeId id) {
    const Element& element = element_of(id);
    const dc::Nest loops = body_.loops_around(flow_[id].scope);
    SliceBox box{{}, {id}, element.pick};
    for (std::size_t d = 0; d < element.subscripts.size(); ++d) {
      const Node& subscript = flow_[element.subscripts[d]];
      const auto end = [&](int side) {
        return ir::convert(dc::extreme(subscript.expr, loops, side), ir::Type::i64);
      };
      const Span& span = box.spans.emplace_back(
          subscript.is_linear() ? Span{end(-1), end(1)}
                                : whole(program_.variables[element.element.variable()].dimensions[d]));
      const auto moves_it = [&](const ir::Stmt* loop) {
        return ir::depends_on(program_, span.low, loop->as<ir::Do>()->counter.variable());
      };
      if (!span.high || std::ranges::any_of(loops, moves_it)) refuse(box, "have no known bounds");
    }
    return box;
  }

  /// A reference at one end of a line is taken not to lie beyond the other, which the host tests.
  Expr further(const Expr& so_far, const Expr& own) {
    if (!are_lines_ || ir::tidy(own).is_constant() || !changes_.is_invariant(ir::tidy(own)))
      return ir::tidy(ir::combine(Op::max, so_far, own));
    result_.tests.push_back(ir::combine(Op::less_equal, ir::tidy(own), so_far));
    return so_far;
  }

  /// Nothing if the two move differently from one iteration to the next.
  std::optional<Span> hull(const Span& a, const Span& b) {
    const Expr low = a.low + a.below;
    const Expr high = a.high - a.above;
    const Expr below = further(a.below, low - b.low);
    const Expr above = further(a.above, b.high - high);
    if (!changes_.is_invariant(below) || !changes_.is_invariant(above)) return std::nullopt;
    return Span{ir::tidy(low - below), ir::tidy(high + above), below, above};
  }

  /// The subscripts that some inner loop walks, and those of fields before them. A private array is one box.
  std::vector<bool> spanned_subscripts(ir::VariableId array, const std::vector<SliceBox>& boxes) const {
    std::vector<bool> spanned(boxes.front().spans.size(), body_.privates.contains(array));
    for (std::size_t d = spanned.size(); d-- > 0;) {
      const auto is_long = [&](const SliceBox& each) { return each.spans[d].count().integer() != 1; };
      const auto is_field = [&](const SliceBox& each) { return changes_.is_invariant(each.spans[d].low); };
      const bool has_later = (d + 1 < spanned.size() && spanned[d + 1]) ||
                             (d == 0 && fields_of(program_.variables[array], boxes.front()) > 1 &&
                              std::ranges::count(spanned, true) > 0);
      spanned[d] = spanned[d] || std::ranges::any_of(boxes, is_long) ||
                   (has_later && std::ranges::all_of(boxes, is_field));
    }
    return spanned;
  }

  bool joins(SliceBox& box, const SliceBox& other, const std::vector<bool>& spanned, ir::VariableId array) {
    if (box.pick != other.pick) return false;
    std::vector<Span> spans = box.spans;
    for (std::size_t d = 0; d < spans.size(); ++d) {
      std::optional<Span> both = hull(spans[d], other.spans[d]);
      if (!both && body_.privates.contains(array)) both = whole(program_.variables[array].dimensions[d]);
      if (!both || (!spanned[d] && both->count().integer() != 1)) return false;
      spans[d] = *both;
    }
    box.spans = std::move(spans);
    box.nodes.push_back(other.nodes.front());
    return true;
  }

  std::vector<SliceBox> boxes_of(ir::VariableId array, const std::vector<NodeId>& nodes) {
    std::vector<SliceBox> singles;
    singles.reserve(nodes.size());
    for (const NodeId id : nodes) singles.push_back(box_of(id));
    if (obstacle_) return {};
    if (are_lines_)
      std::ranges::stable_partition(
          singles, [&](const SliceBox& each) { return flow_[each.nodes.front()].scope != whole_body; });
    const std::vector<bool> spanned = spanned_subscripts(array, singles);
    std::vector<SliceBox> boxes;
    for (const SliceBox& single : singles) {
      require_inside(array, single);
      if (std::ranges::none_of(boxes, [&](SliceBox& each) { return joins(each, single, spanned, array); }))
        boxes.push_back(single);
    }
    for (auto box = boxes.begin(); is_written(nodes) && box != boxes.end(); ++box) {
      for (auto other = boxes.begin(); other != box; ++other) {
        bool are_apart = false;
        for (std::size_t d = 0; d < spanned.size(); ++d) {
          const Expr& low = box->spans[d].low;
          are_apart = are_apart || (!spanned[d] && changes_.is_invariant(low) &&
                                    ir::constant_difference(low, other->spans[d].low).value_or(0) != 0);
        }
        if (!are_apart || box->pick || other->pick) refuse(*box, "lie in several boxes, which may overlap");
      }
    }
    return boxes;
  }

  dc::Access corner_of(ir::VariableId array, const SliceBox& box, Expr Span::*end) const {
    std::vector<Expr> subscripts;
    subscripts.reserve(box.spans.size());
    for (const Span& span : box.spans) subscripts.push_back(span.*end);
    const Expr element = ir::read(array, program_.variables[array].type, std::move(subscripts));
    return dc::access_of(element, part_.loops, changes_).transformed(part_.transform, part_.origin);
  }

  void require_inside(ir::VariableId array, const SliceBox& box) {
    std::vector<Expr> trips = part_.trips;
    for (auto each = schedule_.collapses.rbegin(); each != schedule_.collapses.rend(); ++each) {
      trips[each->outer] = trips[each->inner] / each->inner_trips;
      trips[each->inner] = each->inner_trips;
    }
    for (Expr Span::*end : {&Span::low, &Span::high}) {
      const dc::Access corner = corner_of(array, box, end);
      if (corner.is_indirect() || !corner.symbolic.empty())
        return refuse(box, "do not move by constant steps");
      std::ranges::move(corner.tests_of_bounds(trips, program_), std::back_inserter(result_.tests));
    }
  }

  /// Those of the array's records, if the outer loops move from one record to the next.
  int fields_of(const ir::Variable& array, const SliceBox& box) const {
    const ir::Dimension& bounds = array.dimensions[0];
    if (box.spans.size() < 3 || !changes_.is_invariant(box.spans[0].low) ||
        box.spans[1].count().integer() != 1 || changes_.is_invariant(box.spans[1].low) ||
        !context_.passes.has(Pass::swizzle) || bounds.stride.integer() != isa::size_of(array.type))
      return 1;
    const std::int64_t fields = whole(bounds).count().integer().value_or(1);
    return fields <= plan::thresholds::longest_weave ? static_cast<int>(std::max<std::int64_t>(fields, 1))
                                                     : 1;
  }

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
        if (changes_.is_invariant(span.low)) span = whole(bounds);
        const Expr is_even = ir::combine(Op::equal, bounds.stride * span.count(), array.dimensions[d].stride);
        if (is_even.integer() == 0 || !changes_.is_invariant(span.low)) refuse(box, "are not evenly spaced");
        result_.tests.push_back(is_even);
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
      return refuse(box, "lie among components of other types");
    Slice slice{.kind = Kind::work, .element = name_of(box), .pick = box.pick, .words = wide(1)};
    if (!is_private) {
      const auto is_long = [](const Span& span) { return span.count().integer() != 1; };
      if (std::any_of(box.spans.begin() + 1, box.spans.end(), is_long)) slice.fields = fields_of(array, box);
      if (slice.fields > 1) box.spans[0] = whole(array.dimensions[0]);
      slice.stride = even_out(array, box, slice.fields);
    }
    std::vector<Expr> pitches;
    for (const Span& span : box.spans) {
      pitches.push_back(slice.words);
      slice.words = slice.words * span.count();
      result_.tests.push_back(ir::combine(Op::greater, span.count(), wide(0)));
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
        result_.tests.push_back(
            ir::combine(Op::greater_equal, body_.loops[flow_[node].scope].span(), wide(0)));
    }
    require_two_ends(slice, box);
    if (bound != slice.most_words || slice.most_words > context_.machine.clusters.scratchpad_words)
      make_room(slice, bound, box);
    if (slice.ends_with_a_tile() && schedule_.runs_rounds() && !obstacle_) {
      refuse(box, "let a kernel call take only one tile");
      obstacle_.value().is_incidental = true;
    }
    result_.tests.push_back(ir::combine(Op::less_equal, slice.words, wide(slice.most_words)));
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
      result_.tests.push_back(ir::combine(Op::greater_equal, slice.words, wide(from_start + from_end)));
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
      const Span bounds = whole(array.dimensions[d]);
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
      if (is_capped) result_.most_words = room;
    } else if (!slice.words.is_constant()) {
      result_.most_words = share();
      if (schedule_.copies_of(schedule_.across()) > 1)
        refuse(box, "may need all the room that a jam would share out");
      if (in_typical_iteration(slice.words, schedule_.host_loops).integer() > share())
        refuse(box, "are mostly too many for the scratchpad");
    }
  }

  bool is_record(const Slice& slice) const {
    const ir::Variable& array = program_.variables[slice.element.variable()];
    return slice.words.integer() == 1 || slice.stride.integer() == isa::size_of(array.type) ||
           (!slice.stride.is_constant() && slice.stride == array.dimensions[0].stride);
  }

  void place_in_memory(Slice& slice, ir::VariableId id, const SliceBox& box) {
    dc::Access& corner = slice.corner = corner_of(id, box, &Span::low);
    slice.is_stored = is_written(box.nodes);
    if (slice.is_stored && !box.pick) require_own_box(corner, box);
    for (const dc::Collapse& each : schedule_.collapses) {
      if (ir::constant_difference(corner.stride(each.inner, program_) * each.inner_trips,
                                  corner.stride(each.outer, program_)) != 0)
        refuse(box, "do not follow those of the iteration before");
      corner.matrix.col(each.outer).setZero();
    }
    if (box.pick) require_picked_record(slice, box);
    slice.kind = !corner.moves_with(schedule_.across()) && !box.pick ? Kind::table
                 : is_record(slice)                                  ? Kind::record
                                                                     : Kind::column;
    if (slice.fields > 1) require_rows_of_records(slice, box);
    if (slice.kind == Kind::column && slice.fields == 1 &&
        !is_contiguous(corner, schedule_.across(), program_))
      refuse(box, "are not adjacent in memory, and nor are those of neighbouring iterations");
    slice.origin = origin_of(id, box);
  }

  /// The records of a tile make one row of a transfer, which must take as many rounds in every tile.
  void require_rows_of_records(Slice& slice, const SliceBox& box) {
    const Machine& machine = context_.machine;
    if (slice.kind != Kind::column || slice.corner.stride(schedule_.across(), program_).integer() !=
                                          slice.fields * isa::size_of(slice.element.type()))
      return refuse(box, "are not evenly spaced");
    if (schedule_.takes_whole_tiles() ||
        schedule_.trips[schedule_.across()].integer().value_or(1) % machine.clusters.count == 0)
      return;
    slice.padded_rounds = machine.block_words() / machine.clusters.count;
    if (slice.fields > slice.padded_rounds)
      refuse(box, "are records too long for a tile that does not fill the clusters");
  }

  /// Two iterations that picked one slice would both write some one element of it, so they would not be
  /// independent.
  void require_picked_record(const Slice& slice, const SliceBox& box) {
    const auto stays = [&](const Span& span) { return changes_.is_invariant(span.low); };
    const auto is_common_write = [&](NodeId id) {
      const auto is_linear = [&](NodeId subscript) { return flow_[subscript].is_linear(); };
      return flow_[id].kind == Node::Kind::write && element_of(id).is_certain &&
             std::ranges::all_of(element_of(id).subscripts, is_linear) &&
             std::ranges::all_of(box_of(id).spans, stays);
    };
    if (!is_record(slice) || !std::ranges::all_of(box.spans, stays))
      refuse(box, "are picked by an index, and are no record");
    if (!slice.is_stored) return;
    const auto write = std::ranges::find_if(box.nodes, is_common_write);
    if (write == box.nodes.end()) return refuse(box, "may be those of another");
    for (const ir::Stmt* loop : body_.loops_around(flow_[*write].scope)) {
      const Expr trips = dc::part_of({loop}).trips.front();
      if (!changes_.is_invariant(trips)) return refuse(box, "may be those of another");
      result_.tests.push_back(ir::combine(Op::greater, trips, wide(0)));
    }
  }

  /// A store writes back the elements of the box that no reference names, so boxes must not overlap.
  void require_own_box(const dc::Access& corner, const SliceBox& box) {
    for (int loop = 0; loop < corner.loops(); ++loop) {
      const int d = corner.subscript_of(loop);
      if (schedule_.has(loop, Role::host) && schedule_.trips[loop].integer() == 1 && d == corner.rank())
        continue;
      if (d == corner.rank() || corner.movers_of(d) > 1) return refuse(box, "may be those of another");
      result_.tests.push_back(
          ir::combine(Op::less_equal, box.spans[d].count(), wide(std::abs(corner.matrix(d, loop)))));
    }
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
    origin.element =
        ir::read(array, program_.variables[array].type, std::move(subscripts), name_of(box).location());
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
      if (flow_[subscripts[d]].is_linear()) refuse(box, "lie at no fixed places among them");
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
  Slices result_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace

Result<Slices> find_slices(LoopBody& body, const dc::Schedule& schedule, MappedNest::Form form,
                           dc::Matrix& matrix, Context& context) {
  return SliceFinder(body, schedule, form, matrix, context).run();
}

}  // namespace sf95c::xform
