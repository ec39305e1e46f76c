#pragma once

// What runs on the stream processor, before its sizes are chosen and its code is generated.
//
// A nest becomes host loops, which stay in the IR, around a strip loop, whose body is transfers and kernel
// calls. Addresses, lengths and arguments are IR expressions over each axis's `origin` and `length`, so a
// footprint is a function of the strip's sizes.

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "backend/plan/recipe.h"
#include "core/ir/diagnostics.h"
#include "core/ir/program.h"
#include "core/ir/walk.h"
#include "core/isa/program.h"

namespace sf95c::plan {

/// One dimension of an iteration space, cut into strips.
struct Axis {
  ir::Expr begin;  ///< Iterations are counted from 0, as i64; these are [begin, end).
  ir::Expr end;
  ir::Expr origin;  ///< A scalar: the first iteration of the present strip.
  ir::Expr length;  ///< A scalar: the iterations of the present strip, fewer than `size` only in the last.
  ir::Expr full;    ///< A scalar: the length of the first strip, set for all axes when a run starts.
  ir::Expr number;  ///< A scalar: how many strips came before the present one.
  std::optional<std::int64_t> extent;  ///< The most that end - begin can be, if that is known.
  std::int64_t likely_extent = 0;      ///< For the time model, if it is not.
  std::int64_t size = 0;               ///< Open until strip mining, unless it is fixed.

  enum class Freedom {
    any,
    fixed,  ///< A host loop has size 1, and a register tile the size that its kernel was made for.
    whole,  ///< One strip must cover it.
  };
  Freedom freedom = Freedom::any;
  std::int64_t least = 1;  ///< A strip is no shorter, but for the last.
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  std::int64_t unit = 1;  ///< Its size is a multiple of this, or the whole extent.
  bool crosses_clusters = true;
  bool is_parallel = true;  ///< Its size counts in the strip's grid points.

  /// If present, this stands in for `size`. It may read the `full` of outer axes, and fills the same
  /// buffers.
  ir::Expr run_time_size;

  ir::Expr fills_its_room;  ///< With that, after a run: whether the host would have chosen a longer one.

  std::int64_t scratchpad_holds = 0;  ///< If positive, the scratchpad allows no longer strip. For reports.
  ir::Expr longest;                   ///< If present, no strip may be longer, whatever its size.

  ir::Expr size_when_run() const {
    const ir::Expr chosen = run_time_size ? run_time_size : ir::integer(size, ir::Type::i64);
    return longest ? ir::combine(ir::Op::min, chosen, longest) : chosen;
  }
};

/// Where a buffer lies instead, in the strips in which a resident holds its words.
struct InResident {
  int resident = 0;
  ir::Expr when;
  ir::Expr offset;                                ///< A whole number of blocks.
  ir::Expr slot = ir::integer(0, ir::Type::i64);  ///< Users of different slots need not wait for each other.

  /// If strips that stay are spread among the others: how many of those came before, which picks the copy.
  ir::Expr turn;
};

/// SRF space for one strip's worth of a stream.
struct Buffer {
  std::string name;
  ir::Expr words;
  int depth = 2;  ///< Copies that successive strips take in turn.
  int level = 1;  ///< The axes, from the outermost, whose strips each take the next copy.
  int least_depth = 1;
  std::optional<InResident> in_resident;
  std::int64_t start = 0;  ///< Of the first copy.
};

/// `length` words of a buffer, from `offset` words in, which is a whole number of blocks.
struct Stream {
  int buffer = 0;
  ir::Expr length;
  ir::Expr offset = ir::integer(0, ir::Type::i64);
  bool operator==(const Stream&) const = default;
};

constexpr int same_loop = -1;

/// A transfer that touches some of the same memory, and so must be complete first.
struct Conflict {
  int loop = 0;  ///< The `id` of its strip loop, which may since have gone to the host; or `same_loop`.
  int step = 0;  ///< In that loop's `steps`.

  /// Of the same loop: instances conflict only if they differ in one of so many outer axes, or in their run.
  std::optional<int> level;
};

/// A reference of the source, in the loops that the strips replace.
struct Origin {
  ir::Expr element;
  std::vector<const ir::Stmt*> loops;
};

struct Argument {
  int number = 0;  ///< Of a microcontroller register.
  ir::Expr value;
};

struct KernelCall {
  std::shared_ptr<isa::Kernel> kernel;  ///< Scheduled.
  std::vector<Stream> streams;
  std::vector<Argument> arguments;
  std::vector<int> accumulators;  ///< Registers that it reads and then writes.

