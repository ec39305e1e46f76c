#include "backend/time_model/search_log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>

namespace sf95c::plan {

SearchLog::SearchLog(std::ostream& stream, const std::vector<ir::SourceFile>& files)
    : logger_(std::make_shared<spdlog::logger>("sf95c",
                                               std::make_shared<spdlog::sinks::ostream_sink_st>(stream))),
      files_(&files) {
  logger_->set_pattern("%n: %v");
}

void SearchLog::candidate(ir::Location location, std::string_view what, double cycles) const {
  if (is_on()) logger_->info("{}{}: {:.0f} cycles", place(location), what, cycles);
}

void SearchLog::rejected(ir::Location location, std::string_view what, std::string_view why) const {
  if (is_on()) logger_->info("{}{}: rejected, since {}", place(location), what, why);
}

std::string SearchLog::place(ir::Location location) const {
  return location.line == 0 ? "" : fmt::format("{}:{}: ", files_->at(location.file).name, location.line);
}

}  // namespace sf95c::plan
