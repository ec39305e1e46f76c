#include "driver/sweep/data_files.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "driver/report/sweep/origin.h"
#include "driver/sweep/escapes.h"

namespace sf95c::driver {
namespace {

/// A pipe or a device is not read, since that would take its bytes from the program.
std::string state_of(const std::string& name) {
  std::error_code error;
  if (!std::filesystem::exists(name, error)) return "absent";
  if (!std::filesystem::is_regular_file(name, error)) return "special";
  std::ifstream file(name, std::ios::binary);
  return fmt::format("{:08x}", report::checksum_of_bytes(file));
}

}  // namespace

void add_data_file(const std::string& name, std::string& cell) {
  cell += fmt::format("{}{}:{}", cell.empty() ? "" : " ", escaped(name, "._+-/"), state_of(name));
}

std::optional<std::string> DataFiles::changed_in(const std::string& cell) {
  std::istringstream words(cell);
  for (std::string word; words >> word;) {
    const std::size_t colon = word.find(':');
    const std::string name = unescaped(word.substr(0, colon));
    if (!states_.contains(name)) states_[name] = state_of(name);
    if (states_[name] != word.substr(colon + 1)) return name;
  }
  return std::nullopt;
}

}  // namespace sf95c::driver
