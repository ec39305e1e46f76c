#include "driver/outputs.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>

#include "core/machine/machine_sources.h"
#include "driver/files.h"
#include "driver/report/sweep/layout.h"

namespace sf95c::driver {
namespace {

/// Of a regular file: nothing is lost by writing to a pipe or a terminal that is also read.
std::optional<std::pair<dev_t, ino_t>> inode_of(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

/// Neither need exist yet.
bool are_one_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return std::filesystem::equivalent(one, other, missing) || resolved(one) == resolved(other);
}

bool holds_a_study(const std::string& path) {
  if (path == standard_output || !inode_of(path)) return false;
  std::string start(std::size_t{1} << 16U, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return report::starts_a_sweep(start);
}

}  // namespace

Clash::Clash(const std::string& written, const std::string& used)
    : Failure(misuse(fmt::format("writing {} would overwrite {}, which this command uses\n"
                                 "name another file for the output",
                                 written, used))),
      output(written) {}

OutputGuard::OutputGuard(const Options& options) {
  for (const auto& [option, file] : options.outputs()) {
    if (file == standard_output || is_device(file)) continue;
    for (const std::string& earlier : outputs_) {
      if (are_one_file(file, earlier)) throw Clash(file, earlier);
    }
    outputs_.push_back(file);
    if (const auto inode = inode_of(file); inode && std::filesystem::hard_link_count(file) > 1)
      hard_linked_.emplace(*inode, file);
  }
  for (const std::string& file : options.run.files) spare(file);
  for (const std::string& file : machine_sources(options.machine).files) spare(file);
  for (const SweptKey& swept : options.sweeps) spare_swept(swept);
  if (options.points_file) spare(*options.points_file);
  if (inode_of("/dev/stdin")) spare("/dev/stdin");
  std::ranges::for_each(outputs_, require_writable);
}

void OutputGuard::spare_swept(const SweptKey& swept) {
  for (const std::string& value : swept.values) {
    std::vector<std::string> files;
    if (swept.key == "machine") files = machine_sources(value).files;
    if (swept.key == "program") files = files_of_program(value);
    for (const std::string& file : files) spare(file);
  }
}

void OutputGuard::spare(const std::string& file) {
  for (const std::string& output : outputs_) {
    if (are_one_file(output, file)) throw Clash(output, file);
  }
  const auto inode = inode_of(file);
  if (!inode) return;
  if (hard_linked_.contains(*inode)) throw Clash(hard_linked_.at(*inode), file);
  const std::scoped_lock lock(mutex_);
  spared_.try_emplace(*inode, file);
}

void OutputGuard::spare(const std::vector<ir::SourceFile>& sources) {
  for (const ir::SourceFile& source : sources) spare(source.name);
}

void OutputGuard::spare_if_named(const std::string& bytes) {
  // Without a dot it may as well be a keyword, such as 'old'.
  if (bytes.size() < PATH_MAX && bytes.find('.') != std::string::npos &&
      bytes.find('\0') == std::string::npos)
    spare(bytes.substr(0, bytes.find_last_not_of(' ') + 1));
}

void OutputGuard::admit(const std::string& output) {
  const std::scoped_lock lock(mutex_);
  if (const auto inode = inode_of(output); inode && spared_.contains(*inode))
    throw Clash(output, spared_.at(*inode));
}

std::string set_aside(const std::string& path) {
  const std::string file = std::filesystem::is_symlink(path) ? resolved(path).string() : path;
  std::string old = file + ".old";
  for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(old)); ++number)
    old = fmt::format("{}.old{}", file, number);

  // A link leaves the file where it is until its successor is complete. Some file systems have none.
  std::error_code error;
  std::filesystem::create_hard_link(file, old, error);
  if (error) std::filesystem::copy_file(file, old, error);
  if (error) throw cannot("write", old, error.value());
  return old;
}

void put_back(const std::string& path, const std::string& old) {
  if (std::rename(old.c_str(), resolved(path).c_str()) != 0) throw cannot("write", path, errno);
}

void save_study(const std::string& path, const Options& options, std::ostream& error) {
  if (!holds_a_study(path)) return;
  warn(fmt::format("{} held a sweep, which is now in {}", path, set_aside(path)), options.verbosity, error);
}

}  // namespace sf95c::driver
