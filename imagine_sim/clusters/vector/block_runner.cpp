// Masked clusters compute like the others. Only what leaves the workspace, and exchanges, heed the mask.

#include "imagine_sim/clusters/vector/block_runner.h"

#include <algorithm>
#include <cstring>

namespace sf95c::sim {
namespace {

using Kind = Node::Kind;

/// The iterations [begin, end).
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// For a row, whose size is a power of two, this beats a call of memcpy.
void copy_row(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t chunk = 16;
  if (bytes < chunk) return void(std::memcpy(to, from, bytes));
  for (std::size_t at = 0; at < bytes; at += chunk) std::memcpy(to + at, from + at, chunk);
}

template <class Word>
class BlockRunner {
 public:
  BlockRunner(const Dataflow& flow, const BatchPlan& plan, Trips trips, int enclosing,
              const Surroundings& around)
      : flow_(flow),
        plan_(plan),
        trips_(trips),
        enclosing_(enclosing),
        around_(around),
        clusters_(around.machine.clusters.count),
        row_bytes_(clusters_ * sizeof(Word)) {}

  bool run() {
    for (const NodeStep& step : plan_.invariants) fill(step);
    for (const Seed& seed : plan_.seeds)
      copy_row(around_.workspace + seed.row, around_.state.registers.row(seed.number), row_bytes_);
    for (std::size_t stream = 0; stream < flow_.stream_uses.size(); ++stream) {
      if (around_.code.streams[stream].kind != isa::KernelStream::Kind::indexed) continue;
      std::vector<StreamLog::Use>& uses = around_.state.logs[stream].uses;
      uses.resize(uses.size() + flow_.stream_uses[stream].size() * trips_.count);
    }
    const std::int64_t groups = trips_.count + plan_.longest_lag;
    for (std::int64_t first = 0; first < groups; first += plan_.batch) {
      if (first > 0) keep_history();
      first_row_ = first - plan_.history;
      for (const Segment& segment : plan_.segments)
        run(segment, {first, std::min(groups, first + plan_.batch)});
    }
    finish();
    return std::ranges::any_of(plan_.conditions, [&](const Leftover& each) { return is_false_in_all(each); });
  }

 private:
  static Word word_at(const std::byte* row, int cluster) {
    Word word = 0;
    std::memcpy(&word, row + cluster * sizeof word, sizeof word);
    return word;
  }

  static void set_word(std::byte* row, int cluster, Word word) {
    std::memcpy(row + cluster * sizeof word, &word, sizeof word);
  }

  std::size_t offset(std::int64_t iteration) const { return (iteration - first_row_) * row_bytes_; }
  int active(std::int64_t iteration) const { return trips_.active(iteration, enclosing_); }

  std::byte* result(const NodeStep& step, std::int64_t iteration) const {
    return around_.workspace + step.operands.result + offset(iteration);
  }

  const std::byte* input(const NodeStep& step, int operand, std::int64_t iteration) const {
    return around_.workspace + step.operands.inputs[operand] +
           (offset(iteration) & step.operands.wraps[operand]);
  }

  static bool has_invariant_input(const NodeStep& step) { return step.operands.wraps[0] != ~std::size_t{0}; }

  void fill(const NodeStep& step) const {
    std::byte* const row = around_.workspace + step.operands.result;
    const Node& node = step.node;
    constexpr int words_in_vector = vector_bytes / sizeof(Word);
    const int words = std::max(clusters_, words_in_vector);
    if (node.kind == Kind::entry) {
      const std::byte* held = around_.state.registers.row(node.immediate);
      for (int first = 0; first < words; first += clusters_)
        copy_row(row + first * sizeof(Word), held, row_bytes_);
    } else if (node.kind == Kind::cluster_number) {
      for (int word = 0; word < words; ++word) set_word(row, word, word & (clusters_ - 1));
    } else {
      const auto value =
          static_cast<Word>(node.kind == Kind::constant ? node.immediate : around_.arguments[node.immediate]);
      for (int first = 0; first < words; first += words_in_vector) {
        for (int word = 0; word < words_in_vector; ++word) set_word(row, first + word, value);
      }
    }
  }

