#pragma once

// The files that the command reads and writes. Each function throws `Failure` with the system's reason.

#include <filesystem>
#include <fstream>
#include <string>

#include "core/ir/diagnostics.h"
#include "driver/failure.h"

namespace sf95c::driver {

ir::SourceFile read_file(const std::string& path);

/// A file that sf95c has written may be larger, whatever its name.
std::string read_stored_file(const std::string& path);

/// Through any links, so that a link is not replaced by a file. It need not exist.
std::filesystem::path resolved(const std::string& path);

void require_writable(const std::string& path);

/// Such as a pipe or a terminal, which can only be written in place.
bool is_device(const std::string& path);

/// Says why the system has refused.
Failure cannot(const char* verb, const std::string& path, int error);

/// A file that takes the place of an older one only once it is complete.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }

  /// Throws if some write has failed.
  void check() const;
  void complete();

 private:
  std::string path_;
  std::filesystem::path partial_;  ///< Empty for a device.
  std::ofstream stream_;
};

/// Leaves either all of `text` at `path`, or what was there before.
void write_file(const std::string& path, const std::string& text);

/// As the name of an output file.
constexpr std::string_view standard_output = "-";

/// The same, or to `output` if the name stands for that.
void deliver(const std::string& text, const std::string& name, std::ostream& output);

}  // namespace sf95c::driver
