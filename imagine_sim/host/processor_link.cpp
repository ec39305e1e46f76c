#include "imagine_sim/host/processor_link.h"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "imagine_sim/checks/stream_checker.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {

ProcessorLink::ProcessorLink(const isa::Program& program, const Machine& machine, const Settings& settings,
                             MainMemory& memory)
    : memory_(memory), processor_(program, machine, settings, memory), ledger_(program.loops.size()) {
  if (!settings.check_streams) return;
  checker_ = std::make_unique<StreamChecker>(program, machine);
  processor_.watch_indices(std::bind_front(&StreamChecker::takes_indices, checker_.get()));
}

ProcessorLink::~ProcessorLink() = default;

void ProcessorLink::catch_up() {
  if (ahead_ > 0) processor_.host_computes(std::exchange(ahead_, 0));
}

void ProcessorLink::enter_region(int region) {
  catch_up();
  processor_.enter_region(region);
}

void ProcessorLink::enter_loop(int loop) {
  catch_up();
  ledger_.enter(loop, ledger_clock());
}

Statistics ProcessorLink::statistics() const {
  Statistics statistics = processor_.statistics();
  ledger_.add_to(statistics.loops, processor_.lone_cycles());
  return statistics;
}

isa::Bits ProcessorLink::send(const Command& command) {
  catch_up();
  if (checker_) checker_->sends(command);
  return processor_.send(command);
}

void ProcessorLink::drain() {
  catch_up();
  processor_.drain();
  if (checker_) checker_->drains();
}

std::span<std::byte> ProcessorLink::access(isa::Address address, std::int64_t bytes, bool writes) {
  if (bytes <= 0) return {};
  if (!memory_.contains(address, bytes)) {
    throw RunError(fmt::format(
        "the program {} {} bytes at address {}, outside memory ({} to {})\n"
        "look for an array that is not allocated, an absent argument or a subscript out of bounds",
        writes ? "writes" : "reads", bytes, address, isa::first_address, memory_.size() - 1));
  }
  if (processor_.has_transfers() && processor_.is_contended(address, bytes, writes)) {
    catch_up();
    processor_.wait_for_access(address, bytes, writes);
  }
  if (checker_) checker_->accesses(address, bytes, writes);
  return {memory_.at(address), static_cast<std::size_t>(bytes)};
}

bool ProcessorLink::watches_memory() const {
  return processor_.has_transfers() || (checker_ && checker_->watches_memory());
}

}  // namespace sf95c::sim
