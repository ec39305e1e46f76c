#pragma once

#include "stream_xform/lower/kernel/slice_port.h"
#include "stream_xform/lower/kernel/work_list.h"

namespace sf95c::xform {

/// Which contents of a slice a stream has. Any others are those that a kernel has written for a later one,
/// and are numbered by the position of that work, from 1.
constexpr int slice_as_loaded = 0;
constexpr int slice_as_stored = -1;

/// The slices that one kernel uses. Those in the scratchpad share its words if their uses do not overlap.
class SliceHomes {
 public:
  /// For the stretch [begin, end) of the work. The scratchpad is free from `first_word` on.
  SliceHomes(const LoopBody& body, const std::vector<Slice>& slices, const WorkList& work, int begin, int end,
             int first_word, KernelLoops& loops, Swizzles& swizzles);

  std::int64_t scratchpad_words() const { return scratchpad_words_; }

  std::set<int> in_scratchpad() const;

  // Around the work at a position.
  void open_at(int position);
  void close_at(int position);

  // Around an iteration of an outermost inner loop.
  void begin_loop(int loop, Steps& iteration);
  void end_loop(int loop, Steps& iteration);

  Values read(Steps& steps, const Node& node, const Values& index);
  void write(Steps& steps, const Node& node, const Values& index, const Values& values);

 private:
  struct Home {
    SlicePort port;
    int first = 0;  ///< The positions of its uses.
    int last = 0;
    bool is_table = false;
  };

  void allocate(int first_word);

  const LoopBody& body_;
  std::map<int, Home> homes_;  ///< By slice.
  std::int64_t scratchpad_words_ = 0;
};

}  // namespace sf95c::xform
