// How a kernel reads and writes one slice.
#pragma once

#include "stream_xform/lower/kernel/kernel_loops.h"
#include "stream_xform/lower/kernel/swizzle.h"
#include "stream_xform/organise/slice_walk.h"

namespace sf95c::xform {

/// The slice's contents between two kernels, or between one and the memory.
struct SliceStream {
  StreamKey key;
  bool is_interleaved =
      true;               ///< The copies of the body take turns word by word, rather than slice by slice.
  bool is_woven = false;  ///< It has a column's records as they lie in memory.
};

/// One that cannot stay in the SRF is copied into the scratchpad before its first use, and out after its
/// last.
class SlicePort {
 public:
  /// `effects` are the kernel's reads and writes of it, in their order.
  SlicePort(const Slice& slice, const LoopBody& body, const std::vector<NodeId>& effects,
            std::optional<SliceStream> input, std::optional<SliceStream> output, KernelLoops& loops,
            Swizzles& swizzles);

  /// What it needs of the scratchpad. The caller sets `first_word`.
  std::int64_t scratchpad_words() const;
  int first_word = 0;

  // Around all its uses, and around an iteration of each loop that stands outside all others.
  void open();
  void close();
  void begin_loop(int loop, Steps& iteration);
  void end_loop(int loop, Steps& iteration);

  /// `index` is empty if the node has none.
  Values read(Steps& steps, const Element& element, const Values& index);
  void write(Steps& steps, const Element& element, const Values& index, const Values& values);

 private:
  using Run = SliceRun;
  using Record = std::vector<Values>;  ///< By field.
  using Words = std::map<std::int64_t, Values>;

  /// One direction of a slice that stays in the SRF.
  struct Cursor {
    std::vector<Run> runs;
    isa::Bits stream = 0;
    std::int64_t next = 0;
    Words held;     ///< Words that are read already, or not yet written.
    Words in_loop;  ///< The same for one iteration.

    const Run* run_of(int loop) const;
  };

  void repeat(std::int64_t count, const std::function<void(Steps&)>& step);

  Record read_record(Steps& steps, isa::Bits stream);
  void write_record(Steps& steps, isa::Bits stream, Record record);
  void read_into(Steps& steps, std::int64_t first, Words& words);
  void write_from(Steps& steps, std::int64_t first, Words& words);
  void read_up_to(std::int64_t end);
  void write_up_to(std::int64_t end);
  void copy_whole(const SliceStream& stream, bool is_output);
  void copy_record(Steps& steps, isa::Bits stream, Value index, bool is_output);
  int word_of(int copy) const;

  const Slice& slice_;
  std::optional<SliceStream> input_;
  std::optional<SliceStream> output_;
  KernelLoops& loops_;
  KernelWriter& kernel_;
  Swizzles& swizzles_;
  Cursor reader_;
  Cursor writer_;
  std::int64_t walked_words_ = 0;
  bool is_in_srf_ = false;
  bool is_in_loop_ = false;
};

}  // namespace sf95c::xform
