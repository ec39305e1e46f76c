#include "driver/sweep/translations.h"

#include <set>

#include "driver/files.h"
#include "driver/report/sweep/origin.h"
#include "driver/run.h"
#include "sf95/front_end.h"
#include "sf95/library.h"

namespace sf95c::driver {
namespace {

constexpr std::size_t most_kept = 64;

}  // namespace

bool is_users_file(const ir::SourceFile& source) {
  std::error_code error;
  return !sf95::is_of_library(source) &&
         (!source.text.empty() || std::filesystem::exists(source.name, error));
}

std::shared_ptr<const Translation> Translations::of(const report::RunOptions& options) {
  const std::scoped_lock lock(mutex_);
  const std::vector<std::vector<std::string>> key = {options.files, options.source.definitions,
                                                     options.source.parameters};
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;

  Translation made;
  for (const std::string& name : options.files) {
    if (!files_.contains(name)) files_.emplace(name, read_file(name));
    made.sources.push_back(files_.at(name));
  }
  if (!is_stream_file(options.files.front()))
    made.program = sf95::translate(made.sources, made.diagnostics, options.source);
  if (made.program && options.measure) {  // so that a wrong target is told once, and not at every point
    ir::Program trial = *made.program;
    xform::mark_measured_part(trial, compile_options(options).measure, made.diagnostics);
  }
  std::vector<std::string_view> texts;
  std::set<std::pair<std::string, std::string_view>> paths;
  for (const ir::SourceFile& each : made.sources) {
    // One file may be included under two spellings of its path.
    const bool is_new = paths.emplace(std::filesystem::path(each.name).lexically_normal(), each.text).second;
    if (is_users_file(each) && is_new) texts.emplace_back(each.text);
  }
  made.checksum = report::checksum_of_texts(texts);
  if (kept_.size() == most_kept) kept_.erase(kept_.begin());
  return kept_[key] = std::make_shared<const Translation>(std::move(made));
}

}  // namespace sf95c::driver
