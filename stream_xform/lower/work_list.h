#pragma once

// The work of one iteration in a row, so that a kernel is any stretch of it.

#include <span>
#include <vector>

#include "stream_xform/body/loop_body.h"

namespace sf95c::xform {

struct Work {
  enum class Kind {
    compute,    ///< Node `number`, which may also be a scan or a conditional gather.
    put_value,  ///< Writes the stream that access `number` stores.
    put_index,  ///< Writes the index stream of access `number`.
    put_input,  ///< Writes input `part` of update `number`.
    reduce,     ///< Reduction `number`.
  };
  Kind kind = Kind::compute;
  int number = 0;
  std::vector<NodeId> inputs;
  int part = 0;
  bool ends_kernel = false;  ///< What follows needs a gather, whose indices are complete only after this.
};

class WorkList {
 public:
  /// Each result is finished before the next is begun, which keeps few values alive across any cut.
  explicit WorkList(const LoopBody& body);

  int size() const { return static_cast<int>(work_.size()); }
  const Work& operator[](int position) const { return work_[position]; }

  /// Whether work at or after `position` reads the node.
  bool is_read_from(NodeId node, int position) const { return last_read_[node] >= position; }

  /// The end of the longest stretch from `begin`, up to `limit`, that has at most so many streams; `begin` if
  /// there is none. A value that crosses a cut is a stream on both sides.
  int longest_kernel(int begin, int limit, int streams) const;

 private:
  void add(Work work);
  void add_value(NodeId node);
  void add_gather_indices();
  void add_indices(int access);
  int gathers_before(NodeId node, std::vector<int>& known) const;

  const LoopBody& body_;
  std::vector<Work> work_;
  std::vector<int> computed_at_;
  std::vector<int> last_read_;
};

}  // namespace sf95c::xform
