// The steps of scheduling a kernel:
//
//   1. Select instructions, and cut the kernel into blocks.
//   2. Modulo-schedule the innermost loops. They run most, so they choose their units and files freely.
//   3. List-schedule the other blocks from last to first, so that each knows where its results are wanted.
//   4. Number the registers. If a file overflows, spill, restrain the blocks at fault, and go back to 2.
//
// If a loop overflowed, all this is done once more with the other remedy, and the faster code is kept.

#include "backend/kernel_sched/schedule.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/kernel_sched/assembly.h"
#include "backend/kernel_sched/block_search.h"
#include "backend/kernel_sched/interval.h"
#include "backend/kernel_sched/selection.h"
#include "backend/kernel_sched/spill.h"

namespace sf95c::sched {
namespace {

/// Rounds in which spilling alone may relieve a block, before each further round restrains it too.
constexpr int rounds_of_spilling = 3;

/// What the rounds have settled about one block.
struct Policy {
  Restraint restraint = 0;
  int overflows = 0;
  int word_limit = 0;
};

/// A loop's code, and all that it depends on. Most rounds change only some of the loops.
struct ScheduledLoop {
  Block steps;
  LoopRequest request;
  BlockCode code;
};

class KernelScheduler {
 public:
  KernelScheduler(const isa::KernelGraph& graph, const Machine& machine, int free_scratchpad, Remedy remedy)
      : cluster_(machine, static_cast<int>(graph.streams.size())),
        kernel_(select_instructions(graph, machine)),
        bounds_(bound_blocks(kernel_, cluster_)),
        spiller_(kernel_, machine, free_scratchpad),
        remedy_(remedy),
        policies_(kernel_.size(), {.word_limit = store_words()}),
        loops_(kernel_.size()) {}

  bool has_overflowed_a_loop() const {
    for (int block = 0; block < kernel_.size(); ++block) {
      if (kernel_.is_pipelined(block) && policies_[block].overflows > 0) return true;
    }
    return false;
  }

  Scheduled run() {
    failure_ = {.misfit = bounds_.misfit, .lacks = bounds_.lacks};
    while (failure_.misfit.empty()) {
      codes_.assign(kernel_.size(), {});
      homes_ = Homes(kernel_.value_count);
      taken_.assign(cluster_.file_count(), 0);
      if (!schedule_loops())
        return {.misfit = "the values that a loop leaves behind need more files than clusters.adders gives",
                .lacks = "clusters.adders"};
      house_outer_cells();
      schedule_straight_blocks();

      const LinkedRegisters linked = link_registers(kernel_, codes_);
      const Allocation allocation = allocate(linked.registers, linked.starts.back(), cluster_);
      if (allocation.excess > 0) {
        relieve_files(linked, allocation);
      } else if (total_words() > store_words()) {
        shorten_loops();
      } else {
        return {assemble(kernel_, std::move(codes_), linked, allocation, bounds_)};
      }
    }
    return failure_;
  }

 private:
  int store_words() const { return cluster_.machine().microcontroller.store_instructions; }

  int total_words() const {
    int words = 0;
    for (const BlockCode& code : codes_) words += code.footprint();
    return words;
  }

  bool restrain(int block) {
    if (policies_[block].restraint == most_restraint) return false;
    ++policies_[block].restraint;
    return true;
  }

  /// Returns whether the home is new.
  bool add_home(Value holds, File file) {
    std::vector<File>& files = homes_.files[holds];
    if (std::ranges::count(files, file) > 0) return false;
    files.push_back(file);
    return true;
  }

  std::optional<BlockCode> schedule_one_loop(int block) {
    do {
      const LoopRequest request = {policies_[block].restraint, policies_[block].word_limit, remedy_};
      ScheduledLoop& last = loops_[block];
      if (last.request == request && last.steps == kernel_.blocks[block]) return last.code;
      if (const auto code = schedule_loop(kernel_, block, cluster_, request)) {
        last = {kernel_.blocks[block], request, *code};
        return last.code;
      }
    } while (restrain(block));
    return std::nullopt;
  }

  bool schedule_loops() {
    for (int block = 0; block < kernel_.size(); ++block) {
      if (!kernel_.is_pipelined(block)) continue;
      std::optional<BlockCode> scheduled = schedule_one_loop(block);
      if (!scheduled) return false;
      const BlockCode& code = codes_[block] = std::move(*scheduled);
      for (const VirtualRegister& each : code.registers) {
        if (each.is_home) add_home(each.holds, each.file);
      }
      for (const Home home : code.kept) homes_.get_file[home.holds] = home.file;
      const Allocation alone = allocate(code.registers, code.positions(), cluster_);
      for (File file = 0; file < cluster_.file_count(); ++file) {
        taken_[file] = std::max(taken_[file], alone.used[file]);
      }
    }
    return true;
  }

