// The two engines' loops over time, and the accounting of cycles.

#include "imagine_sim/controller/stream_processor.h"

#include <fmt/format.h>

#include <utility>

#include "core/machine/dram_gaps.h"
#include "imagine_sim/controller/controller.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

constexpr Cause kernel_causes[] = {Cause::kernel_loop, Cause::kernel_startup, Cause::srf_stall};

/// Far longer than a busy machine can go without moving a word or running one.
Cycles patience_of(const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const DramGaps gaps(memory);
  const DramCycles dram = DramCycles{memory.t_rp} + memory.t_rcd + memory.t_cas + memory.t_ras +
                          memory.t_rrd + memory.turnaround + memory.refresh_cycles + memory.t_rrd_l +
                          memory.t_faw + memory.t_cwl + memory.t_wr + memory.t_rtp + memory.t_wtr_s +
                          memory.t_wtr_l + DramCycles{memory.queue_entries} * gaps.group_column_to_column;
  const Cycles core = Cycles{memory.pipeline_cycles} + memory.reorder_entries + machine.cycles_per_block() +
                      Cycles{machine.block_words()} * machine.srf.buffer_blocks;
  return 256 * (core + Clocks(machine).to_core(dram));
}

}  // namespace

class StreamProcessor::Parts {
 public:
  Parts(const isa::Program& program, const Machine& machine, const Settings& settings, MainMemory& memory)
      : machine_(machine),
        engine_(settings.engine),
        max_cycles_(settings.max_cycles.value_or(Controller::never)),
        patience_(patience_of(machine)),
        units_(program, machine_, settings, memory),
        controller_(program, machine_, engine_, units_),
        activities_(program.regions.size() + 1),
        region_runs_(program.regions.size()),
        loops_(program.loops.size() + 1),
        next_watch_(patience_) {}

  Cycles now() const { return now_; }
  Cycles lone_cycles() const { return alone_.host_busy; }
  const Controller& controller() const { return controller_; }
  ClusterArray& clusters() { return units_.kernels.clusters(); }
  void enter_region(int region) {
    host_region_ = region;
    if (region != isa::no_region) ++region_runs_[region];
  }

  void watch_indices(IndexWatcher watcher) { controller_.watch_indices(std::move(watcher)); }

  void set_measuring(bool is_on) {
    is_on ? units_.audience.resume(now_) : units_.audience.pause(now_);
    units_.memory->exchange_footprint();
    controller_.exchange_srf_usage();
  }

  void spend(Cycles cycles, HostState host, isa::Place place = {}) {
    for (const Cycles end = now_ + cycles; now_ < end;) pass_time(end, host, place);
  }

  /// The condition may change only when the controller acts.
  template <typename Condition>
  void wait_while(Condition condition, isa::Place place = {}) {
    while (condition()) pass_time(Controller::never, HostState::waiting, place);
  }

  isa::Bits send(const Command& command) {
    senders_loop_ = command.loop;
    wait_while([this] { return controller_.scoreboard().is_full(); }, command.place);
    spend(machine_.host.cycles_per_instruction, HostState::sending, command.place);
    controller_.accept(command, host_region_, now_);
    if (!command.has_answer()) return 0;
    wait_while([this] { return !controller_.answer(); }, command.place);
    return controller_.answer().value_or(0);
  }

  Statistics statistics();

 private:
  void pass_time(Cycles end, HostState host, isa::Place place);
  void tick_units();
  void advance_units(Cycles end);
  bool units_are_busy() const {
    return units_.memory->is_busy() || units_.kernels.is_running() || units_.loader.is_storing();
  }
  Cause cause_without_kernel(HostState host) const;
  void watch_progress(HostState host);

  Machine machine_;
  Engine engine_;
  Cycles max_cycles_;
  Cycles patience_;
  Units units_;
  Controller controller_;

