// How a kernel takes the words of one access from the SRF, and gives them back.
#pragma once

#include "stream_xform/lower/kernel/kernel_loops.h"
#include "stream_xform/lower/kernel/scratch_tile.h"

namespace sf95c::xform {

/// How the words of one access lie in its streams.
struct Port {
  int level = 1;           ///< It takes new words in each iteration of so many of the serial loops.
  bool is_dealt = true;    ///< Each cluster has words of its own. If not, those of one round are broadcast.
  bool is_jammed = false;  ///< So has each iteration of the jammed loop.
  int fields = 1;
  int inputs = 1;  ///< Streams. Or one for each round of the jam, like the next.
  int outputs = 1;
  bool is_exact = false;  ///< It has one word for each iteration of the call, and no more.

  // Where the innermost loop runs through rounds, a load's offset counts words, or else fields.
  int pace = 1;           ///< Words from one iteration to the next, where the fields are dealt word by word.
  ir::Expr spare_rounds;  ///< After those of each row; absent if there are none.
  ir::Expr first_round;   ///< Those before it are passed over; absent if there are none.
  std::optional<int> ring;  ///< An output overwrites the inputs that have the same.

  // Where it does not, the offset counts the fields of all its iterations. A window of elements slides
  // through the LRFs, and takes in what is stored.
  bool is_read = true;
  bool reads_ahead = true;  ///< If not, all but the first few values come from the store.
  int behind = 0;
  int ahead = 0;
  std::optional<int>
      beside;     ///< The access whose words the clusters take from a neighbour, but at the band's edge.
  int side = -1;  ///< Of that neighbour.
  std::optional<ScratchTile>
      filled;  ///< Where its words wait, if the kernel does not take them in their order.
  std::optional<ScratchTile> drained;

  // Of a table that is looked up in the scratchpad.
  ir::Expr table_words;
  ir::Expr table_first;  ///< The index of its first word; absent if that is 0.
};

/// One port, in one kernel.
///
/// In a loop over rounds, a load at an offset needs words of later rounds, so its stream is read ahead into a
/// window, from which swizzles take the words. The window runs on from row to row, through the spare rounds.
/// A negative offset finds zeros before the stream's first word.
class StreamPort {
 public:
  StreamPort(const Port& port, StreamKey input, StreamKey output, KernelLoops& loops, Swizzles& swizzles)
      : port_(port),
        input_(input),
        output_(output),
        loops_(loops),
        kernel_(loops.kernel),
        swizzles_(swizzles) {}

  // Call these for all of the kernel's work, before any is done.
  void expect_load(int offset);
  void expect_store();

  bool is_loaded() const { return !offsets_.empty(); }

  /// Reads this iteration's words, unless it has.
  void open();

  Values load(int offset);

  /// The same for a port that has a `beside`.
  Values load_from_neighbours(int offset, StreamPort& beside);

  void store(const std::vector<Values>& fields);

 private:
  /// The words that it takes in one step: by jammed iteration, round and field.
  using Row = std::vector<Value>;

  bool is_in_rounds() const { return loops_.shape.runs_rounds() && port_.is_dealt; }
  bool has_window() const { return port_.level == loops_.innermost(); }
  int row_size() const;
  int place_in_row(int copy, int field) const;
  std::pair<int, int> split(int offset) const;
  std::vector<isa::Bits> add_streams(StreamKey key, bool are_outputs);
  Value cursor(const ScratchTile& tile);
  Value next_word(Steps& steps, int number, int place);
  Row next_row(Steps& steps, int place);
  void write_row(Steps& steps, const Row& row);
  void open_rounds();
  void open_window();
  void slide_window(const Row& stored);
  Value shifted(int offset);

  const Port& port_;
  StreamKey input_;
  StreamKey output_;
  KernelLoops& loops_;
  KernelWriter& kernel_;
  Swizzles& swizzles_;
  std::vector<isa::Bits> inputs_;
  std::vector<isa::Bits> outputs_;
  bool is_stored_ = false;
  std::map<int, Value> offsets_;  ///< That it is loaded at, with what a swizzle has taken there.
  int rounds_behind_ = 0;
  int rounds_ahead_ = 0;
  std::vector<Row>
      window_;  ///< From the furthest behind to the furthest ahead. In rounds, it has one long row.
};

}  // namespace sf95c::xform
