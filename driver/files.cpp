#include "driver/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "driver/failure.h"

#include "core/machine/bounded_read.h"

namespace sf95c::driver {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::string read_up_to(std::size_t most, const std::string& path) {
  if (is_folder(path)) throw cannot("read", path, EISDIR);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw cannot("read", path, errno);
  std::optional<std::string> text = read_at_most(file, most);
  if (file.bad()) throw cannot("read", path, errno);
  if (text) return std::move(*text);
  throw failure(
      Exit::bad_input,
      fmt::format("{} is larger than {} MiB, the most that sf95c reads\nsplit it into several files", path,
                  most >> 20U));
}

}  // namespace

Failure cannot(const char* verb, const std::string& path, int error) {
  return failure(Exit::bad_input,
                 fmt::format("cannot {} {}: {}", verb, path, std::generic_category().message(error)));
}

bool is_device(const std::string& path) {
  std::error_code error;
  return fs::is_other(path, error);
}

ir::SourceFile read_file(const std::string& path) {
  return {path,
          read_up_to(fs::path(path).extension() == ".stream" ? most_stored_bytes : most_source_bytes, path)};
}

std::string read_stored_file(const std::string& path) {
  return read_up_to(most_stored_bytes, path);
}

fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path result = fs::weakly_canonical(absolute, error);
  return error ? absolute : result;
}

void require_writable(const std::string& path) {
  const fs::path target = resolved(path);
  if (is_folder(path)) throw cannot("write", path, EISDIR);
  if (access(target.parent_path().c_str(), W_OK) != 0) throw cannot("write", path, errno);
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) throw cannot("write", path, errno);
}

OutputFile::OutputFile(const std::string& path)
    : path_(path),
      partial_(is_device(path) ? "" : fmt::format("{}.{}.partial", resolved(path).string(), getpid())) {
  stream_.open(partial_.empty() ? fs::path(path) : partial_, std::ios::binary);
  check();
}

OutputFile::~OutputFile() {
  if (!partial_.empty()) std::remove(partial_.c_str());
}

void OutputFile::check() const {
  if (!stream_) throw cannot("write", path_, errno);
}

void OutputFile::complete() {
  stream_.close();
  check();
  if (!partial_.empty() && std::rename(partial_.c_str(), resolved(path_).c_str()) != 0)
    throw cannot("write", path_, errno);
}

void write_file(const std::string& path, const std::string& text) {
  OutputFile file(path);
  file.stream() << text;
  file.complete();
}

void deliver(const std::string& text, const std::string& name, std::ostream& output) {
  if (name == standard_output) {
    output << text;
  } else {
    write_file(name, text);
  }
}

}  // namespace sf95c::driver
