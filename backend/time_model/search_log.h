#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/diagnostics.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name
}

namespace sf95c::plan {

/// What -vv shows: a line for each candidate that a search prices or turns down.
class SearchLog {
 public:
  /// One that is off.
  SearchLog() = default;

  /// `files` gives the names of places, and must outlive the log.
  SearchLog(std::ostream& stream, const std::vector<ir::SourceFile>& files);

  /// Test this before you put a description together, since searches have many candidates.
  bool is_on() const { return logger_ != nullptr; }

  void candidate(ir::Location location, std::string_view what, double cycles) const;
  void rejected(ir::Location location, std::string_view what, std::string_view why) const;

 private:
  std::string place(ir::Location location) const;

  std::shared_ptr<spdlog::logger> logger_;
  const std::vector<ir::SourceFile>* files_ = nullptr;
};

}  // namespace sf95c::plan