  bool is_relay = false;

  const isa::Microcode& code() const { return kernel->microcode.value(); }
};

/// A kernel that copies between a transfer's buffer and a resident, where the buffer cannot lie in the
/// resident.
struct Relay {
  ir::Expr condition;
  KernelCall call;

  // For the closed form, in terms of the strip's sizes alone.
  ir::Expr is_out_of_line;
  ir::Expr image_words;
};

/// `copies` registers from `first`, which the strips take in turn. Numbers wrap round the register file.
struct Registers {
  int first = 0;
  int copies = 1;
};

struct StreamDescriptors {
  Stream stream;
  Registers registers;
};

struct Transfer {
  bool is_store = false;
  Stream data;
  std::optional<Stream> indices;

  // As in isa::AddressRegister.
  ir::Expr base;
  ir::Expr stride;
  ir::Expr record_words;
  ir::Expr index_limit;
  int element_bytes = 4;
  isa::Dealing dealing = isa::Dealing::by_word;

  /// If strided, their subscripts read only counters and invariants. With several, it moves the box around
  /// them.
  std::vector<Origin> origins;
  std::vector<Conflict> conflicts;

  /// The elements of the array that it moves.
  enum class Reach {
    named,   ///< Those that its origins name, or that its indices pick.
    around,  ///< Others too, which it stores as they were.
    table,   ///< All that its reference could reach.
  };
  Reach reach = Reach::named;

  /// When it is sent.
  enum class Turn {
    in_order,
    delayed,      ///< After the next strip's loads, since it would overwrite their halo.
    later_piece,  ///< Its words of the SRF are free once the loop's first step has issued.
  };
  Turn turn = Turn::in_order;

  std::optional<ir::Type> adds;  ///< As in isa::Transfer.
  bool is_conditional = false;   ///< A kernel decides how many words it moves.
  bool is_in_order = false;      ///< Its indices rise, as those of a running counter do.
  std::string role;              ///< For the remark, such as "as a table for the scratchpad".

  ir::Expr is_needed = ir::integer(1);  ///< If not, a resident has all its words.
  std::optional<Relay> relay;           ///< It runs before a store, and after a load.
  Registers address_registers;

  // For the time model.
  ir::Expr records;
  bool may_stay = false;  ///< On trial: the room that the strips leave will keep as much of it as it can.
  std::int64_t slot_words = 0;      ///< If it has slots that each strip has one of.
  double kept_share = 0;            ///< Of its instances, those that are not needed.
  std::int64_t typical_stride = 0;  ///< Where `stride` is not constant.

  bool is_table() const { return reach == Reach::table; }
  bool is_delayed() const { return turn == Turn::delayed; }
  bool may_stray() const { return indices || reach != Reach::named; }  ///< From what its origins name.
  const ir::Expr& element() const { return origins.front().element; }
  ir::VariableId array() const { return element().variable(); }
};

using Step = std::variant<Transfer, KernelCall>;

/// A scalar or an array element that lives in a microcontroller register while the strips run.
struct Accumulator {
  int number = 0;
  ir::Expr home;
  ir::Op op = ir::Op::copy;  ///< How it is reduced; `copy` keeps the last value assigned.
  ir::Expr last_of;          ///< The scalar of the source that then gets `home`, if that is the compiler's.

