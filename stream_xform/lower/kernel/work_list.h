// The work of one iteration in a row, so that a kernel is any stretch of it.
#pragma once

#include "stream_xform/body/loop_body.h"

namespace sf95c::xform {

struct Work {
  enum class Kind {
    compute,    ///< Node `number`, which may also be a scan, a conditional gather, an effect or a whole inner
                ///< loop.
    put_value,  ///< Writes the stream that access `number` stores.
    put_index,  ///< Writes the index stream of access `number`.
    put_indices,  ///< Runs inner loop `number`, a node, only to write the index streams of its `gathers`.
    put_input,    ///< Writes input `part` of update `number`.
    reduce,       ///< Reduction `number`.
  };

  Kind kind = Kind::compute;
  int number = 0;
  std::vector<NodeId> inputs;
  int part = 0;
  bool ends_kernel = false;     ///< What follows needs a gather, whose indices are complete only after this.
  std::vector<NodeId> results;  ///< That later work may read.
  std::vector<NodeId> effects;  ///< Its reads and writes of slices, in their order.
  std::vector<bool> runs;       ///< Of an inner loop: whether it has each node.
  std::vector<int> gathers;     ///< By access.
};

class WorkList {
 public:
  /// Each result is finished before the next is begun, which keeps few values alive across any cut.
  explicit WorkList(const LoopBody& body);

  int size() const { return static_cast<int>(work_.size()); }
  const Work& operator[](int position) const { return work_[position]; }

  /// Whether work at or after `position` reads the node.
  bool is_read_from(NodeId node, int position) const { return last_read_[node] >= position; }

  /// The end of the longest stretch from `begin`, up to `limit`, that has at most so many streams, those of
  /// slices not counted; `begin` if there is none. A value that crosses a cut is a stream on both sides,
  /// unless it `may_pack`, and the stretch would otherwise be far shorter.
  int longest_kernel(int begin, int limit, int streams, bool may_pack) const;

  /// Shares out the values that the stretch leaves to later ones among the streams that it has to spare.
  void cut(int begin, int end, int streams);

  /// The values that share a stream with one that crosses a cut, in the order of their fields.
  const std::vector<NodeId>& record_of(NodeId node) const { return records_[node]; }

  /// Where to try a cut if the stretch does not fit: at the boundary of its last inner loop, or else half
  /// way.
  int shorter_end(int begin, int end) const;

 private:
  /// Of a stretch.
  struct Streams {
    int others = 0;  ///< Than those for the values that it leaves.
    int values = 0;
  };

  std::vector<Streams> streams_from(int begin, int limit, int most) const;
  void add(Work work);
  void add_value(NodeId node);
  void add_gather_indices();
  void add_indices(int access);
  Work work_of(NodeId node) const;
  Work work_of_loop(int loop, std::vector<int> gathers) const;
  void take_into(Work& work, NodeId node) const;
  void list_effects(int loop, Work& work) const;
  NodeId node_of(int loop) const;
  NodeId predecessor_of(NodeId node) const;
  int gathers_before(NodeId node, std::vector<int>& known) const;
  int gathers_before(const Work& work, std::vector<int>& known) const;
  bool is_inner_loop(int position) const;

  const LoopBody& body_;
  std::vector<bool> live_;
  std::vector<NodeId> effects_;  ///< Those outside the inner loops that are live.
  std::vector<Work> work_;
  std::vector<int> computed_at_;
  std::vector<int> last_read_;
  std::vector<std::vector<NodeId>> records_;  ///< By node.
};

}  // namespace sf95c::xform