  Cycles now_ = 0;
  int host_region_ = isa::no_region;
  std::vector<Activity> activities_;  ///< Outside all regions, and then for each.
  std::vector<std::int64_t> region_runs_;
  int senders_loop_ = isa::callers_loop;
  std::vector<Activity> loops_;  ///< Outside all loops, and then for each.
  Activity alone_;               ///< Of the cycles in which only the host's scalar code runs.
  Activity kernels_counted_;
  Cycles next_watch_;
  std::int64_t progress_ = -1;
};

/// Passes one cycle, or in the fast engine as many before `end` as go by without the controller.
void StreamProcessor::Parts::pass_time(Cycles end, HostState host, isa::Place place) {
  const std::vector<Instruction*>& instructions = controller_.scoreboard().instructions();
  if (now_ >= max_cycles_) {
    if (place.line == 0 && host == HostState::waiting) place = instructions.front()->command.place;
    throw RunError(fmt::format("the program has not ended after {} cycles\n"
                               "raise --max-cycles if it is meant to run longer",
                               max_cycles_),
                   place);
  }
  if (now_ >= next_watch_) watch_progress(host);

  Activity& region = activities_[1 + (instructions.empty() ? host_region_ : instructions.front()->region)];
  Activity& loop = !instructions.empty()          ? loops_[1 + instructions.front()->command.loop]
                   : host == HostState::computing ? alone_
                                                  : loops_[1 + senders_loop_];
  const bool kernel_runs = units_.kernels.is_running();
  const bool memory_is_busy = units_.memory->is_busy();
  const Cause cause = cause_without_kernel(host);
  const Cycles start = now_;

  engine_ == Engine::reference ? tick_units()
                               : advance_units(std::min({end, controller_.next_issue(), max_cycles_}));

  for (Activity* activity : {&region, &loop}) {
    if (kernel_runs) {
      for (const Cause each : kernel_causes)
        (*activity)[each] += units_.kernels.activity()[each] - kernels_counted_[each];
    } else {
      (*activity)[cause] += now_ - start;
    }
    if (host != HostState::waiting) activity->host_busy += now_ - start;
    if (host == HostState::sending) activity->host_sending += now_ - start;
    if (memory_is_busy) activity->memory_busy += now_ - start;
  }
  if (kernel_runs) kernels_counted_ = units_.kernels.activity();
  units_.audience.host_spends(host, start, now_, host == HostState::sending ? place : isa::Place{});
  controller_.tick(now_);
}

void StreamProcessor::Parts::tick_units() {
  units_.memory->run(now_, now_ + 1);
  units_.kernels.tick();
  if (units_.loader.is_storing()) units_.loader.tick();
  units_.port.tick(now_);
  ++now_;
}

/// Runs the busy units until `end`, or until one of them finishes. The memory goes first, for as many cycles
/// as the others are certain to do nothing but use the SRF's port as it knows they will.
void StreamProcessor::Parts::advance_units(Cycles end) {
  MemorySystem& memory = *units_.memory;
  KernelRunner& kernels = units_.kernels;
  MicrocodeLoader& loader = units_.loader;
  if (units_are_busy()) end = std::min(end, next_watch_);
  for (bool finished = false; now_ < end && !finished;) {
    const Cycles kernel_quiet = kernels.is_running() ? kernels.cycles_left() : Controller::never;
    const Cycles loader_quiet = loader.is_storing() ? loader.quiet_cycles() : Controller::never;
    Cycles until = now_ + std::clamp<Cycles>(std::min(kernel_quiet, loader_quiet), 1, end - now_);
    if (memory.is_busy()) until = memory.run(now_, until);
    finished = !memory.finished().empty();
    if (kernel_quiet == 0) finished |= kernels.tick();
    if (loader_quiet == 0) {
      finished |= loader.tick();
    } else if (loader.is_storing()) {
      loader.skip(until - now_);
    }
    units_.fast_port.catch_up(until);
    if (kernel_quiet > 0 && kernels.is_running()) kernels.follow_port(until - now_);
    now_ = until;
  }
}

