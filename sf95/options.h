#pragma once

#include <string>
#include <vector>

namespace sf95c::sf95 {

enum class SourceForm { by_extension, fixed, free };
enum class Precision { as_written, real8_as_real4, default_real_8 };

/// How the source is to be read.
struct Options {
  SourceForm form = SourceForm::by_extension;
  int fixed_line_length = 72;            ///< 0 is no limit.
  bool preprocesses = false;             ///< Whatever the extension.
  std::vector<std::string> definitions;  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders;
  std::vector<std::string> parameters;  ///< NAME=VALUE or UNIT.NAME=VALUE, in place of what the source says.
  Precision precision = Precision::as_written;
  bool clocks_wait = true;

  bool operator==(const Options&) const = default;
};

}  // namespace sf95c::sf95
