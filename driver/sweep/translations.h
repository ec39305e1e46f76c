#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/ir/program.h"
#include "driver/report/result.h"

namespace sf95c::driver {

/// What the front end makes of one set of files, macros and parameters.
struct Translation {
  std::vector<ir::SourceFile> sources;
  std::optional<ir::Program> program;  ///< Absent after an error, and for a compiled program.
  ir::Diagnostics diagnostics;
  std::uint32_t checksum = 0;  ///< Of the user's sources.
};

/// Neither of the library, nor only a name that #line has given.
bool is_users_file(const ir::SourceFile& source);

/// The front end's work, shared by the points and their threads. Each file that is named is read once.
class Translations {
 public:
  /// Throws `Failure` if a file cannot be read.
  std::shared_ptr<const Translation> of(const report::RunOptions& options);

 private:
  std::mutex mutex_;
  std::map<std::string, ir::SourceFile> files_;
  std::map<std::vector<std::vector<std::string>>, std::shared_ptr<const Translation>> kept_;
};

}  // namespace sf95c::driver