  void keep_history() const {
    for (const std::size_t buffer : plan_.carried_buffers) {
      std::byte* const rows = around_.workspace + buffer;
      std::memmove(rows, rows + plan_.batch * row_bytes_, plan_.history * row_bytes_);
    }
  }

  void run(const Segment& segment, Range batch) const {
    const std::int64_t turn = segment.is_recurrence ? 1 : plan_.batch;
    const std::span<const NodeStep> steps =
        std::span(plan_.steps).subspan(segment.begin, segment.end - segment.begin);
    if (segment.is_recurrence && segment.only_computes) return compute_in_turns(steps, batch);
    for (std::int64_t first = batch.begin; first < batch.end; first += turn) {
      for (const NodeStep& step : steps) {
        const Range range = {std::max<std::int64_t>(first - step.lag, 0),
                             std::min(first + turn - step.lag, trips_.count)};
        if (range.begin < range.end) run(step, range);
      }
    }
  }

  void compute_in_turns(std::span<const NodeStep> steps, Range batch) const {
    std::byte* const workspace = around_.workspace;
    const std::size_t row = row_bytes_;
    const std::size_t end = offset(std::min(batch.end, trips_.count));
    for (std::size_t at = offset(batch.begin); at < end; at += row) {
      for (const NodeStep& step : steps) step.routine(workspace, step.operands, at, at + row);
    }
  }

  void run(const NodeStep& step, Range range) const {
    switch (step.node.kind) {
      case Kind::compute:
      case Kind::scan: return call(step, range);
      case Kind::exchange: return exchange(step, range);
      case Kind::read: return read(step, range);
      case Kind::write: return write(step, range);
      case Kind::read_if:
      case Kind::write_if: return move_conditionally(step, range);
      case Kind::read_at: return look_up(step, range);
      case Kind::scratch_read: return read_scratchpad(step, range);
      default: return write_scratchpad(step, range);
    }
  }

  void call(const NodeStep& step, Range range) const {
    step.routine(around_.workspace, step.operands, offset(range.begin), offset(range.end));
  }

  void exchange(const NodeStep& step, Range range) const {
    call(step, range);
    const isa::Permutation& permutation = around_.code.permutations[step.node.immediate];
    for (std::int64_t iteration = range.end - 1; iteration >= range.begin; --iteration) {
      const int offering = active(iteration);
      if (offering == clusters_) return;
      for (int cluster = 0; cluster < offering; ++cluster) {
        if (permutation.source(cluster, clusters_) >= offering) set_word(result(step, iteration), cluster, 0);
      }
    }
  }

  std::int64_t uses_of_stream(const NodeStep& step) const {
    return std::ssize(flow_.stream_uses[step.node.immediate]);
  }

  /// As much as the stream has of so many words, from the round that a read or write moves in an iteration.
  isa::Descriptor words_of(const NodeStep& step, std::int64_t iteration, std::int64_t words) const {
    const isa::Descriptor& stream = around_.streams[step.node.immediate];
    const std::int64_t first = (iteration * uses_of_stream(step) + step.node.rank) * clusters_;
    return {stream.start + first, std::clamp<std::int64_t>(stream.length - first, 0, words)};
  }

  /// How many of the iterations, from the first, find a whole round in the stream.
  std::int64_t whole_rounds(const NodeStep& step, Range range) const {
    const std::int64_t pitch = uses_of_stream(step) * clusters_;
    const std::int64_t rows = range.end - range.begin;
    const std::int64_t wanted = (rows - 1) * pitch + clusters_;
    const std::int64_t words = words_of(step, range.begin, wanted).length;
    return words == wanted ? rows : (words + pitch - clusters_) / pitch;
  }

  void copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch,
                 std::int64_t rows) const {
    const std::size_t bytes = row_bytes_;
    if (to_pitch == bytes && from_pitch == bytes) return void(std::memcpy(to, from, rows * bytes));
    for (; rows > 0; --rows, to += to_pitch, from += from_pitch) copy_row(to, from, bytes);
  }