  const ir::Expr& in_source() const { return last_of ? last_of : home; }
};

/// Which iterations of the source's loop the strips may take. The rest run on the host, before and after.
struct Coverage {
  ir::Block bounds;  ///< Evaluates the next three.
  ir::Expr first;
  ir::Expr step;
  ir::Expr trips;
  ir::Expr condition;  ///< Unless it holds, the host runs them all, and the next two are not evaluated.
  ir::Expr begin;      ///< In the iterations [begin, end), every stream is within its array.
  ir::Expr end;
  std::int64_t min_trips = 1;  ///< Fewer are not worth streaming.
};

/// How the strips of a loop with an exit end. The host goes on from the iteration that may take the exit.
struct Stop {
  int accumulator = 0;  ///< The host reads it before the first kernel of every strip but the first.
  ir::Expr is_reached;
  ir::Expr iteration;
  int growth = 1;  ///< No strip is longer than so many times the iterations before it.
};

/// The steps [first_step, end_step), run for each value of `counter` from `begin` up to, but not, `end`.
struct Repeat {
  int first_step = 0;
  int end_step = 0;
  ir::Expr counter;
  ir::Expr begin;
  ir::Expr end;
  ir::Block head;  ///< Starts each turn, and sets the scalars that its steps and `step` read.
  ir::Expr step = ir::integer(1, ir::Type::i64);
};

/// A strip loop that stands for a time loop and all its nests. It comes with its sizes, and its buffers are
/// rings that all strips share. So the strips go in lockstep: an instruction waits for all earlier kernels,
/// and for the transfers of earlier strips.
struct TimeTile {
  std::vector<std::int64_t> shape;  ///< The grid points of a strip along each dimension, without halos.
  bool overlaps = true;             ///< If not, kernels wait for their own strip's transfers too.
  bool reorders_sums = false;
  double likely_cycles = 0;
};

/// What set a loop's sizes.
enum class SizeLimit { model, srf_capacity, scratchpad, extent, user };

/// As in isa::StripLoop.
inline const char* name_of(SizeLimit limit) {
  return std::array{"model", "srf_capacity", "scratchpad", "extent", "user"}.at(
      static_cast<std::size_t>(limit));
}

/// What is too small for longer strips, of a loop that is cut short.
inline const char* store_of(SizeLimit limit) {
  return limit == SizeLimit::scratchpad ? "scratchpad" : "SRF";
}

struct StripLoop {
  int id = 0;
  const ir::Stmt* source = nullptr;         ///< The DO that it replaces, or the first of its cover.
  std::vector<const ir::Stmt*> host_loops;  ///< Those of the region around it, outermost first.
  std::optional<Coverage> coverage;         ///< Absent if it belongs to a `Cover`.

  ir::Block setup;       ///< Computes the invariants, once before the strips.
  ir::Block afterwards;  ///< Once its reductions are back.
  std::vector<Axis> axes;
  /// For the time model: the trips of a kernel's inner loops and the words of its slices, if those are no
  /// constants.
  std::vector<std::pair<ir::Expr, std::int64_t>> likely_counts;  ///< Outermost first.
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<Repeat> repeats;  ///< Each before those inside it.
  std::vector<Accumulator> accumulators;
  std::vector<Approximation> approximations;
  std::vector<ir::VariableId> inexact;  ///< Results of real sums that it reorders, other than its reductions.
  std::vector<std::string> notes;       ///< For the remark.
  std::vector<isa::Sacrifice> sacrifices;
  std::optional<Stop> stop;
  std::optional<TimeTile> time_tile;

  bool stores_trail_kernels = false;  ///< Delayed stores are sent after the next strip's kernels too.

  /// If there are more streams than descriptors this is empty, and each use takes the next one.
  std::vector<StreamDescriptors> descriptors;

  SizeLimit limited_by = SizeLimit::model;
  std::optional<std::int64_t> asked_points;  ///< By a directive.
  const ir::Directive* sized_by = nullptr;   ///< Of a direct loop.
  bool is_collapsed = false;                 ///< Some axis stands for several loops.
  bool is_spare = false;  ///< It runs only if a condition of a cover, or of its source's first loop, fails.

  void give_up(isa::Sacrifice sacrifice) {
    if (std::ranges::count(sacrifices, sacrifice) == 0) sacrifices.push_back(std::move(sacrifice));
  }

  bool is_cut_short() const {
    return limited_by == SizeLimit::srf_capacity || limited_by == SizeLimit::scratchpad;
  }

  std::vector<const Transfer*> transfers() const {
    std::vector<const Transfer*> found;
    for (const Step& step : steps) {
      if (const auto* transfer = std::get_if<Transfer>(&step)) found.push_back(transfer);
    }
    return found;
  }

  /// Those of relays too.
  std::vector<const KernelCall*> calls() const {
    std::vector<const KernelCall*> found;
    for (const Step& step : steps) {
      const auto* transfer = std::get_if<Transfer>(&step);
      if (transfer == nullptr) found.push_back(&std::get<KernelCall>(step));
      if (transfer != nullptr && transfer->relay) found.push_back(&transfer->relay->call);
    }
    return found;
  }

  /// The outermost one that starts at the step, among those after `outer`; or null.
  const Repeat* repeat_at(int step, const Repeat* outer) const {
    const Repeat* const end = repeats.data() + repeats.size();
    const Repeat* found =
        std::ranges::find(outer != nullptr ? outer + 1 : repeats.data(), end, step, &Repeat::first_step);
    return found != end ? found : nullptr;
  }

  bool has_conditional_transfers() const {
    return std::ranges::any_of(transfers(), &Transfer::is_conditional);
  }

