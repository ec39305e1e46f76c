#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/machine/presets.h"
#include "driver/report/json.h"
#include "driver/report/limit.h"
#include "driver/report/text.h"
#include "driver/report/verdict.h"

namespace sf95c::report {
namespace {

using nlohmann::json;
using testing::IsSubstring;

isa::MicroLoop loop(int begin, int end, int interval, isa::TripCount::Source trips) {
  return {.begin = begin,
          .end = end,
          .trips = {trips},
          .interval = interval,
          .min_interval = interval - 1,
          .bound = "adders"};
}

/// Two regions. The second has two strip loops, of which the later is the hotter by the sum of its kernels.
Result example() {
  using enum isa::TripCount::Source;
  isa::Program program{.files = {"some/folder/relax.f95"}};
  const std::vector<std::vector<isa::MicroLoop>> loops = {
      {loop(0, 4, 4, stream)},
      {loop(0, 40, 40, argument), loop(2, 8, 3, argument), loop(40, 60, 20, stream)},
      {loop(0, 9, 9, constant), loop(9, 14, 5, stream)},
      {}};
  for (const auto& each : loops)
    program.kernels.push_back({.name = "k", .microcode = isa::Microcode{.loops = each}});
  program.regions = {
      {{0, 3}, 5, 900, {{{0, 4}, 100, 400, {100}, "extent", {0}}}},
      {{0, 9},
       20,
       std::nullopt,
       {{{0, 10}, 200, 800, {200}, "user", {1}}, {{0, 15}, 300, 900, {300}, "srf_capacity", {2, 3}}}}};
  sim::Outcome outcome;
  sim::Statistics& counted = outcome.statistics;
  counted.total = {{1000, 100, 100, 200, 300, 200, 100}, 500, 0, 900};
  counted.regions = {{{0, 0, 0, 200, 300, 0, 0}, 100, 0, 500}, {{1000, 100, 100, 0, 0, 200, 0}, 300, 0, 400}};
  counted.kernels = {{1, 100}, {1, 500}, {2, 300}, {2, 300}};
  counted.clusters = {.flops = 7000, .arithmetic = 9000, .lrf_words = 30000};
  counted.host = {.flops = 1000, .arithmetic = 1000};
  counted.dram = {.reads = 600, .writes = 400, .row_hits = 900};
  counted.memory_words = 1000;
  counted.footprint_words = 500;
  counted.srf_words = 8000;
  return make_result(program, preset("imagine"), {.files = program.files}, outcome);
}

TEST(Limit, IsWhatIsBusyLongest) {
  const std::vector<std::pair<sim::Activity, Limit>> cases = {
      {{{80, 10, 0, 0, 10, 0, 0}, 50, 0, 89}, Limit::compute},
      {{{76, 0, 24, 0, 0, 0, 0}, 0, 0, 0}, Limit::compute},
      {{{75, 0, 25, 0, 0, 0, 0}, 0, 0, 0}, Limit::srf_bandwidth},
      {{{80, 0, 0, 0, 20, 0, 0}, 50, 0, 95}, Limit::memory},  // hidden behind kernels, yet the busier
      {{{10, 0, 0, 0, 80, 10, 0}, 99, 0, 85}, Limit::host},   // short transfers, each waiting for the host
      {{}, Limit::host},
  };
  for (const auto& [activity, limit] : cases) EXPECT_EQ(name_of(limit_of(activity)), name_of(limit));
}

TEST(Json, HoldsTheFiguresOfTheRun) {
  const json result = json::parse(to_json(example()));
  const std::vector<std::pair<const char*, json>> values = {
      {"/schema", 1},
      {"/machine/srf/size", 131072},
      {"/machine/memory/scheduler", "column-first"},
      {"/machine/clusters/multiply_add", false},
      {"/options/engine", "fast"},
      {"/output", nullptr},
      {"/truncated", false},
      {"/cycles", 2000},
      {"/seconds", 1e-5},
      {"/breakdown/memory_wait", 300},
      {"/busy/clusters", 1200},
      {"/limit", "compute"},
      {"/flops/host", 1000},
      {"/streamed_fraction", 0.9},
      {"/words/srf", 8000},
      {"/dram/row_hit_rate", 0.9},
      {"/regions/0/limit", "memory"},
      {"/regions/0/predicted_cycles", 900},
      {"/regions/0/strip/size", 100},
      {"/regions/1/cycles", 1400},
      {"/regions/1/predicted_cycles", nullptr},
      {"/regions/1/kernels/0/ii", 3},
      {"/regions/1/kernels/0/min_ii", 2},
      {"/regions/1/kernels/1/ii", 5},
      {"/regions/1/kernels/2/ii", nullptr},
      {"/regions/1/strip/size", 300},
      {"/strip/limited_by", "srf_capacity"},
  };
  for (const auto& [path, value] : values)
    EXPECT_EQ(result.at(json::json_pointer(path)).dump(), value.dump()) << path;
  EXPECT_DOUBLE_EQ(result.at("gflops").get<double>(), 0.8);
}

TEST(Json, SurvivesAnyOutputAndARunOfNoCycles) {
  Result empty = make_result({}, preset("imagine"), {}, {});
  empty.output = "caf\xe9\n";
  const json result = json::parse(to_json(empty));
  EXPECT_EQ(result.at("output").get<std::string>(), "caf\uFFFD\n");
  EXPECT_EQ(result.at("gflops").dump(), "0.0");
  EXPECT_TRUE(result.at("strip").is_null());
}

TEST(Text, FitsOneScreenAndListsTheCostliestLoopsFirst) {
  Result result = example();
  const std::string text = to_text(result);
  EXPECT_PRED_FORMAT2(IsSubstring, "2,000 cycles in 10.00 us: 0.800 GFLOPS, 10.0% of peak", text);
  EXPECT_PRED_FORMAT2(IsSubstring, "8,000    3.20  25.0% of the port's", text);
  EXPECT_LT(text.find("relax.f95:9"), text.find("relax.f95:3"));

  result.loops[0].file = std::string(200, 'x');
  result.loops.resize(50, LoopResult(result.loops[0]));
  std::istringstream lines(to_text(result));
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) EXPECT_LE(line.size(), 80U) << line;
  EXPECT_LE(count, 32);
}

TEST(Text, SaysHowTheRunDepartsFromThePreset) {
  Result result = example();
  result.options.overrides = {{"memory.channels", "1"}};
  result.options.direct = true;
  EXPECT_PRED_FORMAT2(IsSubstring, "128KiB SRF) with memory.channels=1,\n--direct\n", to_text(result));
  EXPECT_EQ(json::parse(to_json(result)).at("options").at("set").dump(), R"(["memory.channels=1"])");
}

TEST(Verdict, FollowsTheEvidence) {
  struct Case {
    sim::Activity activity;
    std::int64_t stream_instructions;
    std::int64_t row_hits;
    const char* says;
  };
  const std::vector<Case> cases = {
      {{{900, 100}}, 0, 900, "though adders would allow 2"},
      {{{100, 900}}, 0, 900, "starting and draining"},
      {{{500, 0, 500}}, 0, 900, "wait for their streams 50.0%"},
      {{{0, 0, 0, 0, 600}, 0, 0, 600}, 0, 900, "move each word 2.0 times"},
      {{{0, 0, 0, 0, 2000}, 0, 0, 2000}, 0, 100, "10.0% of accesses"},
      {{{0, 0, 0, 0, 2000}, 0, 0, 2000}, 0, 900, "few at a time"},
      {{{0, 0, 0, 0, 0, 1000}, 1000, 1000}, 10, 900, "10 stream instructions at 100 cycles"},
      {{{0, 0, 0, 0, 0, 100, 900}, 1000, 100}, 1, 900, "--remarks"},
  };
  for (const Case& each : cases) {
    Result result = example();
    result.statistics.total = each.activity;
    result.statistics.stream_instructions = each.stream_instructions;
    result.statistics.dram.row_hits = each.row_hits;
    EXPECT_PRED_FORMAT2(IsSubstring, each.says, verdict(result).front());
  }
}

}  // namespace
}  // namespace sf95c::report
