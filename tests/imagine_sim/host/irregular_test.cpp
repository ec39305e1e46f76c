// Streams whose lengths a kernel sets, and stores that add, in whole .stream programs.

#include <gtest/gtest.h>

#include "tests/imagine_sim/host/rig/rig.h"

namespace sf95c::test {
namespace {

/// Keeps the indices that are not zero, and adds a weight to the bin of each.
const char* const histogram = R"text(stream 1
data keys i32[70] = 20*3, 30*0, 1, 2, 18*1
data weights f32[70] = 70*0.5
data bins f32[4] = 4*100.0
kernel keep(in x, conditional out y)
  loop stream x across
    v = read x
    write_if y, v, v
  end
end
procedure main
  load_microcode keep start 1024 length 64 tag set
  write_descriptor 0 start 0 length 70 tag set
  write_descriptor 1 start 128 length 70 tag set
  write_descriptor 2 start 256 length 70 tag set
  write_address_register 0 base keys tag set
  write_address_register 1 base weights tag set
  write_address_register 2 base bins index_limit 4 tag set
  load_stream 0 address 0 tag loaded after set
  load_stream 2 address 1 tag loaded after set
  run keep(0, 1) tag ran after loaded
  add_stream.f32 2 address 2 index 1 after ran
  kept = read_length 1 after ran
  begin_write 6, "(I0,3F6.1)"
  write_integer kept, 4
  bin = load.f32 bins+4
  write_real bin, 4
  bin = load.f32 bins+8
  write_real bin, 4
  bin = load.f32 bins+12
  write_real bin, 4
  end_io
  return
end
)text";

Ending run_text(const std::string& text, sim::Engine engine = sim::Engine::fast, bool can_add = true) {
  StreamRig rig = {.settings = {.engine = engine, .check_streams = true}};
  rig.machine.memory.scatter_add = can_add;
  return rig.run(text);
}

TEST(VariableStreams, CutATransferAndTellTheHostTheirLength) {
  const Ending fast = run_text(histogram);
  const Ending reference = run_text(histogram, sim::Engine::reference);
  EXPECT_EQ(fast.output + fast.fault, "40 109.5 100.5 110.0\n");
  EXPECT_EQ(reference.output, fast.output);
  EXPECT_EQ(reference.cycles(), fast.cycles());
}

TEST(VariableStreams, AreReadOnlyAfterTheirKernel) {
  EXPECT_SAYS(run_text(replaced(histogram, "read_length 1 after ran", "read_length 1 after set")).fault,
              "missing dependence");
}

TEST(ScatterAdd, CombinesTheWordsForOneAddress) {
  const sim::DramCounters added = run_text(histogram).outcome.statistics.dram;
  const sim::DramCounters stored =
      run_text(replaced(histogram, "add_stream.f32", "store_stream")).outcome.statistics.dram;
  EXPECT_EQ(stored.writes, 40);
  EXPECT_EQ(added.writes, 3);
  EXPECT_EQ(added.reads, stored.reads + 3);
}

TEST(ScatterAdd, IsRefusedWhereTheMemoryCannotAdd) {
  EXPECT_SAYS(run_text(histogram, sim::Engine::fast, false).fault, "22: this store adds");
}

}  // namespace
}  // namespace sf95c::test
