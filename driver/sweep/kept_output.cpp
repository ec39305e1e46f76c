#include "driver/sweep/kept_output.h"

#include <iterator>
#include <sstream>

#include "driver/files.h"
#include "driver/report/sweep/origin.h"
#include "driver/sweep/escapes.h"

namespace sf95c::driver {
namespace {

/// As in "srf.size=65536,program=src%2Fa.f95". A name that is too long ends in its checksum.
std::string folder_name(const std::vector<Override>& settings) {
  constexpr std::size_t longest = 200;
  std::string name;
  for (const auto& [key, value] : settings)
    name += (name.empty() ? "" : ",") + escaped(fmt::format("{}={}", key, value), "._+-=");
  return name.size() <= longest
             ? name
             : fmt::format("{}-{:08x}", name.substr(0, longest), report::checksum_of_texts({name}));
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw cannot("make the folder", folder, error.value());
}

bool has_contents(const std::string& path, std::istream& contents) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream file(path, std::ios::binary);
  return std::equal(Bytes(file), Bytes(), Bytes(contents), Bytes());
}

}  // namespace

KeptOutput::KeptOutput(const std::string& parent, const std::vector<Override>& settings, OutputGuard& guard)
    : folder_(std::filesystem::path(parent) / folder_name(settings)), guard_(guard) {
  make_folder(folder_);
}

void KeptOutput::keep_text(const std::string& name, const std::string& text) const {
  std::istringstream contents(text);
  keep(name, contents);
}

void KeptOutput::keep_files(const sim::Environment& environment) const {
  for (const auto& [name, copy] : environment.written_files()) {
    std::ifstream contents(copy, std::ios::binary);
    if (!contents) throw cannot("read", copy, errno);
    keep(name, contents);
  }
}

void KeptOutput::keep(const std::filesystem::path& name, std::istream& contents) const {
  const std::filesystem::path path = folder_ / name;
  guard_.admit(path);
  make_folder(path.parent_path());
  if (std::filesystem::is_regular_file(path)) {
    if (has_contents(path, contents)) return;
    set_aside(path);
    contents.seekg(0);
  }
  OutputFile file(path);
  if (contents.peek() != std::istream::traits_type::eof()) file.stream() << contents.rdbuf();
  file.complete();
}

}  // namespace sf95c::driver
