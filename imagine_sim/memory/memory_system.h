#pragma once

#include <vector>

#include "imagine_sim/audience.h"
#include "imagine_sim/main_memory.h"
#include "imagine_sim/memory/address_generator.h"
#include "imagine_sim/memory/channel.h"
#include "imagine_sim/memory/footprint.h"

namespace sf95c::sim {

/// The address generators and the channels. In a core cycle each generator delivers words and offers
/// addresses, and then the channels run the DRAM cycles that begin in it.
class MemorySystem {
 public:
  MemorySystem(const Machine& machine, const Settings& settings, MainMemory& memory, SrfArray& srf,
               SrfPort& port, const Audience& audience);

  /// The generator is free. In the fast engine the values move now, and `indices` must outlast the transfer.
  void start(int generator, const Transfer& transfer, std::span<const std::int32_t> indices, Cycles now);

  bool is_busy() const { return !turns_.empty(); }

  /// The reference engine's cycle.
  void tick(Cycles now);

  /// The fast engine's cycle, which it leaves out while the memory is not busy.
  void step(Cycles now) {
    is_narrow_ ? run_generators<Engine::fast, true>(now) : run_wide_generators(now);
    dram_now_ = clocks_.to_dram(now + 1);
    if (wake_ < dram_now_) advance_channels();
  }

  /// The generators whose transfers have finished, until the controller clears them.
  std::vector<int>& finished() { return finished_; }

  const AddressGenerator& generator(int number) const { return generators_[number]; }
  std::int64_t words_moved() const { return words_moved_; }

  /// Of the cycles before `now`. The fast engine's channels first catch up with it.
  DramCounters counters(Cycles now);
  std::int64_t footprint_words() const { return footprint_.count(); }

  /// Sets the footprint aside, and goes on with the one that was set aside.
  void exchange_footprint() { std::swap(footprint_, other_footprint_); }

 private:
  template <Engine engine, bool is_narrow>
  void run_generators(Cycles now);
  void run_wide_generators(Cycles now);
  template <Engine engine, bool is_narrow, bool is_store>
  bool run_generator(AddressGenerator& generator, Cycles now);
  template <Engine engine, bool is_store>
  bool offer_word(AddressGenerator& generator);
  bool load_by_burst(AddressGenerator& generator);
  bool store_by_burst(AddressGenerator& generator);
  void count_word(isa::Address address);
  bool has_room(const DramLocation& location) const {
    return channels_[location.channel].has_room(dram_now_);
  }
  bool run_adder(AddressGenerator& generator, Cycles now);
  void send(const DramRequest& request, const DramLocation& location);
  void catch_up(Cycles now);
  void advance_channels();
  void access_burst(const DramRequest& request);
  void access_element(const DramRequest& request);

  Engine engine_;
  int width_;  ///< Of a generator, in words.
  bool has_bursts_;
  bool is_narrow_;  ///< One word a cycle, and one in an access. The fast engine has code of its own for this.
  MainMemory& memory_;
  SrfArray& srf_;
  Clocks clocks_;
  const Audience& audience_;
  Footprint footprint_;
  Footprint other_footprint_;
  std::int64_t words_moved_ = 0;

  std::vector<AddressGenerator> generators_;
  std::vector<AddressGenerator*> turns_;  ///< The busy ones; the one that has waited longest is first.
  std::vector<int> finished_;

  std::vector<Channel> channels_;
  DramCycles dram_now_ = 0;  ///< The first DRAM cycle that is still to be simulated.
  DramCycles wake_ = 0;      ///< No channel wakes earlier.
};

template <Engine engine, bool is_narrow>
void MemorySystem::run_generators(Cycles now) {
  auto waiting_end = turns_.begin();
  for (auto turn = turns_.begin(); turn != turns_.end();) {
    AddressGenerator& generator = **turn;
    if (!generator.is_store() ? run_generator<engine, is_narrow, false>(generator, now)
        : generator.adds()    ? run_adder(generator, now)
                              : run_generator<engine, is_narrow, true>(generator, now)) {
      ++turn;
    } else if (generator.is_finished(now)) {
      finished_.push_back(generator.number());
      turn = turns_.erase(turn);
    } else {
      // It goes ahead of those that were served in this cycle.
      for (auto place = turn++; place != waiting_end; --place) std::iter_swap(place, place - 1);
      ++waiting_end;
    }
  }
}

/// Returns whether the generator has got any further with its addresses.
template <Engine engine, bool is_narrow, bool is_store>
bool MemorySystem::run_generator(AddressGenerator& generator, Cycles now) {
  const int width = is_narrow ? 1 : width_;
  const bool merges = !is_narrow && has_bursts_;
  for (int word = 0; !is_store && word < width; ++word) {
    if (!(merges ? generator.deliver_from_burst(now) : generator.deliver<engine>(now))) break;
  }
  for (int word = 0; word < width; ++word) {
    if (!(!merges    ? offer_word<engine, is_store>(generator)
          : is_store ? store_by_burst(generator)
                     : load_by_burst(generator)))
      return word > 0;
  }
  return true;
}

/// Returns whether a channel has accepted it.
template <Engine engine, bool is_store>
bool MemorySystem::offer_word(AddressGenerator& generator) {
  if (!generator.has_request(is_store)) return false;
  const DramLocation& location = generator.location();
  Channel& channel = channels_[location.channel];
  if (!channel.has_room(dram_now_)) return false;
  audience_.dram_request(generator.address(), is_store, dram_now_);

  if constexpr (engine == Engine::reference) {
    channel.push(location, is_store, dram_now_) = generator.request();
  } else if (Receipt& receipt = generator.receipt(is_store);
             !channel.serve_on_arrival(location, is_store, dram_now_, receipt)) {
    channel.push(location, is_store, dram_now_).receipt = &receipt;
    wake_ = std::min(wake_, channel.wake());
  }
  generator.next_request(is_store);
  ++words_moved_;
  return true;
}

}  // namespace sf95c::sim
