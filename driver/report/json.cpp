#include "driver/report/json.h"

#include "core/machine/machine_file.h"
#include "core/machine/parameters.h"
#include "core/machine/technology.h"
#include "driver/report/json_tree.h"
#include "driver/report/limit.h"
#include "driver/report/loops.h"
#include "driver/report/version.h"
#include "imagine_sim/cost/area.h"

namespace sf95c::report {
namespace {

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

const char* engine_name(sim::Engine engine) {
  return engine == sim::Engine::fast ? "fast" : "reference";
}

Json breakdown_json(const sim::Activity& activity) {
  Json json;
  for (int cause = 0; cause < sim::cause_count; ++cause) json[cause_keys[cause]] = activity.breakdown[cause];
  return json;
}

Json busy_json(const sim::Activity& activity) {
  return {
      {"clusters", clusters_busy(activity)}, {"memory", activity.memory_busy}, {"host", activity.host_busy}};
}

Json strip_json(const isa::StripLoop& strip) {
  return {{"line", strip.place.line},
          {"size", strip.size},
          {"words", strip.words},
          {"shape", strip.shape},
          {"limited_by", strip.limited_by}};
}

Json strip_json(const std::optional<StripResult>& strip) {
  return strip ? strip_json(strip->loop) : Json();
}

Json loops_json(const Result& result) {
  Json json = Json::array();
  for (const LoopResult& loop : result.loops) {
    const LoopResult& owner = owner_of(loop, result);
    Json sacrifices = Json::array();
    for (const auto& [what, lacks] : loop.strip ? loop.strip->sacrifices : std::vector<isa::Sacrifice>{})
      sacrifices.push_back({{"what", what}, {"for_want_of", lacks}});
    json.push_back({{"file", loop.file},
                    {"line", loop.line},
                    {"cycles", loop.activity.cycles()},
                    {"runs_on", where_it_runs(loop)},
                    {"limit", name_of(limit_of(owner.activity))},
                    {"busy", busy_json(loop.activity)},
                    {"strip", loop.strip ? strip_json(*loop.strip) : Json()},
                    {"gave_up", sacrifices},
                    {"part_of", loop.part_of ? Json{{"file", owner.file}, {"line", owner.line}} : Json()}});
  }
  return json;
}

Json sensitivity_json(const std::vector<Sensitivity>& experiments) {
  Json json = Json::array();
  for (const Sensitivity& each : experiments) {
    json.push_back({{"resource", each.resource},
                    {"set", texts_of(each.settings)},
                    {"speedup", each.speedup},
                    {"area_ratio", each.area},
                    {"rank_by_area", or_null(each.rank_by_area)}});
  }
  return json;
}

Json peaks_json(const Result& result) {
  const Machine& machine = result.machine;
  return {{"gflops", result.peak_gflops()},
          {"srf_gb_per_s", result.gigabytes_per_second(machine.peak_srf_words_per_cycle())},
          {"dram_gb_per_s", result.gigabytes_per_second(machine.peak_dram_words_per_cycle())},
          {"generators_gb_per_s", result.gigabytes_per_second(machine.peak_generator_words_per_cycle())}};
}

Json kernels_json(const std::vector<KernelResult>& kernels) {
  Json json = Json::array();
  for (const KernelResult& kernel : kernels) {
    json.push_back({{"name", kernel.name},
                    {"line", kernel.line},
                    {"ii", or_null(kernel.ii)},
                    {"min_ii", or_null(kernel.min_ii)},
                    {"bound", kernel.bound},
                    {"calls", kernel.counters.calls},
                    {"cycles", kernel.counters.cycles}});
  }
  return json;
}

Json regions_json(const std::vector<RegionResult>& regions) {
  Json json = Json::array();
  for (const RegionResult& region : regions) {
    json.push_back({{"file", region.file},
                    {"line", region.line},
                    {"last_line", region.last_line},
                    {"cycles", region.activity.cycles()},
                    {"predicted_cycles", or_null(region.predicted_cycles)},
                    {"breakdown", breakdown_json(region.activity)},
                    {"busy", busy_json(region.activity)},
                    {"limit", name_of(limit_of(region.activity))},
                    {"kernels", kernels_json(region.kernels)},
                    {"strip", strip_json(region.strip)}});
  }
  return json;
}

Json words_json(const sim::Statistics& counted) {
  return {{"memory", counted.memory_words},
          {"srf", counted.srf_words},
          {"lrf", counted.clusters.lrf_words},
          {"comm", counted.clusters.comm_words},
          {"scratchpad", counted.clusters.scratchpad_words}};
}

Json dram_json(const Result& result) {
  const sim::DramCounters& dram = result.statistics.dram;
  return {{"reads", dram.reads},
          {"writes", dram.writes},
          {"activations", dram.activations},
          {"row_hit_rate", result.row_hit_rate()}};
}

/// The parts that `has` picks, by themselves or in their groups.
Json parts_json(const cost::ByPart& parts, bool cost::PartName::*has, const std::string& unit,
                bool in_groups) {
  Json json;
  if (in_groups) json["total" + unit] = parts.total();
  for (std::size_t part = 0; part < parts.values.size(); ++part) {
    const cost::PartName& name = cost::part_names[part];
    if (name.*has)
      json[std::string(in_groups ? name.group : name.key) + unit] =
          in_groups ? parts.of_group(name.group) : parts.values[part];
  }
  return json;
}

Json measured_json(const std::optional<sim::Measured>& measured) {
  if (!measured) return nullptr;
  return {
      {"entries", measured->entries}, {"count", measured->count}, {"whole_cycles", measured->whole_cycles}};
}

}  // namespace

Json machine_json(const Machine& machine) {
  Json json = {{machine_format_key, machine_format_version}};
  for (const Parameter& each : parameters_of(machine)) {
    const std::string key(each.key);
    const std::size_t dot = key.find('.');
    Json& table = dot == std::string::npos ? json : json[key.substr(0, dot)];
    std::visit([&](const auto& value) { table[key.substr(dot + 1)] = value; }, each.value);
  }
  return json;
}

Json area_json(const Machine& machine) {
  const cost::ByPart mm2 = cost::floorplan_of(machine).mm2;
  return {{"area", parts_json(mm2, &cost::PartName::has_area, "_mm2", true)},
          {"area_parts", parts_json(mm2, &cost::PartName::has_area, "_mm2", false)},
          {"srf_access_ns", srf_access_ns(machine)}};
}

Json options_json(const RunOptions& options) {
  return {{"files", options.files},
          {"arguments", options.arguments},
          {"form", std::array{"by_extension", "fixed", "free"}.at(static_cast<int>(options.source.form))},
          {"fixed_line_length", options.source.fixed_line_length},
          {"cpp", options.source.preprocesses},
          {"define", options.source.definitions},
          {"include", options.source.include_folders},
          {"real8_as_real4", options.source.precision == sf95::Precision::real8_as_real4},
          {"default_real_8", options.source.precision == sf95::Precision::default_real_8},
          {"clocks", options.source.clocks_wait ? "exact" : "ignore"},
          {"set", texts_of(options.overrides)},
          {"direct", options.direct},
          {"disable", options.disabled},
          {"strip_size", or_null(options.strip_size)},
          {"strip_strategy", options.strip_strategy},
          {"strict_fp", options.strict_fp},
          {"check", options.check},
          {"engine", engine_name(options.engine)},
          {"max_cycles", or_null(options.max_cycles)},
          {"param", options.source.parameters},
          {"measure", or_null(options.measure)},
          {"measure_count", or_null(options.measure_count)}};
}

Json result_json(const Result& result) {
  const sim::Statistics& counted = result.statistics;
  return {
      {"schema", schema},
      {"version", version()},
      {"machine", machine_json(result.machine)},
      {"options", options_json(result.options)},
      {"output", or_null(result.output)},
      {"stop_code", result.stop_code},
      {"truncated", result.is_truncated()},
      {"cycles", result.cycles()},
      {"predicted_cycles", or_null(result.predicted_cycles())},
      {"seconds", result.seconds()},
      {"gflops", result.gflops()},
      {"breakdown", breakdown_json(counted.total)},
      {"busy", busy_json(counted.total)},
      {"limit", name_of(limit_of(counted.total))},
      {"flops",
       {{"clusters", counted.clusters.flops},
        {"host", counted.host.flops},
        {"source", result.source_flops()}}},
      {"streamed_fraction", result.streamed_fraction()},
      {"words", words_json(counted)},
      {"srf_peak_bytes", counted.srf_peak_bytes},
      {"footprint_words", counted.footprint_words},
      {"dram", dram_json(result)},
      {"stream_instructions", counted.stream_instructions},
      {"microcode_loads", counted.microcode_loads},
      {"regions", regions_json(result.regions)},
      {"kernels", kernels_json(result.kernels)},
      {"strip", strip_json(result.strip)},
      {"simulation", {{"engine", engine_name(result.options.engine)}, {"wall_seconds", result.wall_seconds}}},
      {"measured", measured_json(result.measured)},
      {"operations", counted.clusters.arithmetic + counted.host.arithmetic},
      {"clock_reads", counted.host.clock_reads},
      {"area", parts_json(result.mm2, &cost::PartName::has_area, "_mm2", true)},
      {"energy", parts_json(result.joules, &cost::PartName::has_energy, "_joules", true)},
      {"watts", result.watts()},
      {"area_parts", parts_json(result.mm2, &cost::PartName::has_area, "_mm2", false)},
      {"energy_parts", parts_json(result.joules, &cost::PartName::has_energy, "_joules", false)},
      {"srf_access_ns", result.srf_access_ns},
      {"peak", peaks_json(result)},
      {"loops", loops_json(result)},
      {"advice", texts_of(result.advice.settings)},
      {"sensitivity", sensitivity_json(result.sensitivity)},
  };
}

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Result& result) {
  return text_of(result_json(result), 2) + "\n";
}

}  // namespace sf95c::report
