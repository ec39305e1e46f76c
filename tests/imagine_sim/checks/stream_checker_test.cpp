// A good program is broken in each way, and the checker must object.

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "imagine_sim/checks/memory_footprint.h"
#include "tests/imagine_sim/host/rig/rig.h"

namespace sf95c::test {
namespace {

/// Turns 64 words of `a` into two outputs, stores one, and then uses the registers and buffers again. The
/// host is so slow that each instruction is complete before the next is sent, so timing hides every fault.
const char* const good = R"(stream 1
procedure main
  load_microcode twice start 1024 length 64 tag code
  write_argument 0, 2 tag factor
  write_descriptor 0 start 0 length 64 tag d0
  write_descriptor 1 start 64 length 64 tag d1
  write_descriptor 2 start 128 length 64 tag d2
  write_address_register 0 base a tag a0
  write_address_register 1 base b tag a1
  load_stream 0 address 0 tag loaded after d0, a0
  run twice(0, 1, 2) tag ran after code, factor, d1, d2, loaded
  store_stream 1 address 1 tag stored after a1, ran
  x = read_result.i32 1 after ran
  write_address_register 1 base a tag moved after_issue stored
  write_address_register 0 base b tag back
  load_stream 2 address 0 tag reloaded after back, stored
  store_stream 0 address 1 after moved
  return
end
kernel twice(in x, out y, out z)
  factor = argument 0
  loop stream x across
    v = read x
    w = multiply.i32 v, factor
    write y, w
    write z, v
  end
  result 1, factor
end
data a i32[64]
data b i32[64]
)";

std::string fault_of(const std::string& text, bool checks) {
  StreamRig rig = {.settings = {.engine = sim::Engine::reference, .check_streams = checks}};
  rig.machine.host.cycles_per_instruction = 2000;
  return rig.run(text).fault;
}

std::string objection(const std::string& text) {
  return fault_of(text, true);
}

std::string objection(const std::string& from, const std::string& to) {
  return objection(replaced(good, from, to));
}

TEST(StreamChecker, PassesTheGoodProgram) {
  EXPECT_EQ(objection(good), "");
}

TEST(StreamChecker, FindsEachMissingDependenceThatTimingHides) {
  struct Case {
    std::string from, to, start, shared;
  };
  for (const Case& each : std::initializer_list<Case>{
           {"after d0, a0", "after a0", "10: missing dependence: the load", "descriptor 0"},
           {"after d0, a0", "after d0", "10: missing dependence: the load", "address register 0"},
           {"code, factor,", "factor,", "11: missing dependence: the run", "control-store words 0 to"},
           {"code, factor,", "code,", "11: missing dependence: the run", "microcontroller register 0"},
           {"d2, loaded", "d2 after_issue loaded", "11: missing dependence: the run", "SRF words 0 to 63"},
           {"a1, ran", "a1 after_issue ran", "12: missing dependence: the store", "SRF words 64 to 127"},
           {"1 after ran", "1", "13: missing dependence: the read_result", "microcontroller register 1"},
           {"after_issue stored", "", "14: missing dependence: the write_address_register", "'after_issue'"},
           {"back, stored", "back", "16: missing dependence: the load", "memory address 320"}}) {
    const std::string broken = replaced(good, each.from, each.to);
    EXPECT_EQ(fault_of(broken, false), "");
    EXPECT_SAYS(objection(broken), each.start);
    EXPECT_SAYS(objection(broken), each.shared);
  }
}

TEST(StreamChecker, NamesBothInstructions) {
  EXPECT_SAYS(objection("back, stored", "back"),
              "the load at test.stream:16 does not wait for the store at test.stream:12 to complete");
}

TEST(StreamChecker, MatchesTagsByIndex) {
  const std::string indexed = replaced(good, "tag stored", "tag stored[1]");
  EXPECT_EQ(objection(indexed), "");
  EXPECT_EQ(objection(replaced(indexed, "back, stored", "back, stored[1]")), "");
  EXPECT_SAYS(objection(replaced(indexed, "back, stored", "back, stored[0]")), "16: missing dependence");
}

TEST(StreamChecker, CountsBarriersAndTheHostsWaits) {
  const std::string broken = replaced(good, "back, stored", "back");
  const auto after = [&](const std::string& line) {
    return objection(replaced(broken, "  load_stream 2", line + "\n  load_stream 2"));
  };
  EXPECT_EQ(after("barrier"), "");
  EXPECT_EQ(after("y = load.i32 b+8"), "");
  EXPECT_SAYS(after("y = load.i32 a"), "17: missing dependence");
  EXPECT_SAYS(objection("x = read_result.i32 1 after ran", ""), "15: missing dependence");
}

TEST(StreamChecker, FindsStreamsThatOverlapInTheSrf) {
  EXPECT_SAYS(objection("2 start 128", "2 start 96"),
              "has its streams y and z overlap in SRF words 96 to 127");
  EXPECT_SAYS(objection("1 start 64", "1 start 32"), "writes words before it has read them");
  EXPECT_SAYS(objection("start 1024", "start 0"), "10: missing dependence");
  EXPECT_EQ(objection(replaced(replaced(good, "1 start 64", "1 start 0"), "2 start 128", "2 start 64")), "");
}

TEST(StreamChecker, FindsReadsOfWhatNothingHasWritten) {
  EXPECT_SAYS(objection("write_argument 0", "write_argument 5"),
              "reads microcontroller register 0, which nothing");
  EXPECT_SAYS(objection("load_stream 0 address 0", "load_stream 7 address 0"),
              "reads descriptor 7, which nothing");
  EXPECT_SAYS(objection("load_stream 0 address 0", "barrier"),
              "11: the run of twice at test.stream:11 reads SRF words 0 to 63");

  // The kernel writes no more than it reads, however long its output's descriptor is.
  EXPECT_SAYS(objection("0 start 0 length 64", "0 start 0 length 32"),
              "12: the store at test.stream:12 reads SRF words 96 to 127");
}

TEST(StreamChecker, KnowsThatMicrocodeDestroysItsStagingArea) {
  const std::string late =
      replaced(replaced(good, "load_microcode twice start 1024 length 64", "barrier"), "  run twice",
               "load_microcode twice start 32 length 32 tag code after loaded\n  run twice");
  EXPECT_SAYS(objection(late), "reads SRF words 32 to 63, which nothing has written");
}

TEST(StreamChecker, JudgesAnIndexedTransferByItsIndices) {
  // The indices are the words of `a`: one is given, and the others are 0. Element 64 is the first of `b`.
  const auto with_index = [](int index, const std::string& transfers) {
    return objection("stream 1\nprocedure main\n  store.i32 a+20, " + std::to_string(index) + R"(
  write_descriptor 0 start 0 length 64
  write_descriptor 1 start 64 length 64
  write_address_register 0 base a
  write_address_register 1 base b stride 8
  write_address_register 2 base a index_limit 1000
  barrier
  load_stream 0 address 0
  barrier
)" + transfers + "  return\nend\ndata a i32[64]\ndata b i32[128]\n");
  };
  const std::string store = "  store_stream 0 address 1\n";
  const std::string gather = "  load_stream 1 address 2 index 0\n";
  for (const std::string& transfers : {store + gather, gather + store}) {
    EXPECT_EQ(with_index(63, transfers), "");
    EXPECT_SAYS(with_index(64, transfers), "memory address 320");
    EXPECT_EQ(with_index(65, transfers), "");
    EXPECT_SAYS(with_index(66, transfers), "memory address 328");
  }
  EXPECT_SAYS(with_index(1, "  store_stream 0 address 2 index 0\n" + gather), "memory address 64");
}

TEST(MemoryFootprint, MeetsAnotherExactlyWhenTheyShareAByte) {
  const Machine machine = preset("imagine");
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  int meetings = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<sim::checks::MemoryFootprint, 2> footprints;
    std::array<std::set<isa::Address>, 2> words;
    for (int side = 0; side < 2; ++side) {
      const isa::AddressRegister access = {.base = 9000 + 4 * below(100),
                                           .stride = 4 * (below(41) - 20),
                                           .record_words = 1 + below(4),
                                           .dealing = static_cast<isa::Dealing>(below(4))};
      const int length = below(70);
      footprints.at(side) = {access, length, machine};
      for (int position = 0; position < length; ++position) {
        const auto at =
            record_word_at(position, length, access, machine.clusters.count, machine.block_words());
        if (at) words.at(side).insert(access.base + access.stride * at->record + 4 * at->word);
      }
    }
    const auto in_both = [&](isa::Address word) {
      return words[0].contains(word) && words[1].contains(word);
    };
    const std::optional<isa::Address> found = footprints[0].shared_address(footprints[1]);
    ASSERT_TRUE(found ? in_both(*found) : std::ranges::none_of(words[0], in_both)) << "trial " << trial;
    meetings += found ? 1 : 0;
  }
  EXPECT_GT(meetings, 200);
}

}  // namespace
}  // namespace sf95c::test