  std::byte* in_srf(const NodeStep& step, std::int64_t iteration) const {
    return around_.srf.at(words_of(step, iteration, 0).start);
  }

  void read(const NodeStep& step, Range range) const {
    const std::int64_t whole = whole_rounds(step, range);
    if (whole > 0) {
      copy_rows(result(step, range.begin), row_bytes_, in_srf(step, range.begin),
                uses_of_stream(step) * row_bytes_, whole);
    }
    const std::int64_t rest = range.begin + whole;
    if (rest == range.end) return;
    std::memset(result(step, rest), 0, (range.end - rest) * row_bytes_);
    const std::int64_t words = words_of(step, rest, clusters_).length;
    if (words > 0) std::memcpy(result(step, rest), in_srf(step, rest), words * sizeof(Word));
  }

  void write(const NodeStep& step, Range range) const {
    const std::int64_t unmasked =
        enclosing_ < clusters_ ? 0 : range.end - range.begin - (active(range.end - 1) < clusters_ ? 1 : 0);
    const std::int64_t whole = std::min(unmasked, whole_rounds(step, range));
    if (whole > 0) {
      copy_rows(in_srf(step, range.begin), uses_of_stream(step) * row_bytes_, input(step, 0, range.begin),
                has_invariant_input(step) ? 0 : row_bytes_, whole);
    }
    for (std::int64_t iteration = range.begin + whole; iteration < range.end; ++iteration) {
      const std::int64_t words = words_of(step, iteration, active(iteration)).length;
      if (words == 0) return;
      std::memcpy(in_srf(step, iteration), input(step, 0, iteration), words * sizeof(Word));
    }
  }

  void move_conditionally(const NodeStep& step, Range range) const {
    const isa::Descriptor stream = around_.streams[step.node.immediate];
    StreamLog& log = around_.state.logs[step.node.immediate];
    const bool writes = step.node.kind == Kind::write_if;
    std::byte* const words = around_.srf.at(stream.start);
    for (std::int64_t iteration = range.begin; iteration < range.end; ++iteration) {
      const std::byte* const conditions = input(step, 0, iteration);
      if (!writes) std::memset(result(step, iteration), 0, row_bytes_);
      std::int64_t next = log.words;
      for (int cluster = 0, end = active(iteration); cluster < end; ++cluster) {
        if (static_cast<std::uint32_t>(word_at(conditions, cluster)) == 0 || next++ >= stream.length)
          continue;
        const int at = static_cast<int>(next - 1);
        writes ? set_word(words, at, word_at(input(step, 1, iteration), cluster))
               : set_word(result(step, iteration), cluster, word_at(words, at));
      }
      log.add_conditional(static_cast<int>(next - log.words), writes, clusters_);
    }
  }

  void look_up(const NodeStep& step, Range range) const {
    const isa::Descriptor stream = around_.streams[step.node.immediate];
    const std::int64_t each = uses_of_stream(step);
    const std::span<StreamLog::Use> uses =
        std::span(around_.state.logs[step.node.immediate].uses).last(each * trips_.count);
    std::vector<std::int32_t> indices(clusters_);
    for (std::int64_t iteration = range.begin; iteration < range.end; ++iteration) {
      for (int cluster = 0; cluster < clusters_; ++cluster) {
        const auto index = indices[cluster] =
            static_cast<std::int32_t>(word_at(input(step, 0, iteration), cluster));
        const bool exists = index >= 0 && index < stream.length;
        set_word(result(step, iteration), cluster, exists ? word_at(around_.srf.at(stream.start), index) : 0);
      }
      uses[iteration * each + step.node.rank] =
          indexed_use(std::span(indices).first(active(iteration)), stream.length, around_.machine);
    }
  }

