#include "imagine_sim/memory/memory_system.h"

#include <cstring>

#include "imagine_sim/memory/bulk_transfer.h"

namespace sf95c::sim {

MemorySystem::MemorySystem(const Machine& machine, const Settings& settings, MainMemory& memory,
                           SrfArray& srf, SrfPort& port, const Audience& audience)
    : engine_(settings.engine),
      width_(machine.memory.generator_words),
      has_bursts_(machine.memory.has_bursts()),
      is_narrow_(width_ == 1 && !has_bursts_),
      memory_(memory),
      srf_(srf),
      clocks_(machine),
      audience_(audience),
      footprint_(machine.memory_bytes()),
      other_footprint_(machine.memory_bytes()) {
  generators_.reserve(machine.memory.address_generators);
  for (int number = 0; number < machine.memory.address_generators; ++number) {
    generators_.emplace_back(machine, engine_, number, port);
  }
  channels_.reserve(machine.memory.channels);
  for (int number = 0; number < machine.memory.channels; ++number) {
    channels_.emplace_back(machine.memory, number, settings.dram_log);
  }
}

void MemorySystem::start(int generator, const Transfer& transfer, std::span<const std::int32_t> indices,
                         Cycles now) {
  if (engine_ == Engine::fast) move_in_bulk(transfer, indices, memory_, srf_, footprint_);
  catch_up(now);
  generators_[generator].start(transfer, indices);
  turns_.push_back(&generators_[generator]);
}

void MemorySystem::tick(Cycles now) {
  run_generators<Engine::reference, false>(now);
  for (const DramCycles end = clocks_.to_dram(now + 1); dram_now_ < end; ++dram_now_) {
    for (Channel& channel : channels_) {
      if (const std::optional<DramRequest> served = channel.tick(dram_now_))
        served->burst ? access_burst(*served) : access_element(*served);
    }
  }
}

[[gnu::flatten, gnu::noinline]] void MemorySystem::run_wide_generators(Cycles now) {
  run_generators<Engine::fast, false>(now);
}

bool MemorySystem::load_by_burst(AddressGenerator& generator) {
  if (!generator.has_request(false)) return false;
  const AddressGenerator::Burst* burst = generator.burst_in_hand();
  if (burst == nullptr) {
    if (!has_room(generator.location())) return false;
    send(generator.open_burst(), generator.location());
    burst = generator.burst_in_hand();
  }
  count_word(generator.address());
  generator.load_from(*burst);
  return true;
}

/// One burst can leave the buffer, and one word can enter it.
bool MemorySystem::store_by_burst(AddressGenerator& generator) {
  AddressGenerator::Burst* const burst = generator.burst_to_write();
  if (burst != nullptr) {
    if (!has_room(burst->location)) return false;
    send(generator.close_burst(*burst), burst->location);
  }
  if (!generator.has_request(true)) return burst != nullptr;
  count_word(generator.address());
  generator.store_in_burst();
  return true;
}

void MemorySystem::count_word(isa::Address address) {
  ++words_moved_;
  if (engine_ == Engine::reference) footprint_.add(address);
}

/// In a cycle, one sum can leave the combining store and one word can enter it. They share one request, and
/// the write goes first. Returns whether a channel has accepted one.
bool MemorySystem::run_adder(AddressGenerator& generator, Cycles now) {
  bool has_sent = false;
  if (const CombiningStore::Entry* sum = generator.finished_sum(now)) {
    const DramLocation location = sum->location;
    if (sum->successor != nullptr) {
      generator.retire_sum(now);
    } else if (has_room(location)) {
      send(generator.retire_sum(now), location);
      has_sent = true;
    }
  }
  if (generator.has_addend()) {
    const DramLocation location = generator.location();
    if (CombiningStore::Entry* const predecessor = generator.sum_in_hand()) {
      generator.take_addend(predecessor);
    } else if (!has_sent && has_room(location)) {
      send(generator.take_addend(nullptr), location);
      has_sent = true;
    }
  }
  words_moved_ += has_sent ? 1 : 0;
  return has_sent;
}

void MemorySystem::send(const DramRequest& request, const DramLocation& location) {
  Channel& channel = channels_[location.channel];
  audience_.dram_request(request.address, request.is_write, dram_now_);
  if (engine_ == Engine::fast &&
      channel.serve_on_arrival(location, request.is_write, dram_now_, *request.receipt))
    return;
  channel.push(location, request.is_write, dram_now_) = request;
  wake_ = std::min(wake_, channel.wake());
}

void MemorySystem::catch_up(Cycles now) {
  if (engine_ == Engine::reference) return;
  dram_now_ = clocks_.to_dram(now);
  if (wake_ < dram_now_) advance_channels();
}

void MemorySystem::advance_channels() {
  const DramCycles end = dram_now_;
  DramCycles wake = std::numeric_limits<DramCycles>::max();
  for (Channel& channel : channels_) {
    if (channel.wake() < end) channel.advance(end);
    wake = std::min(wake, channel.wake());
  }
  wake_ = wake;
}

void MemorySystem::access_burst(const DramRequest& request) {
  auto& [bytes, mask] = *request.burst;
  std::byte* const stored = memory_.at(request.address);
  if (!request.is_write) std::memcpy(bytes.data(), stored, bytes.size());
  for (std::size_t offset = 0; offset < bytes.size(); offset += BurstData::mask_bytes) {
    if ((mask >> offset / BurstData::mask_bytes & 1U) != 0)
      std::memcpy(stored + offset, &bytes[offset], BurstData::mask_bytes);
  }
}

void MemorySystem::access_element(const DramRequest& request) {
  if (request.is_write) {
    std::memcpy(memory_.at(request.address), &request.value, request.bytes);
  } else {
    request.receipt->value = 0;
    std::memcpy(&request.receipt->value, memory_.at(request.address), request.bytes);
  }
  footprint_.add(request.address);
}

DramCounters MemorySystem::counters(Cycles now) {
  catch_up(now);
  DramCounters counters;
  for (const Channel& channel : channels_) channel.sdram().add_counters(counters, dram_now_);
  return counters;
}

}  // namespace sf95c::sim