  /// A transfer is outside the axes that do not move its buffer, and a kernel inside all.
  int level_of(const Transfer& transfer) const { return buffers[transfer.data.buffer].level; }
  int level_of(const Step& step) const {
    const auto* transfer = std::get_if<Transfer>(&step);
    return transfer != nullptr ? level_of(*transfer) : static_cast<int>(axes.size());
  }
};

/// Whole nests that strip loops replace. If the condition fails, the next cover of the same statements has
/// its turn, and at last the loops inside them.
struct Cover {
  ir::Statements statements;
  ir::Block preparation;  ///< Runs before the condition is tested.
  ir::Expr condition;
  std::vector<int> loops;  ///< By `id`; they share out the iterations.
  ir::Block afterwards;    ///< Gives the counters their final values.

  std::vector<std::string> notes;  ///< For the remark.
  bool is_kernel_set = false;
  bool is_spare = false;
};

/// SRF space that keeps part of an array while some statements run.
struct Resident {
  ir::VariableId array = ir::no_variable;
  ir::Statements scope;
  std::int64_t words = 0;
  std::int64_t start = 0;
  bool is_image = false;  ///< Or a window. Two of one array must not meet.
  ir::Block when_warm;    ///< For the time model: sets its flags as they are once it has been filled.
  std::string remark;

  std::int64_t end() const { return start + words; }
};

/// What a resident needs done before or after a statement, or a whole cover.
struct ResidentCopy {
  const ir::Stmt* at = nullptr;
  bool is_after = false;
  ir::Expr condition = ir::integer(1);
  std::optional<int> loop;  ///< The `id` of a strip loop without axes, which fills or empties it.
  ir::Block afterwards;
  bool is_unlikely = false;  ///< It serves a loop whose condition has failed.
};

/// A loop that the search has left to the host, and why.
struct HostLoop {
  const ir::Stmt* source = nullptr;
  ir::Diagnostic remark;
};

struct Prediction {
  struct Rate {
    Cycles cycles = 0;
    std::int64_t calls = 1;  ///< Of the kernel, that come with those cycles.
    const isa::Kernel* kernel = nullptr;
  };
  Cycles cycles = 0;  ///< Of all runs, without what the rates add.
  std::int64_t runs = 1;
  std::vector<Rate> rates;  ///< One for each loop whose steps only the run can count.
};

struct Region {
  int procedure = 0;
  ir::Statements statements;
  bool runs_once = false;
  std::vector<StripLoop> loops;
  std::vector<Cover> covers;
  std::vector<HostLoop> host_loops;
  std::vector<Resident> residents;
  std::vector<ResidentCopy> resident_copies;
  std::optional<Prediction> prediction;

  /// Other plans of the same statements, for small sizes. The first whose `guard` holds runs instead.
  std::vector<Region> versions;
  ir::Expr guard;
  bool lacks_srf = false;  ///< Some loop is on the host because not even its shortest strips fit.

  StripLoop& loop(int id) { return *std::ranges::find(loops, id, &StripLoop::id); }
  const StripLoop& loop(int id) const { return *std::ranges::find(loops, id, &StripLoop::id); }

  /// The first choice among the covers that start at the statement, or null.
  const Cover* first_cover_at(const ir::Stmt& stmt) const {
    const auto found =
        std::ranges::find(covers, &stmt, [](const Cover& each) { return each.statements.data(); });
    return found != covers.end() ? &*found : nullptr;
  }

  /// The strip loop that replaces this one DO, or null. If there is one `after` it, that is its spare.
  const StripLoop* direct_loop(const ir::Stmt& stmt, const StripLoop* after = nullptr) const {
    for (const StripLoop& loop : loops) {
      if (loop.source == &stmt && loop.coverage && (after == nullptr || &loop > after)) return &loop;
    }
    return nullptr;
  }
};

/// The statements that the loop stands for.
inline ir::Statements statements_of(const StripLoop& loop, const Region& region) {
  for (const Cover& cover : region.covers) {
    if (std::ranges::count(cover.loops, loop.id) > 0 && !loop.coverage) return cover.statements;
  }
  return {loop.source, 1};
}

/// The last resort among the covers that hold the statement, or null.
inline const Cover* last_cover_of(const ir::Stmt& stmt, const Region& region) {
  for (auto cover = region.covers.rbegin(); cover != region.covers.rend(); ++cover) {
    if (ir::holds(cover->statements, stmt)) return &*cover;
  }
  return nullptr;
}

using Plan = std::vector<Region>;

}  // namespace sf95c::plan