  /// Calls `access(first byte, bytes, row of the scratchpad)` for the words of the first clusters: once, if
  /// all have the same index, as they do in a loop over a tile. The row is null out of range.
  template <class Access>
  void for_scratchpad_words(const NodeStep& step, std::int64_t iteration, int clusters, Access access) const {
    const std::byte* const indices = step.node.inputs[0] == no_node ? nullptr : input(step, 0, iteration);
    const std::uint64_t size = around_.machine.clusters.scratchpad_words;
    std::byte* const rows = around_.state.scratchpad.row(0);
    const std::size_t row_bytes = row_bytes_;
    const isa::Bits base = step.node.immediate;
    const auto row_of = [&](int cluster) {
      const std::uint64_t address =
          scratchpad_address(base, indices != nullptr ? word_at(indices, cluster) : 0);
      return address < size ? rows + address * row_bytes : nullptr;
    };
    if (clusters == clusters_ && (indices == nullptr || is_uniform(indices)))
      return access(0, row_bytes, row_of(0));
    for (int cluster = 0; cluster < clusters; ++cluster)
      access(cluster * sizeof(Word), sizeof(Word), row_of(cluster));
  }

  bool is_uniform(const std::byte* row) const {
    for (int cluster = 1; cluster < clusters_; ++cluster) {
      if (word_at(row, cluster) != word_at(row, 0)) return false;
    }
    return true;
  }

  void read_scratchpad(const NodeStep& step, Range range) const {
    for (std::int64_t iteration = range.begin; iteration < range.end; ++iteration) {
      std::byte* const to = result(step, iteration);
      for_scratchpad_words(
          step, iteration, clusters_, [to](std::size_t at, std::size_t bytes, const std::byte* row) {
            row != nullptr ? copy_row(to + at, row + at, bytes) : void(std::memset(to + at, 0, bytes));
          });
    }
  }

  void write_scratchpad(const NodeStep& step, Range range) const {
    for (std::int64_t iteration = range.begin; iteration < range.end; ++iteration) {
      const std::byte* const from = input(step, 1, iteration);
      for_scratchpad_words(step, iteration, active(iteration),
                           [from](std::size_t at, std::size_t bytes, std::byte* row) {
                             if (row != nullptr) copy_row(row + at, from + at, bytes);
                           });
    }
  }

  /// In a block that runs once.
  bool is_false_in_all(const Leftover& condition) const {
    const std::byte* const row = around_.workspace + condition.buffer + (offset(0) & condition.wrap);
    for (int cluster = 0; cluster < enclosing_; ++cluster) {
      if (static_cast<std::uint32_t>(word_at(row, cluster)) != 0) return false;
    }
    return true;
  }

  void finish() const {
    const std::int64_t last = trips_.count - 1;
    const auto row_of = [&](const Leftover& value) {
      return around_.workspace + value.buffer + (offset(last - value.back) & value.wrap);
    };
    const std::size_t copies = plan_.registers.size();
    for (const Leftover& value : plan_.registers[copies == 1 ? 0 : last % copies]) {
      if (value.back > last) continue;
      std::memcpy(around_.state.registers.row(value.number), row_of(value),
                  active(last - value.back) * sizeof(Word));
    }
    for (const Leftover& value : plan_.results)
      around_.state.results[value.number] = word_at(row_of(value), 0);

    for (std::size_t stream = 0; stream < flow_.stream_uses.size(); ++stream) {
      if (around_.code.streams[stream].kind != isa::KernelStream::Kind::sequential) continue;
      const std::int64_t words = std::ssize(flow_.stream_uses[stream]) * trips_.count * clusters_;
      around_.streams[stream].start += words;
      around_.streams[stream].length -= words;
    }
    accumulate(around_.state.counters, flow_.counted, last * enclosing_ + active(last));
  }

  const Dataflow& flow_;
  const BatchPlan& plan_;
  Trips trips_;
  int enclosing_;
  const Surroundings& around_;
  int clusters_;
  std::size_t row_bytes_;
  std::int64_t first_row_ = 0;  ///< The iteration at the start of each buffer.
};

}  // namespace

bool run_block(const Dataflow& flow, const BatchPlan& plan, Trips trips, int enclosing,
               const Surroundings& around) {
  if (around.machine.word_bits == 32)
    return BlockRunner<std::uint32_t>(flow, plan, trips, enclosing, around).run();
  return BlockRunner<std::uint64_t>(flow, plan, trips, enclosing, around).run();
}

}  // namespace sf95c::sim
