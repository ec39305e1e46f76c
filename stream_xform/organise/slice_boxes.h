// The boxes of an array that one iteration walks in its inner loops.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <unordered_map>

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

/// The values of one subscript in one iteration, as i64. They may read the counters of the schedule's loops.
struct Span {
  ir::Expr low;
  ir::Expr high;
  ir::Expr below = ir::wide(0);  ///< How far `hull` has taken each end from that of the first reference.
  ir::Expr above = ir::wide(0);

  ir::Expr count() const { return ir::tidy(high - low + ir::wide(1)); }
  bool operator==(const Span&) const = default;
  friend std::size_t hash_value(const Span& span) { return 3 * span.low.hash() + span.high.hash(); }
};

/// The nodes that read or write one slice.
struct SliceBox {
  std::vector<Span> spans;
  std::vector<NodeId> nodes;
  std::optional<int> pick;
};

class SliceBoxes {
 public:
  /// With `are_lines`, every reference outside the one inner loop lies near an end of that loop's.
  SliceBoxes(const LoopBody& body, const dc::Schedule& schedule, bool are_lines, const ir::Changes& changes,
             const Context& context)
      : body_(body),
        flow_(body.flow),
        schedule_(schedule),
        part_(schedule.parts.front()),
        context_(context),
        program_(context.program),
        changes_(changes),
        are_lines_(are_lines) {}

  std::vector<ir::Expr> tests;  ///< For the host, before the nest runs.
  std::optional<Obstacle> obstacle;

  /// A reference in an inner loop stands for more of the box than any other.
  const ir::Expr& name_of(const SliceBox& box);

  void refuse(const SliceBox& box, std::string_view why);

  bool is_written(const std::vector<NodeId>& nodes) const;

  static Span whole(const ir::Dimension& bounds);

  SliceBox box_of(NodeId id);

  std::vector<SliceBox> boxes_of(ir::VariableId array, const std::vector<NodeId>& nodes);

  dc::Access corner_of(ir::VariableId array, const SliceBox& box, ir::Expr Span::*end) const;

  /// Those of the array's records, if the outer loops move from one record to the next.
  int fields_of(const ir::Variable& array, const SliceBox& box) const;

 private:
  const Element& element_of(NodeId id) const { return body_.elements[flow_[id].access]; }

  /// A reference at one end of a line is taken not to lie beyond the other, which the host tests.
  ir::Expr further(const ir::Expr& so_far, const ir::Expr& own);

  /// Nothing if the two move differently from one iteration to the next.
  std::optional<Span> hull(const Span& a, const Span& b);
  std::optional<Span> find_hull(const Span& a, const Span& b);

  /// The subscripts that some inner loop walks, and those of fields before them. A private array is one box.
  std::vector<bool> spanned_subscripts(ir::VariableId array, const std::vector<SliceBox>& boxes) const;

  bool joins(SliceBox& box, const SliceBox& other, const std::vector<bool>& spanned, ir::VariableId array);

  void require_inside(ir::VariableId array, const SliceBox& box);

  const LoopBody& body_;
  const Dataflow& flow_;
  const dc::Schedule& schedule_;
  const dc::Part& part_;
  const Context& context_;
  const ir::Program& program_;
  const ir::Changes& changes_;
  bool are_lines_;
  using Spans = std::pair<Span, Span>;
  std::unordered_map<Spans, std::optional<Span>, boost::hash<Spans>> hulls_;  ///< Many references share each.
};

}  // namespace sf95c::xform
