#include <gtest/gtest.h>

#include <map>

#include "core/machine/divisor.h"
#include "imagine_sim/srf/srf_port.h"
#include "tests/imagine_sim/timing/rig.h"

namespace sf95c::sim {
namespace {

TEST(Divisor, AgreesWithDivision) {
  for (const std::int64_t divisor : {1, 2, 3, 7, 24, 167, 4096, 99'991}) {
    for (const std::int64_t around : {divisor, 1000 * divisor, INT64_MAX / divisor * divisor - 2 * divisor}) {
      for (std::int64_t number = around - 1; number <= around + 1; ++number) {
        EXPECT_EQ(Divisor(divisor).quotient(number), number / divisor);
        EXPECT_EQ(Divisor(divisor).remainder(number), number % divisor);
      }
    }
  }
}

TEST(SrfPort, ServesTheLeastRecentlyServedBuffer) {
  const Machine machine = imagine_with();
  SrfArray array(machine);
  SrfPort port(machine, Engine::reference, array);
  StreamBuffer& first = port.cluster_buffers()[0];
  StreamBuffer& second = port.index_buffer(1);
  port.open(second, {0, 100}, false);
  port.open(first, {0, 100}, false);
  std::string fetched;
  for (Cycles now = 0; now < 10; ++now) {
    port.tick(now);
    for (const StreamBuffer* each : {&first, &second}) {
      fetched += each->can_reach(65) ? '3' : each->can_reach(33) ? '2' : each->can_reach(1) ? '1' : '0';
    }
    fetched += ' ';
  }
  EXPECT_EQ(fetched, "00 10 10 11 11 21 21 22 22 22 ");
}

/// The cycles that the transfers of so many words take together, from the first issue.
Cycles transfer_cycles(const std::string& settings, int words, const std::vector<Command>& transfers,
                       int stride) {
  Rig rig(imagine_with("host.cycles_per_instruction=1 memory.refresh_interval=1000000 " + settings), {});
  for (int number = 0; number < 3; ++number) {
    rig.run({write_descriptor(number, 8192 * number, words),
             write_access(number, {.base = data_address + (1 << 20) * number, .stride = 4 * stride})});
  }
  rig.run(transfers);
  return rig.processor.statistics().total.memory_busy;
}

TEST(Memory, TakesTheTimeOfItsParts) {
  // t_rcd, t_cas and the word at two core cycles each; the pipeline, or half of it; the SRF's port; the
  // signal.
  EXPECT_EQ(transfer_cycles("", 1, {load(0, {0})}, 1), 2 * (3 + 3 + 1) + 12 + 2 + 1);
  EXPECT_EQ(transfer_cycles("", 1, {store(0, {0})}, 1), 2 + 2 * (3 + 3 + 1) + 6 + 1);
  EXPECT_NEAR(transfer_cycles("", 8192, {load(0, {0})}, 1), 8192, 50);
  EXPECT_NEAR(transfer_cycles("", 512, {load(0, {0})}, 4), 2 * 512, 50);
  EXPECT_NEAR(transfer_cycles("memory.channels=1 memory.clock_mhz=70", 490, {load(0, {0})}, 1), 1400, 50);
  EXPECT_NEAR(
      transfer_cycles("memory.channels=1 memory.clock_mhz=900", 2000, {load(0, {0}), load(0, {1})}, 1), 2000,
      50);
}

TEST(Memory, RunsOneTransferForEachGenerator) {
  const std::string wide = "memory.channels=32 memory.banks=64 memory.rows=64 memory.address_generators=";
  const std::vector<Command> loads = {load(0, {0}), load(1, {1}), load(0, {2})};
  EXPECT_NEAR(transfer_cycles(wide + "1", 2000, loads, 1), 3 * 2000, 100);
  EXPECT_NEAR(transfer_cycles(wide + "2", 2000, loads, 1), 2 * 2000, 100);
  EXPECT_NEAR(transfer_cycles(wide + "3", 2000, loads, 1), 2000, 100);
}

TEST(Memory, ALoadHasNoMoreWordsInFlightThanReorderEntries) {
  // To an open row and back: t_cas and the word at two core cycles each, and the pipeline.
  constexpr int round_trip = 2 * (3 + 1) + 12;
  const auto cycles = [](int entries, int words) {
    return transfer_cycles("memory.reorder_entries=" + std::to_string(entries), words, {load(0, {0})}, 1);
  };
  EXPECT_EQ(cycles(1, 200) - cycles(1, 100), 100 * round_trip);
  EXPECT_EQ(cycles(4, 200) - cycles(4, 100), 25 * round_trip);
}

TEST(Memory, SplitsAWordAddressIntoChannelColumnBankAndRow) {
  for (const Engine engine : both_engines) {
    DramLog log;
    Rig rig(imagine_with("memory.channels=3 memory.columns=10 memory.banks=5"),
            {.engine = engine, .dram_log = &log});
    const int word = 2 + 3 * (7 + 10 * (4 + 5 * 321));
    rig.run_in_turn({write_descriptor(0, 0, 1), write_access(0, {.base = 4 * word}), load(0, {0})});
    ASSERT_EQ(log.size(), 2);
    EXPECT_TRUE((log[1] == DramCommand{log[0].cycle + 3, 2, DramCommand::Kind::read, 4, 321}));
  }
}

TEST(Memory, AnElementTakesOneAccessAndPaddingNone) {
  for (const Engine engine : both_engines) {
    for (const int bytes : {4, 8}) {
      Rig rig(imagine_with("word_bits=64"), {engine});
      for (int half = 0; half < 64; ++half) rig.word(data_address + 4 * half) = half + 1;
      isa::AddressRegister access = {
          data_address, 3 * bytes, 3, 0, bytes, false, isa::Dealing::padded_to_rounds};
      rig.run_in_turn({write_descriptor(0, 0, 8 + 8 + 3), write_access(0, access), load(0, {0})});
      access.base *= 2;
      rig.run_in_turn({write_access(0, access), store(0, {0})});

      const Statistics counted = rig.processor.statistics();
      EXPECT_EQ(counted.dram.reads, 9);
      EXPECT_EQ(counted.dram.writes, 9);
      EXPECT_EQ(counted.srf_words, 2 * (8 + 8 + 3));
      for (int half = 0; half < 64; ++half) {
        EXPECT_EQ(rig.word(access.base + 4 * half), 4 * half < 9 * bytes ? half + 1 : 0);
      }
    }
  }
}

TEST(Memory, AWideGeneratorMovesSeveralWordsInACycle) {
  const std::string fast = "memory.channels=32 memory.reorder_entries=512 memory.generator_words=";
  EXPECT_NEAR(transfer_cycles(fast + "4", 8192, {load(0, {0})}, 1), 8192.0 / 4, 50);
  EXPECT_NEAR(transfer_cycles(fast + "4", 8192, {store(0, {0})}, 1), 8192.0 / 4, 50);
}

TEST(Memory, SplitsABurstsNumberInTheOrderOfTheMap) {
  DramLog log;
  Rig rig(imagine_with(
              "memory.channels=3 memory.columns=40 memory.banks=6 memory.bank_groups=2 memory.burst_bytes=16 "
              "memory.address_map=group-column-bank-channel"),
          {.dram_log = &log});
  const int burst = 1 + 2 * (7 + 10 * (2 + 3 * (1 + 3 * 321)));
  rig.run_in_turn({write_descriptor(0, 0, 1), write_access(0, {.base = 16 * burst + 8}), load(0, {0})});
  ASSERT_EQ(log.size(), 2);
  EXPECT_TRUE((log[1] == DramCommand{log[0].cycle + 3, 1, DramCommand::Kind::read, 2 * 2 + 1, 321}));
}

TEST(Memory, MergesWordsIntoTheBurstsThatItHasInHand) {
  const struct {
    isa::AddressRegister access;
    int merge_entries;
    int bursts;
  } cases[] = {
      {{data_address, 4}, 1, 16},
      {{data_address + 4, 4}, 1, 17},
      {{data_address, 8}, 1, 32},
      {{data_address, 64}, 16, 256},
      {{data_address, 128, 4}, 16, 64},
      // Eight records take turns, word by word.
      {{data_address, 128, 32, 0, 4, false, isa::Dealing::by_record}, 8, 16},
      {{data_address, 128, 32, 0, 4, false, isa::Dealing::by_record}, 7, 256},
  };
  for (const auto& [access, merge_entries, bursts] : cases) {
    for (const Engine engine : both_engines) {
      Rig rig(imagine_with("memory.burst_bytes=64 memory.merge_entries=" + std::to_string(merge_entries)),
              {engine});
      rig.run_in_turn({write_descriptor(0, 0, 256), write_access(0, access), load(0, {0}), store(0, {0})});
      const Statistics counted = rig.processor.statistics();
      EXPECT_EQ(counted.dram.reads, bursts);
      EXPECT_EQ(counted.dram.writes, bursts);
      EXPECT_EQ(counted.memory_words, 2 * 256);
    }
  }
}

TEST(Memory, AStoreLeavesTheRestOfItsBurstsAlone) {
  Rig rig(imagine_with("memory.burst_bytes=64"), {Engine::reference});
  for (int word = 0; word < 64; ++word) rig.word(data_address + 4 * word) = 1;
  rig.run_in_turn({write_descriptor(0, 0, 20), write_access(0, {data_address + 4, 12}), store(0, {0})});
  for (int word = 0; word < 64; ++word)
    EXPECT_EQ(rig.word(data_address + 4 * word), word % 3 == 1 && word < 60 ? 0 : 1) << word;
}

TEST(Memory, CountsTheRefreshesOfAnIdleChannel) {
  for (const Engine engine : both_engines) {
    Rig rig(imagine_with("memory.refresh_interval=100"), {engine});
    rig.processor.host_computes(2 * 1050);
    EXPECT_TRUE((rig.processor.statistics().dram == DramCounters{.refreshes = 40, .cycles = 4200}));
  }
}

TEST(Memory, GeneratorsTakeTurnsAtAChannel) {
  Rig rig(imagine_with("host.cycles_per_instruction=1 memory.channels=1 memory.queue_entries=2"), {});
  const isa::AddressRegister one_word = {.base = data_address};
  rig.run({write_descriptor(0, 0, 1000), write_descriptor(1, 1024, 1000), write_access(0, one_word),
           write_access(1, {.base = data_address + 4})});
  rig.processor.send(load(0, {0}));
  rig.processor.send(load(1, {1}));
  rig.processor.wait_for_access(data_address, 4, true);
  EXPECT_GT(rig.processor.statistics().dram.reads, 1980);
}

/// Loads a stream and reads the SRF back; then stores the SRF's known words by the same register.
void expect_dealing(const Machine& machine, isa::AddressRegister access, int length, Engine engine) {
  constexpr isa::Address indices = data_address - 4096;
  constexpr isa::Address plain = 4 * data_address;
  Rig rig(machine, {engine});
  access.base = 2 * data_address;
  access.index_limit = 13;
  std::map<isa::Address, std::int32_t> expected;
  for (isa::Address at = access.base - 8192; at < access.base + 8192; at += 4) {
    expected[at] = rig.word(at) = static_cast<std::int32_t>(at);
  }
  for (int record = 0; record < length; ++record) rig.word(indices + 4 * record) = record * 5 % 13;
  for (int position = 0; position < length; ++position) rig.word(plain + 4 * position) = -1 - position;
  const std::vector<int> streams = access.indexed ? std::vector{0, 1} : std::vector{0};
  rig.run_in_turn({write_descriptor(0, 0, length), write_descriptor(1, 1024, length), write_access(0, access),
                   write_access(1, {indices, 4}), write_access(2, {plain, 4}),
                   write_access(3, {plain + 4096, 4}), load(1, {1}), load(2, {0}), load(0, streams),
                   store(3, {0}), load(2, {0}), store(0, streams)});

  for (int position = 0; position < length; ++position) {
    const auto at =
        isa::record_word_at(position, length, access, machine.clusters.count, machine.block_words());
    isa::Address address = 0;
    if (at) {
      address =
          access.base + access.stride * (access.indexed ? at->record * 5 % 13 : at->record) + 4 * at->word;
      expected[address] = -1 - position;
    }
    ASSERT_EQ(rig.word(plain + 4096 + 4 * position), address) << "position " << position;
  }
  for (const auto& [address, value] : expected) ASSERT_EQ(rig.word(address), value) << "address " << address;
}

TEST(Memory, DealsRecordsAsTheInstructionSetDefines) {
  const Machine machines[] = {imagine_with(),
                              imagine_with("word_bits=64 clusters.count=4 memory.channels=3")};
  const struct {
    int record_words, stride, length;
    bool indexed;
  } shapes[] = {{1, 1, 70, false},  {3, 3, 100, false}, {3, -5, 101, false},
                {5, 2, 77, false},  {2, 0, 19, false},  {40, 50, 150, false},
                {90, 1, 11, false}, {1, 2, 65, true},   {3, -2, 100, true}};
  for (const auto& shape : shapes) {
    for (int variant = 0; variant < 16; ++variant) {
      SCOPED_TRACE("length " + std::to_string(shape.length) + ", variant " + std::to_string(variant));
      const isa::AddressRegister access = {.stride = 4 * shape.stride,
                                           .record_words = shape.record_words,
                                           .indexed = shape.indexed,
                                           .dealing = static_cast<isa::Dealing>(variant % 4)};
      expect_dealing(machines[variant / 4 % 2], access, shape.length, both_engines[variant / 8]);
    }
  }
}

}  // namespace
}  // namespace sf95c::sim
