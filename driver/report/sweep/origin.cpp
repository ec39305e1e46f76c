#include "driver/report/sweep/origin.h"

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <cinttypes>
#include <cstdio>
#include <filesystem>

#include "core/machine/parameters.h"
#include "core/machine/presets.h"
#include "driver/report/json_tree.h"

namespace sf95c::report {
namespace {

std::uint32_t checksum_of_changes(const Json& json, const Json& defaults) {
  std::map<std::string, std::string> changes;
  const Json flat = json.flatten();
  const Json usual = defaults.flatten();
  for (const auto& item : flat.items()) {
    if (usual.value(item.key(), Json()) != item.value()) changes[item.key()] = text_of(item.value());
  }
  std::vector<std::string_view> texts;
  for (const auto& [key, value] : changes) texts.insert(texts.end(), {key, value});
  return checksum_of_texts(texts);
}

}  // namespace

std::uint32_t checksum_of_texts(const std::vector<std::string_view>& texts) {
  boost::crc_32_type sum;
  for (const std::string_view text : texts) {
    for (const char each : text) {
      if (each != '\r') sum.process_byte(each);
    }
    sum.process_byte(0);
  }
  return sum.checksum();
}

std::uint32_t checksum_of_bytes(std::istream& stream) {
  boost::crc_32_type sum;
  std::array<char, 1U << 14U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0)
    sum.process_bytes(block.data(), stream.gcount());
  return sum.checksum();
}

std::uint32_t checksum_of(const Machine& machine) {
  Json json = machine_json(machine);
  json["priced"] = true;
  return checksum_of_changes(json, machine_json(preset("imagine")));
}

std::uint32_t unpriced_checksum_of(const Machine& machine) {
  Json json = machine_json(machine);
  for (const Parameter& each : parameters_of(machine)) {
    if (!each.only_prices) continue;
    const std::string key(each.key);
    json[key.substr(0, key.find('.'))].erase(key.substr(key.find('.') + 1));
  }
  json.erase("technology");
  json.erase("cost");
  return checksum_of_changes(json, machine_json(preset("imagine")));
}

std::uint32_t checksum_of(const RunOptions& options) {
  Json json = options_json(options);
  for (const char* key : {"files", "include", "set", "engine"}) json.erase(key);
  // Like the sources, the file that it names may move.
  if (json["measure"].is_string())
    json["measure"] = std::filesystem::path(json["measure"].get<std::string>()).filename().string();
  return checksum_of_changes(json, options_json({}));
}

std::string to_string(const Origin& origin) {
  return fmt::format("v1-{:08x}-{:08x}-{:08x}-{:08x}", origin.program, origin.machine, origin.options,
                     origin.input);
}

std::optional<Origin> origin_in(const std::string& text) {
  Origin origin;
  const int found = std::sscanf(text.c_str(), "v1-%8" SCNx32 "-%8" SCNx32 "-%8" SCNx32 "-%8" SCNx32,
                                &origin.program, &origin.machine, &origin.options, &origin.input);
  return found == 4 && to_string(origin) == text ? std::optional(origin) : std::nullopt;
}

}  // namespace sf95c::report
