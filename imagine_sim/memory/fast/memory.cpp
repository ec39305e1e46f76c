#include "imagine_sim/memory/fast/memory.h"

#include "imagine_sim/memory/fast/bulk_transfer.h"
#include "imagine_sim/memory/fast/generator.h"

namespace sf95c::sim::fast {
namespace {

class Memory final : public MemorySystem {
 public:
  Memory(const Machine& machine, const Settings& settings, MainMemory& memory, SrfArray& srf, FastPort& port,
         const Audience& audience)
      : MemorySystem(machine),
        memory_(memory),
        srf_(srf),
        access_bytes_(machine.access_bytes()),
        dram_(machine, settings.dram_log, audience) {
    generators_.reserve(machine.memory.address_generators);
    for (int number = 0; number < machine.memory.address_generators; ++number)
      generators_.emplace_back(machine, number, port, dram_);
  }

  void start(int generator, const Transfer& transfer, std::span<const std::int32_t> indices) override {
    move_in_bulk(transfer, indices, memory_, srf_, footprint_);
    generators_[generator].start(transfer, indices);
    turns_.push_back(generator);
    dram_.expect_shared_addresses(may_share_addresses());
  }

  Cycles run(Cycles now, Cycles end) override;
  DramCounters counters(Cycles now) override { return dram_.counters(now); }
  std::string waits_for(int generator) const override { return generators_[generator].waits_for(); }

 private:
  bool may_share_addresses() const;
  Cycles run_any(Cycles now, Cycles end);
  template <bool is_store>
  [[gnu::flatten, gnu::noinline]] Cycles run_one(Cycles now, Cycles end);
  template <bool is_first_store, bool is_second_store>
  [[gnu::flatten, gnu::noinline]] Cycles run_two(int first, int second, Cycles now, Cycles end);

  Turn outcome(int number, bool is_served, const Moment& moment) {
    if (is_served) return Turn::served;
    if (!generators_[number].is_finished(moment)) return Turn::waiting;
    words_moved_ += generators_[number].words_moved();
    return Turn::finished;
  }

  MainMemory& memory_;
  SrfArray& srf_;
  int access_bytes_;
  Dram dram_;
  std::vector<Generator> generators_;
};

/// Whether a read and a write of the busy generators may be for one word or burst.
bool Memory::may_share_addresses() const {
  for (const int writer : turns_) {
    const Transfer& store = generators_[writer].transfer();
    if (!store.is_store) continue;
    for (const int reader : turns_) {
      const Transfer& load = generators_[reader].transfer();
      if (load.adds ||
          (!load.is_store && load.covers(store.low - access_bytes_ + 1, store.high + access_bytes_ - 1)))
        return true;
    }
  }
  return false;
}

/// Most cycles have one or two narrow generators. A loop for each such case has fewer branches to predict.
Cycles Memory::run(Cycles now, Cycles end) {
  const auto is_narrow = [&](int number) { return generators_[number].is_narrow(); };
  const auto is_store = [&](int number) { return generators_[number].transfer().is_store; };
  if (turns_.size() > 2 || !std::ranges::all_of(turns_, is_narrow)) return run_any(now, end);
  const int one = turns_.front();
  const int other = turns_.back();
  if (one == other) return is_store(one) ? run_one<true>(now, end) : run_one<false>(now, end);
  if (is_store(one))
    return is_store(other) ? run_two<true, true>(one, other, now, end)
                           : run_two<false, true>(other, one, now, end);
  return is_store(other) ? run_two<false, true>(one, other, now, end)
                         : run_two<false, false>(one, other, now, end);
}

Cycles Memory::run_any(Cycles now, Cycles end) {
  for (; now < end && finished_.empty(); ++now) {
    const Moment moment = dram_.moment(now);
    take_turns([&](int number) { return outcome(number, generators_[number].step(moment), moment); });
  }
  return now;
}

template <bool is_store>
Cycles Memory::run_one(Cycles now, Cycles end) {
  Generator& generator = generators_[turns_.front()];
  for (; now < end; ++now) {
    const Moment moment = dram_.moment(now);
    if (generator.step_narrow<is_store>(moment) || !generator.is_finished(moment)) continue;
    take_turns([&](int number) { return outcome(number, false, moment); });
    return now + 1;
  }
  return now;
}

template <bool is_first_store, bool is_second_store>
Cycles Memory::run_two(int first, int second, Cycles now, Cycles end) {
  Generator& one = generators_[first];
  Generator& other = generators_[second];
  bool one_leads = turns_.front() == first;
  const auto note_order = [&] {
    turns_.front() = one_leads ? first : second;
    turns_.back() = one_leads ? second : first;
  };
  for (; now < end; ++now) {
    const Moment moment = dram_.moment(now);
    bool one_is_served = one_leads && one.step_narrow<is_first_store>(moment);
    const bool other_is_served = other.step_narrow<is_second_store>(moment);
    if (!one_leads) one_is_served = one.step_narrow<is_first_store>(moment);
    if (one_is_served && other_is_served) continue;
    if ((!one_is_served && one.is_finished(moment)) || (!other_is_served && other.is_finished(moment))) {
      note_order();
      take_turns([&](int number) {
        return outcome(number, number == first ? one_is_served : other_is_served, moment);
      });
      return now + 1;
    }
    if (one_is_served != other_is_served) one_leads = other_is_served;
  }
  note_order();
  return now;
}

}  // namespace

std::unique_ptr<MemorySystem> make_memory(const Machine& machine, const Settings& settings,
                                          MainMemory& memory, SrfArray& srf, FastPort& port,
                                          const Audience& audience) {
  return std::make_unique<Memory>(machine, settings, memory, srf, port, audience);
}

}  // namespace sf95c::sim::fast