  /// A cell of an outer loop has one register, in the emptiest file that a copy can read.
  void house_outer_cells() {
    std::vector<int> load = taken_;
    for (const Loop& loop : kernel_.loops) {
      if (loop.is_innermost()) continue;
      for (const Step& step : kernel_.blocks[loop.last]) {
        if (!step.is_put()) continue;
        const File file = std::ranges::max(cluster_.copy_files(), {},
                                           [&](File each) { return cluster_.capacity(each) - load[each]; });
        ++load[file];
        add_home(step.cell, file);
        homes_.get_file[step.cell] = file;
      }
    }
  }

  void schedule_straight_blocks() {
    for (int block = kernel_.size() - 1; block >= 0; --block) {
      if (kernel_.is_pipelined(block)) continue;
      codes_[block] = schedule_straight(kernel_, block, cluster_, policies_[block].restraint, homes_, taken_);
      for (const VirtualRegister& each : codes_[block].registers) {
        if (each.is_home && add_home(each.holds, each.file)) ++taken_[each.file];
      }
    }
  }

  void relieve_files(const LinkedRegisters& linked, const Allocation& allocation) {
    const std::vector<int> costs = spiller_.costs();
    const Shortage shortage =
        explain_shortage(linked, allocation, cluster_, [&](Value value) { return costs[value]; });
    bool changed = !shortage.victims.empty();
    if (!spiller_.spill(shortage.victims)) {
      failure_.lacks = cluster_.capacity_key(shortage.file);
      failure_.misfit = fmt::format(
          "the values that the LRFs cannot hold need more than the {} free words of "
          "clusters.scratchpad_words",
          spiller_.free_words());
      return;
    }
    for (const int block : shortage.blocks) {
      if (++policies_[block].overflows > rounds_of_spilling || shortage.victims.empty()) {
        changed |= restrain(block);
      }
    }
    if (changed) return;
    failure_.lacks = cluster_.capacity_key(shortage.file);
    failure_.misfit =
        fmt::format("the kernel needs {} registers in a file of {}, but {} is {}{}",
                    allocation.used[shortage.file], name_of(cluster_.lrf(shortage.file).unit),
                    cluster_.capacity_key(shortage.file), cluster_.capacity(shortage.file),
                    spiller_.has_scratchpad() ? "" : ", and the scratchpad has no room to spill");
  }

  /// Asks for fewer words from the longest loop that has met every limit so far.
  void shorten_loops() {
    int longest = none;
    for (int block = 0; block < kernel_.size(); ++block) {
      const BlockCode& code = codes_[block];
      if (code.footprint() > policies_[block].word_limit) continue;
      if (code.interval == 0 || code.footprint() == code.bound.interval) continue;
      if (longest == none || code.footprint() > codes_[longest].footprint()) longest = block;
    }
    if (longest == none) {
      failure_.lacks = "microcontroller.store_instructions";
      failure_.misfit = fmt::format("the kernel needs {} words, but microcontroller.store_instructions is {}",
                                    total_words(), store_words());
      return;
    }
    const int words = codes_[longest].footprint();
    policies_[longest].word_limit = std::max(words - (total_words() - store_words()), words / 2);
  }

  Cluster cluster_;
  Blocks kernel_;
  KernelBounds bounds_;
  Spiller spiller_;
  Remedy remedy_;
  std::vector<Policy> policies_;
  std::vector<ScheduledLoop> loops_;
  Scheduled failure_;  ///< A misfit ends the rounds.

  // Of the present round.
  std::vector<BlockCode> codes_;
  Homes homes_ = Homes(0);
  std::vector<int> taken_;  ///< For each file, the registers that the blocks scheduled so far hold.
};

/// Lower is better. The trip counts are not known, so each innermost loop counts alike.
std::pair<int, std::size_t> rank(const isa::Microcode& code) {
  int intervals = 0;
  for (const isa::MicroLoop& loop : code.loops) intervals += loop.min_interval > 0 ? loop.interval : 0;
  return {intervals, code.words.size()};
}

}  // namespace

Scheduled schedule_kernel(const isa::KernelGraph& graph, const Machine& machine, int free_scratchpad) {
  Scheduled best;
  for (const Remedy remedy : {Remedy::spill, Remedy::wait}) {
    KernelScheduler scheduler(graph, machine, free_scratchpad, remedy);
    Scheduled own = scheduler.run();
    if (!best.code || (own.code && rank(*own.code) < rank(*best.code))) best = std::move(own);
    if (!scheduler.has_overflowed_a_loop()) break;
  }
  if (best.code) best.code->permutations = graph.permutations;
  return best;
}

}  // namespace sf95c::sched
