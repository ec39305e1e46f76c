// The state of `convert_body`. Control is in if_conversion.cpp, references to arrays in references.cpp, and
// inner loops with their slices in inner_loops.cpp, and what those take from memory by index in indirect.cpp.
#pragma once

#include <map>
#include <optional>

#include "stream_xform/body/if_conversion.h"

namespace sf95c::xform {

class Converter {
 public:
  Converter(const Context& context, const dc::Nest& loops, const ir::Changes& changes,
            const Conversion& conversion);

  LoopBody run();

 private:
  /// Something that the body can assign: an entry of `LoopBody::scalars` or of `LoopBody::accesses`.
  struct Slot {
    bool is_scalar = false;
    int index = 0;

    auto operator<=>(const Slot&) const = default;
  };

  /// One way through the body so far.
  struct Path {
    NodeId taken = no_node;  ///< Whether the iteration goes this way.
    std::map<Slot, NodeId> assigned;
  };

  struct Fault {
    ir::Location location;
    std::string message;
    NodeId occurs = no_node;
  };

  /// What an element of a slice is known to hold.
  struct Known {
    Element element;
    NodeId value = no_node;
    NodeId unseen_write = no_node;  ///< That gave it the value, if nothing can have read it since.
  };

  /// The body itself, or an inner loop that is being executed.
  struct Scope {
    int loop = whole_body;
    std::vector<NodeId> effects;
    std::vector<Known> known;
    std::vector<NodeId> first_reads;  ///< Of elements that the iteration cannot yet have written.
    std::vector<Fault> faults;
  };

  // Control
  void survey(const ir::Stmt& stmt);
  bool may_search() const;
  bool has_label(ir::LabelId id) const;
  void leave();
  void spare_later_elements();
  void note_fault(std::string message, NodeId occurs);
  void watch(const Fault& fault);
  void check_divisor(NodeId& divisor, NodeId guard);
  void execute(const ir::Block& block);
  void execute_test(const ir::If& test);
  void join(NodeId chooses_other, Path&& other);
  NodeId value_on(const Path& path, Slot slot);
  void execute_assignment(const ir::Assign& assign);
  NodeId evaluate(const ir::Expr& expr, NodeId guard);
  plan::Recipe recipe_for(const ir::Expr& expr, const std::vector<NodeId>& operands) const;
  NodeId evaluate_read(const ir::Expr& read, NodeId guard);

  // References
  std::optional<Slot> scalar_slot(const ir::Expr& read) const;
  Element subscripted(const ir::Expr& read, NodeId guard);
  std::optional<Slot> locate(const Element& element, NodeId guard, bool to_write);
  Slot guarded_slot(BodyAccess access, NodeId guard);
  NodeId leave_if_outside(const BodyAccess& access, NodeId guard);
  Slot access_slot(BodyAccess access);
  NodeId is_outside(NodeId subscript, const ir::Dimension& bounds);
  void compute_index(BodyAccess& access);

  // Inner loops
  bool is_sliced(const ir::Expr& read) const { return conversion_.sliced.contains(read.variable()); }
  void execute_loop(const ir::Stmt& stmt);
  std::optional<Slot> mask_of(const ir::Do& loop) const;
  void let_end_early(int loop, NodeId taken, const std::vector<NodeId>& faults);
  std::set<Slot> slots_assigned_in(const ir::Do& loop);
  NodeId recurrence_from(NodeId initial, int loop);
  NodeId close_recurrence(NodeId recurrence, NodeId next);
  bool is_copied(Slot slot, const std::map<Slot, NodeId>& values) const;
  bool accumulates(Slot slot, NodeId recurrence, NodeId taken);
  void pass_elements_on(Scope& inside, const ir::Do& loop);
  Element in_slice(Element element, NodeId guard);
  bool leaves_bounds(const ir::Expr& subscript, const ir::Dimension& bounds) const;
  std::optional<bool> are_same(const Element& a, const Element& b) const;
  NodeId add_effect(Node node, const Element& element);
  NodeId read_element(const Element& element);
  void write_element(Element element, NodeId value, NodeId guard);

  // Indirect references of inner loops
  bool exceeds_scratchpad(const Element& element) const;
  std::size_t first_picked(const Element& element) const;
  bool is_gathered(const Element& element) const;
  void pick(Element& element, std::size_t first);
  void count_repeats(BodyAccess& access);
  void require_indices_ahead();

  const Context& context_;
  const ir::Program& program_;
  const dc::Nest& loops_;
  const ir::Do& loop_;
  const ir::Changes& changes_;
  const Conversion& conversion_;
  bool may_end_early_ = false;
  LoopBody body_;
  Dataflow& flow_;
  std::optional<Path> path_;      ///< Absent after a jump.
  std::set<ir::LabelId> passed_;  ///< By the survey.
  std::map<ir::LabelId, std::vector<Path>> waiting_;
  ir::Location location_;  ///< Of the present statement.
  Scope scope_;
  int jumps_ = 0;
  int position_ = 0;
};

}  // namespace sf95c::xform
