#include "sf95/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace sf95c::sf95 {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

constexpr std::array texts = {
#include "library_texts.inc"
};

/// No file that a user names is likely to be in it.
constexpr std::string_view folder = "<mathlib>/";

bool defines(const File& file, std::string_view name) {
  return std::ranges::any_of(std::array{"module", "subroutine", "function"}, [&](const char* word) {
    return file.text.find(fmt::format("\nend {} {}\n", word, name)) != std::string_view::npos;
  });
}

}  // namespace

std::optional<int> library_file_for(std::string_view name, std::vector<ir::SourceFile>& files) {
  const auto* const found =
      std::ranges::find_if(texts, [&](const File& each) { return defines(each, name); });
  if (found == texts.end()) return std::nullopt;

  if (std::ranges::none_of(files, is_of_library)) {
    for (const File& each : texts)
      files.push_back({fmt::format("{}{}", folder, each.name), std::string(each.text)});
  }
  return static_cast<int>(std::ranges::find_if(files, is_of_library) - files.begin() +
                          (found - texts.begin()));
}

/// Programs were written for a module without these.
bool gives_way(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"sort", "search", "prefix_sum", "expand", "reduce_by_key", "spmv", "cg"});
  return std::ranges::count(names, name) > 0;
}

bool is_of_library(const ir::SourceFile& file) {
  return file.name.starts_with(folder);
}

bool is_in_library(ir::Location location, const ir::Program& program) {
  return location.line > 0 && program.files[location.file].starts_with(folder);
}

}  // namespace sf95c::sf95