Cause StreamProcessor::Parts::cause_without_kernel(HostState host) const {
  if (controller_.is_loading_microcode()) return Cause::microcode_load;
  if (units_.memory->is_busy()) return Cause::memory_wait;
  return host != HostState::computing || controller_.is_issuing() ? Cause::host_issue : Cause::host_scalar;
}

/// Dependences point backwards and cannot form a cycle, so a deadlock is a unit that never finishes.
void StreamProcessor::Parts::watch_progress(HostState host) {
  const Activity& kernels = units_.kernels.activity();
  const DramCounters dram = units_.memory->counters(now_);
  const auto [read, written] = units_.port.words_moved();
  const std::int64_t progress = read + written + dram.reads + dram.writes + kernels[Cause::kernel_loop] +
                                kernels[Cause::kernel_startup];
  if (progress == progress_ && units_are_busy()) {
    throw RunError(
        fmt::format("deadlock: no word has moved for {} cycles{}{}", patience_, controller_.describe_waits(),
                    host == HostState::waiting ? "\nthe host waits for the scoreboard" : ""),
        controller_.scoreboard().instructions().front()->command.place);
  }
  progress_ = units_are_busy() ? progress : -1;
  next_watch_ = now_ + patience_;
  units_.audience.time_passes(now_);
}

Statistics StreamProcessor::Parts::statistics() {
  Statistics statistics;
  statistics.regions.assign(activities_.begin() + 1, activities_.end());
  statistics.region_runs = region_runs_;
  statistics.loops.assign(loops_.begin() + 1, loops_.end());
  for (const Activity& activity : activities_) accumulate(statistics.total, activity, 1);
  controller_.add_counters(statistics);
  statistics.clusters = units_.kernels.clusters().counters();
  statistics.dram = units_.memory->counters(now_);
  statistics.memory_words = units_.memory->words_moved();
  const auto [read, written] = units_.port.words_moved();
  statistics.srf_words = read + written;
  statistics.srf_written_words = written;
  statistics.footprint_words = units_.memory->footprint_words();
  return statistics;
}

StreamProcessor::StreamProcessor(const isa::Program& program, const Machine& machine,
                                 const Settings& settings, MainMemory& memory)
    : parts_(std::make_unique<Parts>(program, machine, settings, memory)) {}

StreamProcessor::~StreamProcessor() = default;

Cycles StreamProcessor::now() const {
  return parts_->now();
}

void StreamProcessor::host_computes(Cycles cycles) {
  parts_->spend(cycles, HostState::computing);
}

bool StreamProcessor::is_idle() const {
  return parts_->controller().scoreboard().instructions().empty();
}

Cycles StreamProcessor::lone_cycles() const {
  return parts_->lone_cycles();
}

void StreamProcessor::enter_region(int region) {
  parts_->enter_region(region);
}

void StreamProcessor::watch_indices(IndexWatcher watcher) {
  parts_->watch_indices(std::move(watcher));
}

isa::Bits StreamProcessor::send(const Command& command) {
  return parts_->send(command);
}

bool StreamProcessor::is_contended(isa::Address address, std::int64_t bytes, bool host_writes) const {
  return parts_->controller().is_contended(address, bytes, host_writes);
}

bool StreamProcessor::has_transfers() const {
  return parts_->controller().has_transfers();
}

void StreamProcessor::wait_for_access(isa::Address address, std::int64_t bytes, bool host_writes) {
  parts_->wait_while([&] { return is_contended(address, bytes, host_writes); });
}

void StreamProcessor::drain() {
  parts_->wait_while([this] { return !is_idle(); });
}

void StreamProcessor::set_measuring(bool is_on) {
  parts_->set_measuring(is_on);
}

Statistics StreamProcessor::statistics() const {
  return parts_->statistics();
}

std::map<int, double> StreamProcessor::take_losses() {
  return parts_->clusters().take_losses();
}

}  // namespace sf95c::sim
