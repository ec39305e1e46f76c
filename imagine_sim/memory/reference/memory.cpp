#include "imagine_sim/memory/reference/memory.h"

#include <cstring>

#include "imagine_sim/memory/reference/address_generator.h"
#include "imagine_sim/memory/reference/channel.h"

namespace sf95c::sim::reference {
namespace {

class Memory final : public MemorySystem {
 public:
  Memory(const Machine& machine, const Settings& settings, MainMemory& memory, SrfPort& port,
         const Audience& audience)
      : MemorySystem(machine),
        width_(machine.memory.generator_words),
        has_bursts_(machine.memory.has_bursts()),
        memory_(memory),
        clocks_(machine),
        audience_(audience) {
    generators_.reserve(machine.memory.address_generators);
    for (int number = 0; number < machine.memory.address_generators; ++number)
      generators_.emplace_back(machine, number, port);
    for (int number = 0; number < machine.memory.channels; ++number)
      channels_.emplace_back(machine.memory, number, settings.dram_log);
  }

  void start(int generator, const Transfer& transfer, std::span<const std::int32_t> /*indices*/) override {
    generators_[generator].start(transfer);
    turns_.push_back(generator);
  }

  Cycles run(Cycles now, Cycles end) override;
  DramCounters counters(Cycles now) override;
  std::string waits_for(int generator) const override { return generators_[generator].waits_for(); }

 private:
  bool run_generator(AddressGenerator& generator, Cycles now);
  bool offer_word(AddressGenerator& generator);
  bool load_by_burst(AddressGenerator& generator);
  bool store_by_burst(AddressGenerator& generator);
  bool run_adder(AddressGenerator& generator, Cycles now);
  void access_burst(const DramRequest& request);
  void access_element(const DramRequest& request);

  bool has_room(const DramLocation& location) const { return channels_[location.channel].has_room(); }
  void send(const DramRequest& request, const DramLocation& location) {
    audience_.dram_request(request.address, request.is_write, dram_now_);
    channels_[location.channel].push(location, request);
  }
  void count_word(isa::Address address) {
    ++words_moved_;
    footprint_.add(address);
  }

  int width_;  ///< Of a generator, in words.
  bool has_bursts_;
  MainMemory& memory_;
  Clocks clocks_;
  const Audience& audience_;
  std::vector<AddressGenerator> generators_;
  std::vector<Channel> channels_;
  DramCycles dram_now_ = 0;  ///< The first DRAM cycle that is still to be simulated.
};

Cycles Memory::run(Cycles now, Cycles /*end*/) {
  take_turns([&](int number) {
    AddressGenerator& generator = generators_[number];
    if (generator.adds() ? run_adder(generator, now) : run_generator(generator, now)) return Turn::served;
    return generator.is_finished(now) ? Turn::finished : Turn::waiting;
  });
  for (const DramCycles end = clocks_.to_dram(now + 1); dram_now_ < end; ++dram_now_) {
    for (Channel& channel : channels_) {
      if (const std::optional<DramRequest> served = channel.tick(dram_now_))
        served->burst ? access_burst(*served) : access_element(*served);
    }
  }
  return now + 1;
}

/// Returns whether the generator has got any further with its addresses.
bool Memory::run_generator(AddressGenerator& generator, Cycles now) {
  for (int word = 0; !generator.is_store() && word < width_; ++word) {
    if (!(has_bursts_ ? generator.deliver_from_burst(now) : generator.deliver(now))) break;
  }
  for (int word = 0; word < width_; ++word) {
    if (!(!has_bursts_           ? offer_word(generator)
          : generator.is_store() ? store_by_burst(generator)
                                 : load_by_burst(generator)))
      return word > 0;
  }
  return true;
}

/// Returns whether a channel has accepted it.
bool Memory::offer_word(AddressGenerator& generator) {
  if (!generator.has_request() || !has_room(generator.location())) return false;
  send(generator.request(), generator.location());
  generator.next_request();
  ++words_moved_;
  return true;
}

bool Memory::load_by_burst(AddressGenerator& generator) {
  if (!generator.has_request()) return false;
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
bool Memory::store_by_burst(AddressGenerator& generator) {
  AddressGenerator::Burst* const burst = generator.burst_to_write();
  if (burst != nullptr) {
    if (!has_room(burst->location)) return false;
    send(generator.close_burst(*burst), burst->location);
  }
  if (!generator.has_request()) return burst != nullptr;
  count_word(generator.address());
  generator.store_in_burst();
  return true;
}

/// In a cycle, one sum can leave the combining store and one word can enter it. They share one request, and
/// the write goes first. Returns whether a channel has accepted one.
bool Memory::run_adder(AddressGenerator& generator, Cycles now) {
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

void Memory::access_burst(const DramRequest& request) {
  auto& [bytes, mask] = *request.burst;
  std::byte* const stored = memory_.at(request.address);
  if (!request.is_write) std::memcpy(bytes.data(), stored, bytes.size());
  for (std::size_t offset = 0; offset < bytes.size(); offset += BurstData::mask_bytes) {
    if ((mask >> offset / BurstData::mask_bytes & 1U) != 0)
      std::memcpy(stored + offset, &bytes[offset], BurstData::mask_bytes);
  }
}

void Memory::access_element(const DramRequest& request) {
  if (request.is_write) {
    std::memcpy(memory_.at(request.address), &request.value, request.bytes);
  } else {
    request.receipt->value = 0;
    std::memcpy(&request.receipt->value, memory_.at(request.address), request.bytes);
  }
  footprint_.add(request.address);
}

DramCounters Memory::counters(Cycles /*now*/) {
  DramCounters counters;
  for (const Channel& channel : channels_) channel.sdram().add_counters(counters, dram_now_);
  return counters;
}

}  // namespace

std::unique_ptr<MemorySystem> make_memory(const Machine& machine, const Settings& settings,
                                          MainMemory& memory, SrfPort& port, const Audience& audience) {
  return std::make_unique<Memory>(machine, settings, memory, port, audience);
}

}  // namespace sf95c::sim::reference
